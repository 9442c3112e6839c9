// Times the source's repeats of what some receiver still lacks: first a
// heartbeat, then the data too, and at the policy's limit an eviction.
//
// The stream's policy watches the oldest such packet. A message with a policy
// of its own is watched apart, from the time that it is sent.

#ifndef NAKWIN_PGM_SEND_REPEATER_H_
#define NAKWIN_PGM_SEND_REPEATER_H_

#include <cstdint>
#include <deque>
#include <optional>

#include "absl/functional/function_ref.h"
#include "nakwin/backoff.h"
#include "nakwin/pgm/policy.h"
#include "pgm/context.h"

namespace nakwin::pgm {

class Repeater {
 public:
  enum class Step : std::uint8_t { kHeartbeat, kData, kGiveUp };
  using Action = absl::FunctionRef<void(Step, SeqRange)>;

  struct Progress {
    Seqno held = 0;  // Every receiver has all up to here.
    Seqno lead = 0;
    Duration round_trip{};
    Duration default_interval{};  // For a policy that sets none.
  };

  explicit Repeater(Context& context) : context_(context) {}

  // Returns the range to set to the next message's packets, once it is queued.
  // Left unset, it watches nothing.
  SeqRange& WatchMessage(const Retransmission& retransmission);

  // Returns the next deadline.
  TimePoint Poll(TimePoint now, const Progress& progress, Action action);

 private:
  struct Watch {
    SeqRange packets;
    Retransmission retransmission;
    BackoffCursor cursor{};
    Duration delay{};
    TimePoint due = kAtOnce;
    bool exhausted = false;
  };

  void Fire(Watch& watch, TimePoint now, const Progress& progress,
            Action action);
  void WatchOldest(const Progress& progress);

  Context& context_;
  std::optional<Watch> oldest_;
  std::deque<Watch> messages_;
  std::size_t started_ = 0;  // The first messages_, which have been sent.
  TimePoint messages_due_ = kNever;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_REPEATER_H_
