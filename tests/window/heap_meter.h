// Counts what operator new hands out, in a single-threaded program that links
// heap_meter.cc.

#ifndef NAKWIN_TESTS_WINDOW_HEAP_METER_H_
#define NAKWIN_TESTS_WINDOW_HEAP_METER_H_

#include <cstdint>

namespace nakwin {

// Measures from the moment that it is made.
class HeapMeter {
 public:
  HeapMeter();

  std::int64_t allocations() const;
  // Allocated and not yet freed.
  std::int64_t bytes() const;

  // Makes operator new throw std::bad_alloc once, after `count` more successes.
  static void FailAfter(std::int64_t count);

 private:
  std::int64_t allocations_before_;
  std::int64_t bytes_before_;
};

}  // namespace nakwin

#endif  // NAKWIN_TESTS_WINDOW_HEAP_METER_H_
