// nakcast's options and help.

#ifndef NAKWIN_TOOLS_NAKCAST_COMMAND_LINE_H_
#define NAKWIN_TOOLS_NAKCAST_COMMAND_LINE_H_

#include <span>
#include <string>
#include <variant>

#include "nakcast/failure.h"
#include "nakcast/settings.h"

namespace nakwin::nakcast {

// The answer to --help or --version.
struct Answer {
  std::string text;
};

// Takes argv, with the program's name, and reads the policy file if there is
// one. A failure names the option and the values that it allows.
std::variant<Settings, Answer, Failure> ParseCommandLine(
    std::span<const char* const> arguments);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_COMMAND_LINE_H_
