// What an AsioReceiverWindow shares with its timer and its pending receives,
// and the receive operation itself.

#ifndef NAKWIN_INTERNAL_ASIO_WINDOW_STATE_H_
#define NAKWIN_INTERNAL_ASIO_WINDOW_STATE_H_

#include <algorithm>
#include <boost/asio/cancellation_state.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/post.hpp>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "nakwin/internal/asio_window_core.h"
#include "nakwin/nak_receiver_window.h"

namespace nakwin::internal {

// Whether the window keeps a message that it delivers.
enum class Handover { kCopy, kMove };

// Every call requires the lock.
template <typename T>
class AsioWindowState final : public AsioWindowCore {
 public:
  AsioWindowState(const boost::asio::any_io_executor& executor, SenderId sender,
                  RetransmitCommand& command, Seqno start,
                  const WindowOptions& options)
      : AsioWindowCore(executor, command),
        window(sender, *this, start, options),
        in_order(start) {}

  Seqno head() const { return window.GetHighestDelivered() + 1; }

  // A copy that throws has delivered nothing, here and in NextBatch.
  template <Handover kHandover>
  std::optional<T> Next() {
    if constexpr (kHandover == Handover::kMove) {
      return window.Take();
    } else {
      std::optional<T> copy;
      if (const T* message = window.Get(head())) copy.emplace(*message);
      window.Remove();
      return copy;
    }
  }

  // Requires Deliverable().
  template <Handover kHandover>
  MessageBatch<T> NextBatch() {
    MessageBatch<T> batch{.first = head()};
    const Seqno last = window.GetHighestContiguous();
    batch.messages.reserve(
        std::min<std::size_t>(window.Size(), Distance(head(), last) + 1));
    if constexpr (kHandover == Handover::kMove) {
      window.TakeAll([&](Seqno, T&& message) {
        batch.messages.push_back(std::move(message));
      });
    } else {
      for (auto&& [seqno, message] :
           window.GetMessagesInRange(batch.first - 1, last)) {
        if (seqno != batch.first + std::ssize(batch.messages)) break;
        batch.messages.push_back(message);
      }
      window.Drain([](Seqno, T&) {});
    }
    batch.loss = window.TakeLoss();
    return batch;
  }

  bool Deliverable() const override {
    return window.GetHighestContiguous() >= head();
  }

  NakReceiverWindow<T> window;
  // An arrival with this seqno opens no gap, so the timer need not hear of it.
  Seqno in_order;

 private:
  void Poll(TimePoint now) override { window.Poll(now); }
  std::optional<TimePoint> NextDeadline() const override {
    return window.NextDeadline();
  }
};

// Messages leave the window only as the handler is called, on its executor, so
// there is no moment at which a cancellation could lose them.
template <typename T, Handover kHandover>
class ReceiveOperation {
 public:
  explicit ReceiveOperation(std::shared_ptr<AsioWindowState<T>> state)
      : state_(std::move(state)) {}

  template <typename Self>
  void operator()(Self& self) {
    if (std::exchange(started_, true)) return Resume(self, /*waited=*/false);
    self.reset_cancellation_state(boost::asio::enable_total_cancellation());
    const auto executor = state_->doorbell().get_executor();
    boost::asio::post(executor, std::move(self));
  }

  template <typename Self>
  void operator()(Self& self, boost::system::error_code /*from the doorbell*/) {
    Resume(self, /*waited=*/true);
  }

 private:
  template <typename Self>
  void Resume(Self& self, bool waited) {
    AsioWindowState<T>& state = *state_;
    boost::system::error_code error;
    MessageBatch<T> batch;
    std::unique_lock lock(state.mutex());
    if (waited) state.EndWait();
    if (state.closed() ||
        self.cancelled() != boost::asio::cancellation_type::none) {
      error = boost::asio::error::operation_aborted;
    } else if (state.Deliverable()) {
      batch = state.template NextBatch<kHandover>();
    } else {
      state.BeginWait();
      // Close takes the lock, so the state outlives this call.
      return state.doorbell().async_receive(std::move(self));
    }
    state.WakeReceiver();  // Another may be waiting for what is left.
    lock.unlock();
    self.complete(error, std::move(batch));
  }

  std::shared_ptr<AsioWindowState<T>> state_;
  bool started_ = false;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_ASIO_WINDOW_STATE_H_
