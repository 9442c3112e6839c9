#include "window/retransmit_scheduler.h"

#include <algorithm>

namespace nakwin::internal {

void RetransmitScheduler::Schedule(Context& context, Seqno from, Seqno end) {
  if (timers_.size() >= sweep_at_) DropRepaired(context);
  NakDelays& delays = context.delays;
  timers_.Push({delays.Deadline(context.now, delays.First()), from, end});
}

void RetransmitScheduler::Expire(Context& context, Due& due) {
  // Repaired timers leave the front early, so that no one wakes for them.
  expired_.clear();
  while (!timers_.empty()) {
    Timer& next = timers_.Front();
    if (Narrow(context, next)) {
      if (next.deadline > context.now) break;
      expired_.push_back(next);
    }
    timers_.Pop();
  }
  if (expired_.size() > 1) std::ranges::sort(expired_, {}, &Timer::from);
  asked_by_others_.ForgetBelow(context.first_gap);
  for (Timer& timer : expired_) {
    if (asked_by_others_.empty() || SplitOffHeldBack(context, timer, due))
      Fire(context, timer, due);
  }
}

inline bool RetransmitScheduler::Narrow(const Context& context, Timer& timer) {
  timer.from =
      context.gaps.Next(std::max(timer.from, context.first_gap), timer.end);
  return timer.from < timer.end;
}

// Keeps the number of timers in proportion to the gaps, however long delays
// are.
void RetransmitScheduler::DropRepaired(const Context& context) {
  timers_.EraseIf([&](Timer timer) { return !Narrow(context, timer); });
  sweep_at_ = 2 * timers_.size() + 256;
}

// Gives a timer of its own to each part that someone else has asked for of
// late, and fires the parts before them. False if nothing remains after them.
bool RetransmitScheduler::SplitOffHeldBack(Context& context, Timer& timer,
                                           Due& due) {
  Seqno next = timer.from;
  while (const auto asked = asked_by_others_.FirstIn(next, timer.end)) {
    next = asked->end;
    asked_by_others_.Erase(asked->from, asked->end);
    BackoffCursor unused;
    const Duration wait =
        timer.cursor.count() > 0 ? timer.backoff : context.delays.Next(unused);
    const TimePoint until = context.delays.Deadline(asked->value, wait);
    if (until <= context.now) continue;
    Timer before = timer;
    before.end = asked->from;
    if (Narrow(context, before)) Fire(context, before, due);
    timers_.Push({until, asked->from, asked->end, timer.cursor, timer.backoff});
    timer.from = asked->end;
  }
  return Narrow(context, timer);
}

void RetransmitScheduler::Fire(Context& context, Timer& timer, Due& due) {
  const Duration backoff = context.delays.Next(timer.cursor);
  if (backoff == Duration::zero()) {
    context.gaps.Append(timer.from, timer.end, due.given_up);
    return;
  }
  due.seqnos_in_naks += context.gaps.Append(timer.from, timer.end, due.naks);
  timers_.Push({context.delays.Deadline(context.now, backoff), timer.from,
                timer.end, timer.cursor, backoff});
}

}  // namespace nakwin::internal
