// Stray packets, bad feedback, and peers that ask for too much.

#include <cstdint>

#include "pgm/scenario.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

// A healthy stream, a third of the way through.
class Stray : public Scenario {
 protected:
  Stray() {
    net.default_channel.loss = 0.05;
    SendAll(sender, NumberedUpTo(3000));
    RunUntilReceived(receiver, 1000);
  }

  void TearDown() override {
    EXPECT_EQ(Finish(sender, 1s), Outcome::kSucceeded);
    EXPECT_TRUE(MessagesFrom(sender, receiver) == NumberedUpTo(3000));
  }

  Packet Last(PacketType type) { return OnWire(type).back().packet; }

  Host& sender = AddSender();
  Host& receiver = AddReceiver();
};

constexpr std::string_view kWrongMessage{"\0\0\2\0x", 5};

class StrayLeap : public Stray,
                  public testing::WithParamInterface<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Sizes, StrayLeap,
                         testing::Values(1000, 100'000, 0x7fff0000,
                                         0x80010000));

TEST_P(StrayLeap, InDataDoesNoHarm) {
  Packet data = Last(PacketType::kData);
  data.trail = data.seqno += GetParam();
  data.payload = AsBytes(kWrongMessage);
  Inject(receiver, data);
}

TEST_P(StrayLeap, InAnSpmDoesNoHarm) {
  Packet spm = Last(PacketType::kSpm);
  spm.trail = spm.lead += GetParam();
  spm.end = true;
  spm.status->stable += GetParam();
  Inject(receiver, spm);
}

TEST_P(StrayLeap, InAnAckDoesNoHarm) {
  Packet ack = Last(PacketType::kAck);
  ack.acks[0].acknowledged += GetParam();
  Inject(sender, ack);
}

TEST_P(StrayLeap, InAnAcksMeasurementsDoesNoHarm) {
  Packet ack = Last(PacketType::kAck);
  for (const auto field : {&Ack::held, &Ack::seen, &Ack::checkpoint,
                           &Ack::missed, &Ack::passed, &Ack::echo}) {
    ack.acks[0].*field += GetParam();
  }
  Inject(sender, ack);
}

TEST_F(Stray, ATrailThatPassesAnOpenGapDoesNoHarm) {
  net.RunUntil([&] { return !receiver.view().senders().at(0).missing.empty(); },
               1s);
  Packet spm = Last(PacketType::kSpm);
  spm.trail = spm.lead = ToWire(receiver.view().senders().at(0).highest);
  Inject(receiver, spm);
}

TEST_F(Stray, AnotherProgramsTrafficIsCountedAndDropped) {
  Packet other_port = Last(PacketType::kSpm);
  ++other_port.group_port;
  Inject(receiver, other_port);
  receiver.Inject({});
  receiver.Inject(
      AsBytes("M-SEARCH * HTTP/1.1\r\nHOST: 239.255.255.250:1900\r\n"));
  net.RunFor(1ms);
  EXPECT_EQ(receiver.counters().malformed, 3);
}

TEST_F(Stray, ReversedAndFutureFeedbackIsCountedAndIgnored) {
  Packet nak = About(sender, PacketType::kNak);
  for (const WireRange range :
       {WireRange{500, 100}, WireRange{90'000, 90'001}}) {
    nak.ranges = {range};
    Inject(sender, nak);
  }
  Packet ack = Last(PacketType::kAck);
  ack.acks[0].verdict = Verdict::kComplete;
  Inject(sender, ack);
  net.RunFor(1ms);
  EXPECT_EQ(sender.counters().malformed, 3);
}

class Limits : public Scenario {};

TEST_F(Limits, ASenderTooManyIsNotAcknowledgedUntilOneEnds) {
  Host& receiver = AddReceiver({.max_senders = 1});
  Host& first = AddSender();
  Settle();
  Host& second = AddSender();
  second.Send("second");
  EXPECT_EQ(Flush(second, 1s), Outcome::kPending);
  EXPECT_GT(receiver.counters().refused, 0);
  EXPECT_EQ(Finish(first), Outcome::kSucceeded);
  EXPECT_EQ(Flush(second, 1s), Outcome::kSucceeded);
}

TEST_F(Limits, AReceiverTooManyIsToldSo) {
  Host& sender = AddSender(1, {.max_receivers = 1});
  AddReceiver();
  Settle();
  EXPECT_TRUE(RunUntilSeen(AddReceiver(), Kind::kEvicted, 10ms));
  EXPECT_EQ(sender.counters().refused, 1);
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
}

TEST_F(Limits, InventedSendersTakeOnlyTheirPlaces) {
  Host& receiver = AddReceiver();
  Packet packet = About(AddSender(), PacketType::kSpm);
  packet.lead = 0xffffffff;
  for (SenderId id = 1; id <= 10'000; ++id) {
    packet.source = id;
    Inject(receiver, packet);
  }
  net.RunFor(1ms);
  EXPECT_EQ(receiver.view().senders().size(), 128);
  net.RunFor(11s);
  EXPECT_EQ(receiver.view().senders().size(), 1);
}

TEST_F(Limits, AMessageTooLargeIsRefusedOrReportedLost) {
  Host& sender = AddSender(1, {.max_message_size = 20'000});
  Host& receiver = AddReceiver({.max_message_size = 10'000});
  const std::string too_large(20'001, 'x');
  const Bytes bytes = AsBytes(too_large);
  EXPECT_EQ(sender.member().Send({&bytes, 1}), SendResult::kTooLarge);
  SendAll(sender, {Numbered(0, 10'000), Numbered(1, 10'001), "next"});
  EXPECT_EQ(Flush(sender), Outcome::kFailed);
  EXPECT_EQ(MessagesFrom(sender, receiver),
            (Strings{Numbered(0, 10'000), "next"}));
  EXPECT_EQ(EventsOf(receiver, Kind::kLoss).at(0).cause, Cause::kTooLarge);
}

TEST_F(Limits, AFloodOfNaksDrawsRepairsOnlyAtTheSendingRate) {
  Host& sender = AddSender(0, {.max_rate = 1'500'000});
  SendAll(sender, NumberedUpTo(100));
  Settle();
  Packet nak = About(sender, PacketType::kNak);
  nak.ranges = {{0xf0000000, 0x10000000}};
  for (int i = 0; i < 1000; ++i) {
    Inject(sender, nak);
    net.RunFor(1ms);
  }
  EXPECT_NEAR(static_cast<double>(OnWire(PacketType::kRepair).size()), 1000, 5);
  EXPECT_GT(sender.counters().repairs_withheld, 90'000);
}

TEST_F(Limits, ABadOptionIsNamedWithItsBounds) {
  EXPECT_EQ(Validate(MemberOptions{.window_bytes = 1}).message(),
            "window_bytes is 1; it must be from 65536 to 1073741824");
  EXPECT_FALSE(
      Validate(
          MemberOptions{.max_rate = std::numeric_limits<double>::quiet_NaN()})
          .ok());
}

}  // namespace
}  // namespace nakwin::pgm
