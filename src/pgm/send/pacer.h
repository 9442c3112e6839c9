// A token bucket that lets bytes out in bursts sized to the rate.

#ifndef NAKWIN_PGM_SEND_PACER_H_
#define NAKWIN_PGM_SEND_PACER_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>

#include "nakwin/time.h"

namespace nakwin::pgm {

class Pacer {
 public:
  // Call before spending.
  void Refill(double bytes_per_second, TimePoint now) {
    // What was earned at a higher rate would defeat a cut.
    if (bytes_per_second < rate_) credit_ = std::min(credit_, 0.0);
    rate_ = bytes_per_second;
    const double earned =
        rate_ * Seconds(now - refilled_.value_or(now - kDepth)).count();
    // Time lost to a late wake-up is made up; time spent idle is not.
    const double depth =
        rate_ * Seconds(saving_ ? kLongestLateness : kDepth).count();
    credit_ = std::min(credit_ + earned, std::max(credit_, depth));
    refilled_ = now;
    if (saving_ && now >= NextBurst()) saving_ = false;
  }

  // The last packet of a burst may overdraw.
  double credit() const { return saving_ ? 0 : credit_; }

  void Spend(std::size_t bytes) {
    credit_ -= static_cast<double>(bytes);
    saving_ = saving_ || credit_ <= 0;
  }

  TimePoint NextBurst() const {
    const double burst =
        std::min(rate_ * Seconds(kDepth).count() / 2, kLargestBurst);
    const Seconds wait(std::max(burst - credit_, 0.0) / rate_);
    return *refilled_ + std::chrono::floor<std::chrono::microseconds>(wait);
  }

 private:
  using Seconds = std::chrono::duration<double>;

  static constexpr Duration kDepth = std::chrono::milliseconds(1);
  static constexpr Duration kLongestLateness = std::chrono::milliseconds(8);
  // What one system call sends.
  static constexpr double kLargestBurst = 64'000;

  double rate_ = 0;
  double credit_ = 0;
  bool saving_ = false;  // Up for a whole burst, so as not to trickle.
  std::optional<TimePoint> refilled_;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_PACER_H_
