// Messages indexed by seqno, with gaps: the store behind the receiver window
// and the source's transmit window.
//
// Messages live in pages of 64 slots, so a message never moves, and a pointer
// to it lasts until it is dropped. A gap costs two bits a seqno. The ring has
// no capacity of its own: the caller must bound the distance from low().
//
// A new ring allocates nothing. Emptied pages are kept for reuse, and freed
// once enough traffic has passed without need of them. If a message's
// constructor or an allocation throws, nothing has changed. Not thread-safe.

#ifndef NAKWIN_INTERNAL_SEQNO_RING_H_
#define NAKWIN_INTERNAL_SEQNO_RING_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "nakwin/internal/seqno_index.h"
#include "nakwin/seqno.h"

namespace nakwin::internal {

template <typename T>
class SeqnoRing : public SeqnoIndex {
 public:
  class Pin;

  explicit SeqnoRing(Seqno start = 0) : SeqnoIndex(start) {}
  SeqnoRing(SeqnoRing&& other) noexcept : SeqnoRing() { Swap(other); }
  SeqnoRing& operator=(SeqnoRing other) noexcept {
    Swap(other);
    return *this;
  }
  ~SeqnoRing() { Reset(0); }

  // Null if `seqno` is not held.
  T* Get(Seqno seqno) { return Holds(seqno) ? SlotFor(seqno) : nullptr; }
  const T* Get(Seqno seqno) const {
    return Holds(seqno) ? SlotFor(seqno) : nullptr;
  }

  // Requires Holds(seqno).
  T& operator[](Seqno seqno) { return *SlotFor(seqno); }
  const T& operator[](Seqno seqno) const { return *SlotFor(seqno); }

  // Constructs a message at tail().
  template <typename... Args>
  T& Append(Args&&... args) {
    const Seqno seqno = tail();
    Insert(seqno, std::forward<Args>(args)...);
    return *SlotFor(seqno);
  }

  // Constructs a message, unless `seqno` is held already, and says which.
  // Requires low() <= seqno < kEndOfSeqnos.
  template <typename... Args>
  bool Insert(Seqno seqno, Args&&... args) {
    if (!Covers(seqno) || EntryOf(seqno).page == nullptr) [[unlikely]] {
      AttachPage(seqno);
    }
    Entry& entry = EntryOf(seqno);
    const std::uint64_t held = entry.held;
    if ((held & BitOf(seqno)) != 0) return false;
    std::construct_at(SlotsOf(entry) + SlotOf(seqno),
                      std::forward<Args>(args)...);
    entry.held = held | BitOf(seqno);
    ++size_;
    stored_end_ = std::max(stored_end_, seqno + 1);
    return true;
  }

  // Destroys one message. Requires Holds(seqno).
  void Erase(Seqno seqno) { Destroy(EntryOf(seqno), BitOf(seqno)); }

  // Destroys all below `seqno` and raises low() to it, even past tail().
  void DropBelow(Seqno seqno) {
    if (seqno <= low_) return;
    DetachPages(std::min<std::uint64_t>(PagesBefore(seqno), entry_count_));
    low_ = seqno;
    if (Covers(seqno)) Destroy(EntryOf(seqno), BitOf(seqno) - 1);
  }

  // Destroys every message and frees all memory.
  void Reset(Seqno start) {
    DetachPages(entry_count_);
    FreeSpares();
    delete[] std::exchange(entries_, nullptr);
    entry_count_ = 0;
    low_ = stored_end_ = start;
  }

  // Frees now what a burst has left behind.
  void ShrinkToFit() {
    FreeSpares();
    if (entry_count_ > 0) Reindex(PagesBefore(tail()) + 1);
  }

 private:
  // A burst is long past after this many pages of light traffic, or after half
  // the burst's own length if that is more.
  static constexpr std::size_t kQuietPages = 512;

  union Page {
    Page() {}
    ~Page() {}
    Page* next_spare;
    T slots[kPageSlots];
  };

  static Page* PageIn(const Entry& entry) {
    return static_cast<Page*>(entry.page);
  }
  static T* SlotsOf(const Entry& entry) { return PageIn(entry)->slots; }
  T* SlotFor(Seqno seqno) const {
    return SlotsOf(EntryOf(seqno)) + SlotOf(seqno);
  }

  [[gnu::noinline]] void AttachPage(Seqno seqno) {
    const std::size_t needed = PagesBefore(std::max(seqno, tail() - 1)) + 1;
    if (needed > entry_count_) Reindex(needed);
    quiet_pages_ = needed * 4 < entry_count_ ? quiet_pages_ + 1 : 0;
    if (quiet_pages_ > std::max(kQuietPages, entry_count_ / 2)) {
      FreeSpares();
      Reindex(needed);
    }
    EntryOf(seqno).page = spares_ != nullptr
                              ? std::exchange(spares_, spares_->next_spare)
                              : new Page;
  }

  // Detaches the lowest `count` pages, and destroys their messages.
  void DetachPages(std::size_t count) {
    for (Seqno page = PageOf(low_); count > 0; --count, ++page) {
      Entry& entry = EntryOfPage(page);
      if (entry.page == nullptr) continue;
      Destroy(entry, entry.held);
      if (Pin* pin = DisturbPins(entry)) {
        pin->detached_ = true;
      } else {
        KeepSpare(PageIn(entry));
      }
      entry.page = nullptr;
    }
  }

  void Destroy(Entry& entry, std::uint64_t slots) {
    slots &= entry.held;
    if (slots == 0) return;
    entry.held ^= slots;
    size_ -= CountSlots(slots);
    if (Pin* pin = DisturbPins(entry)) {
      pin->dropped_ |= slots;
    } else {
      DestroySlots(PageIn(entry), slots);
    }
  }

  // Nearly always one run, which needs no popcount: on baseline x86-64 that is
  // a library call.
  static std::size_t CountSlots(std::uint64_t slots) {
    slots >>= std::countr_zero(slots);
    const bool one_run = (slots & (slots + 1)) == 0;
    return static_cast<std::size_t>(
        one_run ? kPageSlots - std::countl_zero(slots) : std::popcount(slots));
  }

  static void DestroySlots(Page* page, std::uint64_t slots) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (; slots != 0; slots &= slots - 1) {
        std::destroy_at(page->slots + std::countr_zero(slots));
      }
    }
  }

  // Tells every pin on the entry's page, and returns the one that lasts
  // longest.
  Pin* DisturbPins(const Entry& entry) {
    Pin* outermost = nullptr;
    for (Pin* pin = pins_; pin != nullptr; pin = pin->outer_) {
      if (pin->page_ != entry.page) continue;
      pin->disturbed_ = true;
      outermost = pin;
    }
    return outermost;
  }

  // Resizes the index to cover `pages`. Any page beyond those is empty.
  void Reindex(std::size_t pages) {
    const std::size_t count = std::bit_ceil(pages);
    auto* const entries = new Entry[count];
    Seqno page = PageOf(low_);
    for (std::size_t i = 0; i < entry_count_; ++i, ++page) {
      if (i < count) {
        entries[static_cast<std::size_t>(page) & (count - 1)] =
            EntryOfPage(page);
      } else {
        delete PageIn(EntryOfPage(page));
      }
    }
    delete[] std::exchange(entries_, entries);
    entry_count_ = count;
  }

  void KeepSpare(Page* page) {
    page->next_spare = std::exchange(spares_, page);
  }

  void FreeSpares() {
    while (spares_ != nullptr) {
      delete std::exchange(spares_, spares_->next_spare);
    }
    quiet_pages_ = 0;
  }

  void Swap(SeqnoRing& other) {
    std::swap<SeqnoIndex>(*this, other);
    std::swap(spares_, other.spares_);
    std::swap(quiet_pages_, other.quiet_pages_);
  }

  Page* spares_ = nullptr;
  Pin* pins_ = nullptr;  // The innermost.
  std::size_t quiet_pages_ = 0;
};

// Keeps the messages of one page alive while a callback looks at them. They can
// be dropped meanwhile, and the ring then no longer holds them, but they are
// destroyed only when the pin is. Pins nest like the calls that make them.
template <typename T>
class SeqnoRing<T>::Pin {
 public:
  // Requires ring.Holds(seqno).
  Pin(SeqnoRing& ring, Seqno seqno)
      : ring_(ring),
        outer_(std::exchange(ring.pins_, this)),
        page_(PageIn(ring.EntryOf(seqno))) {}
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin() {
    ring_.pins_ = outer_;
    DestroySlots(page_, dropped_);
    if (detached_) ring_.KeepSpare(page_);
  }

  // Whether anything in the page has been dropped.
  bool disturbed() const { return disturbed_; }

 private:
  friend SeqnoRing;

  SeqnoRing& ring_;
  Pin* const outer_;
  Page* const page_;
  std::uint64_t dropped_ = 0;
  bool detached_ = false;
  bool disturbed_ = false;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_SEQNO_RING_H_
