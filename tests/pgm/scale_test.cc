// Congestion control and large groups. Time is virtual, so these figures are
// properties of the protocol and not of the machine.

#include "pgm/scenario.h"
#include "simulator/experiments.h"

namespace nakwin::sim {
namespace {

using namespace std::chrono_literals;

TEST(Congestion, FillsASlowLinkWithoutFloodingIt) {
  const Throughput result = MeasureThroughput(
      {.bits_per_second = 100e6, .queue_bytes = 64'000}, 0s, 2s);
  EXPECT_GT(result.share_of_link, 0.85);
  EXPECT_LT(result.wire_per_payload, 1.15);
}

TEST(Congestion, FillsAVerySlowLink) {
  const Throughput result = MeasureThroughput(
      {.bits_per_second = 2e6, .queue_bytes = 30'000}, 0s, 20s);
  EXPECT_GT(result.share_of_link, 0.85);
  EXPECT_LT(result.wire_per_payload, 1.15);
}

TEST(Congestion, FindsAQueueTooShortToSee) {
  const Throughput result = MeasureThroughput(
      {.round_trip = 20ms, .bits_per_second = 100e6, .queue_bytes = 16'000}, 1s,
      4s);
  EXPECT_GT(result.share_of_link, 0.8);
  EXPECT_LT(result.wire_per_payload, 1.15);
}

TEST(Congestion, DoesNotOutrunADeepQueue) {
  const Throughput result = MeasureThroughput(
      {.receivers = 10, .bits_per_second = 50e6, .mtu = 576}, 3s, 3s);
  EXPECT_GT(result.share_of_link, 0.88);
  EXPECT_LT(result.wire_per_payload, 1.15);  // Headers alone make 1.11.
}

TEST(Congestion, TakesRandomLossForWhatItIs) {
  EXPECT_GT(
      MeasureThroughput(
          {.round_trip = 20ms, .queue_bytes = 1'000'000, .loss = 0.01}, 1s, 3s)
          .share_of_link,
      0.8);
  EXPECT_GT(MeasureThroughput({.bits_per_second = 100e6, .loss = 0.1}, 0s, 3s)
                .share_of_link,
            0.75);
}

TEST(Congestion, ManyLossyReceiversDoNotRatchetTheRateDown) {
  const Network network{.receivers = 8,
                        .bits_per_second = 5e6,
                        .queue_bytes = 64'000,
                        .loss = 0.05};
  EXPECT_GT(MeasureThroughput(network, 2s, 10s).share_of_link,
            0.55);  // Repairs take 30%.
}

class Sharing : public pgm::Scenario {};

TEST_F(Sharing, TheRateFollowsTheSlowestAndRecoversWhenItLeaves) {
  Host& sender = AddSender(2);
  Host& slow = AddReceiver();
  Host& fast = AddReceiver();
  slow.downlink = {.bits_per_second = 10e6, .queue_bytes = 64'000};
  fast.downlink.bits_per_second = 100e6;
  sender.Flood(8000);
  net.RunFor(3s);
  EXPECT_NEAR(static_cast<double>(sender.counters().bytes_sent), 3.5e6, 0.3e6);
  slow.member().Leave();
  net.RunFor(1s);
  EXPECT_GT(sender.counters().bytes_sent, 12e6);
}

TEST(LargeGroup, ASharedLossDrawsAtMostThreeNaksAndAboutOneRepair) {
  for (const Duration round_trip : {Duration(100us), Duration(10ms)}) {
    const SharedLoss result =
        MeasureSharedLoss({.receivers = 1000, .round_trip = round_trip}, 60);
    EXPECT_LE(result.naks, 3);
    EXPECT_LE(result.repairs, 1.2);
  }
}

TEST(LargeGroup, FeedbackThinsOut) {
  const Throughput result = MeasureThroughput(
      {.receivers = 100, .bits_per_second = 50e6, .mtu = 576}, 500ms, 1s);
  EXPECT_GT(result.share_of_link, 0.7);
  EXPECT_LE(result.feedback_per_packet, 0.25);
}

}  // namespace
}  // namespace nakwin::sim
