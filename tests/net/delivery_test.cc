// What crosses real sockets on loopback, and what the members are told.

#include <chrono>
#include <limits>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "net/peer.h"

namespace nakwin::test {
namespace {

using namespace std::chrono_literals;
using Kind = Event::Kind;
namespace error = boost::asio::error;

class GroupDelivery : public testing::Test {
 protected:
  GroupDelivery() {
    sending.role = Role::kSendOnly;
    sending.min_receivers = 1;
    receiving.role = Role::kReceiveOnly;
  }

  void ExpectWholeStream(Peer& sender, Peer& receiver, const Messages& sent) {
    sender.Send(sent);
    EXPECT_EQ(loop.Await(sender.Finish()), ErrorCode());
    EXPECT_TRUE(Same(receiver.messages(sender->id()), sent));
  }

  Loop loop;
  GroupOptions options = OwnLoopbackGroup(20000);
  GroupOptions sending = options;
  GroupOptions receiving = options;
};

TEST_F(GroupDelivery, EverySizeAroundTheFrameAndPacketBordersArrives) {
  Messages sent;
  for (std::size_t size = 0; size < 3000; ++size) {
    sent.push_back({RandomText(size, size)});
  }
  Peer sender(loop, sending), receiver(loop, receiving);
  ExpectWholeStream(sender, receiver, sent);
}

TEST_F(GroupDelivery, MultipartMessagesKeepTheirParts) {
  Peer sender(loop, sending), receiver(loop, receiving);
  ExpectWholeStream(sender, receiver,
                    {{"a", "", "bc"}, {"", ""}, {RandomText(70000, 1), "end"}});
}

TEST_F(GroupDelivery, AStreamOfNoMessagesIsConfirmed) {
  Peer sender(loop, sending), receiver(loop, receiving);
  ExpectWholeStream(sender, receiver, {});
  EXPECT_EQ(receiver.Await(Kind::kSenderFinished).peer, sender->id());
  EXPECT_EQ(sender.Await(Kind::kReceiverConfirmed).peer, receiver->id());
}

TEST_F(GroupDelivery, AMessageAboveOurLimitIsRefusedAndTheStreamGoesOn) {
  sending.max_message_size = 100;
  Peer sender(loop, sending), receiver(loop, receiving);
  EXPECT_EQ(sender->TrySend(std::string(101, 'x')), error::message_size);
  ExpectWholeStream(sender, receiver, {{std::string(100, 'x')}});
}

TEST_F(GroupDelivery, AMessageAboveTheReceiversLimitIsALossAtBothEnds) {
  receiving.max_message_size = 1000;
  Peer sender(loop, sending), receiver(loop, receiving);
  sender.Send({{"before"}, {RandomText(5000, 1)}, {"after"}});
  EXPECT_EQ(loop.Await(sender.Flush()), GroupError::kNotDelivered);
  EXPECT_EQ(loop.Await(sender.Flush()), ErrorCode());
  EXPECT_EQ(loop.Await(sender.Finish()), GroupError::kUnconfirmed);
  EXPECT_EQ(receiver.Await(Kind::kLoss).cause, Event::Cause::kTooLarge);
  EXPECT_TRUE(Same(receiver.messages(), {{"before"}, {"after"}}));
}

TEST_F(GroupDelivery, ASendsOwnAttemptsEvictAReceiverThatDoesNotAnswer) {
  Peer sender(loop, sending), receiver(loop, receiving);
  sender.AwaitReceivers(1);
  receiver->Close();
  const Retransmission brief = {
      .interval = 2ms, .backoff = *BackoffPolicy::Create({.max_delays = 3})};
  ASSERT_EQ(sender->TrySend(OutgoingMessage("urgent").With(brief)),
            ErrorCode());
  EXPECT_EQ(loop.Await(sender.Flush()), GroupError::kNotDelivered);
  EXPECT_EQ(sender.Await(Kind::kReceiverEvicted).cause,
            Event::Cause::kAttempts);
}

TEST_F(GroupDelivery, InvalidSettingsOfASendAreRefused) {
  Peer sender(loop, sending);
  EXPECT_EQ(sender->TrySend(OutgoingMessage("x").With({.interval = -1s})),
            error::invalid_argument);
}

TEST_F(GroupDelivery, NothingIsSentAfterTheEndOrByAReceiver) {
  Peer sender(loop, sending), receiver(loop, receiving);
  sender.Finish();
  EXPECT_EQ(sender->TrySend("x"), error::shut_down);
  EXPECT_EQ(receiver->TrySend("x"), error::shut_down);
}

TEST_F(GroupDelivery, WhatIsSentInOneGoSharesPackets) {
  Peer sender(loop, sending), receiver(loop, receiving);
  sender.AwaitReceivers(1);
  ExpectWholeStream(sender, receiver, Messages(100, {"short"}));
  EXPECT_EQ(sender->counters().packets_sent, 1U);
}

TEST_F(GroupDelivery, TwoGroupsOnOnePortDoNotHearEachOther) {
  Peer sender(loop, sending), receiver(loop, receiving);
  sending.group = receiving.group = options.group.replace(0, 3, "238");
  Peer other_sender(loop, sending), other_receiver(loop, receiving);
  other_sender.Send(MixedMessages(100, 2));
  ExpectWholeStream(sender, receiver, MixedMessages(100, 1));
  other_receiver.AwaitMessages(100);
  EXPECT_TRUE(Same(other_receiver.messages(), MixedMessages(100, 2)));
  EXPECT_EQ(receiver.events(Kind::kSenderJoined).size(), 1U);
  EXPECT_EQ(sender.events(Kind::kReceiverJoined).size(), 1U);
}

TEST_F(GroupDelivery, ReceiversThatStartFirstGetAllUnderLoss) {
  sending.simulated_loss = receiving.simulated_loss = 0.1;
  sending.min_receivers = 2;
  Peer first(loop, receiving), second(loop, receiving);
  loop.RunFor(200ms);
  Peer sender(loop, sending);
  ExpectWholeStream(sender, first, MixedMessages(2000));
  EXPECT_TRUE(Same(second.messages(), first.messages()));
  EXPECT_GT(first->counters().repairs_received, 0U);
}

TEST_F(GroupDelivery, SendersThatStartFirstAreHeardInFullUnderLoss) {
  sending.simulated_loss = receiving.simulated_loss = 0.1;
  Peer first(loop, sending), second(loop, sending);
  first.Send(MixedMessages(1000, 1));
  second.Send(MixedMessages(1000, 2));
  loop.RunFor(200ms);
  Peer receiver(loop, receiving);
  receiver.AwaitMessages(2000);
  EXPECT_TRUE(Same(receiver.messages(first->id()), MixedMessages(1000, 1)));
  EXPECT_TRUE(Same(receiver.messages(second->id()), MixedMessages(1000, 2)));
}

TEST_F(GroupDelivery, MembersThatBusyPollHearEachOtherAndNotThemselves) {
  options.busy_poll = true;
  options.min_receivers = 1;
  options.simulated_loss = 0.05;
  Peer a(loop, options), b(loop, options);
  ExpectWholeStream(a, b, MixedMessages(300, 1));
  ExpectWholeStream(b, a, MixedMessages(300, 2));
  EXPECT_TRUE(a.messages(a->id()).empty());
}

TEST_F(GroupDelivery, AStreamCrossesTheWrapOfItsWireNumbers) {
  sending.first_seqno = 0xffffff00;
  receiving.simulated_loss = 0.1;
  Peer sender(loop, sending), receiver(loop, receiving);
  ExpectWholeStream(sender, receiver, MixedMessages(1000));
}

TEST_F(GroupDelivery, AReceiverThatDoesNotReadMakesTheSenderWait) {
  sending.window_bytes = 64 << 10;
  sending.policy.inactivity_timeout = receiving.policy.inactivity_timeout = 1s;
  Peer sender(loop, sending), receiver(loop, receiving, Peer::kDoesNotRead);
  sender.Send(MixedMessages(2000));
  const Completion finished = sender.Finish();
  loop.RunFor(1500ms);
  EXPECT_EQ(sender->TrySend("x"), error::would_block);
  receiver.StartReading();
  EXPECT_EQ(loop.Await(finished), ErrorCode());
  EXPECT_TRUE(Same(receiver.messages(), MixedMessages(2000)));
}

TEST_F(GroupDelivery, BothEndsAreToldOfAnEviction) {
  sending.window_bytes = 64 << 10;
  sending.evict_after = 100ms;
  Peer sender(loop, sending), slow(loop, receiving, Peer::kDoesNotRead);
  sender.Send(MixedMessages(2000));
  EXPECT_EQ(loop.Await(sender.Flush()), GroupError::kNotDelivered);
  EXPECT_EQ(sender.Await(Kind::kReceiverEvicted).cause, Event::Cause::kTooSlow);
  slow.StartReading();
  EXPECT_EQ(slow.Await(Kind::kEvicted).peer, sender->id());
  EXPECT_TRUE(Same(slow.messages(), MixedMessages(slow.messages().size())));
}

TEST_F(GroupDelivery, ALateJoinerChoosesWhereToStartAndIsTold) {
  sending.min_receivers = 0;
  Peer sender(loop, sending);
  sender.Send({{"old"}});
  ASSERT_EQ(loop.Await(sender.Flush()), ErrorCode());
  Peer from_oldest(loop, receiving);
  receiving.start_at = StartAt::kLiveEdge;
  Peer from_edge(loop, receiving);
  sender.AwaitReceivers(2);
  ExpectWholeStream(sender, from_edge, {{"new"}});
  EXPECT_TRUE(Same(from_oldest.messages(), {{"old"}, {"new"}}));
  EXPECT_FALSE(from_oldest.Await(Kind::kSenderJoined).late);
  EXPECT_TRUE(from_edge.Await(Kind::kSenderJoined).late);
  EXPECT_EQ(from_edge.Await(Kind::kSenderJoined).range.first, 1);
}

TEST_F(GroupDelivery, FinishWaitsForTheApplicationsVerdict) {
  receiving.manual_verdict = true;
  Peer sender(loop, sending), receiver(loop, receiving);
  receiver.Await(Kind::kSenderJoined);
  receiver->Confirm(sender->id(), absl::OkStatus());  // Too early to count.
  const Completion finished = sender.Finish();
  receiver.Await(Kind::kSenderFinished);
  loop.RunFor(100ms);
  EXPECT_FALSE(finished.done());
  receiver->Confirm(sender->id(), absl::OkStatus());
  EXPECT_EQ(loop.Await(finished), ErrorCode());
}

TEST_F(GroupDelivery, TheSenderSeesTheFirst200BytesOfAFailure) {
  Peer sender(loop, sending), receiver(loop, receiving);
  sender.AwaitReceivers(1);
  receiver->Confirm(sender->id(), absl::DataLossError(std::string(300, 'x')));
  EXPECT_EQ(sender.Await(Kind::kReceiverFailed).detail, std::string(200, 'x'));
  EXPECT_EQ(loop.Await(sender.Finish()), GroupError::kUnconfirmed);
}

TEST_F(GroupDelivery, LeaveDeliversAllAndTellsSendersAndReceivers) {
  options.min_receivers = 1;
  Peer leaver(loop, options), other(loop, options);
  other.AwaitReceivers(1);
  leaver.Send(MixedMessages(500));
  EXPECT_EQ(loop.Await(leaver.Leave()), ErrorCode());
  other.Await(Kind::kSenderFinished);
  EXPECT_EQ(other.Await(Kind::kReceiverLeft).peer, leaver->id());
  EXPECT_TRUE(Same(other.messages(), MixedMessages(500)));
  EXPECT_EQ(leaver->TrySend("x"), error::operation_aborted);
}

TEST_F(GroupDelivery, AbortOvertakesUnsentData) {
  options.max_rate = 10e3;
  Peer quitter(loop, options), other(loop, options);
  quitter.AwaitReceivers(1);
  other.AwaitReceivers(1);
  quitter.Send(MixedMessages(1000));
  const Completion flushed = quitter.Flush();
  quitter->Abort(absl::InternalError("disk on fire"));
  EXPECT_EQ(loop.Await(flushed), error::operation_aborted);
  EXPECT_EQ(other.Await(Kind::kSenderAborted).detail, "disk on fire");
  EXPECT_EQ(other.Await(Kind::kReceiverFailed).detail, "disk on fire");
}

TEST_F(GroupDelivery, CloseTellsNobodySoTheOthersTimeOut) {
  options.policy.inactivity_timeout = 1s;
  Peer closer(loop, options), other(loop, options);
  closer.AwaitReceivers(1);
  other.AwaitReceivers(1);
  closer->Close();
  other.Send({{"unheard"}});
  EXPECT_EQ(loop.Await(other.Flush()), GroupError::kNotDelivered);
  EXPECT_EQ(other.Await(Kind::kReceiverEvicted).cause, Event::Cause::kSilent);
  EXPECT_EQ(other.Await(Kind::kSenderTimedOut).peer, closer->id());
  EXPECT_TRUE(closer->status().ok());
}

TEST_F(GroupDelivery, EachEndCanReadTheOthersPosition) {
  receiving.simulated_loss = 0.1;
  Peer sender(loop, sending), receiver(loop, receiving);
  sender.Send(MixedMessages(3000));
  ASSERT_EQ(loop.Await(sender.Flush()), ErrorCode());
  const auto last = static_cast<Seqno>(sender->counters().packets_sent) - 1;
  const ReceiverStatus status = sender->receivers().at(0);
  EXPECT_EQ(status.id, receiver->id());
  EXPECT_EQ(ToString(status.address), "127.0.0.1");
  EXPECT_EQ(status.acknowledged, last);
  EXPECT_EQ(status.packets_behind, 0);
  EXPECT_NEAR(status.loss, 0.1, 0.07);
  EXPECT_GT(status.round_trip, Duration::zero());
  EXPECT_EQ(receiver->senders().at(0).delivered, last);
  loop.RunUntil([&] { return receiver->senders().at(0).stable == last; });
}

TEST_F(GroupDelivery, AnInterfaceMayBeNamedByItsAddress) {
  sending.interface = "127.0.0.1";
  Peer sender(loop, sending), receiver(loop, receiving);
  ExpectWholeStream(sender, receiver, {{"x"}});
}

TEST_F(GroupDelivery, JoinNamesTheBadOptionAndWhatWouldDo) {
  const auto expect = [&](auto field, auto value, const std::string& name,
                          const std::string& allowed) {
    GroupOptions bad = options;
    bad.*field = value;
    const absl::Status status =
        Group::Join(loop.context().get_executor(), bad).status();
    const std::string message(status.message());
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << name;
    EXPECT_TRUE(message.starts_with(name)) << message;
    EXPECT_NE(message.find(allowed), std::string::npos) << message;
  };
  for (const char* interface : {"nosuch0", ""}) {
    expect(&GroupOptions::interface, interface, "interface", "lo (127.0.0.1)");
  }
  for (const char* group :
       {"", "239.192.78.1", "239.192.78.1:0", "239.192.78.1:65536",
        "239.192.78.1:x", "127.0.0.1:7500", "[ff01::1]:7500"}) {
    expect(&GroupOptions::group, group, "group", "ADDRESS:PORT");
  }
  expect(&GroupOptions::ttl, 256, "ttl", "0 to 255");
  expect(&GroupOptions::socket_buffer_bytes, 0U, "socket_buffer", "16384");
  expect(&GroupOptions::simulated_loss,
         std::numeric_limits<double>::quiet_NaN(), "simulated_loss", "0 to 1");
  expect(&GroupOptions::window_bytes, 1U, "window_bytes", "65536");
  expect(&GroupOptions::packet_size, 575U, "packet_size", "576");
  expect(&GroupOptions::min_receivers, 5000U, "min_receivers", "4096");
  expect(&GroupOptions::max_rate, 0.0, "max_rate", "1000");
}

}  // namespace
}  // namespace nakwin::test
