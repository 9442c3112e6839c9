// From one member's Send to another's Receive, with chosen packets lost.

#include "pgm/scenario.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

class Delivery : public Scenario {};

TEST_F(Delivery, ALossFreeStreamDrawsNoNakAndIsConfirmed) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver();
  const Strings messages = {
      "", "a", Numbered(1), Numbered(2, kOnePacket + 1), Numbered(3, 100'000),
      ""};
  SendAll(sender, messages);
  EXPECT_EQ(Finish(sender, 5ms), Outcome::kSucceeded);
  EXPECT_EQ(MessagesFrom(sender, receiver), messages);
  EXPECT_TRUE(OnWire(PacketType::kNak).empty());
  EXPECT_FALSE(EventsOf(receiver, Kind::kSenderJoined).at(0).late);
  EXPECT_EQ(receiver.events.back().kind, Kind::kSenderFinished);
  EXPECT_EQ(EventsOf(sender, Kind::kReceiverConfirmed).at(0).peer,
            receiver.id());
}

TEST_F(Delivery, AnEmptyStreamFinishes) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver();
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
  EXPECT_TRUE(Saw(receiver, Kind::kSenderFinished));
}

TEST_F(Delivery, ALoneMessageLeavesAtOnceAndABacklogSharesPackets) {
  Host& sender = AddSender();
  AddReceiver();
  Settle();
  const TimePoint start = net.now();
  sender.Send("lone");
  net.RunFor(1ms);
  EXPECT_EQ(OnWire(PacketType::kData).at(0).time, start);
  SendAll(sender, NumberedUpTo(100, 12));
  net.RunFor(1ms);
  EXPECT_EQ(OnWire(PacketType::kData).size(), 2);
}

TEST_F(Delivery, DataWaitsForTheLeastNumberOfReceivers) {
  Host& sender = AddSender(2);
  Host& first = AddReceiver();
  sender.Send("hello");
  EXPECT_EQ(Flush(sender, 20s), Outcome::kPending);
  EXPECT_TRUE(first.messages.empty());
  AddReceiver();
  EXPECT_EQ(Flush(sender, 5ms), Outcome::kSucceeded);
}

TEST_F(Delivery, LostFirstPacketsAreRepaired) {
  Host& receiver = AddReceiver();
  Host& sender = AddSender(0);
  Lose(receiver, 3, Is(PacketType::kSpm));
  Lose(receiver, 3, Is(PacketType::kData));
  SendAll(sender, NumberedUpTo(5));
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
  EXPECT_EQ(MessagesFrom(sender, receiver), NumberedUpTo(5));
}

TEST_F(Delivery, ALostLastPacketArrivesBeforeSuccessIsReported) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver();
  Settle();
  Lose(receiver, 1, Carries(2));
  Lose(receiver, 3, [](const Packet& packet) { return packet.end; });
  SendAll(sender, NumberedUpTo(3));
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
  EXPECT_EQ(MessagesFrom(sender, receiver), NumberedUpTo(3));
}

TEST_F(Delivery, ALossAfterLongSilenceIsRepairedAsFastAsAnyOther) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver();
  net.RunFor(600s);
  Lose(receiver, 1, Is(PacketType::kData));
  sender.Send("at last");
  EXPECT_TRUE(RunUntilReceived(receiver, 1, 2ms));
}

TEST_F(Delivery, WireNumbersWrap) {
  Host& sender = AddSender(1, {.first_seqno = 0xfffffffd});
  Host& receiver = AddReceiver();
  Lose(receiver, 1, Carries(0xffffffff));
  SendAll(sender, NumberedUpTo(5));
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
  EXPECT_EQ(MessagesFrom(sender, receiver), NumberedUpTo(5));
  ASSERT_EQ(OnWire(PacketType::kNak).size(), 1);
  EXPECT_EQ(OnWire(PacketType::kNak)[0].packet.ranges,
            (decltype(Packet::ranges){{0xffffffff, 0xffffffff}}));
}

TEST_F(Delivery, ManyHolesAreFilledInOneRoundTrip) {
  net.default_channel.delay = std::chrono::microseconds(62'500);
  Host& sender = AddSender();
  Host& receiver = AddReceiver();
  SendAll(sender, NumberedUpTo(1000));
  ASSERT_EQ(Flush(sender), Outcome::kSucceeded);
  Lose(receiver, 50, [](const Packet& packet) {
    return packet.type == PacketType::kData && packet.seqno % 2 == 0;
  });
  SendAll(sender, NumberedUpTo(100));
  // One way, a quarter of a round trip for reordering, and one round trip.
  EXPECT_TRUE(RunUntilReceived(receiver, 1100, 125ms + 63ms + 250ms + 50ms));
}

TEST_F(Delivery, AMessageMayBeLargerThanTheWindow) {
  net.default_channel.loss = 0.02;
  Host& sender = AddSender(1, {.window_bytes = 64 << 10});
  Host& receiver = AddReceiver({.window_bytes = 64 << 10});
  sender.Send(Numbered(1, 4 << 20));
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
  EXPECT_TRUE(MessagesFrom(sender, receiver) == Strings{Numbered(1, 4 << 20)});
}

TEST_F(Delivery, PacketsFitASmallMtu) {
  net.mtu = 576;
  net.default_channel.loss = 0.2;
  Host& one = net.AddHost({.min_receivers = 1});
  Host& other = net.AddHost({.min_receivers = 1});
  SendAll(one, NumberedUpTo(500));
  SendAll(other, NumberedUpTo(500, 300));
  EXPECT_EQ(Finish(one), Outcome::kSucceeded);
  EXPECT_EQ(Finish(other), Outcome::kSucceeded);
  EXPECT_TRUE(MessagesFrom(one, other) == NumberedUpTo(500));
}

TEST_F(Delivery, ALostMiddleCostsOneMessageAndOneReport) {
  Host& sender = AddSender();
  const BackoffPolicy three_attempts =
      BackoffPolicy::Create({.max_delays = 3}).value();
  Host& receiver =
      AddReceiver({.policy = {.retransmission = {.backoff = three_attempts}}});
  Lose(receiver, kAlways, Carries(3));
  SendAll(sender, {"before", Numbered(1, 10'000), "after"});
  EXPECT_EQ(Flush(sender), Outcome::kFailed);
  EXPECT_EQ(MessagesFrom(sender, receiver), (Strings{"before", "after"}));
  const std::vector<Event> losses = EventsOf(receiver, Kind::kLoss);
  ASSERT_EQ(losses.size(), 1);
  EXPECT_EQ(losses[0].range, (SeqRange{3, 3}));
  EXPECT_EQ(losses[0].cause, Cause::kAttempts);
  EXPECT_EQ(Finish(sender), Outcome::kFailed);
}

TEST_F(Delivery, TheStablePointIsTheLowestAcknowledgement) {
  Host& sender = AddSender(2);
  Host& quick = AddReceiver();
  Host& lacking = AddReceiver();
  Lose(lacking, kAlways, Carries(4));
  SendAll(sender, NumberedUpTo(10));
  net.RunFor(1s);
  EXPECT_EQ(quick.view().senders().at(0).stable, 3);
  EXPECT_EQ(quick.view().senders().at(0).delivered, 9);
  EXPECT_EQ(lacking.view().senders().at(0).missing,
            (std::vector<SeqRange>{{4, 4}}));
  EXPECT_EQ(sender.counters().bytes_stable, 4 * (kOnePacket + 10));
}

TEST_F(Delivery, TheSenderSeesEachReceiversPositionLossAndRoundTrip) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver();
  receiver.downlink.delay = 5ms;
  receiver.downlink.loss = 0.05;
  SendAll(sender, NumberedUpTo(5000));
  ASSERT_EQ(Flush(sender), Outcome::kSucceeded);
  net.RunFor(20s);
  const ReceiverStatus status = sender.view().receivers().at(0);
  EXPECT_EQ(status.acknowledged, 4999);
  EXPECT_NEAR(status.loss, 0.05, 0.02);
  EXPECT_EQ(status.round_trip / 1ms, 5);
}

TEST_F(Delivery, ASlowReceiverMakesTheSenderWaitAndLosesNothing) {
  Host& sender = AddSender(2, {.window_bytes = 256 << 10});
  AddReceiver();
  Host& slow = AddReceiver();
  slow.reading = false;
  SendAll(sender, NumberedUpTo(2000));
  net.RunFor(60s);
  EXPECT_LE(sender.counters().bytes_sent, 600 << 10);
  EXPECT_GT(sender.unsent(), 1400);
  EXPECT_TRUE(OnWire(PacketType::kRepair).empty());
  slow.reading = true;
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
  EXPECT_TRUE(MessagesFrom(sender, slow) == NumberedUpTo(2000));
}

TEST_F(Delivery, TheSenderResumesThoughTheAcksForAFullWindowAreLost) {
  Host& sender = AddSender(1, {.window_bytes = 64 << 10});
  Host& receiver = AddReceiver();
  Settle();
  Lose(sender, 5, Is(PacketType::kAck));
  SendAll(sender, NumberedUpTo(200));
  EXPECT_TRUE(RunUntilReceived(receiver, 200, 100ms));
}

TEST_F(Delivery, AStoppedReceiverDoesNotHoldUpAnothersRepairs) {
  Host& sender = AddSender(2);
  Host& stopped = AddReceiver();
  Host& lossy = AddReceiver();
  Settle();
  stopped.Pause(5s);
  Lose(lossy, 1, Carries(3));
  SendAll(sender, NumberedUpTo(200));
  EXPECT_TRUE(RunUntilReceived(lossy, 10, 500ms));
}

TEST_F(Delivery, ALossThatManyShareDrawsFewNaksAndOneRepair) {
  Host& sender = AddSender(100);
  for (int i = 0; i < 100; ++i) Lose(AddReceiver(), 1, Carries(0));
  Settle();
  SendAll(sender, NumberedUpTo(2));
  EXPECT_EQ(Flush(sender), Outcome::kSucceeded);
  EXPECT_LE(OnWire(PacketType::kNak).size(), 6);
  EXPECT_EQ(OnWire(PacketType::kNcf).size(), 1);
  EXPECT_EQ(OnWire(PacketType::kRepair).size(), 1);
}

}  // namespace
}  // namespace nakwin::pgm
