// When the next SPM goes, and whether it asks for acks. SPMs follow data
// closely, which reveals a lost last packet, and thin out in silence.

#ifndef NAKWIN_PGM_SEND_HEARTBEAT_H_
#define NAKWIN_PGM_SEND_HEARTBEAT_H_

#include <algorithm>
#include <chrono>

#include "nakwin/backoff.h"
#include "pgm/context.h"
#include "pgm/group_timing.h"

namespace nakwin::pgm {

class Heartbeat {
 public:
  explicit Heartbeat(Duration longest)
      : longest_(std::max(longest, kFirstDelay)),
        delays_(
            *BackoffPolicy::Create({.strategy = BackoffStrategy::kExponential,
                                    .min = kFirstDelay,
                                    .max = longest_,
                                    .factor = 3})) {}

  TimePoint due() const { return std::max(due_, retry_at_); }

  // While more data waits for a slow path, SPMs must not crowd it out.
  void NoteData(TimePoint now, Duration next_packet_in) {
    constexpr int kPacketsPerSpm = 16;
    cursor_ = {};
    first_delay_ = std::max(
        kFirstDelay, std::min(kPacketsPerSpm * next_packet_in, longest_ / 10));
    due_ = std::min(due_, now + first_delay_);
  }

  // There is news. Peers can cause this, so it has a pace of its own.
  void Hurry() { due_ = std::min(due_, sent_at_ + kShortestGap); }

  void AskForAcks() {
    wants_acks_ = true;
    due_ = std::min(due_, may_ask_at_);
  }

  // While the source waits for its receivers, heartbeats stay brisk and ask.
  void SetWaiting(bool waiting) {
    waiting_ = waiting;
    if (waiting) due_ = std::min(due_, sent_at_ + kLongestWaitingHeartbeat);
  }

  bool Asks(TimePoint now) const {
    return (wants_acks_ || waiting_) && now >= may_ask_at_;
  }

  // It will not ask again before the group has had `time_to_answer`.
  void NoteSent(TimePoint now, Duration time_to_answer) {
    if (Asks(now)) {
      wants_acks_ = false;
      may_ask_at_ = now + time_to_answer;
    }
    sent_at_ = now;
    due_ = now + *cursor_.Next(delays_.WithMin(first_delay_), unused_random_);
    if (wants_acks_) AskForAcks();
  }

  void NoteRefused(TimePoint now) { retry_at_ = now + kShortestGap; }

 private:
  static constexpr Duration kFirstDelay = std::chrono::milliseconds(1);
  static constexpr Duration kShortestGap = std::chrono::microseconds(200);

  Duration longest_;
  Duration first_delay_ = kFirstDelay;
  BackoffPolicy delays_;
  BackoffCursor cursor_;
  BackoffRandom unused_random_{0};  // These delays have no jitter.
  TimePoint due_ = kAtOnce;
  TimePoint retry_at_ = kAtOnce;
  TimePoint sent_at_ = kAtOnce;
  TimePoint may_ask_at_ = kAtOnce;
  bool wants_acks_ = false;
  bool waiting_ = false;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_HEARTBEAT_H_
