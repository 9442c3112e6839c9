#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "nakwin/backoff.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum BackoffStrategy;
using Delays = std::vector<Duration>;

static_assert(sizeof(BackoffPolicy) <= 64);
static_assert(sizeof(BackoffCursor) <= 24);
static_assert(std::ranges::input_range<const BackoffPolicy>);

Delays Collect(std::ranges::input_range auto&& range) {
  Delays delays;
  std::ranges::copy(range, std::back_inserter(delays));
  return delays;
}

TEST(BackoffPolicy, DefaultIsEqualJitterFrom10msTo1sWithoutLimit) {
  EXPECT_EQ(BackoffPolicy().options(),
            (BackoffOptions{kEqualJitter, 10ms, 1s, 2, 0, {}, {}, {}}));
}

TEST(BackoffPolicy, BookKeeperDefaultIsThreeFullyJitteredDelays) {
  const BackoffPolicy policy = BackoffPolicy::BookKeeperDefault();
  EXPECT_EQ(policy.options(),
            (BackoffOptions{kFullJitter, 200ms, 2s, 2, 0, {}, 3, {}}));
  EXPECT_EQ(std::ranges::distance(policy), 3);
}

TEST(BackoffPolicy, RefusesInvalidOptionsByName) {
  using Limits = std::numeric_limits<double>;
  const std::vector<std::pair<BackoffOptions, std::string>> cases = {
      {{.strategy = static_cast<BackoffStrategy>(7)}, "unknown"},
      {{.min = 0s}, "min"},
      {{.strategy = kConstant, .min = -1ns}, "min"},
      {{.min = 2s, .max = 1s}, "max"},
      {{.max = kLongestBackoff + 1ns}, "max"},
      {{.strategy = kSlotted, .max = 0s}, "max"},
      {{.factor = 0.99}, "factor"},
      {{.factor = Limits::infinity()}, "factor"},
      {{.factor = Limits::quiet_NaN()}, "factor"},
      {{.strategy = kExponential, .jitter = -0.1}, "jitter"},
      {{.strategy = kExponential, .jitter = 1.1}, "jitter"},
      {{.strategy = kExponential, .jitter = Limits::quiet_NaN()}, "jitter"},
      {{.strategy = kFullJitter, .jitter = 0.5}, "jitter"},
      {{.delays = {1s}}, "delays"},
      {{.strategy = kList}, "the list"},
      {{.strategy = kList, .delays = {1s, 0s}}, "each of the delays"},
      {{.max_delays = -1}, "max_delays"},
      {{.max_total = -1ns}, "max_total"},
  };
  for (const auto& [options, name] : cases) {
    const absl::Status status = BackoffPolicy::Create(options).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << name;
    EXPECT_TRUE(std::string(status.message()).starts_with(name)) << status;
  }
}

TEST(BackoffPolicy, StrategyNamesReadBack) {
  for (const auto& [strategy, name] : {std::pair(kConstant, "constant"),
                                       {kExponential, "exponential"},
                                       {kFullJitter, "full-jitter"},
                                       {kEqualJitter, "equal-jitter"},
                                       {kDecorrelated, "decorrelated"},
                                       {kSlotted, "slotted"},
                                       {kList, "list"}}) {
    EXPECT_EQ(BackoffStrategyName(strategy), name);
    EXPECT_EQ(ParseBackoffStrategy(name).value(), strategy);
  }
  EXPECT_FALSE(ParseBackoffStrategy("").ok());
}

TEST(BackoffPolicy, ConstantClampsItsDelay) {
  EXPECT_EQ(*BackoffPolicy::Constant(-1s).begin(), 0s);
  EXPECT_EQ(*BackoffPolicy::Constant(Duration::max()).begin(), kLongestBackoff);
}

TEST(BackoffPolicy, WithMinKeepsTheShapeAndRaisesMaxIfNeedBe) {
  const BackoffPolicy policy = BackoffPolicy::BookKeeperDefault();
  BackoffOptions expected = policy.options();
  expected.min = 1ms;
  EXPECT_EQ(policy.WithMin(1ms).options(), expected);
  expected.min = expected.max = 5s;
  EXPECT_EQ(policy.WithMin(5s).options(), expected);
}

TEST(BackoffPolicy, WithMinScalesAListWithoutDrift) {
  const BackoffPolicy list =
      BackoffPolicy::Create({.strategy = kList, .delays = {30ms, 90ms, 10ms}})
          .value();
  EXPECT_EQ(Collect(list.WithMin(3ms) | std::views::take(4)),
            (Delays{3ms, 9ms, 1ms, 1ms}));
  EXPECT_EQ(list.WithMin(3ms).max(), 9ms);
  EXPECT_EQ(list.WithMin(1ns).WithMin(30ms), list);
}

TEST(BackoffPolicy, WithMinAlwaysGivesAValidPolicy) {
  const BackoffOptions list{.strategy = kList, .delays = {1s, 1ns, 1h}};
  for (const BackoffOptions& options : {BackoffOptions(), list}) {
    for (const Duration min : {Duration::min(), 0ns, Duration::max()}) {
      const BackoffPolicy rebased =
          BackoffPolicy::Create(options)->WithMin(min);
      EXPECT_EQ(BackoffPolicy::Create(rebased.options()).value(), rebased);
    }
  }
}

TEST(BackoffPolicy, IsARangeOfItsDelays) {
  const BackoffPolicy policy = BackoffPolicy::Create({kExponential}).value();
  EXPECT_EQ(Collect(policy | std::views::drop(1) | std::views::take(3)),
            (Delays{20ms, 40ms, 80ms}));
}

TEST(BackoffPolicy, EachPassDrawsFreshJitter) {
  const BackoffPolicy policy = BackoffPolicy::BookKeeperDefault();
  EXPECT_NE(Collect(policy), Collect(policy));
}

}  // namespace
}  // namespace nakwin
