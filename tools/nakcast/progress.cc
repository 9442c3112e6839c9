#include "nakcast/progress.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <initializer_list>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace nakwin::nakcast {
namespace {

constexpr std::chrono::seconds kRateSpan(3);
constexpr char kBetweenFields[] = "  ";

// Each unit is a thousand times the one before.
std::string ThreeFigures(double value,
                         std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const bool whole = unit == units.begin() || value >= 99.95;
  const int decimals = whole ? 0 : value >= 9.995 ? 1 : 2;
  return absl::StrFormat("%.*f %s", decimals, value, *unit);
}

std::string WholeSeconds(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(seconds));
  if (whole < 60) return absl::StrFormat("%ds", whole);
  if (whole < 3600) return absl::StrFormat("%dm%02ds", whole / 60, whole % 60);
  return absl::StrFormat("%dh%02dm", whole / 3600, whole % 3600 / 60);
}

// A file may grow while it is sent, and then its size says nothing.
bool HasTotal(const Progress& progress) {
  return progress.total && progress.bytes <= *progress.total;
}

std::vector<std::string> Fields(const Progress& progress) {
  const std::string size = ShortSize(static_cast<double>(progress.bytes));
  const std::string rate = ShortSize(progress.bytes_per_second) + "/s";
  std::vector<std::string> fields = {size, rate};
  if (HasTotal(progress)) {
    const std::uint64_t total = *progress.total;
    const double percent = std::floor(100 * Share(progress.bytes, total));
    fields = {absl::StrFormat("%2.0f%%", percent),
              absl::StrCat(size, " of ", ShortSize(static_cast<double>(total))),
              rate};
    if (progress.bytes < total && progress.bytes_per_second >= 100) {
      const auto left = static_cast<double>(total - progress.bytes);
      fields.push_back(WholeSeconds(left / progress.bytes_per_second) +
                       " left");
    }
  }
  fields.push_back(absl::StrFormat("%.1f%% repaired", 100 * progress.repaired));
  if (progress.receivers) {
    fields.push_back(Count(*progress.receivers, "receiver"));
  }
  return fields;
}

// Depends on the terminal alone, so that the bar keeps still as figures change.
std::size_t BarWidth(std::size_t columns) {
  constexpr std::size_t kBesideTheBar = 75;
  if (columns < 50) return 0;
  return std::clamp(columns, kBesideTheBar + 5, kBesideTheBar + 50) -
         kBesideTheBar;
}

}  // namespace

double RateMeter::Sample(Duration elapsed, std::uint64_t bytes) {
  if (elapsed > points_.back().elapsed) points_.push_back({elapsed, bytes});
  while (points_.size() > 2 && elapsed - points_[1].elapsed >= kRateSpan) {
    points_.pop_front();
  }
  const Point& first = points_.front();
  return PerSecond(bytes - std::min(bytes, first.bytes),
                   elapsed - first.elapsed);
}

double Share(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return 0;
  return static_cast<double>(part) / static_cast<double>(whole);
}

double Seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

double PerSecond(std::uint64_t bytes, Duration elapsed) {
  if (elapsed <= Duration::zero()) return 0;
  return static_cast<double>(bytes) / Seconds(elapsed);
}

std::string ShortSize(double bytes) {
  return ThreeFigures(bytes, {"B", "kB", "MB", "GB", "TB"});
}

std::string ShortTime(Duration duration) {
  const double seconds = Seconds(duration);
  return seconds < 60 ? ThreeFigures(seconds * 1e6, {"us", "ms", "s"})
                      : WholeSeconds(seconds);
}

std::string Count(std::size_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string ProgressLine(const Progress& progress) {
  return absl::StrJoin(Fields(progress), kBetweenFields);
}

std::string ProgressBar(const Progress& progress, std::size_t columns) {
  std::string line;
  if (const std::size_t width = BarWidth(columns);
      width > 0 && HasTotal(progress)) {
    const auto filled = static_cast<std::size_t>(
        Share(progress.bytes, *progress.total) * static_cast<double>(width));
    line = absl::StrCat("[", std::string(filled, '#'),
                        std::string(width - filled, '-'), "] ");
  }
  const char* separator = "";
  for (const std::string& field : Fields(progress)) {
    std::string longer = absl::StrCat(line, separator, field);
    if (longer.size() > columns) break;
    line = std::move(longer);
    separator = kBetweenFields;
  }
  return line;
}

}  // namespace nakwin::nakcast
