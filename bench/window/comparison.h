// Benchmarks that are compared with each other in one run. The main function
// that goes with this header ends with a table of medians and ratios, and fails
// if any benchmark reported an error.

#ifndef NAKWIN_BENCH_WINDOW_COMPARISON_H_
#define NAKWIN_BENCH_WINDOW_COMPARISON_H_

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "nakwin/retransmit_command.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"

namespace nakwin::bench {

// One run of a piece of work. It returns how long the part that counts took,
// and throws if the outcome is wrong.
using Work = std::function<Duration()>;

// Adds `contender` to the table's row for `job`, in nanoseconds for each of
// `items`. The first contender of a row is the base of its ratios.
void Compare(const std::string& job, const std::string& contender,
             std::int64_t items, const Work& work);

// Each program defines this, and calls Compare from it.
void RegisterBenchmarks();

template <typename Function>
Duration Time(Function function) {
  const TimePoint start = Clock::now();
  function();
  return Clock::now() - start;
}

void Verify(bool condition, const char* what);

// Asks no one; the window's counters say what it was told.
class IgnoreNaks final : public RetransmitCommand {
 public:
  void Retransmit(SenderId, std::span<const SeqRange> missing) override {
    benchmark::DoNotOptimize(missing.data());
  }
};

}  // namespace nakwin::bench

#endif  // NAKWIN_BENCH_WINDOW_COMPARISON_H_
