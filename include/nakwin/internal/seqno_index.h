// The half of SeqnoRing that does not depend on the message type: which seqnos
// are held, and in which page of 64 slots each one lives.
//
// The index is a power-of-two ring of entries, one to a page, that begins at
// the page of low(). An entry has a bit for each slot, so searches go a word at
// a time. Here, as in all internal code, [from, end) is half-open.
//
// One page may be open. Its vacant slots are booked in advance, in its entry
// and in the size, so that filling one only has to clear a bit of `vacant_`.
// Readers take the bookings off again.

#ifndef NAKWIN_INTERNAL_SEQNO_INDEX_H_
#define NAKWIN_INTERNAL_SEQNO_INDEX_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "nakwin/seqno.h"

namespace nakwin::internal {

inline constexpr int kPageSlots = 64;

// Never held, so that every seqno in use has a successor.
inline constexpr Seqno kEndOfSeqnos = std::numeric_limits<Seqno>::max();

// seqno + 1, for a bound that a caller chose.
constexpr Seqno After(Seqno seqno) {
  return std::min(seqno, kEndOfSeqnos - 1) + 1;
}

// Exact if from <= end, even where `end - from` would overflow; else huge.
constexpr std::uint64_t Distance(Seqno from, Seqno end) {
  return static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(from);
}

constexpr Seqno PageOf(Seqno seqno) { return seqno >> 6; }
constexpr int SlotOf(Seqno seqno) { return static_cast<int>(seqno & 63); }
constexpr Seqno PageStart(Seqno seqno) { return seqno - SlotOf(seqno); }
constexpr Seqno PageEnd(Seqno seqno) { return After(seqno | 63); }
constexpr std::uint64_t BitOf(Seqno seqno) {
  return std::uint64_t{1} << SlotOf(seqno);
}

// One past the highest of `slots`, in the page that starts at `start`.
constexpr Seqno EndOfSlots(Seqno start, std::uint64_t slots) {
  return start + (kPageSlots - std::countl_zero(slots));
}

// On baseline x86-64, std::popcount is a library call.
constexpr std::size_t CountBits(std::uint64_t bits) {
  bits -= (bits >> 1) & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333);
  bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return (bits * 0x0101010101010101) >> 56;
}

class SeqnoIndex {
 public:
  // Nothing below this is held, or can be.
  Seqno low() const { return low_; }
  // One past the highest seqno ever stored; at first, the start.
  Seqno stored_end() const {
    const std::uint64_t held = is_open() ? EntryOf(open_).held ^ vacant_ : 0;
    return held == 0 ? stored_end_
                     : std::max(stored_end_, EndOfSlots(open_, held));
  }
  Seqno tail() const { return std::max(low_, stored_end()); }
  // The number of messages held.
  std::size_t size() const { return size_ - CountBits(vacant_); }

  // A bit for each held slot of seqno's page.
  std::uint64_t HeldInPage(Seqno seqno) const {
    if (!Covers(seqno)) [[unlikely]] {
      return 0;
    }
    const std::uint64_t all_if_open = -std::uint64_t{IsOpen(seqno)};
    return EntryOf(seqno).held ^ (vacant_ & all_if_open);
  }
  bool Holds(Seqno seqno) const {
    return (HeldInPage(seqno) & BitOf(seqno)) != 0;
  }
  // How many are held in a row from `seqno` on, within its page.
  int RunAt(Seqno seqno) const {
    return std::countr_one(HeldInPage(seqno) >> SlotOf(seqno));
  }

  // The first seqno in [from, end) that is held, or that is not; else `end`.
  Seqno NextHeld(Seqno from, Seqno end) const {
    for (from = std::max(from, low_); from < end && Covers(from);
         from = PageEnd(from)) {
      if (const std::uint64_t held = HeldInPage(from) >> SlotOf(from)) {
        return std::min(end, from + std::countr_zero(held));
      }
    }
    return end;
  }
  Seqno NextAbsent(Seqno from, Seqno end) const {
    for (; from < end; from = PageEnd(from)) {
      if (const std::uint64_t absent = ~HeldInPage(from) >> SlotOf(from)) {
        return std::min(end, from + std::countr_zero(absent));
      }
    }
    return end;
  }

  // False for every seqno from some point above stored_end() on.
  bool Covers(Seqno seqno) const { return PagesBefore(seqno) < entry_count_; }

  // Leaves no slot vacant.
  void ClosePage() {
    if (!is_open()) return;
    stored_end_ = stored_end();
    size_ = size();
    EntryOf(open_).held ^= vacant_;
    vacant_ = 0;
    open_ = kNoPage;
  }

 protected:
  struct Entry {
    std::uint64_t held = 0;
    void* page = nullptr;
  };

  // No page starts here, and all but the very first start above it.
  static constexpr Seqno kNoPage = std::numeric_limits<Seqno>::min() + 1;

  explicit SeqnoIndex(Seqno start) : low_(start), stored_end_(start) {}

  std::uint64_t PagesBefore(Seqno seqno) const {
    return Distance(PageOf(low_), PageOf(seqno));
  }
  Entry& EntryOf(Seqno seqno) const { return EntryOfPage(PageOf(seqno)); }
  Entry& EntryOfPage(Seqno page) const {
    return entries_[static_cast<std::uint32_t>(page) & (entry_count_ - 1)];
  }

  bool is_open() const { return open_ != kNoPage; }
  bool IsOpen(Seqno seqno) const { return PageStart(seqno) == open_; }

  // Opens seqno's page, with its empty slots in [from, end) vacant. Requires
  // from <= seqno < end.
  void OpenPage(Seqno seqno, Seqno from, Seqno end) {
    ClosePage();
    Entry& entry = EntryOf(seqno);
    std::uint64_t vacant = ~entry.held;
    if (PageOf(from) == PageOf(seqno)) vacant &= ~(BitOf(from) - 1);
    if (PageOf(end) == PageOf(seqno)) vacant &= BitOf(end) - 1;
    entry.held |= vacant;
    size_ += CountBits(vacant);
    vacant_ = vacant;
    open_ = PageStart(seqno);
  }

  Seqno open_ = kNoPage;  // The open page's first seqno.
  std::uint64_t vacant_ = 0;
  Entry* entries_ = nullptr;  // Owned by SeqnoRing, as are the pages.
  Seqno low_;
  Seqno stored_end_;  // Lags behind the open page.
  std::size_t size_ = 0;
  std::uint32_t entry_count_ = 0;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_SEQNO_INDEX_H_
