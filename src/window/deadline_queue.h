// A priority queue of values that have a `deadline`, earliest first.
//
// Equal delays give deadlines in ascending order. Those pass through a plain
// queue in constant time, and only the others pay for a heap.

#ifndef NAKWIN_WINDOW_DEADLINE_QUEUE_H_
#define NAKWIN_WINDOW_DEADLINE_QUEUE_H_

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace nakwin::internal {

template <typename T>
class DeadlineQueue {
 public:
  bool empty() const { return sorted_.empty() && heap_.empty(); }
  std::size_t size() const { return sorted_.size() - popped_ + heap_.size(); }

  std::size_t capacity() const { return sorted_.capacity() + heap_.capacity(); }

  // Requires !empty(), as does Pop. The caller must not change the deadline.
  T& Front() { return HeapIsFirst() ? heap_.front() : sorted_[popped_]; }

  [[gnu::always_inline]] void Push(T value) {
    if (sorted_.empty() || sorted_.back().deadline <= value.deadline) {
      sorted_.emplace_back() = value;
    } else {
      PushOnHeap(value);
    }
  }

  void Pop() {
    if (HeapIsFirst()) {
      std::ranges::pop_heap(heap_, std::greater(), &T::deadline);
      heap_.pop_back();
      return;
    }
    ++popped_;
    if (popped_ == sorted_.size() ||
        popped_ > sorted_.size() / 2 + kLeastWorthMoving) {
      ErasePopped();
    }
  }

  template <typename Predicate>
  void EraseIf(Predicate predicate) {
    ErasePopped();
    std::erase_if(sorted_, predicate);
    std::erase_if(heap_, predicate);
    std::ranges::make_heap(heap_, std::greater(), &T::deadline);
  }

 private:
  static constexpr std::size_t kLeastWorthMoving = 32;

  bool HeapIsFirst() const {
    return !heap_.empty() && (sorted_.empty() || heap_.front().deadline <
                                                     sorted_[popped_].deadline);
  }

  [[gnu::noinline]] void PushOnHeap(T value) {
    heap_.push_back(value);
    std::ranges::push_heap(heap_, std::greater(), &T::deadline);
  }

  void ErasePopped() {
    sorted_.erase(sorted_.begin(),
                  sorted_.begin() + static_cast<std::ptrdiff_t>(popped_));
    popped_ = 0;
  }

  std::vector<T> sorted_;
  std::size_t popped_ = 0;  // From the start of sorted_, but never all.
  std::vector<T> heap_;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_WINDOW_DEADLINE_QUEUE_H_
