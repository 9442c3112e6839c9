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
#include <new>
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

  // Unless a later page is open, opens that of `seqno`, which is held, and
  // makes its empty slots in [from, end) vacant. Only Fill may fill those.
  void Open(Seqno seqno, Seqno from, Seqno end) {
    if (seqno < open_) return;
    OpenPage(seqno, from, end);
    open_slots_ = SlotsOf(EntryOf(seqno));
  }

  bool IsVacant(Seqno seqno) const {
    const std::uint64_t slot = Distance(open_, seqno);
    return slot < kPageSlots && ((vacant_ >> slot) & 1) != 0;
  }

  // The fast way to construct a message. Requires IsVacant(seqno).
  template <typename Message>
  void Fill(Seqno seqno, Message&& message) {
    const std::uint64_t slot = Distance(open_, seqno);
    const std::uint64_t still_vacant = vacant_ & ~(std::uint64_t{1} << slot);
    std::construct_at(open_slots_ + slot, std::forward<Message>(message));
    vacant_ = still_vacant;
  }

  // Destroys one message, which no callback is looking at, and raises low()
  // past it if it is there. Requires Holds(seqno).
  void Erase(Seqno seqno) {
    std::destroy_at(SlotFor(seqno));
    Unlink(seqno);
  }

  // Destroys all below `seqno` and raises low() to it, even past tail().
  void DropBelow(Seqno seqno) {
    if (seqno <= low_) return;
    DetachPages(std::min<std::uint64_t>(PagesBefore(seqno), entry_count_));
    low_ = seqno;
    if (const std::uint64_t slots = HeldInPage(seqno) & (BitOf(seqno) - 1)) {
      stored_end_ = std::max(stored_end_, EndOfSlots(PageStart(seqno), slots));
      Destroy(EntryOf(seqno), slots);
    }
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
  // the index's length if that is more.
  static constexpr std::uint32_t kQuietPages = 512;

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
    const std::size_t needed =
        PagesBefore(std::max({seqno, open_, stored_end_ - 1})) + 1;
    if (needed > entry_count_) Reindex(needed);
    quiet_pages_ = needed * 4 < entry_count_ ? quiet_pages_ + 1 : 0;
    if (quiet_pages_ > std::max(kQuietPages, entry_count_ / 2)) {
      FreeSpares();
      Reindex(needed);
    }
    Page* const page = spares_ != nullptr
                           ? std::exchange(spares_, spares_->next_spare)
                           : new Page;
    // Another core may have read it last. These writes fetch the first cache
    // lines all at once, where Adds under a lock would wait for each in turn.
    for (std::size_t i = 0; i < std::min<std::size_t>(sizeof(Page), 512);
         i += 64) {
      reinterpret_cast<std::byte*>(page)[i] = {};
    }
    EntryOf(seqno).page = page;
  }

  // Detaches the lowest `count` pages, and destroys their messages.
  [[gnu::noinline]] void DetachPages(std::size_t count) {
    for (Seqno page = PageOf(low_); count > 0; --count, ++page) {
      Entry& entry = EntryOfPage(page);
      if (entry.page == nullptr) continue;
      if (page == PageOf(open_)) ClosePage();
      Destroy(entry, entry.held);
      if (Pin* pin = DisturbPins(entry)) {
        pin->detached_ = true;
      } else {
        KeepSpare(PageIn(entry));
      }
      entry.page = nullptr;
    }
  }

  // Stops holding a message that someone else destroys.
  void Unlink(Seqno seqno) {
    EntryOf(seqno).held ^= BitOf(seqno);
    --size_;
    stored_end_ = std::max(stored_end_, seqno + 1);
    if (seqno != low_) return;
    if (SlotOf(seqno) == kPageSlots - 1) DetachPages(1);
    low_ = seqno + 1;
  }

  void Destroy(Entry& entry, std::uint64_t slots) {
    entry.held ^= slots;
    size_ -= CountBits(slots);
    if (Pin* pin = DisturbPins(entry)) {
      pin->dropped_ |= slots;
    } else {
      DestroySlots(PageIn(entry), slots);
    }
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
    if (!std::in_range<std::uint32_t>(count)) throw std::bad_alloc();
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
    entry_count_ = static_cast<std::uint32_t>(count);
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
    std::swap(quiet_pages_, other.quiet_pages_);
    std::swap(spares_, other.spares_);
    std::swap(open_slots_, other.open_slots_);
  }

  std::uint32_t quiet_pages_ = 0;
  Page* spares_ = nullptr;
  Pin* pins_ = nullptr;  // The innermost.
  T* open_slots_ = nullptr;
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

  // Like the ring's Erase, for a message of this page that is to live on.
  void Erase(Seqno seqno) {
    dropped_ |= BitOf(seqno);
    ring_.Unlink(seqno);
  }

  // Whether the ring has dropped messages of this page, or the page itself.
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
