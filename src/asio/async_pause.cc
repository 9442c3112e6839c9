#include "nakwin/async_pause.h"

#include <optional>

namespace nakwin::internal {

boost::asio::steady_timer& PauseOperation::StartTimer() {
  const std::optional<Duration> delay = backoff_->Take();
  has_delay_ = delay.has_value();
  // Giving up goes through the timer too, so that it never completes inline.
  timer_->expires_after(delay.value_or(Duration::zero()));
  return *timer_;
}

}  // namespace nakwin::internal
