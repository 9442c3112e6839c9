// Measurements of one sender and its group in virtual time. Tests hold them to
// their bounds, and the benchmark prints them.

#ifndef NAKWIN_TESTS_SIMULATOR_EXPERIMENTS_H_
#define NAKWIN_TESTS_SIMULATOR_EXPERIMENTS_H_

#include <cstddef>
#include <cstdint>

#include "simulator/channel.h"

namespace nakwin::sim {

// The receivers' links are the bottleneck. All members keep their defaults.
struct Network {
  std::size_t receivers = 1;
  Duration round_trip = std::chrono::microseconds(100);
  double bits_per_second = 1e9;
  std::size_t queue_bytes = std::size_t{256} << 10;
  double loss = 0;  // Independent, in both directions.
  std::size_t mtu = 1500;
  std::uint64_t seed = 1;
};

struct Throughput {
  double share_of_link = 0;  // Message bytes delivered.
  double wire_per_payload = 0;
  double feedback_per_packet = 0;  // Acks and NAKs per data packet.
};

// Sends as fast as allowed, and measures for `duration` after `warm_up`.
Throughput MeasureThroughput(const Network& network, Duration warm_up,
                             Duration duration);

// Means over losses that all receivers share: the first of every ten packets.
struct SharedLoss {
  double naks = 0;
  double repairs = 0;
  Duration repair_time{};  // From sending to the last receiver's delivery.
};

SharedLoss MeasureSharedLoss(const Network& network, int losses);

}  // namespace nakwin::sim

#endif  // NAKWIN_TESTS_SIMULATOR_EXPERIMENTS_H_
