// Members that come late, go, fail or die, and what the others are told.

#include "pgm/scenario.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

class Membership : public Scenario {};

TEST_F(Membership, ALateJoinerChoosesTheOldestHeldOrTheLiveEdge) {
  Host& sender = AddSender(1, {.window_bytes = 100 * 1472});
  AddReceiver();
  SendAll(sender, NumberedUpTo(300));
  ASSERT_EQ(Flush(sender), Outcome::kSucceeded);
  Host& oldest = AddReceiver();
  Host& live = AddReceiver({.start_at = StartAt::kLiveEdge});
  net.RunFor(100ms);
  sender.Send("new");
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);

  EXPECT_TRUE(oldest.events.at(0).late);
  EXPECT_EQ(oldest.events.at(0).range.first, 200);
  EXPECT_EQ(oldest.messages.size(), 101);
  EXPECT_EQ(oldest.messages.at(0).second, Numbered(200));
  EXPECT_TRUE(live.events.at(0).late);
  EXPECT_EQ(live.events.at(0).range.first, 300);
  EXPECT_EQ(MessagesFrom(sender, live), Strings{"new"});
}

TEST_F(Membership, ARestartedSenderIsANewStream) {
  Host& receiver = AddReceiver();
  Host& first_run = AddSender();
  SendAll(first_run, NumberedUpTo(100));
  ASSERT_EQ(Flush(first_run), Outcome::kSucceeded);
  first_run.Crash();
  Host& second_run = AddSender();
  SendAll(second_run, NumberedUpTo(5, 10));
  Packet late = About(first_run, PacketType::kData);
  late.payload = AsBytes({"\0\0\2\0x", 5});
  late.seqno = 1;
  Inject(receiver, late);
  EXPECT_EQ(Finish(second_run), Outcome::kSucceeded);
  EXPECT_EQ(MessagesFrom(first_run, receiver), NumberedUpTo(100));
  EXPECT_EQ(MessagesFrom(second_run, receiver), NumberedUpTo(5, 10));
}

TEST_F(Membership, BothEndsAreToldOfAnEvictionAndTheFlushFails) {
  Host& sender = AddSender(2, {.window_bytes = 256 << 10, .evict_after = 1s});
  Host& quick = AddReceiver();
  Host& slow = AddReceiver();
  slow.reading = false;
  SendAll(sender, NumberedUpTo(2000));
  EXPECT_EQ(Flush(sender, 2s), Outcome::kFailed);
  EXPECT_EQ(quick.messages.size(), 2000);
  const std::vector<Event> evictions = EventsOf(sender, Kind::kReceiverEvicted);
  ASSERT_EQ(evictions.size(), 1);
  EXPECT_EQ(evictions[0].peer, slow.id());
  EXPECT_EQ(evictions[0].cause, Cause::kTooSlow);

  slow.reading = true;
  ASSERT_TRUE(RunUntilSeen(slow, Kind::kEvicted));
  EXPECT_TRUE(MessagesFrom(sender, slow) == NumberedUpTo(slow.messages.size()));
  sender.Send("after");
  EXPECT_EQ(Flush(sender), Outcome::kSucceeded);
  EXPECT_EQ(Finish(sender), Outcome::kFailed);
}

TEST_F(Membership, ADeadReceiverIsNamedAndTheOthersFinish) {
  Host& sender = AddSender(2);
  Host& survivor = AddReceiver();
  Host& dead = AddReceiver();
  Settle();
  dead.Crash();
  SendAll(sender, NumberedUpTo(500));
  EXPECT_EQ(Finish(sender, 11s), Outcome::kFailed);
  EXPECT_EQ(survivor.messages.size(), 500);
  EXPECT_EQ(EventsOf(sender, Kind::kReceiverEvicted).at(0).peer, dead.id());
}

TEST_F(Membership, SurvivorsOfADeadSenderEndOnTheSameMessage) {
  Host& sender = AddSender(3);
  const std::vector<Host*> survivors = {&AddReceiver(), &AddReceiver(),
                                        &AddReceiver()};
  Settle();
  // Each lacks something, one knows nothing of the end, and nobody has 17.
  const auto from = [](std::uint32_t seqno) {
    return [seqno](const Packet& packet) {
      return packet.type == PacketType::kData && packet.seqno >= seqno;
    };
  };
  Lose(*survivors[0], 1, Carries(2));
  Lose(*survivors[1], 1, Carries(5));
  Lose(*survivors[2], kAlways, from(4));
  for (Host* survivor : survivors) Lose(*survivor, kAlways, Carries(17));
  SendAll(sender, NumberedUpTo(20));
  net.RunUntil([&] { return sender.counters().packets_sent == 20; }, 1s);
  sender.Crash();
  for (Host* survivor : survivors) survivor->downlink.loss = 0.2;
  net.RunFor(10100ms);
  for (const Host* survivor : survivors) {
    EXPECT_EQ(MessagesFrom(sender, *survivor), NumberedUpTo(17));
    EXPECT_EQ(survivor->events.back().kind, Kind::kSenderTimedOut);
  }
}

TEST_F(Membership, AReceiverThatWasCutOffRejoinsAndLearnsWhatItLost) {
  Host& sender = AddSender(2, {.window_bytes = 100 * 1472});
  AddReceiver();
  Host& away = AddReceiver();
  SendAll(sender, NumberedUpTo(10));
  ASSERT_EQ(Flush(sender), Outcome::kSucceeded);
  away.side = 1;
  SendAll(sender, NumberedUpTo(290));
  ASSERT_EQ(Flush(sender), Outcome::kFailed);
  ASSERT_TRUE(RunUntilSeen(away, Kind::kSenderTimedOut));
  away.side = 0;
  ASSERT_TRUE(RunUntilReceived(away, 110));
  EXPECT_EQ(EventsOf(away, Kind::kSenderJoined).at(1).range.first, 10);
  const std::vector<Event> losses = EventsOf(away, Kind::kLoss);
  ASSERT_EQ(losses.size(), 1);
  EXPECT_EQ(losses[0].range, (SeqRange{10, 199}));
  EXPECT_EQ(losses[0].cause, Cause::kDiscarded);
}

TEST_F(Membership, TheVerdictIsTheApplicationsWordHoweverLongItTakes) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver({.manual_verdict = true});
  sender.Send("data");
  EXPECT_EQ(Finish(sender, 60s), Outcome::kPending);
  Lose(sender, 3, Is(PacketType::kAck));
  receiver.member().Confirm(sender.id(), absl::InternalError("disk\x1b full"));
  EXPECT_EQ(Finish(sender, 1s), Outcome::kFailed);
  const Event failure = EventsOf(sender, Kind::kReceiverFailed).at(0);
  EXPECT_EQ(failure.detail, "disk\x1b full");
  EXPECT_TRUE(ToString(failure).ends_with("failed: disk\\x1b full"));
}

TEST_F(Membership, AnUnansweredVerdictIsRepeatedForTwoSeconds) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver({.manual_verdict = true});
  sender.Finish();
  ASSERT_TRUE(RunUntilSeen(receiver, Kind::kSenderFinished));
  Lose(sender, kAlways, Is(PacketType::kAck));
  receiver.member().Confirm(sender.id(), absl::OkStatus());
  receiver.member().Leave();
  const TimePoint start = net.now();
  ASSERT_TRUE(net.RunUntil([&] { return receiver.down(); }, 5s));
  EXPECT_EQ(net.now() - start, 2s);
  EXPECT_EQ(Finish(sender), Outcome::kFailed);
}

TEST_F(Membership, LeavingTellsBothSidesAtOnce) {
  Host& leaver = net.AddHost();
  Host& stayer = net.AddHost();
  Settle();
  leaver.Send("bye");
  net.RunFor(1ms);
  leaver.member().Leave();
  EXPECT_TRUE(net.RunUntil([&] { return leaver.down(); }, 5ms));
  net.RunFor(1ms);
  EXPECT_TRUE(Saw(stayer, Kind::kSenderFinished));
  EXPECT_TRUE(Saw(stayer, Kind::kReceiverLeft));
  EXPECT_TRUE(stayer.view().senders().empty());
}

TEST_F(Membership, AnAbortOvertakesUnsentData) {
  Host& sender = AddSender(1, {.max_rate = 10'000});
  Host& receiver = AddReceiver();
  SendAll(sender, NumberedUpTo(100));
  net.RunFor(1s);
  sender.member().Abort(absl::DataLossError("read error"));
  ASSERT_TRUE(RunUntilSeen(receiver, Kind::kSenderAborted, 1ms));
  EXPECT_EQ(receiver.events.back().detail, "read error");
}

TEST_F(Membership, LingerKeepsASenderWithoutAcknowledgingReceivers) {
  Host& sender = AddSender(0, {.linger = 2s});
  sender.Send("data");
  EXPECT_EQ(Finish(sender, 1900ms), Outcome::kPending);
  Packet nak = About(sender, PacketType::kNak);
  nak.ranges = {{0, 0}};
  Inject(sender, nak, /*on_shared_port=*/true);
  EXPECT_EQ(Finish(sender, 200ms), Outcome::kSucceeded);
  EXPECT_EQ(OnWire(PacketType::kNcf).size(), 1);
  EXPECT_EQ(OnWire(PacketType::kRepair).size(), 1);
}

TEST_F(Membership, OnlyAnotherSendersUnicastFeedbackIsRelayed) {
  Host& sender = AddSender();
  Packet nak = About(AddSender(), PacketType::kNak);
  nak.ranges = {{0, 0}};
  Inject(sender, nak, /*on_shared_port=*/true);
  Inject(sender, nak, /*on_shared_port=*/false);
  net.RunFor(1ms);
  EXPECT_EQ(sender.relayed.size(), 1);
}

}  // namespace
}  // namespace nakwin::pgm
