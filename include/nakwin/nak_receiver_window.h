// The receiving half of NAK-based reliable multicast, for one sender. Messages
// go in as they arrive and come out once each, in order. Gaps are asked for
// through a RetransmitCommand until they are filled or reported lost.
//
//        low                    head                        tail
//   ------+----------------------+---------------------------+------> seqno
//   stable| delivered, and kept  | waiting: held, missing or | not known
//         | to repair others     | gone                      | to be sent
//
// The window is passive: it has no thread, lock or clock. After a batch of
// Adds, deliver, then call Poll; call Poll again by NextDeadline. Delivered
// messages fill the window until Stable frees them; without a stability
// protocol, deliver with Take or TakeAll.
//
// T is any movable type. Pointers and views last until the next non-const
// call. A callback may throw, and may do anything with the window but move or
// destroy it; what it was given stays valid until it returns. T's own
// constructors and destructor must leave the window alone.
//
// A new window allocates nothing, and neither does a steady stream. Not
// thread-safe, const calls included: for that there is AsioReceiverWindow.

#ifndef NAKWIN_NAK_RECEIVER_WINDOW_H_
#define NAKWIN_NAK_RECEIVER_WINDOW_H_

#include <concepts>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "nakwin/internal/gap_tracker.h"
#include "nakwin/internal/seqno_ring.h"
#include "nakwin/message_view.h"
#include "nakwin/retransmit_command.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"
#include "nakwin/window_types.h"

namespace nakwin {

template <typename T>
class NakReceiverWindow {
 public:
  // `start_seqno` is the first one expected. `command` must outlive the window.
  // Throws std::invalid_argument for a capacity of 0.
  NakReceiverWindow(SenderId sender, RetransmitCommand& command,
                    Seqno start_seqno, const WindowOptions& options = {})
      : ring_(start_seqno), gaps_(sender, command, start_seqno, options) {}

  // --- Arrival ---

  // Constant time, amortised. Unless the result is kAdded, neither `message`
  // nor what the window holds has changed.
  [[nodiscard]] AddResult Add(Seqno seqno, T&& message) {
    return Store(seqno, std::move(message));
  }
  [[nodiscard]] AddResult Add(Seqno seqno, const T& message)
    requires std::copy_constructible<T>
  {
    return Store(seqno, message);
  }

  // A heartbeat: the sender has sent all up to `highest`, which reveals lost
  // last messages. What lies beyond the capacity is ignored.
  void NoteSent(Seqno highest) { gaps_.NoteSent(ring_, highest); }

  // These will never come. Those that are held are still delivered; the rest,
  // known so far or not, are asked for no more and lead to TakeLoss. Implies
  // NoteSent(range.last). Any length costs the same memory.
  void MarkGone(SeqRange range) { gaps_.MarkGone(ring_, range); }

  // --- Delivery. It stops at a gap, and at a loss until that is taken. ---

  // Delivers the message at head, and keeps it; null if there is none.
  T* Remove() {
    T* const message = ring_.Get(gaps_.head());
    if (message != nullptr) gaps_.set_head(gaps_.head() + 1);
    return message;
  }

  // Calls `deliver(seqno, T&)` for all that Remove would return, and returns
  // how many. Head advances before each call, so a throw repeats nothing.
  template <std::invocable<Seqno, T&> Deliver>
  std::size_t Drain(Deliver&& deliver) {
    return DeliverAll(
        [&](Pin&, Seqno seqno, T& message) { deliver(seqno, message); });
  }

  // Also calls `on_loss(SeqRange)` for each loss, in its place in the order.
  template <std::invocable<Seqno, T&> Deliver, std::invocable<SeqRange> OnLoss>
  std::size_t Drain(Deliver&& deliver, OnLoss&& on_loss) {
    return AcrossLosses([&] { return Drain(deliver); }, on_loss);
  }

  // Like Remove, but moves the message out, so that it needs no Stable.
  std::optional<T> Take() {
    if (!ring_.Holds(gaps_.head())) return std::nullopt;
    return TakeHead();
  }

  // Like Drain, but calls `deliver(seqno, T&&)` and keeps nothing.
  template <std::invocable<Seqno, T&&> Deliver>
  std::size_t TakeAll(Deliver&& deliver) {
    return DeliverAll([&](Pin& pin, Seqno seqno, T& message) {
      pin.Erase(seqno);
      deliver(seqno, std::move(message));
    });
  }

  template <std::invocable<Seqno, T&&> Deliver, std::invocable<SeqRange> OnLoss>
  std::size_t TakeAll(Deliver&& deliver, OnLoss&& on_loss) {
    return AcrossLosses([&] { return TakeAll(deliver); }, on_loss);
  }

  // If what is at head is gone for good, returns that range and passes it.
  std::optional<SeqRange> TakeLoss() {
    const std::optional<SeqRange> loss = gaps_.TakeLoss(ring_);
    if (loss) DropBelow(ring_.low());
    return loss;
  }

  // --- Release ---

  // Every member has all up to `seqno`: destroys those that were delivered.
  void Stable(Seqno seqno) { DropBelow(internal::After(seqno)); }

  // Destroys every message, cancels every NAK, zeroes the counters and frees
  // all memory. Keeps the settings.
  void Reset() { Reset(gaps_.start()); }
  void Reset(Seqno start_seqno) {
    ring_.Reset(start_seqno);
    gaps_.Reset(start_seqno);
  }

  // Frees a past burst's memory now. Further traffic does so by itself.
  void ShrinkToFit() { ring_.ShrinkToFit(); }

  // --- NAKs ---

  // Starts the timers of new gaps, and asks for all that is due in one call of
  // the command. Constant time, amortised, when nothing is new or due.
  void Poll(TimePoint now) { gaps_.Poll(ring_, now); }

  // When Poll is next needed: empty if no gap is open, and TimePoint() if Poll
  // has yet to see one. Early if that NAK was repaired or held back since.
  std::optional<TimePoint> NextDeadline() const {
    return gaps_.NextDeadline(ring_);
  }

  // Someone else has asked for these. Our NAK for those that are missing waits
  // until one back-off delay from `now`, and uses up no attempt.
  void HoldBack(SeqRange range, TimePoint now) {
    gaps_.HoldBack(ring_, range, now);
  }

  // These set the delays that start from now on. Open gaps keep their running
  // delay and their count of attempts.
  void SetRetransmitTiming(const RetransmitTiming& timing) {
    gaps_.settings().SetTiming(timing);
  }
  void SetRetransmitPeriod(Duration period) {
    SetRetransmitTiming(RetransmitTiming::Every(period));
  }
  // Zero means unknown.
  void SetRoundTrip(Duration round_trip) {
    gaps_.settings().round_trip = round_trip;
  }
  // How many receivers may miss the same message.
  void SetGroupSize(std::size_t size) {
    gaps_.settings().group_size = static_cast<float>(size);
  }

  // --- Queries. "Held" messages may have been delivered or not. ---

  // Null if `seqno` is not held.
  const T* Get(Seqno seqno) const { return ring_.Get(seqno); }

  // The held messages with lo < seqno <= hi. Any bounds are valid.
  MessageView<T> GetMessagesInRange(Seqno lo, Seqno hi) const {
    const Seqno end = internal::After(hi);
    return {MessageIterator<T>(ring_, internal::After(lo), end),
            MessageIterator<T>(ring_, end, end)};
  }
  MessageView<T> GetMessagesHigherThan(Seqno seqno) const {
    return GetMessagesInRange(seqno, GetHighestReceived());
  }

  // The open gaps, ascending.
  std::vector<SeqRange> GetMissing() const { return gaps_.GetMissing(ring_); }

  // Each mark is start_seqno - 1 at first.

  // The seqno before head. A loss that was taken counts as delivered.
  Seqno GetHighestDelivered() const { return gaps_.head() - 1; }
  // The highest with no open gap at or below it, delivered or not.
  Seqno GetHighestContiguous() const { return gaps_.FirstGap(ring_) - 1; }
  // The highest that was added.
  Seqno GetHighestReceived() const { return ring_.stored_end() - 1; }
  // The seqno before tail.
  Seqno GetHighestKnown() const { return gaps_.Tail(ring_) - 1; }

  // The number of messages held.
  std::size_t Size() const { return ring_.size(); }

  WindowCounters counters() const { return gaps_.counters(); }

  // False for as long as there has been no gap to time or to give up.
  bool has_scheduler() const { return gaps_.has_scheduler(); }

  // One line, of bounded length, with the marks and the first gaps.
  std::string ToString() const { return gaps_.ToString(ring_); }
  friend std::ostream& operator<<(std::ostream& out,
                                  const NakReceiverWindow& window) {
    return out << window.ToString();
  }

 private:
  using Pin = typename internal::SeqnoRing<T>::Pin;

  template <typename Message>
  AddResult Store(Seqno seqno, Message&& message) {
    if (seqno < gaps_.head()) return gaps_.CountDuplicate();
    if (ring_.IsVacant(seqno)) [[likely]] {
      ring_.Fill(seqno, std::forward<Message>(message));
      return AddResult::kAdded;
    }
    const AddResult result = gaps_.Admit(ring_, seqno);
    if (result != AddResult::kAdded) return result;
    if (!ring_.Insert(seqno, std::forward<Message>(message))) {
      return gaps_.CountDuplicate();
    }
    if (seqno < gaps_.admit_end()) {
      ring_.Open(seqno, gaps_.head(), gaps_.admit_end());
    }
    return AddResult::kAdded;
  }

  // With its one return, this moves the message once, before anything changes.
  std::optional<T> TakeHead() {
    const Seqno seqno = gaps_.head();
    std::optional<T> message(std::in_place, std::move(ring_[seqno]));
    gaps_.set_head(seqno + 1);
    ring_.Erase(seqno);
    return message;
  }

  // Goes a run of adjacent messages at a time, and looks at the ring afresh if
  // a callback has delivered or dropped any.
  template <typename Deliver>
  std::size_t DeliverAll(Deliver deliver) {
    std::size_t count = 0;
    while (const int run = ring_.RunAt(gaps_.head())) {
      const Seqno first = gaps_.head();
      Pin pin(ring_, first);
      T* message = &ring_[first];
      Seqno next = first;
      do {
        const Seqno seqno = next++;
        gaps_.set_head(next);
        deliver(pin, seqno, *message++);
      } while (next < first + run && gaps_.head() == next && !pin.disturbed());
      count += static_cast<std::size_t>(next - first);
    }
    return count;
  }

  template <typename DeliverHeld, typename OnLoss>
  std::size_t AcrossLosses(DeliverHeld deliver_held, OnLoss& on_loss) {
    std::size_t count = deliver_held();
    while (const std::optional<SeqRange> loss = TakeLoss()) {
      on_loss(*loss);
      count += deliver_held();
    }
    return count;
  }

  // Low goes on to the next message, so that a loss takes up no capacity.
  void DropBelow(Seqno seqno) {
    ring_.DropBelow(ring_.NextHeld(seqno, gaps_.head()));
  }

  internal::SeqnoRing<T> ring_;
  internal::GapTracker gaps_;
};

}  // namespace nakwin

#endif  // NAKWIN_NAK_RECEIVER_WINDOW_H_
