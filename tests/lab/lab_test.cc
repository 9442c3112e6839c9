// Groups on separate hosts, over links that lose packets, are narrow or fail.

#include "lab/lab.h"

#include <chrono>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace nakwin::test {
namespace {

using namespace std::chrono_literals;
using Kind = Event::Kind;

class Lab : public testing::Test {
 protected:
  // One member on each host, once all have met.
  void JoinAll(int hosts, int loss_percent) {
    options.min_receivers = static_cast<std::size_t>(hosts) - 1;
    for (int host = 0; host < hosts; ++host) SetLoss(host, loss_percent);
    for (int host = 0; host < hosts; ++host) {
      members.push_back(JoinOn(host, loop, options));
    }
    for (Peer& member : members) member.AwaitReceivers(options.min_receivers);
  }

  void ExpectAllToHearAll(std::size_t count) {
    std::vector<Completion> finishes;
    for (Peer& member : members) {
      member.Send(MixedMessages(count, member->id()));
      finishes.push_back(member.Finish());
    }
    for (const Completion& finish : finishes) {
      EXPECT_EQ(loop.Await(finish), ErrorCode());
    }
    for (const Peer& sender : members) {
      const Messages sent = MixedMessages(count, sender->id());
      for (const Peer& receiver : members) {
        if (&receiver == &sender) continue;
        EXPECT_TRUE(Same(receiver.messages(sender->id()), sent));
      }
    }
  }

  void ExpectSurvivorsToAgreeOnAPrefixOf(const Messages& sent) {
    for (Peer& survivor : std::span(members).subspan(1)) {
      EXPECT_EQ(survivor.Await(Kind::kSenderTimedOut).peer, members[0]->id());
      EXPECT_TRUE(Same(survivor.messages(), members[1].messages()));
    }
    const auto count = std::ssize(members[1].messages());
    EXPECT_TRUE(
        Same(members[1].messages(), {sent.begin(), sent.begin() + count}));
  }

  // The error of the first receive that fails.
  ErrorCode AwaitFailure(Peer& member) {
    for (Batch batch;;) {
      const Completion received;
      member->AsyncReceive(batch, received);
      if (const ErrorCode error = loop.Await(received)) return error;
    }
  }

  Loop loop;
  GroupOptions options;
  std::vector<Peer> members;
};

TEST_F(Lab, EightMembersAllSendingAt5PercentLossDeliverAllOnceAndInOrder) {
  if (RanInLab(8)) return;
  JoinAll(8, 5);
  ExpectAllToHearAll(1000);
  for (const Peer& member : members) {
    EXPECT_GT(member->counters().repairs_received, 0U);
  }
}

TEST_F(Lab, A64MiBMessageCrossesA256kBWindow) {
  if (RanInLab(2)) return;
  options.window_bytes = 256'000;
  JoinAll(2, 1);
  const Messages sent = {{"before"}, {RandomText(64 << 20, 1)}, {"after"}};
  members[0].Send(sent);
  EXPECT_EQ(loop.Await(members[0].Finish()), ErrorCode());
  EXPECT_TRUE(Same(members[1].messages(), sent));
}

TEST_F(Lab, LinksWithAnMtuOf576CarryAllWithoutIpFragments) {
  if (RanInLab(3)) return;
  Shell("for k in 0 1 2; do ip -n h$k link set eth0 mtu 576; done");
  JoinAll(3, 20);
  ExpectAllToHearAll(500);
  for (int host = 0; host < 3; ++host) {
    const OnHost there(host);
    EXPECT_EQ(Shell("nstat -asz IpFragCreates | awk '/^Ip/ { print $2 }'"),
              "0\n");
  }
}

TEST_F(Lab, ASetPacketSizeReachesAHostWithASmallerMtu) {
  if (RanInLab(2)) return;
  Shell("ip -n h1 link set eth0 mtu 576 && ip link set p1 mtu 576");
  options.packet_size = 576;
  JoinAll(2, 5);
  ExpectAllToHearAll(500);
}

// The kernel refuses to cut a batch into packets that it would have to
// fragment.
TEST_F(Lab, SendingGoesOnWithoutOffloadWhenTheMtuShrinks) {
  if (RanInLab(2)) return;
  JoinAll(2, 0);
  Shell("for k in 0 1; do ip -n h$k link set eth0 mtu 1280; done");
  ExpectAllToHearAll(500);
  for (const Peer& member : members) {
    EXPECT_EQ(member->counters().repairs_sent, 0U);
  }
}

TEST_F(Lab, AnInterfaceThatIsDownForAMomentLosesNothing) {
  if (RanInLab(2)) return;
  JoinAll(2, 0);
  Shell("ip -n h0 link set eth0 down");
  members[0].Send({{"out"}});
  members[1].Send({{"in"}});
  loop.RunFor(300ms);
  Shell("ip -n h0 link set eth0 up");
  for (Peer& member : members) {
    EXPECT_EQ(loop.Await(member.Finish()), ErrorCode());
  }
  EXPECT_TRUE(Same(members[1].messages(), {{"out"}}));
  EXPECT_TRUE(Same(members[0].messages(), {{"in"}}));
}

TEST_F(Lab, ASendersInterfaceThatGoesDownForGoodIsNamed) {
  if (RanInLab(2)) return;
  options.policy.inactivity_timeout = 2s;
  JoinAll(2, 0);
  Shell("ip -n h0 link set eth0 down");
  members[0].Send({{"stuck"}});
  const ErrorCode error = loop.Await(members[0].Flush());
  EXPECT_EQ(error, boost::asio::error::network_unreachable);
  EXPECT_EQ(members[0]->TrySend("more"), error);
  EXPECT_TRUE(absl::StrContains(members[0]->status().message(), "eth0"))
      << members[0]->status();
}

TEST_F(Lab, AReceiversInterfaceThatGoesDownForGoodIsNamed) {
  if (RanInLab(2)) return;
  options.policy.inactivity_timeout = 2s;
  const Peer sender = JoinOn(0, loop, options);
  options.role = Role::kReceiveOnly;
  Peer receiver = JoinOn(1, loop, options);
  receiver.Await(Kind::kSenderJoined);
  Shell("ip -n h1 link set eth0 down");
  EXPECT_EQ(AwaitFailure(receiver), boost::asio::error::network_unreachable);
  EXPECT_TRUE(absl::StrContains(receiver->status().message(), "eth0"))
      << receiver->status();
}

// To the others, Close is the same as a kill.
TEST_F(Lab, SurvivorsOfAKilledSenderEndOnTheSameMessage) {
  if (RanInLab(5)) return;
  options.policy.inactivity_timeout = 3s;
  options.window_bytes = 1 << 20;  // Or all might be sent before the kill.
  JoinAll(5, 10);
  const Messages sent = MixedMessages(5000);
  members[0].Send(sent);
  members[1].AwaitMessages(1000);
  members[0]->Close();
  ExpectSurvivorsToAgreeOnAPrefixOf(sent);
  EXPECT_LT(members[1].messages().size(), sent.size());
}

TEST_F(Lab, ASurvivorGetsFromAnotherWhatItNeverKnewWasSent) {
  if (RanInLab(3)) return;
  options.policy.inactivity_timeout = 2s;
  JoinAll(3, 0);
  SetLoss(2, 100);
  const Messages sent = MixedMessages(5);
  members[0].Send(sent);
  members[1].AwaitMessages(sent.size());
  members[0]->Close();
  SetLoss(2, 0);
  ExpectSurvivorsToAgreeOnAPrefixOf(sent);
  EXPECT_GT(members[1]->counters().repairs_sent, 0U);
}

}  // namespace
}  // namespace nakwin::test
