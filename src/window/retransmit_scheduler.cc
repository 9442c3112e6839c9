#include "window/retransmit_scheduler.h"

#include <algorithm>
#include <functional>

namespace nakwin::internal {

void RetransmitScheduler::Schedule(Context& context, Seqno from, Seqno end) {
  if (timers_.size() >= sweep_at_) DropRepaired(context);
  NakDelays& delays = context.delays;
  Push({delays.Deadline(context.now, delays.First()), from, end});
}

void RetransmitScheduler::Expire(Context& context, Due& due) {
  // Repaired timers leave the front early, so that no one wakes for them.
  expired_.clear();
  while (!timers_.empty()) {
    Timer& next = timers_.front();
    if (Narrow(context, next)) {
      if (next.deadline > context.now) break;
      expired_.push_back(next);
    }
    std::ranges::pop_heap(timers_, std::greater(), &Timer::deadline);
    timers_.pop_back();
  }
  std::ranges::sort(expired_, std::less(), &Timer::from);
  asked_by_others_.ForgetBelow(context.first_gap);
  for (const Timer& timer : expired_) SplitOffHeldBack(context, timer, due);
}

bool RetransmitScheduler::Narrow(const Context& context, Timer& timer) {
  timer.from =
      context.gaps.Next(std::max(timer.from, context.first_gap), timer.end);
  return timer.from < timer.end;
}

void RetransmitScheduler::Push(const Timer& timer) {
  timers_.push_back(timer);
  std::ranges::push_heap(timers_, std::greater(), &Timer::deadline);
}

// Keeps the number of timers in proportion to the gaps, however long delays
// are.
void RetransmitScheduler::DropRepaired(const Context& context) {
  std::erase_if(timers_, [&](Timer timer) { return !Narrow(context, timer); });
  std::ranges::make_heap(timers_, std::greater(), &Timer::deadline);
  sweep_at_ = 2 * timers_.size() + 256;
}

// Gives a timer of its own to each part that someone else has asked for of
// late, and fires the rest.
void RetransmitScheduler::SplitOffHeldBack(Context& context, Timer timer,
                                           Due& due) {
  Seqno next = timer.from;
  while (const auto asked = asked_by_others_.FirstIn(next, timer.end)) {
    next = asked->end;
    asked_by_others_.Erase(asked->from, asked->end);
    BackoffCursor unused;
    const Duration wait =
        timer.cursor.count() > 0
            ? timer.backoff
            : context.delays.Next(unused).value_or(Duration());
    const TimePoint until = context.delays.Deadline(asked->value, wait);
    if (until <= context.now) continue;
    Timer before = timer;
    before.end = asked->from;
    if (Narrow(context, before)) Fire(context, before, due);
    Push({until, asked->from, asked->end, timer.cursor, timer.backoff});
    timer.from = asked->end;
  }
  if (Narrow(context, timer)) Fire(context, timer, due);
}

void RetransmitScheduler::Fire(Context& context, Timer timer, Due& due) {
  const std::optional<Duration> backoff = context.delays.Next(timer.cursor);
  context.gaps.Append(timer.from, timer.end, backoff ? due.naks : due.given_up);
  if (!backoff) return;
  timer.backoff = *backoff;
  timer.deadline = context.delays.Deadline(context.now, *backoff);
  Push(timer);
}

}  // namespace nakwin::internal
