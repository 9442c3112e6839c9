// Gives the same calls to this window and to JGroups 2.12.2's, and compares.
//
// A call is a line "NAME A B". Its outcome is a line with the results, and
// after a slash the highest delivered, the highest received and the size.

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "nakwin/nak_receiver_window.h"

namespace nakwin {
namespace {

using namespace std::chrono_literals;

class JGroupsTest : public testing::Test, RetransmitCommand {
 protected:
  // Applies a call here, and notes it for JGroups.
  void Call(const std::string& name, Seqno a = 0, Seqno b = 0) {
    results_.str("");
    Apply(name, a, b);
    results_ << "/ " << window_.GetHighestDelivered() << ' '
             << window_.GetHighestReceived() << ' ' << window_.Size();
    ours_.push_back(results_.str());
    calls_.push_back(name + ' ' + std::to_string(a) + ' ' + std::to_string(b));
  }

  std::vector<std::string> AskJGroups() {
    const std::string path =
        testing::TempDir() + "nakwin-calls-" + std::to_string(getpid());
    {
      std::ofstream file(path);
      for (const std::string& call : calls_) file << call << '\n';
    }
    const std::string command = NAKWIN_JGROUPS_COMMAND " '" + path + "'";
    FILE* const java = popen(command.c_str(), "r");
    std::vector<std::string> lines(1);
    for (int c = 0; java != nullptr && (c = std::fgetc(java)) != EOF;) {
      if (c == '\n') {
        lines.emplace_back();
      } else {
        lines.back() += static_cast<char>(c);
      }
    }
    EXPECT_TRUE(java != nullptr && pclose(java) == 0) << command;
    std::filesystem::remove(path);
    lines.pop_back();
    return lines;
  }

  NakReceiverWindow<Seqno> window_{
      0, *this, 1, {.timing = RetransmitTiming::Every(1s)}};
  std::vector<std::string> calls_;
  std::vector<std::string> ours_;

 private:
  void Apply(const std::string& name, Seqno a, Seqno b) {
    const auto print = [&](Seqno, Seqno message) {
      results_ << message << ' ';
    };
    if (name == "new") window_.Reset(a);
    if (name == "add") print(a, window_.Add(a, b) == AddResult::kAdded ? 1 : 0);
    if (name == "drain") window_.Drain(print);
    if (name == "stable") window_.Stable(a);
    if (name == "remove") {
      if (const Seqno* message = window_.Remove()) print(0, *message);
    }
    if (name == "range") {
      for (auto&& [seqno, message] : window_.GetMessagesInRange(a, b)) {
        print(seqno, message);
      }
    }
    if (name == "nak") {
      window_.Poll(now_);
      window_.Poll(now_ += 1s);
    }
  }

  void Retransmit(SenderId, std::span<const SeqRange> missing) override {
    for (const auto& [first, last] : missing) {
      for (Seqno s = first; s <= last; ++s) results_ << s << ' ';
    }
  }

  std::ostringstream results_;
  TimePoint now_;
};

TEST_F(JGroupsTest, BothWindowsAgreeOnRandomCalls) {
  std::mt19937 random(1);
  const auto draw = [&](Seqno lo, Seqno hi) {
    return std::uniform_int_distribution<Seqno>(lo, hi)(random);
  };
  for (int sequence = 0; sequence < 100; ++sequence) {
    const Seqno start = draw(1, 1000);
    const Seqno reach = Seqno{2} << draw(0, 6);
    Call("new", start);
    for (Seqno step = 0; step < 1000; ++step) {
      const Seqno delivered = window_.GetHighestDelivered();
      const Seqno near = std::max(start, delivered + draw(-reach, reach));
      const Seqno choice = draw(0, 99);
      if (choice < 40) {
        Call("add", near, step);
      } else if (choice < 65) {
        Call("add", window_.GetHighestContiguous() + 1, step);
      } else if (choice < 80) {
        Call(choice < 75 ? "remove" : "drain");
      } else if (choice < 88) {
        Call("range", near - 1, near + draw(0, reach));
      } else if (choice < 95) {
        Call("stable", std::min(near, delivered));
      } else {
        Call("nak");
      }
    }
  }
  const std::vector<std::string> theirs = AskJGroups();
  ASSERT_EQ(theirs.size(), ours_.size());
  for (std::size_t i = 0; i < ours_.size(); ++i) {
    ASSERT_EQ(ours_[i], theirs[i]) << "call " << i << ": " << calls_[i];
  }
}

TEST_F(JGroupsTest, AStableThatRunsAheadIsClampedHereAndIgnoredThere) {
  Call("new", 1);
  for (Seqno seqno = 1; seqno <= 5; ++seqno) Call("add", seqno, seqno);
  for (int i = 0; i < 3; ++i) Call("remove");
  Call("stable", 4);
  EXPECT_EQ(ours_.back(), "/ 3 5 2");
  EXPECT_EQ(AskJGroups().at(ours_.size() - 1), "/ 3 5 5");
}

}  // namespace
}  // namespace nakwin
