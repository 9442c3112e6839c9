#include "window/heap_meter.h"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace {

std::int64_t total_allocations = 0;
std::int64_t live_bytes = 0;
std::int64_t successes_left = -1;

std::int64_t SizeOf(void* block) {
  return static_cast<std::int64_t>(malloc_usable_size(block));
}

}  // namespace

// Every form is replaced, because a sanitizer has its own of those that are
// not.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  void* const block = successes_left-- == 0 ? nullptr : std::malloc(size);
  ++total_allocations;
  live_bytes += SizeOf(block);
  return block;
}
void* operator new(std::size_t size) {
  void* const block = operator new(size, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new[](std::size_t size) { return operator new(size); }

[[gnu::noinline]] void operator delete(void* block) noexcept {
  live_bytes -= SizeOf(block);
  std::free(block);
}
void operator delete(void* block, std::size_t) noexcept {
  operator delete(block);
}
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t) noexcept {
  operator delete(block);
}

namespace nakwin {

HeapMeter::HeapMeter()
    : allocations_before_(total_allocations), bytes_before_(live_bytes) {}

std::int64_t HeapMeter::allocations() const {
  return total_allocations - allocations_before_;
}

std::int64_t HeapMeter::bytes() const { return live_bytes - bytes_before_; }

void HeapMeter::FailAfter(std::int64_t count) { successes_left = count; }

}  // namespace nakwin
