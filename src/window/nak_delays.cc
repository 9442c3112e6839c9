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
  if (!settings_.has_first_delay) return RoundTrip() / 4;
  return std::clamp(settings_.first_delay, Duration::zero(), kLongestBackoff);
}

Duration NakDelays::Next(BackoffCursor& cursor) {
  const auto next = [&](const BackoffPolicy& policy) {
    const Duration least =
        std::clamp<Duration>(policy.min(), 1us, kLeastSpacing);
    const auto delay = cursor.Next(policy, random_, settings_.round_trip);
    return delay ? std::max(*delay, least) : Duration::zero();
  };
  if (!settings_.follow_round_trip || settings_.round_trip <= 0ns) {
    return next(settings_.backoff);
  }
  return next(
      settings_.backoff.WithMin(std::max(3 * RoundTrip(), kLeastBackoffMin)));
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
