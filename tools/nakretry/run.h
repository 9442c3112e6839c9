// One run of the command, from its start to the end of its last process.

#ifndef NAKWIN_TOOLS_NAKRETRY_RUN_H_
#define NAKWIN_TOOLS_NAKRETRY_RUN_H_

#include <optional>

#include "nakwin/time.h"
#include "settings.h"
#include "signals.h"

namespace nakretry {

struct Outcome {
  enum class Kind { kNotStarted, kExited, kSignalled, kTimedOut };

  Kind kind;
  int status;  // As a shell would report it.
};

// Runs the command with our streams, and passes interrupts on to it. At the
// deadline, ends it and all that it has started.
Outcome RunOnce(const Settings& settings,
                std::optional<nakwin::TimePoint> deadline, Signals& signals);

// Waits between runs. An interrupt ends the wait, even one of no length.
void SleepUntil(nakwin::TimePoint end, Signals& signals);

}  // namespace nakretry

#endif  // NAKWIN_TOOLS_NAKRETRY_RUN_H_
