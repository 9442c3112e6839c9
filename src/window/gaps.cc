#include "window/gaps.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace nakwin::internal {

Seqno Gaps::SkipGone(Seqno absent, Seqno end) const {
  for (auto gone = gone_->FirstIn(absent, end); gone && gone->from == absent;
       gone = gone_->FirstIn(absent, end)) {
    absent = index_.NextAbsent(gone->end, end);
  }
  return absent;
}

// Visits the missing seqnos of [from, end) in ascending order. In the ring that
// is `visit_word(base, missing)` for each page, where bit i stands for base +
// i. Beyond it, where a gap may have any length, it is `visit_gap(first,
// last)`.
template <typename VisitWord, typename VisitGap>
void Gaps::Visit(Seqno from, Seqno end, VisitWord visit_word,
                 VisitGap visit_gap) const {
  while (from < end) {
    const Seqno stop = NextGone(from, end);
    while (from < stop && index_.Covers(from)) {
      const Seqno last = std::min(stop - 1, from | (kPageSlots - 1));
      const std::uint64_t wanted = (BitOf(last) << 1) - BitOf(from);
      visit_word(PageStart(from), ~index_.HeldInPage(from) & wanted);
      from = last + 1;
    }
    if (from < stop) visit_gap(from, stop - 1);
    from = Next(stop, end);
  }
}

std::size_t Gaps::Count(Seqno from, Seqno end) const {
  std::size_t count = 0;
  // A gap that starts here only continues that of the page before.
  Seqno continued = kEndOfSeqnos;
  Visit(
      from, end,
      [&](Seqno base, std::uint64_t missing) {
        const std::uint64_t carry = base == continued ? 1 : 0;
        count += CountBits(missing & ~(missing << 1 | carry));
        continued = (missing >> 63) != 0 ? PageEnd(base) : kEndOfSeqnos;
      },
      [&](Seqno first, Seqno) { count += first == continued ? 0 : 1; });
  return count;
}

std::uint64_t Gaps::Append(Seqno from, Seqno end,
                           std::vector<SeqRange>& ranges) const {
  std::uint64_t seqnos = 0;
  const auto append = [&](Seqno first, Seqno last) {
    seqnos += Distance(first, last) + 1;
    if (ranges.empty() || ranges.back().last + 1 != first) {
      ranges.emplace_back().first = first;
    }
    ranges.back().last = last;
  };
  Visit(
      from, end,
      [&](Seqno base, std::uint64_t missing) {
        std::uint64_t firsts = missing & ~(missing << 1);
        std::uint64_t lasts = missing & ~(missing >> 1);
        for (; firsts != 0; firsts &= firsts - 1, lasts &= lasts - 1) {
          append(base + std::countr_zero(firsts),
                 base + std::countr_zero(lasts));
        }
      },
      append);
  return seqnos;
}

}  // namespace nakwin::internal
