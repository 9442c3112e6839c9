#include "nakwin/internal/gap_tracker.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "window/gaps.h"
#include "window/range_map.h"
#include "window/retransmit_scheduler.h"

namespace nakwin::internal {

struct GapTracker::Repair {
  // Call when no gap is open, which leaves every timer idle. A few are not
  // worth the allocations to come, but the memory of a burst of gaps is freed.
  void Rest() {
    constexpr std::size_t kMostKept = 4096;
    if (scheduler.capacity() + due.naks.capacity() <= kMostKept) return;
    scheduler = {};
    due = {};
  }

  BackoffRandom random;
  Seqno scheduled_end;  // Every gap below it has a timer.
  RetransmitScheduler scheduler = {};
  RangeSet gone = {};  // It may cover messages that are held.
  RetransmitScheduler::Due due = {};
  WindowCounters counters = {};
};

GapTracker::GapTracker(SenderId sender, RetransmitCommand& command, Seqno start,
                       const WindowOptions& options)
    : capacity_(options.capacity),
      sender_(sender),
      command_(&command),
      settings_{.seed = options.seed.value_or(0),
                .has_seed = options.seed.has_value()} {
  settings_.SetTiming(options.timing);
  if (capacity_ == 0) {
    throw std::invalid_argument("a window's capacity must be at least 1");
  }
  Reset(start);
}

GapTracker::GapTracker(GapTracker&&) noexcept = default;
GapTracker& GapTracker::operator=(GapTracker&&) noexcept = default;
GapTracker::~GapTracker() = default;

void GapTracker::Reset(Seqno start) {
  start_ = head_ = admit_end_ = announced_end_ = first_gap_ = start;
  duplicates_ = 0;
  repair_.reset();
}

AddResult GapTracker::AdmitSlowly(const SeqnoIndex& index, Seqno seqno) {
  admit_end_ = CapacityEnd(index);
  const bool fits = seqno < admit_end_;
  if (repair_) {
    const RangeSet& gone = repair_->gone;
    if (const auto first = gone.FirstIn(head_, admit_end_)) {
      admit_end_ = first->from;
    }
    if (gone.FirstIn(seqno, After(seqno))) return CountDuplicate();
  }
  return fits ? AddResult::kAdded : AddResult::kWindowFull;
}

Seqno GapTracker::CapacityEnd(const SeqnoIndex& index) const {
  const std::uint64_t room =
      std::min<std::uint64_t>(capacity_, Distance(index.low(), kEndOfSeqnos));
  return static_cast<Seqno>(static_cast<std::uint64_t>(index.low()) + room);
}

Gaps GapTracker::GapsOf(const SeqnoIndex& index) const {
  return {index, repair_ ? &repair_->gone : nullptr};
}

GapTracker::Repair& GapTracker::EnsureRepair() {
  if (!repair_) {
    repair_ = std::make_unique<Repair>(
        Repair{.random = settings_.has_seed ? BackoffRandom(settings_.seed)
                                            : BackoffRandom(),
               .scheduled_end = head_});
  }
  return *repair_;
}

Seqno GapTracker::FirstGap(const SeqnoIndex& index) const {
  return first_gap_ =
             GapsOf(index).Next(std::max(first_gap_, head_), kEndOfSeqnos);
}

Seqno GapTracker::Tail(const SeqnoIndex& index) const {
  return std::max({index.stored_end(), announced_end_, FirstGap(index)});
}

std::vector<SeqRange> GapTracker::GetMissing(const SeqnoIndex& index) const {
  std::vector<SeqRange> missing;
  GapsOf(index).Append(FirstGap(index), Tail(index), missing);
  return missing;
}

void GapTracker::NoteSent(const SeqnoIndex& index, Seqno highest) {
  announced_end_ =
      std::max(announced_end_, std::min(After(highest), CapacityEnd(index)));
}

void GapTracker::HoldBack(const SeqnoIndex& index, SeqRange range,
                          TimePoint now) {
  const Seqno end = std::min(After(range.last), Tail(index));
  const Seqno from =
      GapsOf(index).Next(std::max(range.first, FirstGap(index)), end);
  if (from < end) EnsureRepair().scheduler.HoldBack(from, end, now);
}

void GapTracker::MarkGone(SeqnoIndex& index, SeqRange range) {
  if (range.last < range.first) return;
  NoteSent(index, range.last);
  const Seqno end = After(range.last);
  const Seqno from =
      GapsOf(index).Next(std::max(range.first, FirstGap(index)), end);
  if (from == end) return;
  EnsureRepair().gone.Assign(from, end);
  admit_end_ = std::min(admit_end_, from);
  index.ClosePage();
}

std::optional<SeqRange> GapTracker::TakeLoss(const SeqnoIndex& index) {
  if (!repair_) return std::nullopt;
  repair_->gone.ForgetBelow(head_);
  const auto gone = repair_->gone.FirstIn(head_, kEndOfSeqnos);
  if (!gone || gone->from > head_ || index.Holds(head_)) return std::nullopt;
  head_ = index.NextHeld(head_, gone->end);
  repair_->gone.ForgetBelow(head_);
  repair_->counters.lost += Distance(gone->from, head_);
  return SeqRange{gone->from, head_ - 1};
}

void GapTracker::Poll(SeqnoIndex& index, TimePoint now) {
  const Seqno tail = std::max(index.stored_end(), announced_end_);
  if (head_ >= tail || FirstGap(index) >= tail) {
    if (repair_) repair_->Rest();
    return;
  }
  Repair& repair = EnsureRepair();
  RetransmitScheduler::Context context{
      GapsOf(index), first_gap_, {settings_, repair.random}, now};

  const Seqno unseen = std::max(repair.scheduled_end, first_gap_);
  if (const std::size_t found = context.gaps.Count(unseen, tail); found > 0) {
    repair.scheduler.Schedule(context, unseen, tail);
    repair.counters.gaps += found;
  }
  repair.scheduled_end = tail;

  repair.scheduler.Expire(context, repair.due);
  for (const SeqRange& range : repair.due.given_up) MarkGone(index, range);
  repair.due.given_up.clear();
  if (repair.due.naks.empty()) return;

  // The command may Poll or Reset, so the ranges leave the window meanwhile.
  std::vector<SeqRange> naks = std::exchange(repair.due.naks, {});
  ++repair.counters.naks;
  repair.counters.seqnos_asked += std::exchange(repair.due.seqnos_in_naks, 0);
  command_->Retransmit(sender_, naks);
  naks.clear();
  if (repair_) repair_->due.naks = std::move(naks);
}

std::optional<TimePoint> GapTracker::NextDeadline(
    const SeqnoIndex& index) const {
  const Seqno tail = Tail(index);
  if (first_gap_ == tail) {
    if (repair_) repair_->Rest();
    return std::nullopt;
  }
  if (!repair_) return TimePoint();
  // Remembering how far there is no new gap keeps repeated calls cheap.
  Seqno& scheduled_end = repair_->scheduled_end;
  scheduled_end = GapsOf(index).Next(std::max(scheduled_end, first_gap_), tail);
  if (scheduled_end < tail) return TimePoint();
  return repair_->scheduler.NextDeadline();
}

WindowCounters GapTracker::counters() const {
  WindowCounters counters = repair_ ? repair_->counters : WindowCounters();
  counters.duplicates = duplicates_;
  return counters;
}

std::string GapTracker::ToString(const SeqnoIndex& index) const {
  constexpr int kMostGapsShown = 8;
  const Gaps gaps = GapsOf(index);
  const Seqno tail = Tail(index);
  std::ostringstream out;
  out << "sender " << sender_ << ": low " << index.low() << ", head " << head_
      << ", tail " << tail << ", " << index.size() << " held";
  Seqno from = first_gap_;
  for (int shown = 0; from < tail && shown < kMostGapsShown; ++shown) {
    const Seqno end = gaps.EndOf(from, tail);
    out << (shown == 0 ? ", missing " : " ") << SeqRange{from, end - 1};
    from = gaps.Next(end, tail);
  }
  if (from < tail) out << " ...";
  return std::move(out).str();
}

}  // namespace nakwin::internal
