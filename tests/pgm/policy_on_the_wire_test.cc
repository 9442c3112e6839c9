// Each setting of the Policy, read off the times of packets.

#include <algorithm>

#include "pgm/scenario.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;
using Times = std::vector<std::int64_t>;

class PolicyOnTheWire : public Scenario {
 protected:
  static Retransmission Doubling(Duration interval, int attempts) {
    return {.interval = interval,
            .backoff = BackoffPolicy::Create(
                           {.strategy = BackoffStrategy::kExponential,
                            .max = 10s,
                            .max_delays = attempts})
                           .value()};
  }

  static Times MillisecondsSince(TimePoint start,
                                 const std::vector<Sent>& packets) {
    Times times;
    for (const Sent& sent : packets) times.push_back((sent.time - start) / 1ms);
    return times;
  }
};

TEST_F(PolicyOnTheWire, NaksFollowTheBackOffAndEndInALossReport) {
  Host& sender = AddSender();
  Host& receiver =
      AddReceiver({.policy = {.retransmission = Doubling(100ms, 4)}});
  Settle();
  Lose(receiver, kAlways, Carries(0));
  const TimePoint start = net.now();
  SendAll(sender, NumberedUpTo(2));
  ASSERT_TRUE(RunUntilSeen(receiver, Kind::kLoss));
  EXPECT_EQ(MillisecondsSince(start, OnWire(PacketType::kNak)),
            (Times{0, 100, 300, 700}));
  EXPECT_EQ((net.now() - start) / 1ms, 1500);
}

TEST_F(PolicyOnTheWire, TheSourceRepeatsAHeartbeatThenTheDataAndThenEvicts) {
  Host& sender =
      AddSender(1, {.policy = {.retransmission = Doubling(100ms, 3)}});
  Host& receiver = AddReceiver();
  Settle();
  Lose(sender, kAlways, Is(PacketType::kAck));
  const TimePoint start = net.now();
  sender.Send("unacknowledged");
  ASSERT_TRUE(RunUntilSeen(sender, Kind::kReceiverEvicted));
  std::vector<Sent> asking = OnWire(PacketType::kSpm);
  std::erase_if(asking,
                [](const Sent& spm) { return !spm.packet.status->ack_now; });
  EXPECT_EQ(MillisecondsSince(start, asking), (Times{100, 300, 700, 1100}));
  EXPECT_EQ(MillisecondsSince(start, OnWire(PacketType::kRepair)),
            (Times{300, 700}));
  EXPECT_EQ(sender.events.back().cause, Cause::kAttempts);
  EXPECT_TRUE(RunUntilSeen(receiver, Kind::kEvicted, 1ms));
}

TEST_F(PolicyOnTheWire, ASingleSendMayCarryItsOwnRetransmission) {
  Host& sender =
      AddSender(1, {.policy = {.retransmission = Doubling(400ms, 9)}});
  AddReceiver();
  Settle();
  Lose(sender, kAlways, Is(PacketType::kAck));
  const TimePoint start = net.now();
  const Bytes message = AsBytes("message");
  const Retransmission urgent = Doubling(20ms, 9);
  ASSERT_EQ(sender.member().Send({&message, 1}), SendResult::kQueued);
  ASSERT_EQ(sender.member().Send({&message, 1}, &urgent), SendResult::kQueued);
  net.RunFor(1250ms);
  const std::vector<Sent> repeats = OnWire(PacketType::kRepair);
  ASSERT_EQ(MillisecondsSince(start, repeats),
            (Times{60, 140, 300, 620, 1200}));
  EXPECT_EQ(repeats[3].packet.seqno, 1);
  EXPECT_EQ(repeats[4].packet.seqno, 0);
}

TEST_F(PolicyOnTheWire, AnAckGoesAloneAfterTheInterval) {
  const MemberOptions options{.policy = {.acknowledgement_interval = 50ms}};
  Host& sender = net.AddHost(options);
  Host& receiver = net.AddHost(options);
  Settle();
  const TimePoint start = net.now();
  sender.Send("question");
  net.RunFor(200ms);
  EXPECT_EQ(MillisecondsSince(start, OnWire(PacketType::kAck, &receiver)),
            Times{50});
  EXPECT_EQ(sender.view().receivers().at(0).acknowledged, 0);
}

TEST_F(PolicyOnTheWire, AnAckRidesOnDataThatLeavesInTime) {
  const MemberOptions options{.policy = {.acknowledgement_interval = 50ms}};
  Host& sender = net.AddHost(options);
  Host& receiver = net.AddHost(options);
  Settle();
  sender.Send("question");
  net.RunFor(30ms);
  receiver.Send("answer");
  net.RunFor(170ms);
  EXPECT_TRUE(OnWire(PacketType::kAck, &receiver).empty());
  EXPECT_EQ(OnWire(PacketType::kData, &receiver).at(0).packet.acks.at(0).source,
            sender.id());
  EXPECT_EQ(sender.view().receivers().at(0).acknowledged, 0);
  EXPECT_EQ(MessagesFrom(receiver, sender), Strings{"answer"});
}

TEST_F(PolicyOnTheWire, AnAckRidesOnANak) {
  Host& sender = AddSender(1, {.policy = {.retransmission = {.interval = 1s}}});
  Host& receiver = AddReceiver();
  Settle();
  Lose(receiver, kAlways, Carries(1));
  SendAll(sender, NumberedUpTo(3));
  net.RunFor(15ms);
  EXPECT_TRUE(OnWire(PacketType::kAck).empty());
  EXPECT_EQ(sender.view().receivers().at(0).acknowledged, 0);
}

TEST_F(PolicyOnTheWire, AnIdleButLivePeerIsKeptWhateverItsOwnTimeout) {
  for (const Duration timeout : {Duration(1s), Duration(100s)}) {
    const MemberOptions options{.policy = {.inactivity_timeout = timeout}};
    Host& sender = AddSender(1, options);
    Host& receiver = AddReceiver(options);
    net.RunFor(300s);
    EXPECT_FALSE(Saw(sender, Kind::kReceiverEvicted));
    EXPECT_FALSE(Saw(receiver, Kind::kSenderTimedOut));
    EXPECT_FALSE(receiver.view().senders().empty());
  }
}

TEST_F(PolicyOnTheWire, ASilentPeerIsEndedAtTheTimeoutOnBothSides) {
  const MemberOptions options{.policy = {.inactivity_timeout = 3s}};
  Host& sender = AddSender(1, options);
  Host& receiver = AddReceiver(options);
  sender.Send("last words");
  ASSERT_EQ(Flush(sender), Outcome::kSucceeded);
  receiver.side = 1;
  net.RunFor(2995ms);
  EXPECT_FALSE(Saw(sender, Kind::kReceiverEvicted) ||
               Saw(receiver, Kind::kSenderTimedOut));
  net.RunFor(10ms);
  EXPECT_EQ(EventsOf(sender, Kind::kReceiverEvicted).at(0).cause,
            Cause::kSilent);
  EXPECT_EQ(EventsOf(receiver, Kind::kSenderTimedOut).at(0).peer, sender.id());
}

}  // namespace
}  // namespace nakwin::pgm
