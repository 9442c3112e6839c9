// Group as an Asio object: tokens, executors, order, cancellation, lifetime.

#include <algorithm>
#include <array>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "net/peer.h"

namespace nakwin::test {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Kind = Event::Kind;

constexpr auto kAborted = asio::error::operation_aborted;

// Until a receiver joins, `group` can finish nothing but a few sends.
class GroupOperations : public testing::Test {
 protected:
  GroupOperations() {
    options.min_receivers = 1;
    group = Join();
    options.min_receivers = 0;
  }

  Group Join() {
    return Group::Join(loop.context().get_executor(), options).value();
  }

  Peer AddReceiver() {
    GroupOptions receiving = options;
    receiving.role = Role::kReceiveOnly;
    return {loop, receiving};
  }

  // Returns what it took to make the next send wait.
  Messages FillWindow() {
    Messages sent;
    const std::string filler(10000, 'f');
    while (!group->TrySend(filler)) sent.push_back({filler});
    return sent;
  }

  // One of each kind.
  std::array<Completion, 5> StartAllWaiting() {
    FillWindow();
    std::array<Completion, 5> all;
    group->AsyncReceive(batch, all[0]);
    group->AsyncSend("waits", all[1]);
    group->AsyncFlush(all[2]);
    group->AsyncFinish(all[3]);
    group->AsyncLeave(all[4]);
    return all;
  }

  void ExpectAborted(const std::array<Completion, 5>& all) {
    for (const Completion& one : all) EXPECT_EQ(loop.Await(one), kAborted);
  }

  auto Cancellable(const Completion& completion) {
    return asio::bind_cancellation_slot(signal.slot(), completion);
  }

  void CancelAndExpectAborted(
      const Completion& completion,
      asio::cancellation_type type = asio::cancellation_type::total) {
    loop.RunFor(10ms);
    EXPECT_FALSE(completion.done());
    signal.emit(type);
    EXPECT_FALSE(completion.done());
    EXPECT_EQ(loop.Await(completion), kAborted);
  }

  template <typename Result>
  Result Await(std::future<Result> future) {
    loop.RunUntil(
        [&] { return future.wait_for(0ms) == std::future_status::ready; });
    return future.get();
  }

  asio::cancellation_signal signal;
  Loop loop;
  GroupOptions options = OwnLoopbackGroup(21000);
  Batch batch;
  std::optional<Group> group;
};

asio::awaitable<void> Echo(Group& group) {
  Batch batch;
  while (batch.empty()) co_await group.AsyncReceive(batch, asio::use_awaitable);
  co_await group.AsyncSend((*batch.begin()).bytes(), asio::use_awaitable);
  co_await group.AsyncFlush(asio::use_awaitable);
  co_await group.AsyncFinish(asio::use_awaitable);
  co_await group.AsyncLeave(asio::use_awaitable);
}

TEST_F(GroupOperations, EachCanBeAwaitedInACoroutine) {
  Peer other(loop, options);
  other.Send({{"ping"}});
  Await(asio::co_spawn(loop.context(), Echo(*group), asio::use_future));
  EXPECT_TRUE(Same(other.messages(), {{"ping"}}));
}

TEST_F(GroupOperations, AFutureHoldsSuccessOrTheError) {
  Peer receiver = AddReceiver();
  Await(group->AsyncSend("hello", asio::use_future));
  Await(group->AsyncFinish(asio::use_future));
  EXPECT_THROW(Await(group->AsyncSend("late", asio::use_future)),
               boost::system::system_error);
  EXPECT_TRUE(Same(receiver.messages(), {{"hello"}}));
}

TEST_F(GroupOperations, ADeferredOneStartsWhenCalledEvenAfterAMove) {
  Peer receiver = AddReceiver();
  auto send = group->AsyncSend("second", asio::deferred);
  Group moved = *std::exchange(group, std::nullopt);
  ASSERT_EQ(moved.TrySend("first"), ErrorCode());
  const Completion sent;
  std::move(send)(sent);
  EXPECT_EQ(loop.Await(sent), ErrorCode());
  receiver.AwaitMessages(2);
  EXPECT_TRUE(Same(receiver.messages(), {{"first"}, {"second"}}));
}

TEST_F(GroupOperations, AHandlerRunsOnItsOwnExecutorAndKeepsThatRunning) {
  asio::io_context other;
  const Completion sent, flushed;
  group->AsyncSend("at once", asio::bind_executor(other, sent));
  loop.RunFor(10ms);
  EXPECT_FALSE(sent.done());
  group->AsyncFlush(asio::bind_executor(other, flushed));
  other.poll();
  EXPECT_EQ(sent.result(), ErrorCode());
  EXPECT_FALSE(other.stopped());

  Peer receiver = AddReceiver();
  loop.RunUntil([&] { return group->counters().bytes_stable > 0; });
  loop.RunFor(10ms);
  EXPECT_FALSE(flushed.done());
  other.run();
  EXPECT_EQ(flushed.result(), ErrorCode());
}

TEST_F(GroupOperations, AHandlerNeedOnlyBeMovable) {
  const Completion flushed;
  group->AsyncFlush([own = std::make_unique<Completion>(flushed)](
                        ErrorCode error) { (*own)(error); });
  Peer receiver = AddReceiver();
  EXPECT_EQ(loop.Await(flushed), ErrorCode());
}

TEST_F(GroupOperations, NoneCompletesInsideTheCallThatStartsIt) {
  const Completion sent, refused;
  asio::post(loop.context(), [&] {
    group->AsyncSend("fits", sent);
    group->Close();
    group->AsyncReceive(batch, refused);
    EXPECT_FALSE(sent.done() || refused.done());
  });
  EXPECT_EQ(loop.Await(sent), ErrorCode());
  EXPECT_EQ(loop.Await(refused), kAborted);
}

TEST_F(GroupOperations, NoThreadIsStarted) {
  Peer receiver = AddReceiver();
  ASSERT_EQ(group->TrySend("x"), ErrorCode());
  receiver.AwaitMessages(1);
  const std::filesystem::directory_iterator threads("/proc/self/task");
  EXPECT_EQ(std::distance(threads, {}), 1);
}

TEST_F(GroupOperations, TheContextRunsWhileTheGroupIsOpenAndNoLonger) {
  loop.context().run_for(50ms);
  EXPECT_FALSE(loop.context().stopped());
  group->Close();
  loop.context().run_for(5000ms);
  EXPECT_TRUE(loop.context().stopped());
}

TEST_F(GroupOperations, SendsAndFlushesThatOverlapCompleteInOrder) {
  Messages expected = FillWindow();
  const Messages texts = MixedMessages(300);
  std::vector<std::size_t> sends, flushes;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    expected.push_back({texts[i][0]});
    group->AsyncSend(texts[i][0], [&, i](ErrorCode) { sends.push_back(i); });
    group->AsyncFlush([&, i](ErrorCode) { flushes.push_back(i); });
  }
  EXPECT_EQ(group->TrySend("overtakes"), asio::error::would_block);
  Peer receiver = AddReceiver();
  loop.RunUntil([&] { return flushes.size() == texts.size(); });
  receiver.AwaitMessages(expected.size());
  EXPECT_TRUE(std::ranges::is_sorted(sends));
  EXPECT_EQ(flushes, sends);
  EXPECT_TRUE(Same(receiver.messages(), expected));
}

TEST_F(GroupOperations, ReceivesThatOverlapAreFilledInOrder) {
  std::array<Batch, 3> batches;
  std::array<Completion, 3> received;
  for (std::size_t i = 0; i < 3; ++i) {
    group->AsyncReceive(batches[i], received[i]);
  }
  options.role = Role::kSendOnly;
  Peer sender(loop, options);
  EXPECT_EQ(loop.Await(received[0]), ErrorCode());
  sender.Send({{"one"}});
  EXPECT_EQ(loop.Await(received[1]), ErrorCode());
  EXPECT_FALSE(received[2].done());
  sender.Send({{"two"}});
  EXPECT_EQ(loop.Await(received[2]), ErrorCode());
  group.reset();  // The messages are the batches' own.
  EXPECT_EQ(batches[0].event().value().kind, Kind::kSenderJoined);
  EXPECT_EQ((*batches[1].begin()).text(), "one");
  EXPECT_EQ((*batches[2].begin()).text(), "two");
}

TEST_F(GroupOperations, ACancelledSendHasSentNothingAndHoldsNoneBack) {
  Messages expected = FillWindow();
  const Completion cancelled, kept;
  group->AsyncSend("cancelled", Cancellable(cancelled));
  group->AsyncSend("kept", kept);
  CancelAndExpectAborted(cancelled);
  Peer receiver = AddReceiver();
  expected.push_back({"kept"});
  receiver.AwaitMessages(expected.size());
  EXPECT_TRUE(Same(receiver.messages(), expected));
}

TEST_F(GroupOperations, ACancelledReceiveHasTakenNothing) {
  using enum asio::cancellation_type;
  for (const asio::cancellation_type type : {terminal, partial, total}) {
    const Completion cancelled;
    group->AsyncReceive(batch, Cancellable(cancelled));
    CancelAndExpectAborted(cancelled, type);
  }
  Peer receiver = AddReceiver();
  loop.RunUntil([&] { return group->TryReceive(batch); });
  EXPECT_EQ(batch.event().value().kind, Kind::kReceiverJoined);
}

TEST_F(GroupOperations, ACancelledFlushLeavesTheDataOnItsWay) {
  ASSERT_EQ(group->TrySend("x"), ErrorCode());
  const Completion cancelled;
  group->AsyncFlush(Cancellable(cancelled));
  CancelAndExpectAborted(cancelled);
  AddReceiver().AwaitMessages(1);
}

TEST_F(GroupOperations, ACancelledFinishStillEndsTheStream) {
  const Completion cancelled;
  group->AsyncFinish(Cancellable(cancelled));
  CancelAndExpectAborted(cancelled);
  EXPECT_EQ(AddReceiver().Await(Kind::kSenderFinished).peer, group->id());
}

TEST_F(GroupOperations, AFinishCancelledBehindASendStillEndsTheStream) {
  FillWindow();
  const Completion cancelled;
  group->AsyncSend("waits", Completion());
  group->AsyncFinish(Cancellable(cancelled));
  CancelAndExpectAborted(cancelled);
  Peer receiver = AddReceiver();
  receiver.Await(Kind::kSenderFinished);
  EXPECT_EQ(receiver.messages().back(), Parts{"waits"});
}

TEST_F(GroupOperations, ACancelledLeaveStillLeaves) {
  const Completion cancelled;
  group->AsyncLeave(Cancellable(cancelled));
  CancelAndExpectAborted(cancelled);
  Peer receiver = AddReceiver();
  loop.RunUntil([&] { return group->TrySend("x") == kAborted; });
  EXPECT_EQ(receiver.Await(Kind::kSenderFinished).peer, group->id());
}

TEST_F(GroupOperations, ACancellationThatComesTooLateDoesNothing) {
  const Completion flushed, received;
  group->AsyncFlush(Cancellable(flushed));
  Peer receiver = AddReceiver();
  ASSERT_EQ(loop.Await(flushed), ErrorCode());
  ASSERT_TRUE(group->TryReceive(batch));
  group->AsyncReceive(batch, received);
  signal.emit(asio::cancellation_type::all);
  loop.RunFor(10ms);
  EXPECT_FALSE(received.done());
  group.reset();
  EXPECT_EQ(loop.Await(received), kAborted);
  signal.emit(asio::cancellation_type::all);
}

TEST_F(GroupOperations, CloseAbortsAllThatWaitAndAllThatFollow) {
  const auto waiting = StartAllWaiting();
  group->Close();
  group->Close();
  ExpectAborted(waiting);
  ExpectAborted(StartAllWaiting());
}

TEST_F(GroupOperations, DestructionAbortsAllThatWait) {
  const auto waiting = StartAllWaiting();
  group.reset();
  ExpectAborted(waiting);
}

TEST_F(GroupOperations, BeingAssignedToAbortsAllThatWait) {
  const auto waiting = StartAllWaiting();
  *group = Join();
  ExpectAborted(waiting);
  EXPECT_EQ(group->TrySend("x"), ErrorCode());
}

TEST_F(GroupOperations, AllThatWaitSurviveAMove) {
  const auto waiting = StartAllWaiting();
  const Group moved = *std::exchange(group, std::nullopt);
  Peer receiver = AddReceiver();
  for (const Completion& one : waiting) EXPECT_EQ(loop.Await(one), ErrorCode());
}

TEST_F(GroupOperations, AHandlerMayDestroyItsGroup) {
  Batch first;
  group->AsyncReceive(first, [&](ErrorCode) { group.reset(); });
  const auto waiting = StartAllWaiting();
  options.role = Role::kSendOnly;
  const Peer sender(loop, options);
  ExpectAborted(waiting);
}

TEST_F(GroupOperations, AHandlerMayMoveAndCloseItsGroup) {
  const Completion flushed;
  group->AsyncSend("x", [&](ErrorCode) {
    Group moved = std::move(*group);
    moved.AsyncFlush(flushed);
    moved.Close();
  });
  EXPECT_EQ(loop.Await(flushed), kAborted);
}

TEST_F(GroupOperations, TheContextMayGoWhileAHandlerOwnsTheGroup) {
  std::weak_ptr<Group> watched;
  {
    asio::io_context context;
    options.min_receivers = 5;
    const auto owned = std::make_shared<Group>(
        Group::Join(context.get_executor(), options).value());
    watched = owned;
    owned->AsyncFlush([owned](ErrorCode) {});
    context.poll();
  }
  EXPECT_TRUE(watched.expired());
}

TEST_F(GroupOperations, WhatHadArrivedCanBeReceivedAfterClose) {
  options.role = Role::kSendOnly;
  options.min_receivers = 1;
  Peer sender(loop, options);
  sender.Send({{"kept"}});
  ASSERT_EQ(loop.Await(sender.Flush()), ErrorCode());
  group->Close();
  ASSERT_TRUE(group->TryReceive(batch));  // That the sender joined.
  ASSERT_TRUE(group->TryReceive(batch));
  EXPECT_EQ((*batch.begin()).text(), "kept");
  EXPECT_FALSE(group->TryReceive(batch));
}

}  // namespace
}  // namespace nakwin::test
