// The held messages of a window between two seqnos, ascending, gaps skipped:
//
//   for (auto&& [seqno, message] : window.GetMessagesInRange(lo, hi)) ...
//
// A view copies nothing, and is valid until the window's next non-const call.

#ifndef NAKWIN_MESSAGE_VIEW_H_
#define NAKWIN_MESSAGE_VIEW_H_

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <utility>

#include "nakwin/internal/seqno_ring.h"
#include "nakwin/seqno.h"

namespace nakwin {

template <typename T>
class MessageIterator {
 public:
  using iterator_concept = std::forward_iterator_tag;
  using iterator_category = std::input_iterator_tag;
  using value_type = std::pair<Seqno, const T&>;
  using reference = value_type;
  using difference_type = std::ptrdiff_t;

  MessageIterator() = default;
  // At the first message in [from, end).
  MessageIterator(const internal::SeqnoRing<T>& ring, Seqno from, Seqno end)
      : ring_(&ring), end_(end) {
    Seek(from);
  }

  reference operator*() const { return {seqno_, *message_}; }

  MessageIterator& operator++() {
    if (++seqno_ < run_end_) {
      ++message_;
    } else {
      Seek(seqno_);
    }
    return *this;
  }
  MessageIterator operator++(int) {
    const MessageIterator before = *this;
    ++*this;
    return before;
  }

  bool operator==(const MessageIterator& other) const {
    return seqno_ == other.seqno_;
  }

 private:
  void Seek(Seqno from) {
    seqno_ = ring_->NextHeld(from, end_);
    message_ = ring_->Get(seqno_);
    run_end_ = std::min(end_, seqno_ + ring_->RunAt(seqno_));
  }

  const internal::SeqnoRing<T>* ring_ = nullptr;
  const T* message_ = nullptr;
  Seqno seqno_ = 0;
  Seqno run_end_ = 0;  // Up to here, messages are adjacent in memory.
  Seqno end_ = 0;
};

template <typename T>
using MessageView = std::ranges::subrange<MessageIterator<T>>;

}  // namespace nakwin

#endif  // NAKWIN_MESSAGE_VIEW_H_
