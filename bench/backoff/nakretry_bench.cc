// What nakretry adds to a command that succeeds: `nakretry true` less `true`.
// The two alternate, so that drift in the machine's speed affects both.

#include <benchmark/benchmark.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <stdexcept>
#include <vector>

namespace {

double SecondsToRun(std::vector<const char*> argv) {
  argv.push_back(nullptr);
  const auto start = std::chrono::steady_clock::now();
  pid_t pid = 0;
  int status = 0;
  if (posix_spawnp(&pid, argv[0], nullptr, nullptr,
                   const_cast<char* const*>(argv.data()), environ) != 0 ||
      waitpid(pid, &status, 0) != pid || status != 0) {
    throw std::runtime_error(std::string(argv[0]) + " failed");
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

void Overhead(benchmark::State& state, const std::vector<const char*>& argv) {
  double bare_total = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double bare = SecondsToRun({"true"});
    bare_total += bare;
    state.SetIterationTime(SecondsToRun(argv) - bare);
  }
  state.counters["true_alone_ms"] = {bare_total * 1e3,
                                     benchmark::Counter::kAvgIterations};
}

BENCHMARK_CAPTURE(Overhead, plain, {NAKRETRY, "true"})
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Overhead, with_timeout, {NAKRETRY, "--timeout", "1m", "true"})
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
