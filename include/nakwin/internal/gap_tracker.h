// All of the receiver window that does not depend on the message type: the
// head, the capacity, what is missing or gone, and when to ask for it.
//
// It is told nothing of arrivals, but reads them from the ring's index, which
// each call takes. NakReceiverWindow documents the calls of the same names.

#ifndef NAKWIN_INTERNAL_GAP_TRACKER_H_
#define NAKWIN_INTERNAL_GAP_TRACKER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nakwin/internal/seqno_index.h"
#include "nakwin/retransmit_command.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"
#include "nakwin/window_types.h"

namespace nakwin::internal {

class Gaps;

// What the NAKs' delays follow, packed to keep a window within 256 bytes.
struct NakSettings {
  void SetTiming(const RetransmitTiming& timing) {
    backoff = timing.backoff;
    first_delay = timing.first_delay.value_or(Duration());
    has_first_delay = timing.first_delay.has_value();
    follow_round_trip = timing.follow_round_trip;
  }

  BackoffPolicy backoff = {};
  Duration first_delay = {};
  Duration round_trip = {};  // Zero until it is known.
  std::uint64_t seed = 0;
  float group_size = 1;
  bool has_first_delay = false;
  bool follow_round_trip = false;
  bool has_seed = false;
};

class GapTracker {
 public:
  GapTracker(SenderId sender, RetransmitCommand& command, Seqno start,
             const WindowOptions& options);
  GapTracker(GapTracker&&) noexcept;
  GapTracker& operator=(GapTracker&&) noexcept;
  ~GapTracker();

  Seqno start() const { return start_; }
  Seqno head() const { return head_; }
  void set_head(Seqno head) { head_ = head; }

  Seqno admit_end() const { return admit_end_; }

  // kAdded if the ring may store `seqno`, which is not below head.
  AddResult Admit(const SeqnoIndex& index, Seqno seqno) {
    if (seqno < admit_end_) [[likely]] {
      return AddResult::kAdded;
    }
    return AdmitSlowly(index, seqno);
  }
  AddResult CountDuplicate() {
    ++duplicates_;
    return AddResult::kDuplicate;
  }

  // One past the highest seqno known to have been sent.
  Seqno Tail(const SeqnoIndex& index) const;
  // The lowest seqno that is not delivered, held or gone. At most Tail().
  Seqno FirstGap(const SeqnoIndex& index) const;
  std::vector<SeqRange> GetMissing(const SeqnoIndex& index) const;

  void NoteSent(const SeqnoIndex& index, Seqno highest);
  void HoldBack(const SeqnoIndex& index, SeqRange range, TimePoint now);
  void MarkGone(SeqnoIndex& index, SeqRange range);
  std::optional<SeqRange> TakeLoss(const SeqnoIndex& index);

  void Poll(SeqnoIndex& index, TimePoint now);
  std::optional<TimePoint> NextDeadline(const SeqnoIndex& index) const;

  void Reset(Seqno start);

  NakSettings& settings() { return settings_; }
  bool has_scheduler() const { return repair_ != nullptr; }
  WindowCounters counters() const;
  std::string ToString(const SeqnoIndex& index) const;

 private:
  // All that a window needs only once it has seen a gap.
  struct Repair;

  AddResult AdmitSlowly(const SeqnoIndex& index, Seqno seqno);
  Seqno CapacityEnd(const SeqnoIndex& index) const;
  Gaps GapsOf(const SeqnoIndex& index) const;
  Repair& EnsureRepair();

  Seqno head_;
  // From head to here, every seqno fits the capacity and none is gone. It may
  // lag: AdmitSlowly brings it up to date.
  Seqno admit_end_;
  Seqno announced_end_;      // What NoteSent has revealed.
  mutable Seqno first_gap_;  // May lag, and so spares FirstGap a second scan.
  std::uint64_t duplicates_ = 0;
  std::unique_ptr<Repair> repair_;

  Seqno start_;
  std::size_t capacity_;
  SenderId sender_;
  RetransmitCommand* command_;
  NakSettings settings_;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_GAP_TRACKER_H_
