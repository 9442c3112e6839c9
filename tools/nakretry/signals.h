// nakretry takes its signals in turn instead of in handlers: they stay blocked
// until it waits for one, so none can slip in between a check and a wait.

#ifndef NAKWIN_TOOLS_NAKRETRY_SIGNALS_H_
#define NAKWIN_TOOLS_NAKRETRY_SIGNALS_H_

#include <csignal>
#include <optional>

#include "nakwin/time.h"

namespace nakretry {

class Signals {
 public:
  // Blocks SIGCHLD and the interrupts (SIGHUP, SIGINT, SIGQUIT and SIGTERM) for
  // good. An interrupt that is ignored already, as under nohup, stays ignored.
  Signals();

  // The next of them, or nothing once the deadline has passed.
  std::optional<siginfo_t> Wait(nakwin::TimePoint deadline);

  // The last interrupt that Wait returned.
  std::optional<int> interrupt() const { return interrupt_; }

  // The mask from before, which a child should start with.
  const sigset_t& original_mask() const { return original_mask_; }

  // Ends this process by that signal. A shell stops its script or loop for
  // this, and would not for a mere exit status.
  [[noreturn]] void DieOf(int signal) const;

 private:
  sigset_t awaited_{};
  sigset_t original_mask_{};
  std::optional<int> interrupt_;
};

}  // namespace nakretry

#endif  // NAKWIN_TOOLS_NAKRETRY_SIGNALS_H_
