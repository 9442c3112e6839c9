// The window on six traces, NAK scheduling included, beside OpenPGM's window
// (if installed), absl::btree_map and a bare array, which is the limit.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <vector>

#include "absl/container/btree_map.h"
#include "comparison.h"
#include "nakwin/nak_receiver_window.h"
#include "openpgm.h"
#include "traces.h"

namespace nakwin::bench {
namespace {

using namespace std::chrono_literals;

struct NakwinWindow {
  // A refusal would show as a message that is never delivered.
  void Add(std::uint32_t seqno) { (void)window.Add(seqno, seqno); }

  [[gnu::noinline]] Receiver Deliver(Receiver receiver, TimePoint now) {
    window.Drain([&](Seqno, std::uint64_t message) { receiver(message); });
    window.Poll(now);
    return receiver;
  }

  void Prune() { window.Stable(window.GetHighestDelivered()); }

  IgnoreNaks command;
  NakReceiverWindow<std::uint64_t> window{
      0, command, 0, {.timing = RetransmitTiming::Every(600us)}};
};

// Reorders, and knows nothing of NAKs.
struct BtreeWindow {
  void Add(std::uint32_t seqno) {
    if (seqno >= head) messages.try_emplace(messages.end(), seqno, seqno);
  }

  Receiver Deliver(Receiver receiver, TimePoint) {
    for (auto next = messages.find(head);
         next != messages.end() && next->first == head; ++next, ++head) {
      receiver(next->second);
    }
    return receiver;
  }

  void Prune() { messages.erase(messages.begin(), messages.lower_bound(head)); }

  using Allocator =
      std::pmr::polymorphic_allocator<std::pair<const Seqno, std::uint64_t>>;
  std::pmr::unsynchronized_pool_resource pool;
  absl::btree_map<Seqno, std::uint64_t, std::less<>, Allocator> messages{
      Allocator(&pool)};
  Seqno head = 0;
};

// Checks nothing, and works only because a message is its own seqno.
struct BareArray {
  static constexpr std::uint64_t kSlots = 1 << 13;

  void Add(std::uint32_t seqno) { slots[seqno % kSlots] = seqno; }

  Receiver Deliver(Receiver receiver, TimePoint) {
    while (slots[receiver.next % kSlots] == receiver.next) {
      receiver(slots[receiver.next % kSlots]);
    }
    return receiver;
  }

  static void Prune() {}

  std::vector<std::uint64_t> slots =
      std::vector<std::uint64_t>(kSlots, UINT64_MAX);
};

Duration PlayNakwin(const Trace& trace) {
  NakwinWindow contender;
  const Duration took = Play(trace, contender);
  Verify(contender.window.counters().seqnos_asked >= trace.lost,
         "every loss is NAKed");
  return took;
}

template <typename Window>
Duration PlayNew(const Trace& trace) {
  Window window;
  return Play(trace, window);
}

}  // namespace

void RegisterBenchmarks() {
  for (const Trace& trace : Traces()) {
    const auto compare = [&](const char* contender, auto play) {
      Compare(trace.name, contender, kMessages,
              [&trace, play] { return play(trace); });
    };
    compare("nakwin", PlayNakwin);
#ifdef NAKWIN_HAVE_OPENPGM
    compare("OpenPGM", PlayOpenPgm);
#endif
    compare("btree_map", PlayNew<BtreeWindow>);
    compare("array", PlayNew<BareArray>);
  }
}

}  // namespace nakwin::bench
