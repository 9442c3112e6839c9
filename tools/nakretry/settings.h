// What nakretry was asked to do, and how it says what came of it.

#ifndef NAKWIN_TOOLS_NAKRETRY_SETTINGS_H_
#define NAKWIN_TOOLS_NAKRETRY_SETTINGS_H_

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "nakwin/backoff.h"
#include "nakwin/time.h"

namespace nakretry {

// The exit statuses of timeout(1) and the shell. Any other is the command's.
inline constexpr int kExitTimedOut = 124;
inline constexpr int kExitOwnError = 125;
inline constexpr int kExitCannotExecute = 126;
inline constexpr int kExitNotFound = 127;
inline constexpr int kExitSignalBase = 128;

struct Settings {
  std::vector<std::string> command;
  nakwin::BackoffPolicy backoff;
  // The least that a failed run counts for in the slot.
  nakwin::Duration shortest_slot{};
  std::optional<std::uint64_t> seed;
  std::optional<nakwin::Duration> run_timeout;
  std::optional<nakwin::Duration> total_timeout;
  nakwin::Duration kill_after = std::chrono::seconds(2);
  std::vector<int> retry_on;  // Empty means any status.
  std::vector<int> stop_on;
  std::optional<int> print_schedule;
  bool quiet = false;
};

// One write, so that a line stays whole beside the command's own output.
template <typename... Parts>
void Say(const Parts&... parts) {
  std::cerr << absl::StrCat("nakretry: ", parts..., "\n");
}

}  // namespace nakretry

#endif  // NAKWIN_TOOLS_NAKRETRY_SETTINGS_H_
