#include "window/nak_delays.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace nakwin::internal {
namespace {

using namespace std::chrono_literals;

constexpr Duration kAssumedRoundTrip = 4ms;
// Below this, a repair is late because of scheduling and not because of loss.
constexpr Duration kLeastBackoffMin = 200us;
// Jitter may draw zero, which must not become a burst of NAKs.
constexpr Duration kLeastSpacing = 100us;
constexpr double kMostSuppressionRoundTrips = 10;

}  // namespace

Duration NakDelays::First() const {
  return std::clamp(settings_.timing.first_delay.value_or(RoundTrip() / 4),
                    Duration::zero(), kLongestBackoff);
}

std::optional<Duration> NakDelays::Next(BackoffCursor& cursor) {
  const auto next = [&](const BackoffPolicy& policy) {
    std::optional<Duration> delay =
        cursor.Next(policy, random_, settings_.round_trip);
    if (delay) {
      delay = std::max(*delay,
                       std::clamp<Duration>(policy.min(), 1us, kLeastSpacing));
    }
    return delay;
  };
  const RetransmitTiming& timing = settings_.timing;
  if (!timing.follow_round_trip || settings_.round_trip <= 0ns) {
    return next(timing.backoff);
  }
  return next(
      timing.backoff.WithMin(std::max(3 * RoundTrip(), kLeastBackoffMin)));
}

TimePoint NakDelays::Deadline(TimePoint since, Duration delay) {
  if (settings_.group_size > 1) delay += Suppression();
  return std::min(since, TimePoint::max() - delay) + delay;
}

Duration NakDelays::RoundTrip() const {
  return settings_.round_trip > 0ns
             ? std::min(settings_.round_trip, kLongestBackoff)
             : kAssumedRoundTrip;
}

// RFC 5401, section 3.2.2: a truncated exponential distribution, under which
// few members draw an early time, however many there are.
Duration NakDelays::Suppression() {
  const double members = settings_.group_size;
  const double lambda = std::log(members) + 1;
  const double round_trips =
      std::min(kMostSuppressionRoundTrips, std::log2(members));
  const double uniform = static_cast<double>(random_()) * 0x1p-64;
  const double share = std::log1p(uniform * std::expm1(lambda)) / lambda;
  return std::chrono::duration_cast<Duration>(share * round_trips *
                                              RoundTrip());
}

}  // namespace nakwin::internal
