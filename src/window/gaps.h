// A view of the seqnos that are neither held nor gone. Callers keep to the part
// between head and tail, where those are the window's open gaps.

#ifndef NAKWIN_WINDOW_GAPS_H_
#define NAKWIN_WINDOW_GAPS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "nakwin/internal/seqno_index.h"
#include "nakwin/seqno.h"
#include "window/range_map.h"

namespace nakwin::internal {

class Gaps {
 public:
  // `gone` is null if nothing ever was.
  Gaps(const SeqnoIndex& index, const RangeSet* gone)
      : index_(index),
        gone_(gone != nullptr && !gone->empty() ? gone : nullptr) {}

  // The first missing seqno in [from, end), or else `end`.
  Seqno Next(Seqno from, Seqno end) const {
    from = index_.NextAbsent(from, end);
    return gone_ == nullptr ? from : SkipGone(from, end);
  }

  // One past the gap that starts at `from`, or `end` if that is lower.
  Seqno EndOf(Seqno from, Seqno end) const {
    return index_.NextHeld(from, NextGone(from, end));
  }

  // The number of gaps in [from, end).
  std::size_t Count(Seqno from, Seqno end) const;

  // Appends those gaps to `ranges`, joining the first to a last one it touches.
  // Returns how many seqnos they hold.
  std::uint64_t Append(Seqno from, Seqno end,
                       std::vector<SeqRange>& ranges) const;

 private:
  Seqno SkipGone(Seqno absent, Seqno end) const;
  Seqno NextGone(Seqno from, Seqno end) const {
    if (gone_ == nullptr) return end;
    const auto gone = gone_->FirstIn(from, end);
    return gone ? gone->from : end;
  }
  template <typename VisitWord, typename VisitGap>
  void Visit(Seqno from, Seqno end, VisitWord visit_word,
             VisitGap visit_gap) const;

  const SeqnoIndex& index_;
  const RangeSet* gone_;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_WINDOW_GAPS_H_
