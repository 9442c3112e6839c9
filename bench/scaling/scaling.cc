// How the protocol scales, in the simulator. Prints a table that
// scaling.gnuplot draws.

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "simulator/experiments.h"

int main() {
  using nakwin::Duration;
  using namespace std::chrono_literals;
  namespace sim = nakwin::sim;

  absl::PrintF(
      "# 50 Mbit/s, MTU 576; NAKs, repairs and time are for a loss that all "
      "share\n"
      "# rtt_ms receivers goodput_%% feedback/packet   naks repairs "
      "repair_ms\n");
  for (const Duration round_trip :
       {Duration(100us), Duration(10ms), Duration(250ms)}) {
    for (const std::size_t receivers : {1UL, 10UL, 100UL, 1000UL}) {
      // Small packets, because each receiver keeps all that is not yet stable.
      const sim::Network network{.receivers = receivers,
                                 .round_trip = round_trip,
                                 .bits_per_second = 50e6,
                                 .mtu = 576};
      const Duration span = std::max<Duration>(3s, 40 * round_trip);
      const sim::Throughput flow = sim::MeasureThroughput(network, span, span);
      const sim::SharedLoss loss = sim::MeasureSharedLoss(network, 200);
      absl::PrintF("%8.1f %9d %9.1f %15.3f %6.2f %7.2f %9.2f\n",
                   round_trip / 1.0ms, receivers, 100 * flow.share_of_link,
                   flow.feedback_per_packet, loss.naks, loss.repairs,
                   loss.repair_time / 1.0ms);
      std::fflush(stdout);
    }
    absl::PrintF("\n\n");
  }

  absl::PrintF(
      "# 1 Gbit/s, 20 ms, 1%% loss, the first 10 s: goodput by the size of the "
      "queue\n");
  for (const std::size_t queue : {64'000UL, 250'000UL, 2'500'000UL}) {
    const sim::Throughput flow = sim::MeasureThroughput(
        {.round_trip = 20ms, .queue_bytes = queue, .loss = 0.01}, 0s, 10s);
    absl::PrintF("# %4d kB: %.1f%%\n", queue / 1000, 100 * flow.share_of_link);
  }
}
