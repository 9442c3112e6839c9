// What it costs to take one delay: time, and calls of operator new.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <new>

#include "nakwin/backoff.h"

namespace {

std::int64_t allocations = 0;

}  // namespace

// Out of line, or GCC sees a pointer from new reach free, and warns.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept {
  operator delete(memory);
}

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum BackoffStrategy;

// The argument is how many delays are taken between resets.
void Take(benchmark::State& state, const BackoffOptions& options) {
  BackoffTimer timer(BackoffPolicy::Create(options).value(), 1);
  const std::int64_t walk_length = state.range(0);
  const std::int64_t allocations_before = allocations;
  for ([[maybe_unused]] auto iteration : state) {
    if (timer.count() == walk_length) timer.Reset();
    benchmark::DoNotOptimize(timer.Take().value());
  }
  const auto made = static_cast<double>(allocations - allocations_before);
  state.counters["allocations"] = made;
}

void WalkLengths(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("delays")->Arg(8)->Arg(10'000);
}

BENCHMARK_CAPTURE(Take, constant, {kConstant})->Apply(WalkLengths);
BENCHMARK_CAPTURE(Take, exponential, {.strategy = kExponential, .jitter = 0.2})
    ->Apply(WalkLengths);
BENCHMARK_CAPTURE(Take, full_jitter, {kFullJitter})->Apply(WalkLengths);
BENCHMARK_CAPTURE(Take, equal_jitter, {kEqualJitter})->Apply(WalkLengths);
BENCHMARK_CAPTURE(Take, decorrelated, {kDecorrelated})->Apply(WalkLengths);
BENCHMARK_CAPTURE(Take, slotted, {kSlotted})->Apply(WalkLengths);
BENCHMARK_CAPTURE(Take, list, {.strategy = kList, .delays = {1ms, 5ms, 1s}})
    ->Apply(WalkLengths);
// The dearest case: the cap is never reached, so no power is cut short.
BENCHMARK_CAPTURE(Take, slow_growth, {.factor = 1.0001})->Apply(WalkLengths);

}  // namespace
}  // namespace nakwin
