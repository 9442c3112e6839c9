// The commands. Each reports its own outcome, and returns it for the exit code.

#ifndef NAKWIN_TOOLS_NAKCAST_COMMANDS_H_
#define NAKWIN_TOOLS_NAKCAST_COMMANDS_H_

#include "nakcast/console.h"
#include "nakcast/failure.h"
#include "nakcast/settings.h"

namespace nakwin::nakcast {

// Both send and recv.
MaybeFailure RunTransfer(const Settings& settings, Console& console);
MaybeFailure RunDemo(const Settings& settings, Console& console);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_COMMANDS_H_
