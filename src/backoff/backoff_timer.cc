#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "nakwin/backoff.h"

namespace nakwin {

std::optional<Duration> BackoffTimer::Get() const {
  return BackoffTimer(*this).Take();
}

bool BackoffTimer::Pause() { return AlertPause(std::stop_token()); }

bool BackoffTimer::AlertPause(const std::stop_token& stop) {
  const std::optional<Duration> delay = Take();
  if (!delay) return false;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, *delay,
                                         [] { return false; });
  return !stop.stop_requested();
}

void BackoffTimer::RecordFailure(Duration took) {
  // A running mean, since a sum could overflow.
  took = std::max(took, Duration::zero());
  mean_failure_ += (took - mean_failure_) / ++failures_;
}

void BackoffTimer::Reset() {
  cursor_ = {};
  mean_failure_ = {};
  failures_ = 0;
}

}  // namespace nakwin
