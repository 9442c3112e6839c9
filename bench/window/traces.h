// Orders in which 2^20 messages arrive, and the loop that plays one of them.

#ifndef NAKWIN_BENCH_WINDOW_TRACES_H_
#define NAKWIN_BENCH_WINDOW_TRACES_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "comparison.h"
#include "nakwin/time.h"

namespace nakwin::bench {

inline constexpr std::uint32_t kMessages = 1 << 20;

struct Trace {
  std::string name;
  std::vector<std::uint32_t> arrivals;  // Seqnos from 0, which comes first.
  std::uint64_t lost = 0;               // How many of them must be NAKed.
};

const std::vector<Trace>& Traces();

// Checks that each message is delivered once, in order. A message is 8 bytes,
// and holds its own seqno.
struct Receiver {
  void operator()(std::uint64_t message) { wrong |= message ^ next++; }

  std::uint64_t next = 0;
  std::uint64_t wrong = 0;
};

// Delivers after every 64 arrivals and prunes after every 1,024. An arrival
// takes a virtual microsecond.
template <typename Window>
Duration Play(const Trace& trace, Window& window) {
  constexpr std::size_t kBatch = 64;
  constexpr std::size_t kPruneEvery = 1024;
  const std::span<const std::uint32_t> arrivals = trace.arrivals;
  Receiver receiver;
  const Duration took = Time([&] {
    for (std::size_t done = 0; done < arrivals.size();) {
      const std::size_t batch = std::min(kBatch, arrivals.size() - done);
      for (const std::uint32_t seqno : arrivals.subspan(done, batch)) {
        window.Add(seqno);
      }
      done += batch;
      receiver =
          window.Deliver(receiver, TimePoint(std::chrono::microseconds(done)));
      if (done % kPruneEvery == 0) window.Prune();
    }
  });
  Verify(receiver.next == kMessages && receiver.wrong == 0,
         "every message is delivered once, in order");
  return took;
}

}  // namespace nakwin::bench

#endif  // NAKWIN_BENCH_WINDOW_TRACES_H_
