// NakReceiverWindow made safe to call from any thread, with an Asio timer in
// place of Poll. That header documents the calls; only differences are noted
// here. Where it returns a pointer or a view, this returns copies.
//
// The window starts no thread, and has no timer until its first gap. The
// command runs on the executor, one call at a time, and what it throws leaves
// through the executor's run(). No lock is held during the command or any other
// callback, so each may call the window, close it or destroy it.
//
// T is copied, moved and destroyed under the lock, so for large messages hold a
// pointer. A move that throws may lose messages; a copy that throws loses none.
// Destroy the window before its execution context.

#ifndef NAKWIN_ASIO_RECEIVER_WINDOW_H_
#define NAKWIN_ASIO_RECEIVER_WINDOW_H_

#include <algorithm>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/compose.hpp>
#include <concepts>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "nakwin/internal/asio_window_state.h"
#include "nakwin/nak_receiver_window.h"

namespace nakwin {

template <typename T>
class AsioReceiverWindow {
  using Window = NakReceiverWindow<T>;
  using State = internal::AsioWindowState<T>;
  using Handover = internal::Handover;

 public:
  using Messages = std::vector<std::pair<Seqno, T>>;
  using ReceiveSignature = void(boost::system::error_code, MessageBatch<T>);

  // `command` must last until the window is closed.
  AsioReceiverWindow(const boost::asio::any_io_executor& executor,
                     SenderId sender, RetransmitCommand& command,
                     Seqno start_seqno, const WindowOptions& options = {})
      : state_(std::make_shared<State>(executor, sender, command, start_seqno,
                                       options)) {}
  AsioReceiverWindow(const AsioReceiverWindow&) = delete;
  AsioReceiverWindow& operator=(const AsioReceiverWindow&) = delete;
  ~AsioReceiverWindow() { Close(); }

  // Once this returns, the command is not running and never runs again; called
  // from the command, it does not wait for it. Receives, now and later, end
  // with operation_aborted. The other calls go on working.
  void Close() { state_->Close(); }

  // --- Arrival ---

  [[nodiscard]] AddResult Add(Seqno seqno, T&& message) {
    return Store(seqno, std::move(message));
  }
  [[nodiscard]] AddResult Add(Seqno seqno, const T& message)
    requires std::copy_constructible<T>
  {
    return Store(seqno, message);
  }
  void NoteSent(Seqno highest) {
    Change([&](Window& window) { window.NoteSent(highest); });
  }
  void MarkGone(SeqRange range) {
    Change([&](Window& window) { window.MarkGone(range); });
  }

  // --- Delivery. Each message goes to exactly one caller. ---

  // Waits for a message or a loss, and completes, on the handler's executor,
  // with all that Drain would deliver and the loss that follows it, if any.
  // When cancelled it has delivered nothing.
  template <boost::asio::completion_token_for<ReceiveSignature> Token>
  auto AsyncReceive(Token&& token) {
    return Receive<Handover::kCopy, Token>(token);
  }

  // The same, but moves the messages out, so that they need no Stable.
  template <boost::asio::completion_token_for<ReceiveSignature> Token>
  auto AsyncTake(Token&& token) {
    return Receive<Handover::kMove, Token>(token);
  }

  std::optional<T> Remove() {
    const std::lock_guard lock(state_->mutex());
    return state_->template Next<Handover::kCopy>();
  }
  std::optional<T> Take() { return Locked()->Take(); }
  std::optional<SeqRange> TakeLoss() { return Locked()->TakeLoss(); }

  // With or without `on_loss`. They end early if the window is closed
  // meanwhile.
  template <std::invocable<Seqno, T&> Deliver,
            std::invocable<SeqRange>... OnLoss>
  std::size_t Drain(Deliver&& deliver, OnLoss&&... on_loss) {
    return DeliverAll<Handover::kCopy>(deliver, on_loss...);
  }
  template <std::invocable<Seqno, T&&> Deliver,
            std::invocable<SeqRange>... OnLoss>
  std::size_t TakeAll(Deliver&& deliver, OnLoss&&... on_loss) {
    return DeliverAll<Handover::kMove>(
        [&](Seqno seqno, T& message) { deliver(seqno, std::move(message)); },
        on_loss...);
  }

  // --- Release ---

  void Stable(Seqno seqno) { Locked()->Stable(seqno); }
  // A NAK that is on its way to the command at this moment still gets there.
  void Reset() {
    Change([&](Window& window) {
      window.Reset();
      state_->in_order = state_->head();
    });
  }
  void Reset(Seqno start_seqno) {
    Change([&](Window& window) {
      window.Reset(start_seqno);
      state_->in_order = start_seqno;
    });
  }
  void ShrinkToFit() { Locked()->ShrinkToFit(); }

  // --- NAKs ---

  void HoldBack(SeqRange range) { Locked()->HoldBack(range, Clock::now()); }
  void SetRetransmitTiming(const RetransmitTiming& timing) {
    Locked()->SetRetransmitTiming(timing);
  }
  void SetRetransmitPeriod(Duration period) {
    Locked()->SetRetransmitPeriod(period);
  }
  void SetRoundTrip(Duration round_trip) { Locked()->SetRoundTrip(round_trip); }
  void SetGroupSize(std::size_t size) { Locked()->SetGroupSize(size); }

  // --- Queries ---

  std::optional<T> Get(Seqno seqno) const {
    const LockedWindow window = Locked();
    const T* const message = window->Get(seqno);
    return message != nullptr ? std::make_optional(*message) : std::nullopt;
  }
  Messages GetMessagesInRange(Seqno lo, Seqno hi) const {
    const LockedWindow window = Locked();
    const MessageView<T> view = window->GetMessagesInRange(lo, hi);
    return Messages(view.begin(), view.end());
  }
  Messages GetMessagesHigherThan(Seqno seqno) const {
    return GetMessagesInRange(seqno, internal::kEndOfSeqnos);
  }
  std::vector<SeqRange> GetMissing() const { return Locked()->GetMissing(); }
  Seqno GetHighestDelivered() const { return Locked()->GetHighestDelivered(); }
  Seqno GetHighestContiguous() const {
    return Locked()->GetHighestContiguous();
  }
  Seqno GetHighestReceived() const { return Locked()->GetHighestReceived(); }
  Seqno GetHighestKnown() const { return Locked()->GetHighestKnown(); }
  std::size_t Size() const { return Locked()->Size(); }
  WindowCounters counters() const { return Locked()->counters(); }
  bool has_scheduler() const { return Locked()->has_scheduler(); }
  bool has_timer() const {
    const std::lock_guard lock(state_->mutex());
    return state_->has_timer();
  }

  std::string ToString() const { return Locked()->ToString(); }
  friend std::ostream& operator<<(std::ostream& out,
                                  const AsioReceiverWindow& window) {
    return out << window.ToString();
  }

 private:
  // Points to the passive window, and holds the lock for as long as it lives.
  struct LockedWindow {
    Window* operator->() const { return window; }

    std::lock_guard<internal::PatientMutex> lock;
    Window* window;
  };

  LockedWindow Locked() const {
    return {std::lock_guard(state_->mutex()), &state_->window};
  }

  template <typename Function>
  void Change(Function change) {
    const std::lock_guard lock(state_->mutex());
    change(state_->window);
    state_->UpdateTimer();
    state_->WakeReceiver();
  }

  template <typename Message>
  AddResult Store(Seqno seqno, Message&& message) {
    State& state = *state_;
    const std::lock_guard lock(state.mutex());
    const AddResult result =
        state.window.Add(seqno, std::forward<Message>(message));
    if (result != AddResult::kAdded) return result;
    if (seqno != state.in_order) state.UpdateTimer();
    state.in_order = std::max(state.in_order, seqno + 1);
    state.WakeReceiver();
    return result;
  }

  // One message at a time, so that the order holds whatever a callback does.
  template <Handover kHandover, typename Deliver, typename... OnLoss>
  std::size_t DeliverAll(Deliver&& deliver, OnLoss&... on_loss) {
    const std::shared_ptr<State> state = state_;  // A callback may destroy us.
    std::size_t count = 0;
    std::unique_lock lock(state->mutex());
    for (const bool closed = state->closed(); state->closed() == closed;
         lock.lock()) {
      const Seqno seqno = state->head();
      if (std::optional<T> message = state->template Next<kHandover>()) {
        lock.unlock();
        ++count;
        deliver(seqno, *message);
      } else if (const auto loss = sizeof...(on_loss) > 0
                                       ? state->window.TakeLoss()
                                       : std::nullopt) {
        lock.unlock();
        (on_loss(*loss), ...);
      } else {
        break;
      }
    }
    return count;
  }

  template <Handover kHandover, typename Token>
  auto Receive(Token& token) {
    return boost::asio::async_compose<Token, ReceiveSignature>(
        internal::ReceiveOperation<T, kHandover>(state_), token,
        state_->doorbell());
  }

  std::shared_ptr<State> state_;
};

}  // namespace nakwin

#endif  // NAKWIN_ASIO_RECEIVER_WINDOW_H_
