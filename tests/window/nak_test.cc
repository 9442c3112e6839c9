// When NAKs go out, and what they ask for.

#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "window/window_fixture.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum BackoffStrategy;
using Waits = std::vector<Duration>;

class NakTest : public WindowTest {
 protected:
  NakTest() { window_.SetRetransmitPeriod(10ms); }

  // The first NAK at once, and then `backoff`.
  void Use(const BackoffOptions& backoff) {
    window_.SetRetransmitTiming(
        {.first_delay = 0s, .backoff = *BackoffPolicy::Create(backoff)});
  }

  // The waits between the first NAK of a new gap and `count` more.
  Waits Backoffs(const BackoffOptions& backoff, std::size_t count) {
    Use(backoff);
    window_.Reset();
    Add({2});
    NakSpacing(1);
    return NakSpacing(count);
  }

  static void ExpectBetween(Duration wait, Duration least, Duration most) {
    EXPECT_GE(wait, least);
    EXPECT_LE(wait, most);
  }
};

TEST_F(NakTest, ALossFreeRunCreatesNoScheduler) {
  for (Seqno seqno = 1; seqno < 1000; seqno += 2) {
    Add({seqno + 1, seqno});  // Reordered, but whole by the next Poll.
    window_.NoteSent(seqno);
    window_.MarkGone({0, seqno});
    window_.HoldBack({0, seqno + 9}, now_);
    window_.SetRoundTrip(1ms);
    window_.SetGroupSize(10);
    PollAt(seqno * 1s);
    ASSERT_EQ(window_.NextDeadline(), std::nullopt);
  }
  EXPECT_FALSE(window_.has_scheduler());
  Add({1002});
  PollAt(1h);
  EXPECT_TRUE(window_.has_scheduler());
}

TEST_F(NakTest, AGapIsAskedForOnePeriodAfterItIsFoundAndThenEachPeriod) {
  Add({1, 4});
  EXPECT_EQ(window_.NextDeadline(), TimePoint());
  EXPECT_EQ(PollAt(5ms), Ranges());
  EXPECT_EQ(window_.NextDeadline(), TimePoint(15ms));
  EXPECT_EQ(PollAt(15ms - 1ns), Ranges());
  EXPECT_EQ(PollAt(15ms), Ranges({{2, 3}}));
  EXPECT_EQ(NakSpacing(3), Waits(3, 10ms));
  EXPECT_EQ(window_.counters(),
            WindowCounters({.gaps = 1, .naks = 4, .seqnos_asked = 8}));
}

TEST_F(NakTest, ARepairedGapIsAskedForNoMore) {
  Add({2});
  PollAt(0s);
  Add({1});
  EXPECT_EQ(window_.NextDeadline(), std::nullopt);
  EXPECT_EQ(PollAt(1h), Ranges());
}

TEST_F(NakTest, APartlyRepairedGapIsAskedForWhereItIsStillMissing) {
  Add({200});
  PollAt(0s);
  Add({1, 64, 65, 199});
  EXPECT_EQ(PollAt(10ms), Ranges({{2, 63}, {66, 198}}));
}

TEST_F(NakTest, AGapIsCountedOnceHoweverLongItIs) {
  Add({1, 63, 1000});
  window_.NoteSent(100'000);
  PollAt(0s);
  EXPECT_EQ(window_.counters().gaps, 3);
}

TEST_F(NakTest, EachGapKeepsItsOwnBackoff) {
  Use({.strategy = kExponential, .min = 10ms});
  Add({2});
  EXPECT_EQ(PollAt(0ms), Ranges({{1, 1}}));
  EXPECT_EQ(PollAt(10ms), Ranges({{1, 1}}));
  Add({4});
  EXPECT_EQ(PollAt(11ms), Ranges({{3, 3}}));
  EXPECT_EQ(PollAt(21ms), Ranges({{3, 3}}));
  EXPECT_EQ(PollAt(30ms), Ranges({{1, 1}}));
}

TEST_F(NakTest, AllThatIsDueGoesOutInOneCallAscendingAndJoined) {
  window_.SetRetransmitPeriod(50ms);
  window_.NoteSent(2);
  PollAt(0ms);
  window_.SetRetransmitPeriod(10ms);
  Add({5, 7});
  PollAt(1ms);
  EXPECT_EQ(PollAt(1s), Ranges({{1, 4}, {6, 6}}));
  EXPECT_EQ(naks_.size(), 1);
}

TEST_F(NakTest, LostFirstMessagesAreAskedFor) {
  Add({4});
  NakSpacing(1);
  EXPECT_EQ(naks_.back(), Ranges({{1, 3}}));
}

TEST_F(NakTest, AHeartbeatRevealsLostLastMessages) {
  Add({1});
  window_.NoteSent(3);
  NakSpacing(1);
  EXPECT_EQ(naks_.back(), Ranges({{2, 3}}));
}

TEST_F(NakTest, AHeartbeatIsClampedToTheCapacity) {
  Remake({.capacity = 100});
  window_.NoteSent(INT64_MAX);
  EXPECT_EQ(window_.GetMissing(), Ranges({{1, 100}}));
}

TEST_F(NakTest, OnlyTheMissingWireNumberIsAskedForAcrossAWrap) {
  constexpr std::uint32_t kTop = UINT32_MAX;
  constexpr Seqno kWrap = Seqno{1} << 32;
  window_.Reset(kTop - 2);
  for (const std::uint32_t wire : {kTop - 2, kTop - 1, 0U, 1U}) {
    Add({Unwrap(wire, window_.GetHighestDelivered())});
  }
  NakSpacing(1);
  EXPECT_EQ(naks_.back(), Ranges({{kTop, kTop}}));
  Add({kTop});
  EXPECT_EQ(Drain(), Seqnos({kTop - 2, kTop - 1, kTop, kWrap, kWrap + 1}));
  window_.Stable(Unwrap(0U, window_.GetHighestDelivered()));
  EXPECT_EQ(SeqnosOf(window_.GetMessagesHigherThan(0)), Seqnos({kWrap + 1}));
}

TEST_F(NakTest, NoMarkGoesStaleOverHalfTheWireNumbers) {
  const auto arrive = [&](Seqno sent) {
    Add({Unwrap(static_cast<std::uint16_t>(sent),
                window_.GetHighestDelivered())});
    window_.TakeAll([](Seqno, auto&&) {});
  };
  arrive(2);
  NakSpacing(1);
  arrive(1);
  for (Seqno sent = 3; sent < 40'000; ++sent) arrive(sent);
  arrive(40'001);
  NakSpacing(1);
  EXPECT_EQ(naks_.back(), Ranges({{40'000, 40'000}}));
  EXPECT_EQ(window_.GetHighestContiguous(), 39'999);
}

TEST_F(NakTest, VeryManyGapsAreAskedForOldestFirstAndAllRepaired) {
  Ranges lost;
  for (Seqno seqno = 1; seqno < 100'000; seqno += 2) {
    lost.push_back({seqno, seqno});
    Add({seqno + 1});
    if (seqno % 7 == 0) PollAt(seqno * 1ns);
  }
  PollAt(1ms);
  ASSERT_EQ(PollAt(1s), lost);
  for (const SeqRange& gap : lost) Add({gap.first});
  EXPECT_EQ(Drain().size(), 100'000);
  EXPECT_EQ(window_.NextDeadline(), std::nullopt);
}

TEST_F(NakTest, FiftyHolesAreFilledInAboutOneRoundTrip) {
  window_.SetRetransmitTiming({});
  window_.SetRoundTrip(250ms);
  for (Seqno seqno = 2; seqno <= 100; seqno += 2) Add({seqno});
  EXPECT_EQ(NakSpacing(1), Waits({62'500us}));
  EXPECT_EQ(naks_.back().size(), 50);
  EXPECT_EQ(PollAt(62'500us + 250ms), Ranges());  // The repairs arrive now.
}

// --- Strategies ---

TEST_F(NakTest, ByDefaultNaksSlowToASecondAndNeverStop) {
  window_.SetRetransmitTiming({});
  Add({2});
  EXPECT_EQ(NakSpacing(1), Waits({1ms}));
  const Waits waits = NakSpacing(10'000);
  ASSERT_EQ(waits.size(), 10'000);
  ExpectBetween(waits.front(), 5ms, 10ms);
  ExpectBetween(waits.back(), 500ms, 1s);
  EXPECT_EQ(window_.TakeLoss(), std::nullopt);
}

TEST_F(NakTest, ConstantExponentialAndListSpaceNaksExactly) {
  EXPECT_EQ(Backoffs({.strategy = kConstant, .min = 7ms}, 3), Waits(3, 7ms));
  EXPECT_EQ(Backoffs({.strategy = kExponential, .min = 1ms, .max = 5ms}, 5),
            Waits({1ms, 2ms, 4ms, 5ms, 5ms}));
  EXPECT_EQ(Backoffs({.strategy = kList, .delays = {3ms, 1ms, 8ms}}, 4),
            Waits({3ms, 1ms, 8ms, 8ms}));
}

TEST_F(NakTest, JitteredStrategiesSpaceNaksWithinTheirBounds) {
  const auto expect = [&](BackoffStrategy strategy, Duration least) {
    SCOPED_TRACE(BackoffStrategyName(strategy));
    const Waits waits =
        Backoffs({.strategy = strategy, .min = 2ms, .max = 8ms}, 2000);
    const auto [low, high] =
        std::minmax_element(waits.begin() + 2, waits.end());
    ExpectBetween(*low, least, least + 500us);
    ExpectBetween(*high, 7500us, 8ms);
  };
  expect(kFullJitter, 100us);
  expect(kEqualJitter, 4ms);
  expect(kDecorrelated, 2ms);
}

TEST_F(NakTest, SlottedWaitsWholeRoundTrips) {
  window_.SetRoundTrip(7ms);
  const Waits waits = Backoffs({.strategy = kSlotted, .max = 1h}, 50);
  for (const Duration wait : waits) {
    EXPECT_TRUE(wait % 7ms == 0s || wait == 100us) << wait.count();
  }
  EXPECT_GT(std::ranges::max(waits), 500 * 7ms);
}

TEST_F(NakTest, NaksAreNeverBackToBack) {
  EXPECT_EQ(Backoffs({.strategy = kConstant, .min = 0s}, 2), Waits(2, 1us));
}

TEST_F(NakTest, TheRoundTripScalesThePolicyDownToAFloor) {
  window_.SetRoundTrip(20ms);
  EXPECT_EQ(Backoffs({.strategy = kExponential}, 2), Waits({60ms, 120ms}));
  window_.SetRoundTrip(1us);
  EXPECT_EQ(Backoffs({.strategy = kExponential}, 2), Waits({200us, 400us}));
}

TEST_F(NakTest, ASetPeriodIgnoresTheRoundTrip) {
  window_.SetRoundTrip(1s);
  Add({2});
  EXPECT_EQ(NakSpacing(3), Waits(3, 10ms));
}

TEST_F(NakTest, ExtremeTimesDoNotOverflow) {
  window_.SetRetransmitTiming({.first_delay = Duration::max()});
  window_.SetRoundTrip(Duration::max());
  window_.SetGroupSize(SIZE_MAX);
  Add({2});
  EXPECT_EQ(PollAt(Duration::max() - 1s), Ranges());
  EXPECT_EQ(window_.NextDeadline(), TimePoint::max());
  EXPECT_EQ(PollAt(Duration::max()), Ranges({{1, 1}}));
}

TEST_F(NakTest, ALimitOfThreeSendsThreeNaksAndWaitsOutTheLastDelay) {
  Use({.strategy = kConstant, .min = 10ms, .max_delays = 3});
  Add({2});
  EXPECT_EQ(NakSpacing(100), Waits({0ms, 10ms, 10ms}));
  EXPECT_EQ(now_, TimePoint(30ms));
  EXPECT_EQ(window_.TakeLoss(), SeqRange({1, 1}));
}

TEST_F(NakTest, ALimitOnTotalTimeGivesUpExactlyThen) {
  Use({.strategy = kConstant, .min = 10ms, .max_total = 25ms});
  Add({2});
  NakSpacing(100);
  EXPECT_EQ(now_, TimePoint(25ms));
  EXPECT_EQ(Offer(1), AddResult::kDuplicate);
}

TEST_F(NakTest, NewSettingsKeepTheCountOfAttempts) {
  Add({2});
  NakSpacing(2);
  Use({.strategy = kConstant, .max_delays = 3});
  window_.SetRoundTrip(1ms);
  EXPECT_EQ(NakSpacing(100).size(), 1);
}

TEST_F(NakTest, ASeedRepeatsTheJitterAndNoSeedVariesIt) {
  const auto spacing = [&](std::optional<std::uint64_t> seed) {
    Remake({.seed = seed});
    Add({2});
    return NakSpacing(5);
  };
  EXPECT_EQ(spacing(1), spacing(1));
  EXPECT_NE(spacing(1), spacing(2));
  EXPECT_NE(spacing(std::nullopt), spacing(std::nullopt));
}

// --- Groups ---

TEST_F(NakTest, InAGroupEveryNakWaitsATruncatedExponentialDelay) {
  window_.SetRoundTrip(1ms);
  window_.SetGroupSize(256);  // Eight round trips.
  Add({2});
  Waits waits = NakSpacing(10'000);
  std::ranges::sort(waits);
  ExpectBetween(waits.front(), 10ms, 12ms);
  ExpectBetween(waits.back(), 17'900us, 18ms);
  const double lambda = std::log(256) + 1;
  const auto early = std::ranges::lower_bound(waits, 14ms) - waits.begin();
  EXPECT_NEAR(static_cast<double>(early) / 10'000,
              std::expm1(lambda / 2) / std::expm1(lambda), 0.007);
}

TEST_F(NakTest, HoldBackDelaysExactlyThoseSeqnos) {
  Add({6});
  PollAt(0ms);
  window_.HoldBack({2, 3}, TimePoint(4ms));
  EXPECT_EQ(PollAt(10ms), Ranges({{1, 1}, {4, 5}}));
  EXPECT_EQ(window_.NextDeadline(), TimePoint(14ms));
  EXPECT_EQ(PollAt(14ms), Ranges({{2, 3}}));
}

TEST_F(NakTest, HoldBackReachesAGapThatNoPollHasSeen) {
  Use({.strategy = kConstant, .min = 10ms});
  Add({2});
  window_.HoldBack({1, 1}, now_);
  EXPECT_EQ(NakSpacing(1), Waits({10ms}));
}

TEST_F(NakTest, HoldBackUsesUpNoAttempt) {
  Use({.strategy = kConstant, .min = 10ms, .max_delays = 2});
  Add({2});
  for (Duration time = 0s; time < 1s; time += 5ms) {
    window_.HoldBack({1, 1}, TimePoint(time));
    ASSERT_EQ(PollAt(time), Ranges());
  }
  EXPECT_EQ(NakSpacing(100).size(), 2);
}

// --- A command that calls back, or throws ---

TEST_F(NakTest, TheNextNakComesOnTimeAfterTheCommandThrows) {
  Add({2});
  PollAt(0ms);
  on_nak_ = [](auto) { throw std::runtime_error("no route"); };
  EXPECT_THROW(PollAt(10ms), std::runtime_error);
  on_nak_ = nullptr;
  EXPECT_EQ(NakSpacing(1), Waits({10ms}));
  EXPECT_EQ(naks_.back(), Ranges({{1, 1}}));
}

TEST_F(NakTest, TheCommandMayRepairTheGapItself) {
  on_nak_ = [&](std::span<const SeqRange> missing) {
    for (const SeqRange& gap : missing) AddRange(gap.first, gap.last);
  };
  Add({3, 500});
  EXPECT_EQ(NakSpacing(100).size(), 1);
  EXPECT_EQ(Drain().size(), 500);
}

TEST_F(NakTest, TheCommandsRangesOutliveANestedPollAndAReset) {
  on_nak_ = [&](std::span<const SeqRange> missing) {
    if (naks_.size() > 1) return;
    Add({1});
    EXPECT_EQ(PollAt(1s), Ranges({{3, 3}}));
    window_.Reset();
    EXPECT_EQ(Ranges(missing.begin(), missing.end()), Ranges({{1, 1}, {3, 3}}));
  };
  Add({2, 4});
  NakSpacing(1);
  EXPECT_EQ(naks_.size(), 2);
  EXPECT_EQ(window_.NextDeadline(), std::nullopt);
}

}  // namespace
}  // namespace nakwin
