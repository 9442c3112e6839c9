#include "nakcast/escape.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace nakwin::nakcast {
namespace {

bool IsPrintable(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return first <= code && code <= last;
  };
  const bool control = code < 0x20 || within(0x7f, 0x9f);
  const bool reorders = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  const bool invalid = within(0xd800, 0xdfff) || code > 0x10ffff;
  return !control && !reorders && !invalid;
}

// The length of the printable character that starts `text`, or zero.
std::size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return IsPrintable(lead) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;

  char32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<char32_t, 5> kLeastCode = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kLeastCode[length] && IsPrintable(code) ? length : 0;
}

}  // namespace

std::string Printable(std::string_view text, std::string_view keep) {
  std::string printable;
  while (!text.empty()) {
    const bool kept = keep.find(text.front()) != std::string_view::npos;
    if (const std::size_t length = kept ? 1 : PrintableLength(text)) {
      printable += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      absl::StrAppendFormat(&printable, "\\x%02x",
                            static_cast<std::uint8_t>(text.front()));
      text.remove_prefix(1);
    }
  }
  return printable;
}

std::string JsonString(std::string_view text) {
  return absl::StrFormat(
      "\"%s\"",
      absl::StrReplaceAll(Printable(text), {{"\\", "\\\\"}, {"\"", "\\\""}}));
}

}  // namespace nakwin::nakcast
