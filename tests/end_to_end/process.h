// A bash command in a session of its own. The test feeds its standard input,
// and its standard error is kept. Whatever still runs dies with this object.

#ifndef NAKWIN_TESTS_END_TO_END_PROCESS_H_
#define NAKWIN_TESTS_END_TO_END_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace nakwin {

// Polls, for longer than a loaded machine needs.
bool Eventually(const std::function<bool()>& condition);

class Process {
 public:
  explicit Process(const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void Feed(std::string_view input) const;
  void EndInput() const;
  void Signal(int signal) const;

  bool IsRunning();
  // These wait, and on failure show the command and its standard error.
  testing::AssertionResult Says(const std::string& pattern) const;
  // A signal counts as 128 plus its number.
  testing::AssertionResult Exits(int status, const std::string& saying = "");

  std::string log() const;
  // Once it has exited.
  std::int64_t peak_kilobytes() const { return peak_kilobytes_; }

 private:
  bool LogMatches(const std::string& pattern) const;
  testing::AssertionResult Complain(const std::string& complaint) const;

  std::string command_;
  int input_ = -1;
  int log_ = -1;
  pid_t pid_ = -1;
  std::optional<int> status_;
  std::int64_t peak_kilobytes_ = 0;
};

}  // namespace nakwin

#endif  // NAKWIN_TESTS_END_TO_END_PROCESS_H_
