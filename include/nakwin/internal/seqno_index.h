// The half of SeqnoRing that does not depend on the message type: which seqnos
// are held, and in which page of 64 slots each one lives.
//
// The index is a power-of-two ring of entries, one to a page, that begins at
// the page of low(). An entry has a bit for each slot, so searches go a word at
// a time. Here, as in all internal code, [from, end) is half-open.

#ifndef NAKWIN_INTERNAL_SEQNO_INDEX_H_
#define NAKWIN_INTERNAL_SEQNO_INDEX_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "nakwin/seqno.h"

namespace nakwin::internal {

// Never held, so that every seqno in use has a successor.
inline constexpr Seqno kEndOfSeqnos = std::numeric_limits<Seqno>::max();

// seqno + 1, for a bound that a caller chose.
constexpr Seqno After(Seqno seqno) {
  return std::min(seqno, kEndOfSeqnos - 1) + 1;
}

// Exact, even where `end - from` would overflow. Requires from <= end.
constexpr std::uint64_t Distance(Seqno from, Seqno end) {
  return static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(from);
}

class SeqnoIndex {
 public:
  static constexpr int kPageSlots = 64;

  static constexpr int SlotOf(Seqno seqno) {
    return static_cast<int>(seqno & (kPageSlots - 1));
  }

  // Nothing below this is held, or can be.
  Seqno low() const { return low_; }
  // One past the highest seqno ever stored; at first, the start.
  Seqno stored_end() const { return stored_end_; }
  Seqno tail() const { return std::max(low_, stored_end_); }
  // The number of messages held.
  std::size_t size() const { return size_; }

  // Bit i says whether seqno + i is held, as far as the end of seqno's page.
  std::uint64_t HeldFrom(Seqno seqno) const {
    return Covers(seqno) ? EntryOf(seqno).held >> SlotOf(seqno) : 0;
  }
  bool Holds(Seqno seqno) const { return (HeldFrom(seqno) & 1) != 0; }

  // The first seqno in [from, end) that is held, or that is not; else `end`.
  Seqno NextHeld(Seqno from, Seqno end) const;
  Seqno NextAbsent(Seqno from, Seqno end) const;

 protected:
  struct Entry {
    std::uint64_t held = 0;
    void* page = nullptr;
  };

  explicit SeqnoIndex(Seqno start) : low_(start), stored_end_(start) {}

  static constexpr Seqno PageOf(Seqno seqno) { return seqno >> 6; }
  static constexpr std::uint64_t BitOf(Seqno seqno) {
    return std::uint64_t{1} << SlotOf(seqno);
  }

  std::uint64_t PagesBefore(Seqno seqno) const {
    return Distance(PageOf(low_), PageOf(seqno));
  }
  bool Covers(Seqno seqno) const { return PagesBefore(seqno) < entry_count_; }
  Entry& EntryOf(Seqno seqno) const { return EntryOfPage(PageOf(seqno)); }
  Entry& EntryOfPage(Seqno page) const {
    return entries_[static_cast<std::size_t>(page) & (entry_count_ - 1)];
  }

  Entry* entries_ = nullptr;  // Owned by SeqnoRing, as are the pages.
  std::size_t entry_count_ = 0;
  Seqno low_;
  Seqno stored_end_;
  std::size_t size_ = 0;
};

inline Seqno SeqnoIndex::NextHeld(Seqno from, Seqno end) const {
  const Seqno stop = std::min(end, stored_end_);
  for (from = std::max(from, low_); from < stop;
       from = After(from | (kPageSlots - 1))) {
    if (const std::uint64_t held = HeldFrom(from); held != 0) {
      return std::min(end, from + std::countr_zero(held));
    }
  }
  return end;
}

inline Seqno SeqnoIndex::NextAbsent(Seqno from, Seqno end) const {
  while (from < end) {
    const int run = std::countr_one(HeldFrom(from));
    const bool fills_page = SlotOf(from) + run == kPageSlots;
    from += run;
    if (!fills_page) break;
  }
  return std::min(from, end);
}

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_SEQNO_INDEX_H_
