// How long a NAK waits: the rules of RetransmitTiming, applied to the round
// trip and the group's size. A short-lived view of the window's settings.

#ifndef NAKWIN_WINDOW_NAK_DELAYS_H_
#define NAKWIN_WINDOW_NAK_DELAYS_H_

#include <algorithm>

#include "nakwin/backoff.h"
#include "nakwin/internal/gap_tracker.h"
#include "nakwin/time.h"

namespace nakwin::internal {

class NakDelays {
 public:
  NakDelays(const NakSettings& settings, BackoffRandom& random)
      : settings_(settings), random_(random) {}

  // The delay before a gap's first NAK.
  Duration First() const;

  // Takes the delay that follows a NAK; zero only if no attempt is left.
  Duration Next(BackoffCursor& cursor);

  // When a NAK that waits `delay` from `since` is due, given that it must also
  // leave the rest of the group time to ask first.
  TimePoint Deadline(TimePoint since, Duration delay) {
    if (settings_.group_size > 1) delay += Suppression();
    return std::min(since, TimePoint::max() - delay) + delay;
  }

 private:
  Duration RoundTrip() const;
  Duration Suppression();

  const NakSettings& settings_;
  BackoffRandom& random_;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_WINDOW_NAK_DELAYS_H_
