// nakwin beside ZeroMQ's epgm:// sockets. ZeroMQ turns multicast loopback off,
// so each of its sockets has a host to itself.

#include "interop/zeromq.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "end_to_end/process.h"
#include "gtest/gtest.h"
#include "lab/lab.h"

namespace nakwin::test {
namespace {

using namespace std::chrono_literals;
using Kind = Event::Kind;

class ZeroMqInterop : public testing::Test {
 protected:
  ZeroMqInterop() {
    sending.role = Role::kSendOnly;
    sending.linger = 60s;
    receiving.role = Role::kReceiveOnly;
  }

  static Messages Workload() {
    Messages messages = MixedMessages(1000);
    messages[500] = {"a large part", RandomText(1 << 20, 1), ""};
    return messages;
  }

  // A subscriber starts where it first hears a stream, and says nothing.
  void Meet(const std::function<void(const std::string&)>& send,
            ZeroMq& subscriber) {
    int probes = 0;
    loop.RunUntil([&] {
      send(std::to_string(++probes));
      loop.RunFor(20ms);
      return !subscriber.Received().empty();
    });
    loop.RunUntil([&] {
      return subscriber.Received().back() == Parts{std::to_string(probes)};
    });
    loop.RunFor(50ms);  // For an SPM, without which it cannot NAK.
    subscriber.Received().clear();
  }

  void Meet(Peer& sender, ZeroMq& subscriber) {
    Meet([&](const std::string& text) { sender.Send({{text}}); }, subscriber);
  }

  const Messages& Await(ZeroMq& subscriber, std::size_t count) {
    loop.RunUntil([&] { return subscriber.Received().size() >= count; });
    return subscriber.Received();
  }

  static Messages NumberedLines() {
    Messages lines;
    for (int i = 1; i <= 50000; ++i) lines.push_back({std::to_string(i)});
    return lines;
  }

  static std::string Nakcast(const std::string& arguments) {
    return "ip netns exec h0 '" NAKCAST_PATH "' " + arguments +
           " --lines --interface eth0";
  }

  Loop loop;
  GroupOptions sending;
  GroupOptions receiving;
};

TEST_F(ZeroMqInterop, APublisherReachesNakwinUnderLoss) {
  if (RanInLab(2)) return;
  SetLoss(0, 5);
  SetLoss(1, 5);
  Peer receiver = JoinOn(1, loop, receiving);
  ZeroMq publisher(0, ZeroMq::kPublisher);
  publisher.Send(Workload());
  receiver.AwaitMessages(Workload().size());
  EXPECT_TRUE(Same(receiver.messages(), Workload()));
  EXPECT_FALSE(receiver.Await(Kind::kSenderJoined).late);
  EXPECT_GT(receiver->counters().repairs_received, 0U);
  EXPECT_EQ(receiver->counters().malformed, 0U);
}

TEST_F(ZeroMqInterop, AnIdlePublisherRepairsAndIsNotTimedOut) {
  if (RanInLab(2)) return;
  receiving.policy.inactivity_timeout = 1s;
  Peer receiver = JoinOn(1, loop, receiving);
  ZeroMq publisher(0, ZeroMq::kPublisher);
  receiver.Await(Kind::kSenderJoined);
  SetLoss(1, 100);
  const Messages sent = MixedMessages(100);
  publisher.Send(sent);
  loop.RunFor(100ms);
  SetLoss(1, 0);
  receiver.AwaitMessages(sent.size());
  EXPECT_TRUE(Same(receiver.messages(), sent));
  EXPECT_GT(receiver->counters().repairs_received, 50U);

  loop.RunFor(3s);  // By now its own heartbeats are 7 s apart.
  EXPECT_TRUE(receiver.events(Kind::kSenderTimedOut).empty());
}

TEST_F(ZeroMqInterop, APublisherThatClosesHasFinished) {
  if (RanInLab(2)) return;
  Peer receiver = JoinOn(1, loop, receiving);
  std::optional<ZeroMq> publisher(std::in_place, 0, ZeroMq::kPublisher);
  publisher->Send({{"all"}});
  receiver.AwaitMessages(1);
  publisher.reset();
  EXPECT_EQ(receiver.Await(Kind::kSenderFinished).peer,
            receiver.Await(Kind::kSenderJoined).peer);
}

TEST_F(ZeroMqInterop, NakwinReachesASubscriberUnderLoss) {
  if (RanInLab(2)) return;
  ZeroMq subscriber(1, ZeroMq::kSubscriber);
  Peer sender = JoinOn(0, loop, sending);
  Meet(sender, subscriber);
  SetLoss(0, 5);
  SetLoss(1, 5);
  sender.Send(Workload());
  EXPECT_TRUE(Same(Await(subscriber, Workload().size()), Workload()));
  EXPECT_GT(sender->counters().repairs_sent, 0U);
  EXPECT_EQ(sender->counters().malformed, 0U);
}

TEST_F(ZeroMqInterop, AGroupMayMixBothKindsOfReceiver) {
  if (RanInLab(4)) return;
  // With both roles, the sender's data also carries its acks.
  sending.role = Role::kSendAndReceive;
  ZeroMq subscriber(1, ZeroMq::kSubscriber);
  Peer sender = JoinOn(0, loop, sending);
  Meet(sender, subscriber);
  receiving.start_at = StartAt::kLiveEdge;
  Peer first = JoinOn(2, loop, receiving);
  receiving.role = Role::kSendAndReceive;
  Peer second = JoinOn(3, loop, receiving);
  sender.AwaitReceivers(2);
  for (int host = 0; host < 4; ++host) SetLoss(host, 5);
  sender.Send(Workload());
  sender.Finish();
  EXPECT_TRUE(Same(Await(subscriber, Workload().size()), Workload()));
  for (Peer* receiver : {&first, &second}) {
    receiver->Await(Kind::kSenderFinished);
    EXPECT_TRUE(Same(receiver->messages(), Workload()));
  }
}

// The kernel gives all of the subscriber's NAKs to one of the two.
TEST_F(ZeroMqInterop, TwoSendersOnOneHostBothRepairForASubscriber) {
  if (RanInLab(2)) return;
  ZeroMq subscriber(1, ZeroMq::kSubscriber);
  Peer first = JoinOn(0, loop, sending), second = JoinOn(0, loop, sending);
  Meet(first, subscriber);
  Meet(second, subscriber);
  SetLoss(1, 5);
  const auto stream = [](const Peer& sender) {
    Messages messages = MixedMessages(300, sender->id());
    for (Parts& parts : messages) {
      parts = {std::to_string(sender->id()) + parts.front()};
    }
    return messages;
  };
  for (Peer* sender : {&first, &second}) sender->Send(stream(*sender));
  for (const Peer* sender : {&first, &second}) {
    Messages received = Await(subscriber, 600);
    std::erase_if(received, [&](const Parts& parts) {
      return !parts.front().starts_with(std::to_string((*sender)->id()));
    });
    EXPECT_TRUE(Same(received, stream(*sender)));
    EXPECT_GT((*sender)->counters().repairs_sent, 0U);
  }
}

TEST_F(ZeroMqInterop, NakcastSendsLinesToASubscriber) {
  if (RanInLab(2)) return;
  ZeroMq subscriber(1, ZeroMq::kSubscriber);
  Process nakcast(Nakcast("send --receivers 0 --linger 3s"));
  Meet([&](const std::string& line) { nakcast.Feed(line + "\n"); }, subscriber);
  SetLoss(1, 5);
  for (const Parts& line : NumberedLines()) nakcast.Feed(line.front() + "\n");
  nakcast.EndInput();
  EXPECT_TRUE(nakcast.Exits(0));
  EXPECT_TRUE(Same(Await(subscriber, NumberedLines().size()), NumberedLines()));
}

TEST_F(ZeroMqInterop, NakcastPrintsAPublishersLinesUntilItCloses) {
  if (RanInLab(2)) return;
  Process nakcast(Nakcast("recv") + " >/run/lines");
  ASSERT_TRUE(nakcast.Says("aiting"));
  std::optional<ZeroMq> publisher(std::in_place, 1, ZeroMq::kPublisher);
  SetLoss(0, 5);
  publisher->Send(NumberedLines());
  EXPECT_TRUE(
      Eventually([] { return Shell("tail -1 /run/lines") == "50000\n"; }));
  SetLoss(0, 0);  // ZeroMQ does not repeat its end mark.
  publisher.reset();
  EXPECT_TRUE(nakcast.Exits(0));
  EXPECT_EQ(Shell("seq 50000 | diff - /run/lines | head"), "");
}

}  // namespace
}  // namespace nakwin::test
