#include "signals.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "absl/time/time.h"
#include "settings.h"

namespace nakretry {

Signals::Signals() {
  // If SIGCHLD came to us ignored, the kernel would discard exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited_, signal);
  }
  sigprocmask(SIG_BLOCK, &awaited_, &original_mask_);
}

std::optional<siginfo_t> Signals::Wait(nakwin::TimePoint deadline) {
  siginfo_t info{};
  while (true) {
    const timespec left = absl::ToTimespec(absl::FromChrono(
        std::max(deadline - nakwin::Clock::now(), nakwin::Duration::zero())));
    if (sigtimedwait(&awaited_, &info, &left) > 0) break;
    // EINTR follows a stop and a continue, as by Ctrl-Z and fg.
    if (errno != EINTR) return std::nullopt;
  }
  if (info.si_signo != SIGCHLD) interrupt_ = info.si_signo;
  return info;
}

void Signals::DieOf(int signal) const {
  std::raise(signal);
  sigprocmask(SIG_UNBLOCK, &awaited_, nullptr);
  // The signal may be ignored, and always is by a container's first process.
  std::_Exit(kExitSignalBase + signal);
}

}  // namespace nakretry
