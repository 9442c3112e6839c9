// Decides when each gap is asked for, and when it is given up.
//
// The gaps that one Poll finds share one timer, which names only the span that
// holds them. What is still missing there is read when the timer is due, so a
// repair costs the scheduler nothing. Hold-backs are applied then too.

#ifndef NAKWIN_WINDOW_RETRANSMIT_SCHEDULER_H_
#define NAKWIN_WINDOW_RETRANSMIT_SCHEDULER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "nakwin/backoff.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"
#include "window/deadline_queue.h"
#include "window/gaps.h"
#include "window/nak_delays.h"
#include "window/range_map.h"

namespace nakwin::internal {

class RetransmitScheduler {
 public:
  // What a step is to work on.
  struct Context {
    Gaps gaps;
    Seqno first_gap;  // Nothing below it is missing.
    NakDelays delays;
    TimePoint now;
  };

  struct Due {
    std::vector<SeqRange> naks;  // Ascending.
    std::uint64_t seqnos_in_naks = 0;
    std::vector<SeqRange> given_up;
  };

  // Starts a timer for the gaps in [from, end), which no other timer covers.
  void Schedule(Context& context, Seqno from, Seqno end);

  void HoldBack(Seqno from, Seqno end, TimePoint now) {
    asked_by_others_.Assign(from, end, now);
  }

  // Appends what is due to `due`, and starts the next delay of each NAK.
  void Expire(Context& context, Due& due);

  std::optional<TimePoint> NextDeadline() {
    if (timers_.empty()) return std::nullopt;
    return timers_.Front().deadline;
  }

  // How many timers it has memory for.
  std::size_t capacity() const { return timers_.capacity(); }

 private:
  struct Timer {
    TimePoint deadline;
    Seqno from;
    Seqno end;
    BackoffCursor cursor = {};
    Duration backoff = {};  // The delay since the last NAK, if there was one.
  };

  // Moves `from` up to the timer's first gap. False if none is left.
  static bool Narrow(const Context& context, Timer& timer);

  void DropRepaired(const Context& context);
  bool SplitOffHeldBack(Context& context, Timer& timer, Due& due);
  void Fire(Context& context, Timer& timer, Due& due);

  DeadlineQueue<Timer> timers_;
  std::vector<Timer> expired_;
  std::size_t sweep_at_ = 0;
  RangeMap<TimePoint> asked_by_others_;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_WINDOW_RETRANSMIT_SCHEDULER_H_
