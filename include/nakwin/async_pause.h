// BackoffTimer::Pause for Asio: takes the next delay and waits it out without
// blocking a thread.
//
//   while (!co_await Connect()) {
//     if (!co_await AsyncPause(backoff, timer, use_awaitable)) co_return;
//   }
//
// The completion signature is void(error_code, bool paused):
//
//   success, true             the delay has passed: try again
//   success, false            a limit has run out: give up
//   operation_aborted, false  cancelled, by `timer.cancel()` or through the
//                             token's cancellation slot
//
// The delay is taken when the operation starts, and stays taken if it is
// cancelled. `backoff` must live until then, and `timer`, whose expiry is
// replaced, until completion. The handler never runs inside the call.

#ifndef NAKWIN_ASYNC_PAUSE_H_
#define NAKWIN_ASYNC_PAUSE_H_

#include <boost/asio/async_result.hpp>
#include <boost/asio/compose.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/system/error_code.hpp>
#include <utility>

#include "nakwin/backoff.h"
#include "nakwin/time.h"

namespace nakwin {
namespace internal {

class PauseOperation {
 public:
  PauseOperation(BackoffTimer& backoff, boost::asio::steady_timer& timer)
      : backoff_(&backoff), timer_(&timer) {}

  template <typename Self>
  void operator()(Self& self) {
    self.reset_cancellation_state(boost::asio::enable_total_cancellation());
    StartTimer().async_wait(std::move(self));
  }

  template <typename Self>
  void operator()(Self& self, boost::system::error_code error) {
    self.complete(error, has_delay_ && !error);
  }

 private:
  boost::asio::steady_timer& StartTimer();

  BackoffTimer* backoff_;
  boost::asio::steady_timer* timer_;
  bool has_delay_ = false;
};

}  // namespace internal

template <
    boost::asio::completion_token_for<void(boost::system::error_code, bool)>
        Token>
auto AsyncPause(BackoffTimer& backoff, boost::asio::steady_timer& timer,
                Token&& token) {
  return boost::asio::async_compose<Token,
                                    void(boost::system::error_code, bool)>(
      internal::PauseOperation(backoff, timer), token, timer);
}

}  // namespace nakwin

#endif  // NAKWIN_ASYNC_PAUSE_H_
