#include "traces.h"

#include <deque>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

namespace nakwin::bench {
namespace {

// Each lost message comes back `delay` arrivals later. The stream's two ends
// lose nothing: OpenPGM starts at its first arrival, and a loss at the very end
// would come back before it could be NAKed.
Trace Lossy(std::string name, std::size_t delay,
            const std::function<bool(std::uint32_t)>& is_lost) {
  Trace trace{std::move(name), {}};
  std::deque<std::pair<std::size_t, std::uint32_t>> repairs;
  for (std::uint32_t next = 0; next < kMessages;) {
    const std::size_t now = trace.arrivals.size();
    if (!repairs.empty() && repairs.front().first <= now) {
      trace.arrivals.push_back(repairs.front().second);
      repairs.pop_front();
    } else if (next > 0 && next + 2 * delay < kMessages && is_lost(next)) {
      repairs.emplace_back(now + delay, next++);
      ++trace.lost;
    } else {
      trace.arrivals.push_back(next++);
    }
  }
  return trace;
}

Trace Ordered() {
  Trace trace{"ordered", std::vector<std::uint32_t>(kMessages)};
  std::iota(trace.arrivals.begin(), trace.arrivals.end(), 0);
  return trace;
}

Trace Reordered(std::mt19937& random) {
  Trace trace{"reorder", Ordered().arrivals};
  for (auto block = trace.arrivals.begin(); block != trace.arrivals.end();
       block += 64) {
    std::shuffle(*block == 0 ? block + 1 : block, block + 64, random);
  }
  return trace;
}

// An A and a B feed, with B 100 messages behind.
Trace Twice() {
  constexpr std::uint32_t kLag = 100;
  Trace trace{"twice", {}};
  for (std::uint32_t a = 0; a < kMessages + kLag; ++a) {
    if (a < kMessages) trace.arrivals.push_back(a);
    if (a >= kLag) trace.arrivals.push_back(a - kLag);
  }
  return trace;
}

std::vector<Trace> MakeTraces() {
  std::mt19937 random(1);
  return {
      Ordered(),
      Lossy("loss_1_percent", 1000, [&](auto) { return random() % 100 == 0; }),
      Lossy("loss_10_percent", 1000, [&](auto) { return random() % 10 == 0; }),
      Lossy("burst", 5000, [](auto seqno) { return seqno % 20000 >= 19000; }),
      Reordered(random),
      Twice(),
  };
}

}  // namespace

const std::vector<Trace>& Traces() {
  static const std::vector<Trace> kTraces = MakeTraces();
  return kTraces;
}

}  // namespace nakwin::bench
