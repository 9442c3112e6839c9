// One direction of one host's link, with everything that can go wrong on it.

#ifndef NAKWIN_TESTS_SIMULATOR_CHANNEL_H_
#define NAKWIN_TESTS_SIMULATOR_CHANNEL_H_

#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "nakwin/backoff.h"
#include "nakwin/time.h"

namespace nakwin::sim {

struct Channel {
  Duration delay = std::chrono::microseconds(25);
  Duration jitter{};  // Added at random; packets stay in order.
  double loss = 0;
  double burst_loss = 0;     // The chance that a run of losses starts,
  double burst_length = 20;  // and its mean length.
  double duplication = 0;
  double reordering = 0;  // The chance that a packet is held up,
  Duration reorder_delay = std::chrono::microseconds(200);  // by at most this.
  double bits_per_second = 1e9;
  std::size_t queue_bytes = std::size_t{1} << 20;

  // When the copies of a packet that enters at `now` come out.
  absl::InlinedVector<TimePoint, 2> Carry(std::size_t bytes, TimePoint now,
                                          BackoffRandom& random);
  bool HasRoom(std::size_t bytes, TimePoint now) const;

  // What Carry keeps.
  TimePoint busy_until{};
  TimePoint last_exit{};
  bool in_burst = false;
  std::size_t bytes_offered = 0;
};

// From 0 up to 1, the same on every platform.
inline double Uniform(BackoffRandom& random) {
  return static_cast<double>(random() >> 11) * 0x1p-53;
}

}  // namespace nakwin::sim

#endif  // NAKWIN_TESTS_SIMULATOR_CHANNEL_H_
