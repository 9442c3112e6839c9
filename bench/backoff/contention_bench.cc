// The experiment of "Exponential Backoff And Jitter" (AWS Architecture Blog;
// aws-samples/aws-arch-backoff-simulator), with our strategies, in virtual
// time. Each client updates one versioned record: it reads the version, writes
// if that is still current, and otherwise backs off and starts again.
//
// Prints the mean number of writes and the time until the last client is done.
// Fails if a count at 100 clients is more than 5% from the published one.

#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <random>
#include <string>

#include "absl/strings/str_format.h"
#include "nakwin/backoff.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum BackoffStrategy;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int kTrials = 100;
constexpr int kPublishedClients = 100;
constexpr double kTolerance = 0.05;

struct Contender {
  BackoffStrategy strategy;
  Duration min;
  double published_writes;
};

// AWS's base is 5 ms, which its first three double before the first delay.
constexpr auto kContenders = std::to_array<Contender>({
    {kExponential, 10ms, 1850},
    {kFullJitter, 10ms, 800},
    {kEqualJitter, 10ms, 800},
    {kDecorrelated, 5ms, 1000},
});

// A client's read or write, on its way to the record.
struct Request {
  BackoffCursor backoff;
  std::optional<int> version_read;  // Set for a write.
};

struct Cost {
  double writes = 0;
  Milliseconds time{};
};

Cost Simulate(const BackoffPolicy& policy, int clients, BackoffRandom& random) {
  std::normal_distribution<double> latency(10, 2);
  const auto hop = [&] { return Milliseconds(std::abs(latency(random))); };

  std::multimap<Milliseconds, Request> arrivals;
  for (int i = 0; i < clients; ++i) arrivals.emplace(hop(), Request());
  int version = 0;
  Cost cost;
  while (!arrivals.empty()) {
    auto [now, request] = *arrivals.begin();
    arrivals.erase(arrivals.begin());
    Milliseconds client_time = now + hop();
    if (!request.version_read) {
      request.version_read = version;
    } else {
      ++cost.writes;
      if (request.version_read == version) {
        ++version;
        cost.time = std::max(cost.time, client_time);
        continue;
      }
      request.version_read.reset();
      client_time += request.backoff.Next(policy, random).value();
    }
    arrivals.emplace(client_time + hop(), request);
  }
  return cost;
}

Cost MeanCost(const Contender& contender, int clients) {
  const BackoffPolicy policy =
      BackoffPolicy::Create({contender.strategy, contender.min, 2s}).value();
  BackoffRandom random(1);
  Cost mean;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Cost cost = Simulate(policy, clients, random);
    mean.writes += cost.writes / kTrials;
    mean.time += cost.time / kTrials;
  }
  return mean;
}

// Prints a strategy's rows, and says whether they reproduce the publication.
bool Report(const Contender& contender) {
  bool reproduced = false;
  for (const int clients : {10, 50, kPublishedClients}) {
    const Cost cost = MeanCost(contender, clients);
    absl::PrintF("%-13s %7d %8.1f %7.0f",
                 std::string(BackoffStrategyName(contender.strategy)), clients,
                 cost.time / 1s, cost.writes);
    if (clients == kPublishedClients) {
      const double error = (cost.writes / contender.published_writes) - 1;
      reproduced = std::abs(error) <= kTolerance;
      absl::PrintF(" %10.0f (%+.1f%%)", contender.published_writes,
                   100 * error);
    }
    absl::PrintF("\n");
  }
  return reproduced;
}

}  // namespace
}  // namespace nakwin

int main() {
  absl::PrintF("strategy      clients  seconds  writes  published\n");
  int status = EXIT_SUCCESS;
  for (const nakwin::Contender& contender : nakwin::kContenders) {
    if (!nakwin::Report(contender)) status = EXIT_FAILURE;
  }
  return status;
}
