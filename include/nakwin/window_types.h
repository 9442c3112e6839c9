// The plain values that go into a receiver window and come out of it.

#ifndef NAKWIN_WINDOW_TYPES_H_
#define NAKWIN_WINDOW_TYPES_H_

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <vector>

#include "nakwin/backoff.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"

namespace nakwin {

// When a gap is asked for. In a group of more than one, every NAK also waits a
// random delay of some round trips, so that one member can speak for all.
struct RetransmitTiming {
  // From the Poll that finds a gap to its first NAK. Unset, it allows only for
  // reordering: a quarter of the round trip, or 1 ms until that is known.
  std::optional<Duration> first_delay = std::nullopt;
  // The wait after each NAK. With a limit of k delays, k NAKs go out, and the
  // gap is given up when the last delay ends. However small the jitter's draw,
  // a wait lasts 100 us, or the policy's min if that is less, and never 0.
  BackoffPolicy backoff = {};
  // Once a round trip is known, replaces the policy's min by three of them, or
  // by 200 us if that is more.
  bool follow_round_trip = true;

  // A NAK one period after a gap is found, and then one every period.
  static RetransmitTiming Every(Duration period) {
    return {.first_delay = period,
            .backoff = BackoffPolicy::Constant(period),
            .follow_round_trip = false};
  }

  friend bool operator==(const RetransmitTiming&,
                         const RetransmitTiming&) = default;
};

struct WindowOptions {
  // How many seqnos the window spans, from the oldest that it keeps. At least
  // 1. This is a limit: memory is taken as messages arrive.
  std::size_t capacity = std::size_t{1} << 20;
  RetransmitTiming timing = {};
  // For the NAKs' jitter. Unset, it differs between windows and processes.
  std::optional<std::uint64_t> seed = std::nullopt;
};

enum class AddResult {
  kAdded,
  kDuplicate,   // Held, delivered or given up already.
  kWindowFull,  // At or beyond the oldest kept seqno plus the capacity.
};

std::ostream& operator<<(std::ostream& out, AddResult result);

// What an AsioReceiverWindow's receive delivers: messages, a loss, or both.
template <typename T>
struct MessageBatch {
  Seqno first = 0;  // messages[i] has the seqno first + i.
  std::vector<T> messages = {};
  std::optional<SeqRange> loss = std::nullopt;  // It follows the messages.
};

// Totals since the window was made or last Reset.
struct WindowCounters {
  std::uint64_t gaps = 0;          // Runs of missing seqnos that Poll found.
  std::uint64_t naks = 0;          // Calls of the RetransmitCommand.
  std::uint64_t seqnos_asked = 0;  // Over all those calls.
  std::uint64_t duplicates = 0;    // Adds that returned kDuplicate.
  std::uint64_t lost = 0;          // Seqnos reported by TakeLoss.

  friend bool operator==(const WindowCounters&,
                         const WindowCounters&) = default;
};

}  // namespace nakwin

#endif  // NAKWIN_WINDOW_TYPES_H_
