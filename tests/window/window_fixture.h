// A window in virtual time, whose messages are their seqnos in words.

#ifndef NAKWIN_TESTS_WINDOW_WINDOW_FIXTURE_H_
#define NAKWIN_TESTS_WINDOW_WINDOW_FIXTURE_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "nakwin/nak_receiver_window.h"

namespace nakwin {

using Ranges = std::vector<SeqRange>;
using Seqnos = std::vector<Seqno>;

class WindowTest : public testing::Test, public RetransmitCommand {
 protected:
  using Window = NakReceiverWindow<std::string>;

  static constexpr SenderId kSender = 7;

  // Long enough to be on the heap, where a sanitizer watches it.
  static std::string Text(Seqno seqno) {
    return "the message numbered " + std::to_string(seqno);
  }

  static Seqnos SeqnosOf(const MessageView<std::string>& view) {
    Seqnos seqnos;
    for (auto&& [seqno, message] : view) {
      EXPECT_EQ(message, Text(seqno));
      seqnos.push_back(seqno);
    }
    return seqnos;
  }

  void Retransmit(SenderId sender, std::span<const SeqRange> missing) override {
    EXPECT_EQ(sender, kSender);
    naks_.emplace_back(missing.begin(), missing.end());
    if (on_nak_) on_nak_(missing);
  }

  void Remake(const WindowOptions& options, Seqno start = 1) {
    window_ = Window(kSender, *this, start, options);
  }

  AddResult Offer(Seqno seqno) { return window_.Add(seqno, Text(seqno)); }

  void Add(std::initializer_list<Seqno> seqnos) {
    for (const Seqno seqno : seqnos) ASSERT_EQ(Offer(seqno), AddResult::kAdded);
  }
  void AddRange(Seqno first, Seqno last) {
    for (Seqno seqno = first; seqno <= last; ++seqno) Add({seqno});
  }

  Seqnos Drain() {
    Seqnos seqnos;
    window_.Drain([&](Seqno seqno, const std::string& message) {
      EXPECT_EQ(message, Text(seqno));
      seqnos.push_back(seqno);
    });
    return seqnos;
  }

  // What a Poll at `time` asks for.
  Ranges PollAt(Duration time) {
    now_ = TimePoint(time);
    const std::size_t before = naks_.size();
    window_.Poll(now_);
    return naks_.size() > before ? naks_.back() : Ranges();
  }

  // Jumps from deadline to deadline, and returns the waits for `count` NAKs, or
  // for as many as there are.
  std::vector<Duration> NakSpacing(std::size_t count) {
    std::vector<Duration> waits;
    TimePoint last = now_;
    while (waits.size() < count && window_.NextDeadline()) {
      const TimePoint next = std::max(now_, *window_.NextDeadline());
      if (PollAt(next.time_since_epoch()).empty()) continue;
      waits.push_back(now_ - last);
      last = now_;
    }
    return waits;
  }

  Window window_{kSender, *this, 1, {.seed = 1}};
  TimePoint now_;
  std::vector<Ranges> naks_;
  std::function<void(std::span<const SeqRange>)> on_nak_;
};

}  // namespace nakwin

#endif  // NAKWIN_TESTS_WINDOW_WINDOW_FIXTURE_H_
