#include "comparison.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <list>
#include <stdexcept>
#include <vector>

namespace nakwin::bench {
namespace {

struct Cell {
  std::string job;
  std::string contender;
  std::vector<double> nanoseconds = {};  // For an item, in each run.
  bool failed = false;
};

std::list<Cell> cells;

void Measure(benchmark::State& state, std::int64_t items, const Work& work,
             Cell& cell) {
  try {
    for (auto _ : state) {
      const double seconds = std::chrono::duration<double>(work()).count();
      state.SetIterationTime(seconds);
      cell.nanoseconds.push_back(seconds * 1e9 / static_cast<double>(items));
    }
    state.SetItemsProcessed(state.iterations() * items);
  } catch (const std::exception& error) {
    state.SkipWithError(error.what());
    cell.failed = true;
  }
}

void PrintRatios() {
  std::printf("\nMedian ns an item, and as a multiple of the row's first:");
  std::string job;
  double base = 0;
  for (Cell& cell : cells) {
    if (cell.failed || cell.nanoseconds.empty()) continue;
    std::ranges::sort(cell.nanoseconds);
    const double median = cell.nanoseconds[cell.nanoseconds.size() / 2];
    if (cell.job != job) {
      job = cell.job;
      base = median;
      std::printf("\n%-22s %s %.2f", job.c_str(), cell.contender.c_str(), base);
    } else {
      std::printf(" | %s %.2f (%.2fx)", cell.contender.c_str(), median,
                  median / base);
    }
  }
  std::printf("\n");
}

}  // namespace

void Compare(const std::string& job, const std::string& contender,
             std::int64_t items, const Work& work) {
  Cell& cell = cells.emplace_back(Cell{job, contender});
  benchmark::RegisterBenchmark((job + "/" + contender).c_str(),
                               [=, &cell](benchmark::State& state) {
                                 Measure(state, items, work, cell);
                               })
      ->UseManualTime()
      ->Iterations(3)
      ->Unit(benchmark::kMillisecond);
}

void Verify(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(std::string("not true: ") + what);
}

}  // namespace nakwin::bench

int main(int argc, char** argv) {
  // Contenders take turns, so that a machine's drift touches them all alike.
  std::string turns = "--benchmark_enable_random_interleaving";
  std::string repetitions = "--benchmark_repetitions=5";
  std::string brief = "--benchmark_display_aggregates_only";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1,
                   {turns.data(), repetitions.data(), brief.data()});
  argc = static_cast<int>(arguments.size());
  benchmark::Initialize(&argc, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(argc, arguments.data())) return 2;

  using namespace nakwin::bench;  // NOLINT(google-build-using-namespace)
  RegisterBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
  PrintRatios();
  return std::ranges::any_of(cells, &Cell::failed) ? 1 : 0;
}
