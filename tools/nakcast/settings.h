// What the command line asks for.

#ifndef NAKWIN_TOOLS_NAKCAST_SETTINGS_H_
#define NAKWIN_TOOLS_NAKCAST_SETTINGS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "nakwin/group_options.h"
#include "nakwin/time.h"

namespace nakwin::nakcast {

enum class Command : std::uint8_t { kSend, kReceive, kDemo };

struct Settings {
  Command command = Command::kSend;
  // The input or the output. Unset, the standard stream, or the demo's own
  // data.
  std::optional<std::string> path{};
  bool lines = false;
  // How many receivers, or senders of lines, to wait for, and for how long.
  std::size_t peers = 1;
  std::optional<Duration> max_wait{};
  bool json = false;
  bool quiet = false;
  // Sender and Receiver add what follows from their roles.
  GroupOptions group = GroupOptions();
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_SETTINGS_H_
