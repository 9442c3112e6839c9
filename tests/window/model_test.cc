// Holds the window against a plain std::map model, on seeded random calls.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "nakwin/nak_receiver_window.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using Ranges = std::vector<SeqRange>;
using Messages = std::vector<std::pair<Seqno, std::string>>;

constexpr Duration kFirstDelay = 2ms;
constexpr std::array<Duration, 3> kDelays = {3ms, 5ms, 11ms};

void AppendTo(Ranges& ranges, Seqno seqno) {
  if (ranges.empty() || ranges.back().last + 1 != seqno) {
    ranges.push_back({seqno, seqno});
  }
  ranges.back().last = seqno;
}

// The window's rules, one seqno at a time.
struct Model {
  struct Gap {
    std::optional<TimePoint> deadline;
    std::optional<TimePoint> asked_by_other;
    std::size_t naks = 0;
  };

  Model(Seqno start, Seqno capacity)
      : capacity(capacity), head(start), tail(start), received(start - 1) {}

  Seqno Low() const {
    return held.empty() ? head : std::min(head, held.begin()->first);
  }

  Seqno Contiguous() const {
    Seqno next = head;
    while (held.contains(next) || gone.contains(next)) ++next;
    return next - 1;
  }

  void NoteSent(Seqno highest) {
    for (; tail <= std::min(highest, Low() + capacity - 1); ++tail) {
      if (tail >= head && !gone.contains(tail)) gaps[tail];
    }
  }

  AddResult Add(Seqno seqno, const std::string& message) {
    if (seqno < head || held.contains(seqno) || gone.contains(seqno)) {
      return AddResult::kDuplicate;
    }
    if (seqno - Low() >= capacity) return AddResult::kWindowFull;
    NoteSent(seqno);
    gaps.erase(seqno);
    held[seqno] = message;
    received = std::max(received, seqno);
    return AddResult::kAdded;
  }

  void MarkGone(SeqRange range) {
    if (range.first <= range.last) NoteSent(range.last);
    for (Seqno s = std::max(head, range.first); s <= range.last; ++s) {
      if (!held.contains(s)) gone.insert(s);
      gaps.erase(s);
    }
  }

  void HoldBack(SeqRange range, TimePoint now) {
    for (auto& [seqno, gap] : gaps) {
      if (seqno >= range.first && seqno <= range.last) gap.asked_by_other = now;
    }
  }

  Messages Deliver(std::size_t most, bool keep) {
    Messages delivered;
    for (; delivered.size() < most && held.contains(head); ++head) {
      delivered.emplace_back(head, held[head]);
      if (!keep) held.erase(head);
    }
    return delivered;
  }

  std::optional<SeqRange> TakeLoss() {
    const Seqno first = head;
    while (gone.erase(head) > 0) ++head;
    if (head == first) return std::nullopt;
    return SeqRange{first, head - 1};
  }

  void Stable(Seqno seqno) {
    held.erase(held.begin(), held.upper_bound(std::min(seqno, head - 1)));
  }

  Ranges Poll(TimePoint now) {
    Ranges naks;
    for (auto& [seqno, gap] : gaps) {
      if (!gap.deadline) gap.deadline = now + kFirstDelay;
      if (gap.deadline <= now && gap.asked_by_other) {
        gap.deadline = *std::exchange(gap.asked_by_other, std::nullopt) +
                       kDelays.at(gap.naks == 0 ? 0 : gap.naks - 1);
      }
      if (gap.deadline > now) continue;
      if (gap.naks == kDelays.size()) {
        gone.insert(seqno);
      } else {
        gap.deadline = now + kDelays.at(gap.naks++);
        AppendTo(naks, seqno);
      }
    }
    std::erase_if(gaps, [&](auto& gap) { return gone.contains(gap.first); });
    return naks;
  }

  Seqno capacity;
  Seqno head;
  Seqno tail;
  Seqno received;
  std::map<Seqno, std::string> held;
  std::map<Seqno, Gap> gaps;
  std::set<Seqno> gone;
};

class ModelTest : public testing::TestWithParam<int>, RetransmitCommand {
 protected:
  Seqno Draw(Seqno lo, Seqno hi) {
    return std::uniform_int_distribution<Seqno>(lo, hi)(random_);
  }
  Seqno AnySeqno() {
    return Draw(model_.Low() - 5, std::max(model_.tail, model_.head) + reach_);
  }
  SeqRange AnyRange() {
    const Seqno first = AnySeqno();
    return {first, first + Draw(-2, reach_)};
  }

  void Retransmit(SenderId, std::span<const SeqRange> missing) override {
    naks_.assign(missing.begin(), missing.end());
  }

  void AddRun() {
    Seqno seqno = Draw(0, 1) == 0 ? AnySeqno() : model_.Contiguous() + 1;
    for (const Seqno end = seqno + Draw(1, reach_); seqno < end; ++seqno) {
      if (Draw(0, 9) == 0) continue;
      const std::string message =
          "too long to be stored inline " + std::to_string(++serial_);
      ASSERT_EQ(window_.Add(seqno, message), model_.Add(seqno, message));
    }
  }

  void Deliver() {
    Messages delivered;
    const auto record = [&](Seqno seqno, const std::string& message) {
      delivered.emplace_back(seqno, message);
    };
    const bool keep = Draw(0, 2) > 0;
    const bool all = Draw(0, 1) > 0;
    if (all) {
      const auto count = keep ? window_.Drain(record) : window_.TakeAll(record);
      ASSERT_EQ(count, delivered.size());
    } else if (!keep) {
      if (const auto message = window_.Take()) record(model_.head, *message);
    } else if (const std::string* message = window_.Remove()) {
      record(model_.head, *message);
    }
    ASSERT_EQ(delivered, model_.Deliver(all ? SIZE_MAX : 1, keep));
  }

  void Query() {
    const SeqRange range = AnyRange();
    Messages expected;
    for (const auto& [seqno, message] : model_.held) {
      if (seqno > range.first && seqno <= range.last) {
        expected.emplace_back(seqno, message);
      }
    }
    const auto view = window_.GetMessagesInRange(range.first, range.last);
    ASSERT_EQ(Messages(view.begin(), view.end()), expected);
    ASSERT_EQ(window_.Get(range.first) != nullptr,
              model_.held.contains(range.first));
  }

  void Step() {
    const Seqno choice = Draw(0, 999);
    const SeqRange range = AnyRange();
    if (choice < 300) {
      AddRun();
    } else if (choice < 500) {
      Deliver();
    } else if (choice < 700) {
      now_ += Draw(0, 2000) * 1us;
      naks_.clear();
      window_.Poll(now_);
      ASSERT_EQ(naks_, model_.Poll(now_));
    } else if (choice < 780) {
      ASSERT_EQ(window_.TakeLoss(), model_.TakeLoss());
    } else if (choice < 850) {
      window_.Stable(range.last);
      model_.Stable(range.last);
    } else if (choice < 900) {
      window_.HoldBack(range, now_);
      model_.HoldBack(range, now_);
    } else if (choice < 920) {
      window_.NoteSent(range.last);
      model_.NoteSent(range.last);
    } else if (choice < 940) {
      window_.MarkGone(range);
      model_.MarkGone(range);
    } else if (choice < 990) {
      Query();
    } else if (choice < 999) {
      window_.ShrinkToFit();
    } else {
      window_.Reset(range.first);
      model_ = Model(range.first, capacity_);
    }
  }

  void CompareMarks() {
    ASSERT_EQ(window_.Size(), model_.held.size());
    ASSERT_EQ(window_.GetHighestDelivered(), model_.head - 1);
    ASSERT_EQ(window_.GetHighestReceived(), model_.received);
    ASSERT_EQ(window_.GetHighestContiguous(), model_.Contiguous());
    Ranges missing;
    TimePoint needed = TimePoint::max();
    for (const auto& [seqno, gap] : model_.gaps) {
      AppendTo(missing, seqno);
      needed = std::min(needed, gap.deadline.value_or(now_));
    }
    ASSERT_EQ(window_.GetMissing(), missing);
    ASSERT_EQ(window_.NextDeadline().has_value(), !missing.empty());
    ASSERT_LE(window_.NextDeadline().value_or(needed), needed);
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  const Seqno reach_ = Seqno{2} << Draw(0, 6);
  const Seqno capacity_ = Draw(1, 12 * reach_);
  const Seqno start_ = Draw(-300, 300);
  Model model_{start_, capacity_};
  NakReceiverWindow<std::string> window_{
      0,
      *this,
      start_,
      {.capacity = static_cast<std::size_t>(capacity_),
       .timing = {.first_delay = kFirstDelay,
                  .backoff = *BackoffPolicy::Create(
                      {.strategy = BackoffStrategy::kList,
                       .delays = {kDelays.begin(), kDelays.end()},
                       .max_delays = kDelays.size()})}}};
  TimePoint now_;
  Ranges naks_;
  int serial_ = 0;
};

TEST_P(ModelTest, WindowAgreesWithAMap) {
  for (int step = 0; step < 3000; ++step) {
    ASSERT_NO_FATAL_FAILURE(Step()) << "step " << step << ", " << window_;
    // Queries bring lazy marks up to date, so they must not follow every step.
    if (Draw(0, 3) > 0) continue;
    ASSERT_NO_FATAL_FAILURE(CompareMarks()) << "step " << step;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, ModelTest, testing::Range(0, 24));

}  // namespace
}  // namespace nakwin
