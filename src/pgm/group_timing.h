// The timers that source and receivers must agree on, from the group's size.

#ifndef NAKWIN_PGM_GROUP_TIMING_H_
#define NAKWIN_PGM_GROUP_TIMING_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "nakwin/pgm/policy.h"
#include "nakwin/time.h"

namespace nakwin::pgm {

// What is assumed where none has been measured.
inline constexpr Duration kUnknownRoundTrip = std::chrono::milliseconds(10);

// A source that waits for its receivers asks them at least this often.
inline constexpr Duration kLongestWaitingHeartbeat =
    std::chrono::milliseconds(100);

// The longest that an ack waits. By default, all the receivers' timers together
// send no more than about a thousand acks a second.
inline Duration AckInterval(const Policy& policy, std::size_t receivers) {
  const auto count = static_cast<std::int64_t>(receivers);
  return policy.acknowledgement_interval.value_or(
      std::min(std::max<Duration>(std::chrono::milliseconds(count),
                                  kBaseAcknowledgementInterval),
               policy.inactivity_timeout / 10));
}

// The time over which receivers spread their answers to "ack now".
inline Duration AckSpread(std::size_t receivers) {
  constexpr std::int64_t kAnswerAtOnce = 16;
  const auto count = static_cast<std::int64_t>(receivers);
  return std::chrono::microseconds(50) *
         std::max<std::int64_t>(count - kAnswerAtOnce, 0);
}

// The longest silence of a live peer. Ten in a row must be lost to end it.
inline Duration KeepAlive(const Policy& policy) {
  return policy.inactivity_timeout / 10;
}

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_GROUP_TIMING_H_
