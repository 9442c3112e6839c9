#include "nakwin/units.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"

namespace nakwin {
namespace {

constexpr double kBytesPerBit = 0.125;

constexpr auto kPrefixes = std::to_array<std::pair<const char*, double>>({
    {"", 1},
    {"k", 1e3},
    {"m", 1e6},
    {"g", 1e9},
    {"t", 1e12},
    {"ki", 0x1p10},
    {"mi", 0x1p20},
    {"gi", 0x1p30},
    {"ti", 0x1p40},
});

absl::Status Refuse(std::string_view text, const char* why) {
  return absl::InvalidArgumentError(
      absl::StrCat("\"", absl::Utf8SafeCEscape(std::string(text)), "\" ", why));
}

// Blanks go, except between digits: "1 0s" must not pass for ten seconds.
std::string Compact(std::string_view text) {
  std::string compact;
  for (const absl::string_view word : absl::StrSplit(
           std::string(text), absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    const auto is_letter = [](char c) {
      return absl::ascii_isalpha(static_cast<unsigned char>(c));
    };
    const bool joins =
        compact.empty() || is_letter(compact.back()) || is_letter(word.front());
    absl::StrAppend(&compact, joins ? "" : " ", word);
  }
  return compact;
}

// Reads a number with an optional prefix, such as "1.5ki", times `unit`.
std::optional<std::uint64_t> ParseScaled(absl::string_view text, double unit) {
  const absl::string_view digits =
      text.substr(0, text.find_first_not_of("0123456789."));
  const std::string prefix = absl::AsciiStrToLower(text.substr(digits.size()));
  double number = 0;
  if (!absl::SimpleAtod(digits, &number)) return std::nullopt;
  for (const auto& [name, multiple] : kPrefixes) {
    const double value = std::round(number * multiple * unit);
    if (prefix == name && value < 0x1p63) {
      return static_cast<std::uint64_t>(value);
    }
  }
  return std::nullopt;
}

bool ConsumeSuffixInAnyCase(absl::string_view& text, absl::string_view suffix) {
  if (!absl::EndsWithIgnoreCase(text, suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

absl::StatusOr<Duration> ParseDuration(std::string_view text) {
  absl::Duration duration;
  if (!absl::ParseDuration(absl::AsciiStrToLower(Compact(text)), &duration) ||
      duration < absl::ZeroDuration()) {
    return Refuse(text,
                  "is not a duration: expected a number and a unit (ns, us, "
                  "ms, s, m or h), such as 10ms, 1.5s or 1h30m");
  }
  if (duration > absl::FromChrono(Duration::max())) {
    return Refuse(text, "is too long: a duration is at most 292 years");
  }
  return absl::ToChronoNanoseconds(duration);
}

absl::StatusOr<std::vector<Duration>> ParseDurations(std::string_view text) {
  const std::vector<std::string> items = absl::StrSplit(std::string(text), ',');
  std::vector<Duration> durations;
  for (const std::string& item : items) {
    const absl::StatusOr<Duration> duration = ParseDuration(item);
    if (!duration.ok()) return duration.status();
    durations.push_back(*duration);
  }
  return durations;
}

std::string FormatDuration(Duration duration) {
  return absl::FormatDuration(absl::FromChrono(duration));
}

absl::StatusOr<std::uint64_t> ParseSize(std::string_view text) {
  const std::string compact = Compact(text);
  absl::string_view number = compact;
  // A bare "32M" is refused: some mean powers of 1000 by it, and some of 1024.
  const bool plain = ConsumeSuffixInAnyCase(number, "b") ||
                     std::ranges::all_of(compact, absl::ascii_isdigit);
  const std::optional<std::uint64_t> bytes = ParseScaled(number, 1);
  if (plain && bytes) return *bytes;
  return Refuse(text,
                "is not a size: expected a number of bytes below 2^63, or a "
                "number and a unit (kB, MB, GB, TB, KiB, MiB, GiB or TiB), "
                "such as 1500, 256kB or 32MiB");
}

absl::StatusOr<std::uint64_t> ParseRate(std::string_view text) {
  const std::string compact = Compact(text);
  absl::string_view number = compact;
  // "mb/s" is refused: it is typed for both bits and bytes.
  std::optional<std::uint64_t> rate;
  if (absl::ConsumeSuffix(&number, "B/s")) {
    rate = ParseScaled(number, 1);
  } else if (absl::ConsumeSuffix(&number, "bps") ||
             ConsumeSuffixInAnyCase(number, "bit") ||
             ConsumeSuffixInAnyCase(number, "bit/s")) {
    rate = ParseScaled(number, kBytesPerBit);
  }
  if (rate && *rate > 0) return *rate;
  return Refuse(text,
                "is not a rate: expected a positive number and a unit of bits "
                "(kbit, mbit, gbit, Mbps) or of bytes (kB/s, MB/s, GB/s, "
                "MiB/s), such as 100mbit or 10MB/s");
}

}  // namespace nakwin
