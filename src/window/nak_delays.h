// How long a NAK waits: the rules of RetransmitTiming, applied to the round
// trip and the group's size. A short-lived view of the window's settings.

#ifndef NAKWIN_WINDOW_NAK_DELAYS_H_
#define NAKWIN_WINDOW_NAK_DELAYS_H_

#include <optional>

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

  // Takes the delay that follows a NAK; nothing if no attempt is left.
  std::optional<Duration> Next(BackoffCursor& cursor);

  // When a NAK that waits `delay` from `since` is due, given that it must also
  // leave the rest of the group time to ask first.
  TimePoint Deadline(TimePoint since, Duration delay);

 private:
  Duration RoundTrip() const;
  Duration Suppression();

  const NakSettings& settings_;
  BackoffRandom& random_;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_WINDOW_NAK_DELAYS_H_
