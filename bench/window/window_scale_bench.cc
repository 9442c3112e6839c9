// Every way to use the window, with other messages than integers, and at two
// sizes. Times are for one item, so a ratio of 1 between sizes is linear cost.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "comparison.h"
#include "nakwin/nak_receiver_window.h"

namespace nakwin::bench {
namespace {

using namespace std::chrono_literals;
using Window = NakReceiverWindow<Seqno>;

constexpr Seqno kStream = 1 << 18;
constexpr Seqno kBatch = 64;

IgnoreNaks ignore_naks;

Window NewWindow() {
  return {0, ignore_naks, 0, {.timing = RetransmitTiming::Every(1s)}};
}

// Holds `count` messages, `step` apart, the first being step - 1.
Window Filled(Seqno count, Seqno step = 1) {
  Window window = NewWindow();
  for (Seqno i = 1; i <= count; ++i) (void)window.Add((i * step) - 1, i);
  return window;
}

void VerifySum(Seqno sum, Seqno count) {
  Verify(sum == count * (count + 1) / 2, "every message is seen once");
}

// --- Interfaces and message types ---

template <typename Deliver>
void CompareDelivery(const char* name, Deliver deliver) {
  Compare("add_and_deliver", name, kStream, [deliver] {
    Window window = NewWindow();
    Seqno sum = 0;
    const Duration took = Time([&] {
      for (Seqno first = 0; first < kStream; first += kBatch) {
        for (Seqno s = first; s < first + kBatch; ++s)
          (void)window.Add(s, s + 1);
        deliver(window, sum);
        window.Stable(first);
      }
    });
    VerifySum(sum, kStream);
    return took;
  });
}

// Copies of `message` pass through a window, and through a plain queue.
template <typename T>
void CompareWithDeque(const char* job, T message) {
  const auto look = [](Seqno, T& seen) { benchmark::DoNotOptimize(&seen); };
  Compare(job, "nakwin", kStream, [=] {
    NakReceiverWindow<T> window(0, ignore_naks, 0);
    const Duration took = Time([&] {
      for (Seqno first = 0; first < kStream; first += kBatch) {
        for (Seqno s = first; s < first + kBatch; ++s)
          (void)window.Add(s, message);
        window.Drain(look);
        window.Stable(first + kBatch);
      }
    });
    Verify(window.GetHighestDelivered() == kStream - 1, "all are delivered");
    return took;
  });
  Compare(job, "deque", kStream, [=] {
    std::deque<T> queue;
    return Time([&] {
      for (Seqno first = 0; first < kStream; first += kBatch) {
        for (Seqno i = 0; i < kBatch; ++i) queue.push_back(message);
        for (; !queue.empty(); queue.pop_front()) look(0, queue.front());
      }
    });
  });
}

// --- Sizes ---

Duration Fill(Seqno count) {
  Window window = NewWindow();
  const Duration took = Time([&] { window = Filled(count); });
  Verify(window.GetHighestContiguous() == count - 1, "all are held");
  return took;
}

Duration QueryAll(Seqno count) {
  const Window window = Filled(count);
  Seqno sum = 0;
  const Duration took = Time([&] {
    for (auto&& [seqno, message] : window.GetMessagesHigherThan(-1)) {
      sum += message;
    }
  });
  VerifySum(sum, count);
  return took;
}

Duration QueryTens(Seqno count) {
  const Window window = Filled(count);
  Seqno sum = 0;
  const Duration took = Time([&] {
    for (Seqno lo = -1; lo < count; lo += 10) {
      for (auto&& [seqno, message] : window.GetMessagesInRange(lo, lo + 10)) {
        sum += message;
      }
    }
  });
  VerifySum(sum, count);
  return took;
}

template <Seqno kStep>
Duration Stabilize(Seqno count) {
  Window window = Filled(count);
  window.Drain([](Seqno, Seqno) {});
  const Duration took = Time([&] {
    for (Seqno s = kStep - 1; s < count + kStep; s += kStep) window.Stable(s);
  });
  Verify(window.Size() == 0, "all are freed");
  return took;
}

// The first NAK of all, with nothing allocated for it yet.
Duration NakAll(Seqno gaps) {
  Window window = Filled(gaps, 2);
  const Duration took = Time([&] {
    window.Poll(TimePoint(0s));
    window.Poll(TimePoint(1s));
  });
  Verify(std::cmp_equal(window.counters().seqnos_asked, gaps), "all are NAKed");
  return took;
}

// Each gap has its own timer, and is polled once more.
Duration PollIdly(Seqno gaps) {
  Window window = NewWindow();
  for (Seqno i = 0; i < gaps; ++i) {
    (void)window.Add((2 * i) + 1, i);
    window.Poll(TimePoint(i * 1ns));
  }
  const Duration took = Time([&] {
    for (Seqno i = 0; i < gaps; ++i) window.Poll(TimePoint(1ms));
  });
  Verify(window.counters().naks == 0, "nothing is due");
  return took;
}

// Each gap is held back on its own, in random order, and NAKed afterwards.
Duration HoldBackEach(Seqno gaps) {
  Window window = Filled(gaps, 2);
  window.Poll(TimePoint(0s));
  std::vector<Seqno> order(static_cast<std::size_t>(gaps));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(1));
  const Duration took = Time([&] {
    TimePoint now(1ms);
    for (const Seqno i : order) window.HoldBack({2 * i, 2 * i}, now += 1ns);
    window.Poll(TimePoint(1s));
    window.Poll(TimePoint(2s));
  });
  Verify(window.counters().naks == 1, "the NAK waits");
  return took;
}

// The windows take turns, a message each, and each has one gap to repair.
constexpr Seqno kEachWindow = 128;
Duration ManyWindows(Seqno count) {
  std::vector<Window> windows;
  Seqno sum = 0;
  const Duration took = Time([&] {
    for (Seqno i = 0; i < count; ++i) windows.push_back(NewWindow());
    for (Seqno round = 0; round < kEachWindow; ++round) {
      const Seqno seqno = round == 50 || round == 51 ? round ^ 1 : round;
      for (Window& window : windows) {
        (void)window.Add(seqno, 1);
        window.TakeAll([&](Seqno, Seqno message) { sum += message; });
        window.Poll(TimePoint());
      }
    }
  });
  Verify(sum == count * kEachWindow, "all are delivered");
  return took;
}

void CompareSizes(const char* job, Duration (*work)(Seqno), Seqno large,
                  Seqno items_in_each = 1) {
  for (const Seqno size : {large / 10, large}) {
    Compare(job, std::to_string(size), size * items_in_each,
            [=] { return work(size); });
  }
}

}  // namespace

void RegisterBenchmarks() {
  CompareDelivery("Drain", [](Window& window, Seqno& sum) {
    window.Drain([&](Seqno, Seqno message) { sum += message; });
  });
  CompareDelivery("Remove", [](Window& window, Seqno& sum) {
    while (const Seqno* message = window.Remove()) sum += *message;
  });
  CompareDelivery("TakeAll", [](Window& window, Seqno& sum) {
    window.TakeAll([&](Seqno, Seqno message) { sum += message; });
  });
  CompareDelivery("Take", [](Window& window, Seqno& sum) {
    while (const auto message = window.Take()) sum += *message;
  });
  CompareWithDeque("string_100", std::string(100, 'x'));
  CompareWithDeque("shared_ptr", std::make_shared<int>());
  CompareWithDeque("struct_1k", std::array<char, 1024>{});

  CompareSizes("fill", Fill, 1'000'000);
  CompareSizes("query_all", QueryAll, 1'000'000);
  CompareSizes("query_by_tens", QueryTens, 1'000'000);
  CompareSizes("stable_at_once", Stabilize<1'000'000>, 1'000'000);
  CompareSizes("stable_one_by_one", Stabilize<1>, 1'000'000);
  CompareSizes("nak_all_gaps", NakAll, 100'000);
  CompareSizes("idle_poll_with_gaps", PollIdly, 100'000);
  CompareSizes("hold_back_each_gap", HoldBackEach, 100'000);
  CompareSizes("many_windows", ManyWindows, 10'000, kEachWindow);
}

}  // namespace nakwin::bench
