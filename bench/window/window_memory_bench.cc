// What a window of 8-byte messages allocates: when new, in a burst, and after.

#include <benchmark/benchmark.h>

#include <cstdint>

#include "comparison.h"
#include "nakwin/nak_receiver_window.h"
#include "window/heap_meter.h"

namespace nakwin::bench {
namespace {

using Window = NakReceiverWindow<Seqno>;

// Adds `count` messages, and releases them after every `batch`.
void Stream(Window& window, Seqno count, Seqno batch) {
  const Seqno first = window.GetHighestReceived() + 1;
  for (Seqno i = 0; i < count; ++i) {
    (void)window.Add(first + i, i);
    if ((i + 1) % batch != 0) continue;
    window.Drain([](Seqno, Seqno) {});
    window.Stable(first + i);
  }
}

void Burst(benchmark::State& state) {
  const Seqno burst = state.range(0);
  IgnoreNaks command;
  for (auto _ : state) {
    const HeapMeter heap;
    Window window(0, command, 0);
    const std::int64_t when_new = heap.bytes();
    Stream(window, burst, burst + 1);
    const std::int64_t at_peak = heap.bytes();
    Stream(window, burst, 64);
    const std::int64_t afterwards = heap.bytes();
    const HeapMeter steady;
    Stream(window, burst, 64);
    const std::int64_t steady_allocations = steady.allocations();

    state.counters = {
        {"sizeof", sizeof window},
        {"new_bytes", static_cast<double>(when_new)},
        {"peak_bytes_a_slot",
         static_cast<double>(at_peak) / static_cast<double>(burst)},
        {"bytes_afterwards", static_cast<double>(afterwards)},
        {"steady_allocations", static_cast<double>(steady_allocations)}};
  }
}

BENCHMARK(Burst)->Arg(100'000)->Arg(1'000'000)->Iterations(1);

}  // namespace
}  // namespace nakwin::bench
