#ifndef NAKWIN_TOOLS_NAKRETRY_COMMAND_LINE_H_
#define NAKWIN_TOOLS_NAKRETRY_COMMAND_LINE_H_

#include <variant>

#include "settings.h"

namespace nakretry {

// The settings, or else the status to exit with, the help, the version or an
// error having been printed.
std::variant<Settings, int> ParseCommandLine(int argc, char** argv);

}  // namespace nakretry

#endif  // NAKWIN_TOOLS_NAKRETRY_COMMAND_LINE_H_
