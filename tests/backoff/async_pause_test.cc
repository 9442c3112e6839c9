#include "nakwin/async_pause.h"

#include <gtest/gtest.h>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <optional>
#include <utility>

namespace nakwin {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using namespace std::chrono_literals;
using Result = std::pair<error_code, bool>;

class AsyncPauseTest : public testing::Test {
 protected:
  auto Record() {
    return [this](error_code error, bool paused) { result = {error, paused}; };
  }

  const Result aborted{asio::error::operation_aborted, false};
  asio::io_context io;
  asio::steady_timer timer{io};
  BackoffTimer brief{BackoffPolicy::Create({.max_delays = 2}).value()};
  BackoffTimer endless{BackoffPolicy::Constant(kLongestBackoff)};
  std::optional<Result> result;
};

TEST_F(AsyncPauseTest, WaitsOutTheNextDelay) {
  const TimePoint due = Clock::now() + brief.Get().value();
  AsyncPause(brief, timer, Record());
  io.run();
  EXPECT_EQ(result, Result({}, true));
  EXPECT_GE(Clock::now(), due);
}

TEST_F(AsyncPauseTest, GivesUpWithoutErrorAndNeverInline) {
  BackoffTimer spent(BackoffPolicy::Create({.max_delays = 0}).value());
  AsyncPause(spent, timer, Record());
  EXPECT_EQ(result, std::nullopt);
  io.run();
  EXPECT_EQ(result, Result({}, false));
}

TEST_F(AsyncPauseTest, IsCancelledByItsTimer) {
  AsyncPause(endless, timer, Record());
  timer.cancel();
  io.run();
  EXPECT_EQ(result, aborted);
}

TEST_F(AsyncPauseTest, IsCancelledThroughItsSlot) {
  using enum asio::cancellation_type;
  for (const asio::cancellation_type type : {terminal, partial, total}) {
    asio::cancellation_signal signal;
    AsyncPause(endless, timer,
               asio::bind_cancellation_slot(signal.slot(), Record()));
    signal.emit(type);
    io.restart();
    io.run();
    EXPECT_EQ(std::exchange(result, std::nullopt), aborted);
  }
}

TEST_F(AsyncPauseTest, CompletesOnTheHandlersExecutor) {
  asio::io_context other;
  AsyncPause(brief, timer, asio::bind_executor(other, Record()));
  io.run_one();
  EXPECT_EQ(result, std::nullopt);
  other.run();
  EXPECT_EQ(result, Result({}, true));
}

TEST_F(AsyncPauseTest, TakesNoDelayUntilStarted) {
  auto pause = AsyncPause(brief, timer, asio::deferred);
  EXPECT_EQ(brief.count(), 0);
  std::move(pause)(Record());
  EXPECT_EQ(brief.count(), 1);
}

TEST_F(AsyncPauseTest, DrivesARetryLoopInACoroutine) {
  int pauses = 0;
  const auto retry = [&]() -> asio::awaitable<void> {
    while (co_await AsyncPause(brief, timer, asio::use_awaitable)) ++pauses;
  };
  asio::co_spawn(io, retry, asio::detached);
  io.run();
  EXPECT_EQ(pauses, 2);
}

}  // namespace
}  // namespace nakwin
