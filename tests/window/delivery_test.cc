// Adding, delivering, losing, releasing and looking up messages.

#include <cstdint>
#include <limits>
#include <ranges>
#include <sstream>
#include <stdexcept>

#include "window/window_fixture.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum AddResult;

constexpr Seqno kMin = std::numeric_limits<Seqno>::min();
constexpr Seqno kMax = std::numeric_limits<Seqno>::max();
constexpr Seqno kFar = Seqno{1} << 40;

static_assert(std::ranges::forward_range<MessageView<std::string>>);
static_assert(std::ranges::view<MessageView<std::string>>);

TEST(UnwrapTest, ChoosesTheNearestSeqno) {
  EXPECT_EQ(Unwrap(std::uint16_t{2}, 65'535), 65'538);
  EXPECT_EQ(Unwrap(std::uint16_t{65'535}, 65'538), 65'535);
  EXPECT_EQ(Unwrap(std::uint16_t{65'535}, 0), -1);
  EXPECT_EQ(Unwrap(std::uint16_t{32'767}, 0), 32'767);
  EXPECT_EQ(Unwrap(std::uint16_t{32'768}, 0), -32'768);
  EXPECT_EQ(Unwrap(std::uint32_t{5}, kFar - 1), kFar + 5);
}

TEST_F(WindowTest, EveryMarkStartsJustBelowTheStart) {
  Remake({}, 100);
  EXPECT_EQ(window_.GetHighestDelivered(), 99);
  EXPECT_EQ(window_.GetHighestContiguous(), 99);
  EXPECT_EQ(window_.GetHighestReceived(), 99);
  EXPECT_EQ(window_.GetHighestKnown(), 99);
  EXPECT_EQ(window_.Size(), 0);
  EXPECT_EQ(window_.Remove(), nullptr);
}

TEST_F(WindowTest, EachMarkFollowsItsOwnEvent) {
  Add({1, 2, 5});
  window_.Remove();
  window_.NoteSent(9);
  EXPECT_EQ(window_.GetHighestDelivered(), 1);
  EXPECT_EQ(window_.GetHighestContiguous(), 2);
  EXPECT_EQ(window_.GetHighestReceived(), 5);
  EXPECT_EQ(window_.GetHighestKnown(), 9);
  EXPECT_EQ(window_.Size(), 3);
}

TEST_F(WindowTest, DeliveryStopsAtAGapUntilItIsFilled) {
  Add({1, 3, 4});
  EXPECT_EQ(Drain(), Seqnos({1}));
  EXPECT_EQ(window_.Remove(), nullptr);
  Add({2});
  EXPECT_EQ(*window_.Remove(), Text(2));
  EXPECT_EQ(Drain(), Seqnos({3, 4}));
}

TEST_F(WindowTest, TheFirstCopyStaysAndARefusedOneIsUntouched) {
  Add({2});
  std::string second = "a second copy, which differs";
  EXPECT_EQ(window_.Add(2, std::move(second)), kDuplicate);
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the rule under test.
  EXPECT_EQ(second, "a second copy, which differs");
  EXPECT_EQ(*window_.Get(2), Text(2));
  EXPECT_EQ(Offer(0), kDuplicate);
  EXPECT_EQ(window_.counters().duplicates, 2);
}

TEST_F(WindowTest, DeliveredMessagesFillTheWindowUntilStable) {
  Remake({.capacity = 3});
  Add({1, 2, 3});
  Drain();
  EXPECT_EQ(Offer(4), kWindowFull);
  window_.Stable(1);
  EXPECT_EQ(Offer(4), kAdded);
  EXPECT_EQ(Offer(5), kWindowFull);
}

TEST_F(WindowTest, ACapacityOfZeroIsRefused) {
  EXPECT_THROW(Remake({.capacity = 0}), std::invalid_argument);
}

TEST_F(WindowTest, TakenMessagesNeedNoStable) {
  Remake({.capacity = 2});
  Add({1, 2});
  EXPECT_EQ(window_.Take(), Text(1));
  Add({3});
  EXPECT_EQ(window_.TakeAll([](Seqno seqno, std::string&& message) {
    EXPECT_EQ(std::string(std::move(message)), Text(seqno));
  }),
            2);
  EXPECT_EQ(window_.Size(), 0);
  EXPECT_EQ(window_.GetHighestReceived(), 3);
  EXPECT_EQ(Offer(3), kDuplicate);
  Add({4, 5});
}

TEST_F(WindowTest, AHugeJumpIsRefusedAndChangesNothing) {
  Add({1});
  EXPECT_EQ(Offer(kFar), kWindowFull);
  EXPECT_EQ(Offer(kMax), kWindowFull);
  EXPECT_EQ(Offer(kMin), kDuplicate);
  EXPECT_EQ(window_.NextDeadline(), std::nullopt);
  Add({2});
  EXPECT_EQ(Drain(), Seqnos({1, 2}));
}

TEST_F(WindowTest, SeqnosWorkToBothEndsOfTheirRange) {
  for (const Seqno start : {kMin + 1, Seqno{-2}, kMax - 4}) {
    Remake({.timing = RetransmitTiming::Every(0s)}, start);
    Add({start, start + 3, start + 2});
    EXPECT_EQ(PollAt(0s), Ranges({{start + 1, start + 1}}));
    Add({start + 1});
    EXPECT_EQ(Drain().size(), 4);
    EXPECT_EQ(SeqnosOf(window_.GetMessagesInRange(kMin, kMax)).size(), 4);
    window_.Stable(kMax);
    EXPECT_EQ(window_.Size(), 0);
  }
}

TEST_F(WindowTest, StableThatRunsAheadSparesWhatIsUndelivered) {
  AddRange(1, 5);
  for (int i = 0; i < 3; ++i) window_.Remove();
  window_.Stable(4);
  EXPECT_EQ(window_.Size(), 2);
  EXPECT_EQ(Drain(), Seqnos({4, 5}));
  EXPECT_EQ(window_.Size(), 2);
}

TEST_F(WindowTest, DeliveredMessagesStayInReachUntilStable) {
  AddRange(1, 10);
  Drain();
  window_.Stable(4);
  window_.Stable(2);
  EXPECT_EQ(SeqnosOf(window_.GetMessagesInRange(2, 8)), Seqnos({5, 6, 7, 8}));
  EXPECT_EQ(window_.Get(4), nullptr);
}

TEST_F(WindowTest, RangeQueriesSkipGapsAndTakeAnyBounds) {
  Add({1, 3, 64, 1000});
  EXPECT_EQ(SeqnosOf(window_.GetMessagesInRange(kMin, kMax)),
            Seqnos({1, 3, 64, 1000}));
  EXPECT_EQ(SeqnosOf(window_.GetMessagesHigherThan(3)), Seqnos({64, 1000}));
  EXPECT_TRUE(window_.GetMessagesInRange(3, 3).empty());
  EXPECT_TRUE(window_.GetMessagesInRange(kMax, kMin).empty());
  EXPECT_TRUE(window_.GetMessagesHigherThan(kMax).empty());
}

TEST_F(WindowTest, WhatIsGoneIsReportedOnceAndAskedForNoMore) {
  Remake({}, 5);
  Add({6});
  PollAt(0s);
  window_.MarkGone({kMin, 5});
  EXPECT_EQ(PollAt(1h), Ranges());
  EXPECT_EQ(Drain(), Seqnos());
  EXPECT_EQ(window_.TakeLoss(), SeqRange({5, 5}));
  EXPECT_EQ(window_.TakeLoss(), std::nullopt);
  EXPECT_EQ(Drain(), Seqnos({6}));
  EXPECT_EQ(window_.counters().lost, 1);
}

TEST_F(WindowTest, AnAbandonedGapDoesNotReturn) {
  Add({1, 3});
  window_.MarkGone({2, 2});
  EXPECT_EQ(Offer(2), kDuplicate);
  EXPECT_EQ(window_.Drain([](Seqno, auto&) {}, [](SeqRange) {}), 2);
  EXPECT_EQ(Offer(2), kDuplicate);
  EXPECT_EQ(Drain(), Seqnos());
  EXPECT_EQ(window_.NextDeadline(), std::nullopt);
}

TEST_F(WindowTest, LossesAndHeldMessagesComeOutInOrder) {
  Add({1, 4, 8});
  window_.MarkGone({1, 5});
  window_.MarkGone({6, 7});
  std::ostringstream log;
  window_.TakeAll([&](Seqno seqno, auto&&) { log << seqno << ' '; },
                  [&](SeqRange loss) { log << "lost " << loss << ' '; });
  EXPECT_EQ(log.str(), "1 lost 2-3 4 lost 5-7 8 ");
}

TEST_F(WindowTest, ALossWaitsForTheGapBeforeIt) {
  window_.MarkGone({3, 4});
  EXPECT_EQ(window_.TakeLoss(), std::nullopt);
  EXPECT_EQ(window_.GetMissing(), Ranges({{1, 2}}));
}

TEST_F(WindowTest, ALossMayBeLongerThanTheCapacity) {
  Add({1});
  window_.MarkGone({2, kFar});
  EXPECT_EQ(window_.GetHighestContiguous(), kFar);
  Drain();
  EXPECT_EQ(window_.TakeLoss(), SeqRange({2, kFar}));
  EXPECT_EQ(Offer(kFar + 1), kWindowFull);
  window_.Stable(1);
  Add({kFar + 1});
  EXPECT_EQ(Drain(), Seqnos({kFar + 1}));
  window_.MarkGone({kMin, kMax});
  EXPECT_EQ(window_.TakeLoss(), SeqRange({kFar + 2, kMax - 1}));
}

TEST_F(WindowTest, ResetForgetsEverythingButTheSettings) {
  window_.SetRetransmitPeriod(5ms);
  Add({1, 3});
  window_.MarkGone({5, 9});
  PollAt(0s);
  window_.Reset();
  EXPECT_EQ(window_.Size(), 0);
  EXPECT_EQ(window_.NextDeadline(), std::nullopt);
  EXPECT_EQ(window_.counters(), WindowCounters());
  Add({1, 5});
  EXPECT_EQ(NakSpacing(1), std::vector<Duration>({5ms}));
  window_.Reset(50);
  EXPECT_EQ(window_.GetHighestDelivered(), 49);
}

TEST_F(WindowTest, AMovedWindowCarriesOn) {
  Add({1, 3});
  PollAt(0s);
  Window moved = std::move(window_);
  ASSERT_EQ(moved.Add(4, Text(4)), kAdded);
  window_ = std::move(moved);
  EXPECT_EQ(PollAt(1s), Ranges({{2, 2}}));
  Add({2});
  EXPECT_EQ(Drain(), Seqnos({1, 2, 3, 4}));
}

TEST_F(WindowTest, PrintsItsMarksAndOnlyTheFirstGaps) {
  Add({1, 2, 6});
  window_.Remove();
  EXPECT_EQ(testing::PrintToString(window_),
            "sender 7: low 1, head 2, tail 7, 3 held, missing 3-5");
  for (Seqno seqno = 8; seqno < 1000; seqno += 2) Add({seqno});
  EXPECT_TRUE(
      window_.ToString().ends_with("missing 3-5 7 9 11 13 15 17 19 ..."));
}

// --- Callbacks that call back, or throw ---

TEST_F(WindowTest, AThrowFromDrainNeitherRepeatsNorLosesAMessage) {
  AddRange(1, 4);
  const auto fail = [](Seqno, auto&&) { throw std::runtime_error("full"); };
  EXPECT_THROW(window_.Drain(fail), std::runtime_error);
  EXPECT_THROW(window_.TakeAll(fail), std::runtime_error);
  EXPECT_EQ(Drain(), Seqnos({3, 4}));
}

TEST_F(WindowTest, NestedDeliveryKeepsTheOrder) {
  AddRange(1, 6);
  Seqnos order;
  window_.Drain([&](Seqno seqno, auto&) {
    order.push_back(seqno);
    if (seqno == 1 && window_.Take()) order.push_back(2);
    if (seqno == 4) std::ranges::copy(Drain(), std::back_inserter(order));
  });
  EXPECT_EQ(order, Seqnos({1, 2, 3, 4, 5, 6}));
}

TEST_F(WindowTest, AMessageOutlivesWhateverItsCallbackDoes) {
  const std::vector<std::function<void()>> actions = {
      [&] { AddRange(64, 10'000); },
      [&] { window_.Stable(63); },
      [&] {
        AddRange(64, 200), Drain(), window_.Stable(200), AddRange(201, 400);
      },
      [&] { window_.Stable(63), window_.ShrinkToFit(); },
      [&] { window_.Reset(127), Add({127}); },
  };
  for (const auto& action : actions) {
    window_.Reset(63);
    Add({63});
    EXPECT_GT(window_.Drain([&](Seqno seqno, const std::string& message) {
      if (seqno == 63) action();
      EXPECT_EQ(message, Text(seqno));
    }),
              0);
  }
}

TEST_F(WindowTest, DrainDeliversNothingFromBeforeAReset) {
  AddRange(1, 3);
  EXPECT_EQ(window_.Drain([&](Seqno, auto&) { window_.Reset(2); }), 1);
  AddRange(2, 4);
  EXPECT_EQ(window_.TakeAll([&](Seqno, auto&&) { window_.Reset(3); }), 1);
  EXPECT_EQ(window_.Size(), 0);
}

TEST_F(WindowTest, ALossCallbackMayAdd) {
  window_.MarkGone({1, 1});
  EXPECT_EQ(window_.Drain([](Seqno, auto&) {}, [&](SeqRange) { Add({2}); }), 1);
}

}  // namespace
}  // namespace nakwin
