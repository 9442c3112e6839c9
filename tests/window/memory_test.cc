// What a window allocates, and how it treats its messages' lifetimes.

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <new>
#include <set>
#include <stdexcept>

#include "nakwin/internal/seqno_ring.h"
#include "nakwin/nak_receiver_window.h"
#include "window/heap_meter.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using enum AddResult;

RetransmitFunction ignore_naks([](SenderId, std::span<const SeqRange>) {});

static_assert(sizeof(NakReceiverWindow<std::uint64_t>) <= 256);

class MemoryTest : public testing::Test {
 protected:
  void Hold(Seqno count) {
    for (const Seqno end = next_ + count; next_ < end; ++next_) {
      ASSERT_EQ(window_.Add(next_, next_), kAdded);
    }
  }

  void Release() {
    window_.Drain([](Seqno, Seqno) {});
    window_.Stable(next_);
  }

  // Every tenth message comes a round late, and is NAKed meanwhile.
  void Stream(Seqno count) {
    for (const Seqno end = next_ + count; next_ < end; ++next_) {
      const Seqno seqno = next_ % 10 == 0 ? next_ - 100 : next_;
      (void)window_.Add(seqno, seqno);
      if (next_ % 16 != 0) continue;
      window_.Poll(TimePoint(next_ * 1us));
      Release();
    }
  }

  NakReceiverWindow<Seqno> window_{
      0, ignore_naks, 0, {.timing = RetransmitTiming::Every(30us)}};
  Seqno next_ = 0;
};

TEST_F(MemoryTest, ANewWindowAllocatesNothing) {
  const HeapMeter heap;
  NakReceiverWindow<Seqno> window(0, ignore_naks, 0);
  window.SetRetransmitPeriod(1ms);
  window.Poll(TimePoint());
  window.NoteSent(1000);
  EXPECT_EQ(heap.allocations(), 0);
}

TEST_F(MemoryTest, AHugeJumpAllocatesNothing) {
  Hold(1);
  const HeapMeter heap;
  EXPECT_EQ(window_.Add(Seqno{1} << 40, 0), kWindowFull);
  EXPECT_EQ(heap.allocations(), 0);
}

TEST_F(MemoryTest, ASteadyLossyStreamAllocatesNothing) {
  Stream(100'000);
  const HeapMeter heap;
  Stream(200'000);
  EXPECT_EQ(heap.allocations(), 0);
  EXPECT_GT(window_.counters().seqnos_asked, 30'000);
  EXPECT_GT(window_.GetHighestDelivered(), 299'000);
}

TEST_F(MemoryTest, ASlotCostsItsMessageAndAFewBits) {
  constexpr Seqno kCount = 1 << 20;
  const HeapMeter heap;
  Hold(kCount);
  // Two bits for the index, and one for malloc's rounding.
  EXPECT_LE(heap.bytes(), (kCount * (64 + 3) / 8) + 8192);
}

TEST_F(MemoryTest, ALongGapOrLossTakesNoRoomForMessages) {
  const HeapMeter heap;
  ASSERT_EQ(window_.Add((1 << 20) - 1, 0), kAdded);
  window_.MarkGone({1 << 20, Seqno{1} << 50});
  EXPECT_LT(heap.bytes(), 300'000);
}

TEST_F(MemoryTest, MemoryReturnsOnceABurstIsLongPast) {
  const HeapMeter heap;
  Hold(200'000);
  Release();
  Stream(200'000);
  EXPECT_LT(heap.bytes(), 32'000);
}

TEST_F(MemoryTest, MemoryReturnsAfterABurstOfGaps) {
  const HeapMeter heap;
  for (Seqno seqno = 1; seqno < 40'000; seqno += 2) {
    ASSERT_EQ(window_.Add(seqno, seqno), kAdded);
    window_.Poll(TimePoint());
  }
  window_.Poll(TimePoint(1s));
  for (Seqno seqno = 0; seqno < 40'000; seqno += 2) {
    ASSERT_EQ(window_.Add(seqno, seqno), kAdded);
  }
  window_.TakeAll([](Seqno, Seqno) {});
  window_.Poll(TimePoint(1s));
  window_.ShrinkToFit();
  EXPECT_LT(heap.bytes(), 2000);
}

TEST_F(MemoryTest, ShrinkToFitAndResetReturnItAtOnce) {
  const HeapMeter heap;
  Hold(200'000);
  Release();
  window_.ShrinkToFit();
  EXPECT_LT(heap.bytes(), 1000);
  Stream(1000);
  window_.Reset();
  EXPECT_EQ(heap.bytes(), 0);
}

TEST_F(MemoryTest, RecurringBurstsDoNotAllocateAgain) {
  const auto cycle = [&] {
    Hold(64 * 3000);
    for (int i = 0; i < 300; ++i) Release(), Hold(64);
    Release();
  };
  cycle();
  const HeapMeter heap;
  for (int i = 0; i < 5; ++i) cycle();
  EXPECT_EQ(heap.allocations(), 0);
}

TEST_F(MemoryTest, TimersOfRepairedGapsDoNotPileUp) {
  window_.SetRetransmitPeriod(1h);
  next_ = 1;  // Seqno 0 stays missing, and its timer stays first in line.
  const HeapMeter heap;
  for (; next_ < 200'000; next_ += 2) {
    ASSERT_EQ(window_.Add(next_ + 1, 0), kAdded);
    window_.Poll(TimePoint());
    ASSERT_EQ(window_.Add(next_, 0), kAdded);
  }
  EXPECT_LT(heap.bytes(), next_ * 9);
}

TEST_F(MemoryTest, AFailedAllocationLeavesTheWindowAsItWas) {
  Hold(10);
  for (const int successes : {0, 1}) {  // The index, and then the page.
    HeapMeter::FailAfter(successes);
    EXPECT_THROW((void)window_.Add(5000, 0), std::bad_alloc);
    EXPECT_EQ(window_.GetHighestKnown(), 9);
    EXPECT_EQ(window_.Size(), 10);
  }
  Hold(5000);
}

// Knows which of its kind exist, and fails to copy or move when told to.
class Tracked {
 public:
  static inline std::set<const Tracked*> alive;
  static inline bool fail = false;

  explicit Tracked(Seqno id) : id_(id) {
    if (fail) throw std::runtime_error("cannot construct");
    EXPECT_TRUE(alive.insert(this).second);
  }
  Tracked(const Tracked& other) : Tracked(other.id()) {}
  Tracked& operator=(const Tracked&) = delete;
  ~Tracked() { EXPECT_EQ(alive.erase(this), 1); }

  Seqno id() const {
    EXPECT_TRUE(alive.contains(this));
    return id_;
  }

 private:
  Seqno id_;
};

class LifetimeTest : public testing::Test {
 protected:
  void TearDown() override {
    window_.reset();
    EXPECT_TRUE(Tracked::alive.empty());
  }

  void Add(Seqno first, Seqno last) {
    for (Seqno seqno = first; seqno <= last; ++seqno) {
      ASSERT_EQ(window_->Add(seqno, Tracked(seqno)), kAdded);
    }
  }

  std::optional<NakReceiverWindow<Tracked>> window_{std::in_place, 0,
                                                    ignore_naks, 1};
};

TEST_F(LifetimeTest, ExactlyTheHeldMessagesAreAlive) {
  Add(1, 100);
  Add(150, 300);
  window_->Remove();
  window_->Take();
  EXPECT_EQ(Tracked::alive.size(), 250);
  window_->Drain([&](Seqno seqno, Tracked& message) {
    window_->Stable(std::min<Seqno>(seqno, 70));
    EXPECT_EQ(message.id(), seqno);
  });
  EXPECT_EQ(Tracked::alive.size(), 181);
  window_->MarkGone({101, 149});
  window_->TakeAll([](Seqno, Tracked&&) {}, [](SeqRange) {});
  EXPECT_EQ(Tracked::alive.size(), 30);
  EXPECT_EQ(window_->Size(), 30);
  window_->Reset();
  EXPECT_EQ(Tracked::alive.size(), 0);
  Add(5, 9);
}

TEST_F(LifetimeTest, AnAddThatThrowsChangesNothing) {
  Add(1, 2);
  for (const Seqno seqno : {3, 9, 5000}) {
    const Tracked message(seqno);
    Tracked::fail = true;
    EXPECT_THROW((void)window_->Add(seqno, message), std::runtime_error);
    Tracked::fail = false;
  }
  EXPECT_EQ(window_->GetHighestKnown(), 2);
  window_->ShrinkToFit();
  Add(3, 9);
  EXPECT_EQ(window_->Size(), 9);
}

TEST_F(LifetimeTest, ATakeThatThrowsDeliversNothing) {
  Add(1, 1);
  Tracked::fail = true;
  EXPECT_THROW(window_->Take(), std::runtime_error);
  Tracked::fail = false;
  EXPECT_EQ(window_->Take()->id(), 1);
}

TEST_F(LifetimeTest, AMessageDroppedInANestedCallbackLivesForTheOuterOne) {
  Add(1, 3);
  window_->TakeAll([&](Seqno, Tracked&& outer) {
    window_->Drain([&](Seqno, Tracked& inner) {
      window_->Reset(3);
      EXPECT_EQ(inner.id(), 2);
    });
    EXPECT_EQ(outer.id(), 1);
  });
  EXPECT_TRUE(Tracked::alive.empty());
}

TEST(MessageTypeTest, AMessageMayBeMoveOnly) {
  NakReceiverWindow<std::unique_ptr<int>> window(0, ignore_naks, 1);
  ASSERT_EQ(window.Add(2, std::make_unique<int>(20)), kAdded);
  ASSERT_EQ(window.Add(1, std::make_unique<int>(10)), kAdded);
  EXPECT_EQ(**window.Remove(), 10);
  EXPECT_EQ(**window.Take(), 20);
}

TEST(MessageTypeTest, AMessageMayBeOveraligned) {
  struct alignas(256) Wide {};
  NakReceiverWindow<Wide> window(0, ignore_naks, 1);
  ASSERT_EQ(window.Add(1, Wide()), kAdded);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(window.Get(1)) % 256, 0);
}

TEST(SeqnoRingTest, ServesAsATransmitWindow) {
  internal::SeqnoRing<Tracked> ring(10);
  const Tracked& kept = ring.Append(10);
  for (Seqno seqno = 11; seqno < 1000; ++seqno) ring.Append(seqno);
  EXPECT_EQ(&kept, ring.Get(10));
  ring.DropBelow(500);
  EXPECT_EQ(ring.low(), 500);
  EXPECT_EQ(ring.size(), 500);
  EXPECT_EQ(ring.Get(499), nullptr);
  EXPECT_EQ(ring[777].id(), 777);
}

TEST(SeqnoRingTest, AFailedAppendBurnsNoSeqno) {
  internal::SeqnoRing<Tracked> ring(63);
  ring.Append(63);
  Tracked::fail = true;
  EXPECT_THROW(ring.Append(64), std::runtime_error);
  Tracked::fail = false;
  EXPECT_EQ(ring.tail(), 64);
}

}  // namespace
}  // namespace nakwin
