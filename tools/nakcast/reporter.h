// Is told what a transfer does. This base class shows none of it.

#ifndef NAKWIN_TOOLS_NAKCAST_REPORTER_H_
#define NAKWIN_TOOLS_NAKCAST_REPORTER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nakcast/console.h"
#include "nakcast/failure.h"
#include "nakcast/progress.h"
#include "nakcast/roster.h"
#include "nakcast/settings.h"
#include "nakwin/pgm/event.h"
#include "nakwin/time.h"

namespace nakwin::nakcast {

struct Summary {
  MaybeFailure failure;
  // Its rate is the mean.
  Progress progress{};
  // Of a file that was read, or verified, to its end.
  std::optional<std::string> hash{};
  std::vector<ReceiverRecord> receivers{};
};

class Reporter {
 public:
  virtual ~Reporter() = default;

  // Once, with the group joined.
  virtual void OnWaiting() {}
  // One of these two, ten times a second.
  virtual void OnStillWaiting(Duration /*waited*/) {}
  virtual void OnProgress(const Progress& /*progress*/) {}

  virtual void OnEvent(const Event& /*event*/) {}
  // A failure that the run outlives.
  virtual void OnWarning(const Failure& /*failure*/) {}
  // Last.
  virtual void OnSummary(const Summary& /*summary*/) {}
};

// The settings and the console outlive the reporter.
std::unique_ptr<Reporter> MakeTextReporter(const Settings& settings,
                                           Console& console);
std::unique_ptr<Reporter> MakeJsonReporter(const Settings& settings,
                                           Console& console);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_REPORTER_H_
