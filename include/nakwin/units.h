// Durations, sizes and rates as people type them. Blanks may stand around a
// unit. Text that is negative, too large or ambiguous gets an InvalidArgument
// that quotes it and lists the allowed forms.

#ifndef NAKWIN_UNITS_H_
#define NAKWIN_UNITS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "nakwin/time.h"

namespace nakwin {

// "10ms", "1.5s", "2 s", "1h30m". Only "0" needs no unit.
absl::StatusOr<Duration> ParseDuration(std::string_view text);

// One or more, between commas: "10ms, 100ms, 1s".
absl::StatusOr<std::vector<Duration>> ParseDurations(std::string_view text);

// The form that ParseDuration reads back exactly: "1.5s".
std::string FormatDuration(Duration duration);

// In bytes, to the nearest: "1500", "256kB" (powers of 1000), "32MiB" (1024).
absl::StatusOr<std::uint64_t> ParseSize(std::string_view text);

// In bytes per second, to the nearest and at least 1: "100mbit", "1Gbps",
// "10MB/s", "8MiB/s".
absl::StatusOr<std::uint64_t> ParseRate(std::string_view text);

}  // namespace nakwin

#endif  // NAKWIN_UNITS_H_
