#include <gtest/gtest.h>

#include <stop_token>
#include <thread>

#include "nakwin/backoff.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum BackoffStrategy;

BackoffTimer MakeTimer(const BackoffOptions& options) {
  return {BackoffPolicy::Create(options).value(), 1};
}

TEST(BackoffTimer, GetIsExactlyWhatIsTakenNext) {
  for (const BackoffStrategy strategy :
       {kFullJitter, kDecorrelated, kSlotted}) {
    BackoffTimer timer = MakeTimer({.strategy = strategy, .max_delays = 20});
    for (int i = 0; i <= 20; ++i) {
      const std::optional<Duration> next = timer.Get();
      EXPECT_EQ(next.has_value(), i < 20);
      EXPECT_EQ(timer.Take(), next);
    }
  }
}

TEST(BackoffTimer, TheSeedDecidesTheDelays) {
  EXPECT_EQ(BackoffTimer({}, 1).Get(), BackoffTimer({}, 1).Get());
  EXPECT_NE(BackoffTimer({}, 1).Get(), BackoffTimer({}, 2).Get());
}

TEST(BackoffTimer, ResetRestoresTheFirstDelayAndTheLimits) {
  BackoffTimer timer = MakeTimer({.strategy = kExponential, .max_delays = 2});
  while (timer.Take()) {
  }
  timer.Reset();
  EXPECT_EQ(timer.count(), 0);
  EXPECT_EQ(timer.Take(), 10ms);
}

TEST(BackoffTimer, TheSlotIsTheMeanOfTheFailuresSinceReset) {
  BackoffTimer timer = MakeTimer({kSlotted, 1ms, kLongestBackoff});
  BackoffTimer twin = MakeTimer({kSlotted, 5s, kLongestBackoff});
  timer.RecordFailure(1h);
  timer.Reset();
  for (const Duration took : {2s, 10s, 3s}) timer.RecordFailure(took);
  for (int i = 0; i < 20; ++i) EXPECT_EQ(timer.Take(), twin.Take());
}

TEST(BackoffTimer, PauseSleepsForEachDelayAndThenReturnsFalse) {
  BackoffTimer timer = MakeTimer({.strategy = kExponential, .max_delays = 2});
  const TimePoint start = Clock::now();
  EXPECT_TRUE(timer.Pause());
  EXPECT_TRUE(timer.AlertPause(std::stop_source().get_token()));
  EXPECT_GE(Clock::now() - start, 30ms);
  EXPECT_FALSE(timer.Pause());
}

TEST(BackoffTimer, AlertPauseEndsWhenAnotherThreadStopsIt) {
  std::stop_source stop;
  const std::jthread stopper([&stop] {
    std::this_thread::sleep_for(10ms);
    stop.request_stop();
  });
  BackoffTimer timer(BackoffPolicy::Constant(kLongestBackoff));
  EXPECT_FALSE(timer.AlertPause(stop.get_token()));
  EXPECT_TRUE(stop.stop_requested());
  EXPECT_FALSE(timer.AlertPause(stop.get_token()));
}

}  // namespace
}  // namespace nakwin
