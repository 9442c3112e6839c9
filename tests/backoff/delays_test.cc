// Each strategy's exact values or distribution, and the cursor's limits.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "nakwin/backoff.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum BackoffStrategy;
using Delays = std::vector<Duration>;

constexpr int kMany = 10'000;

BackoffPolicy Make(const BackoffOptions& options) {
  return BackoffPolicy::Create(options).value();
}

// Up to `count` delays of one walk.
Delays Walk(const BackoffPolicy& policy, int count, std::uint64_t seed = 1,
            Duration slot = {}) {
  BackoffRandom random(seed);
  BackoffCursor cursor;
  Delays delays;
  while (cursor.count() < count) {
    const std::optional<Duration> delay = cursor.Next(policy, random, slot);
    if (!delay) break;
    delays.push_back(*delay);
  }
  return delays;
}

// The delay after `taken` others, in many walks.
Delays Sample(const BackoffPolicy& policy, int taken, Duration slot = {}) {
  Delays sample;
  for (std::uint64_t seed = 0; seed < kMany; ++seed) {
    sample.push_back(Walk(policy, taken + 1, seed, slot).back());
  }
  return sample;
}

// Kolmogorov-Smirnov: by chance, 10,000 draws stray by 0.025 once in 100,000.
void ExpectUniform(Delays sample, Duration low, Duration high) {
  std::ranges::sort(sample);
  EXPECT_GE(sample.front(), low);
  EXPECT_LE(sample.back(), high);
  double rank = 0;
  for (const Duration delay : sample) {
    ASSERT_NEAR(1.0 * (delay - low) / (high - low),
                ++rank / static_cast<double>(sample.size()), 0.025);
  }
}

TEST(BackoffRandom, MatchesTheSplitMix64ReferenceValues) {
  BackoffRandom random(0);
  EXPECT_EQ(random(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(random(), 0x6e789e6aa1b965f4);
}

TEST(Delays, ConstantIsAlwaysMin) {
  EXPECT_EQ(Walk(Make({kConstant, 5s}), kMany), Delays(kMany, 5s));
  EXPECT_EQ(Walk(Make({kConstant, 0s}), kMany), Delays(kMany, 0s));
}

TEST(Delays, ExponentialDoublesUpToTheCapAndStaysThere) {
  Delays expected = {10ms, 20ms, 40ms, 80ms, 160ms, 320ms, 640ms};
  expected.resize(kMany, 1s);
  EXPECT_EQ(Walk(Make({kExponential}), kMany), expected);
}

TEST(Delays, ExponentialFollowsAnyFactor) {
  for (const double factor : {1.0, 1.001, 1.25, 3.0}) {
    double taken = 0;
    for (const Duration delay :
         Walk(Make({kExponential, 1ms, 1h, factor}), kMany)) {
      const double expected = std::min(3.6e12, 1e6 * std::pow(factor, taken++));
      ASSERT_NEAR(1.0 * delay / 1ns, expected, 1 + (expected * 1e-11));
    }
  }
}

TEST(Delays, ExponentialJitterNeverCompoundsAndComesAfterTheCap) {
  const BackoffPolicy policy = Make({.strategy = kExponential, .jitter = 0.25});
  ExpectUniform(Sample(policy, 3), 60ms, 100ms);
  ExpectUniform(Sample(policy, 8), 750ms, 1250ms);
}

TEST(Delays, FullJitterIsUniformUpToTheEnvelope) {
  ExpectUniform(Sample(Make({kFullJitter}), 0), 0ms, 10ms);
  ExpectUniform(Sample(Make({kFullJitter}), 3), 0ms, 80ms);
}

TEST(Delays, EqualJitterIsUniformOverTheEnvelopesUpperHalf) {
  ExpectUniform(Sample(Make({kEqualJitter}), 0), 5ms, 10ms);
  ExpectUniform(Sample(Make({kEqualJitter}), 3), 40ms, 80ms);
}

TEST(Delays, DecorrelatedIsUniformFromMinToThriceThePrevious) {
  const BackoffPolicy policy = Make({kDecorrelated, 10ms, 1h});
  ExpectUniform(Sample(policy, 0), 10ms, 30ms);
  Delays rescaled;
  for (std::uint64_t seed = 0; seed < kMany; ++seed) {
    const Delays walk = Walk(policy, 5, seed);
    rescaled.push_back((walk[4] - 10ms) * 1'000'000 / (3 * walk[3] - 10ms) *
                       1us);
  }
  ExpectUniform(rescaled, 0s, 1s);
}

TEST(Delays, DecorrelatedGrowsToTheCapAndNoFurther) {
  EXPECT_EQ(std::ranges::max(Walk(Make({kDecorrelated}), kMany)), 1s);
}

TEST(Delays, SlottedDoublesItsWholeSlotsTenTimes) {
  const BackoffPolicy policy = Make({kSlotted, 10ms, kLongestBackoff});
  for (const auto& [taken, slots] :
       {std::pair(0, 2), {1, 4}, {4, 32}, {9, 1024}, {15, 1024}}) {
    const Delays sample = Sample(policy, taken, 7ms);
    EXPECT_TRUE(std::ranges::all_of(
        sample, [](Duration delay) { return delay % 7ms == 0ms; }));
    EXPECT_EQ(std::ranges::min(sample), 0ms);
    EXPECT_EQ(std::ranges::max(sample), (slots - 1) * 7ms);
  }
  ExpectUniform(Sample(policy, 9, 1ms), 0ms, 1023ms);
}

TEST(Delays, SlottedUsesMinUntilASlotIsKnown) {
  EXPECT_EQ(std::ranges::max(Sample(Make({kSlotted, 3ms}), 0)), 3ms);
}

TEST(Delays, SlottedIsCappedWhateverTheSlot) {
  EXPECT_EQ(std::ranges::max(Walk(Make({kSlotted}), kMany, 1, Duration::max())),
            1s);
}

TEST(Delays, ListRepeatsItsLast) {
  Delays expected = {3s, 1ns, kLongestBackoff - 1ns, 7ms};
  const BackoffPolicy policy = Make({.strategy = kList, .delays = expected});
  expected.resize(kMany, 7ms);
  EXPECT_EQ(Walk(policy, kMany), expected);
}

TEST(Delays, JitterStillVariesAtTheCap) {
  ExpectUniform(Walk(Make({kFullJitter, 1s, 1s}), kMany), 0s, 1s);
  ExpectUniform(Walk(Make({kEqualJitter, 1s, 1s}), kMany), 500ms, 1s);
  ExpectUniform(Walk(Make({kSlotted, 2ms, 1s}), kMany), 0s, 1s);
  ExpectUniform(Walk(Make({kExponential, 1s, 1s, 2, 1}), kMany), 0s, 2s);
}

void ExpectWithinBounds(const BackoffOptions& options) {
  const Delays delays = Walk(Make(options), kMany);
  ASSERT_EQ(delays.size(), kMany);
  EXPECT_GE(std::ranges::min(delays), 0s);
  EXPECT_LE(std::ranges::max(delays), options.max * (1 + options.jitter));
}

TEST(Delays, ExtremeBoundsNeverOverflow) {
  for (const Duration min : {1ns, kLongestBackoff}) {
    for (const double factor : {1.0, 2.0, std::numeric_limits<double>::max()}) {
      ExpectWithinBounds({kExponential, min, kLongestBackoff, factor, 1});
      for (const BackoffStrategy strategy :
           {kConstant, kFullJitter, kEqualJitter, kDecorrelated, kSlotted}) {
        ExpectWithinBounds({strategy, min, kLongestBackoff, factor});
      }
    }
  }
}

TEST(BackoffCursor, NoLimitAppliesUnlessSetEvenWhenTheTotalSaturates) {
  const BackoffPolicy policy = BackoffPolicy::Constant(kLongestBackoff);
  BackoffRandom random(1);
  BackoffCursor cursor;
  for (int i = 0; i < kMany; ++i) {
    ASSERT_EQ(cursor.Next(policy, random), kLongestBackoff);
  }
  EXPECT_EQ(cursor.total(), Duration::max());
}

TEST(BackoffCursor, StopsAfterMaxDelays) {
  EXPECT_EQ(Walk(Make({.max_delays = 3}), kMany).size(), 3);
  EXPECT_EQ(Walk(Make({.max_delays = 0}), kMany).size(), 0);
}

TEST(BackoffCursor, CutsTheLastDelayToMaxTotal) {
  EXPECT_EQ(Walk(Make({.strategy = kExponential, .max_total = 45ms}), kMany),
            (Delays{10ms, 20ms, 15ms}));
}

TEST(BackoffCursor, KeepsItsPlaceWhenThePolicyIsSwapped) {
  BackoffRandom random(1);
  BackoffCursor cursor;
  EXPECT_EQ(cursor.Next(BackoffPolicy::Constant(1h), random), 1h);
  EXPECT_EQ(cursor.Next(Make({kExponential}), random), 20ms);
  EXPECT_EQ(cursor.Next(Make({.max_delays = 1}), random), std::nullopt);
  EXPECT_EQ(cursor.Next(Make({.max_total = 1s}), random), std::nullopt);
  EXPECT_EQ(cursor.Next(Make({kDecorrelated, 1s, 1s}), random), 1s);
  EXPECT_EQ(cursor.Next(Make({.strategy = kList, .delays = {5s}}), random), 5s);
}

}  // namespace
}  // namespace nakwin
