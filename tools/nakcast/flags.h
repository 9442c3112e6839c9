// The table of nakcast's options: for each, its help and its effect.

#ifndef NAKWIN_TOOLS_NAKCAST_FLAGS_H_
#define NAKWIN_TOOLS_NAKCAST_FLAGS_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "nakcast/settings.h"

namespace nakwin::nakcast {

struct Flag {
  std::string name;
  // Stands for the value in the help. Empty for a switch.
  std::string value_name;
  std::string help;
  // Either a function that takes the value, or the policy's key for it.
  absl::Status (*apply)(const std::string& value, Settings& settings) = nullptr;
  std::string policy_key{};
  // Unset, both send and recv have the flag.
  std::optional<Command> only{};
};

struct FlagSection {
  std::string title;
  std::vector<Flag> flags;
};

// In the order of the help.
std::vector<FlagSection> FlagsOf(Command command);

// `values` holds the flags that were given, by name.
absl::StatusOr<Settings> ApplyFlags(
    Command command, const std::map<std::string, std::string>& values);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_FLAGS_H_
