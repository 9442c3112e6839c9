// Runs nakcast in a directory and a multicast group that are the test's own.

#ifndef NAKWIN_TESTS_END_TO_END_NAKCAST_FIXTURE_H_
#define NAKWIN_TESTS_END_TO_END_NAKCAST_FIXTURE_H_

#include <cstddef>
#include <deque>
#include <string>

#include "end_to_end/process.h"
#include "gtest/gtest.h"
#include "nakcast/scratch.h"

namespace nakwin {

// For tests that wait for a peer to time out.
inline constexpr char kShortTimeout[] = " --inactivity-timeout 1500ms ";

std::string RandomBytes(std::size_t size);
// "PREFIX1\n" to "PREFIXcount\n".
std::string NumberedLines(const std::string& prefix, int count);

class NakcastFixture : public testing::Test, public nakcast::ScratchDirectory {
 protected:
  // In a script, `send` and `recv` are nakcast in the test's group, and take
  // the place of the shell that runs them. So does `nakcast`, bare.
  Process& Start(const std::string& script);
  // The same on a host of the lab, where they use eth0.
  Process& StartOn(int host, const std::string& script);

  // Once `script` has joined the group.
  Process& StartWaiting(const std::string& script);

  testing::AssertionResult Holds(const std::string& name,
                                 const std::string& contents) const;
  testing::AssertionResult ComesToHold(const std::string& name,
                                       const std::string& contents) const;

 private:
  static std::string NewGroup();
  std::string Prelude(const std::string& launcher,
                      const std::string& interface) const;

  std::string group_ = NewGroup();
  std::deque<Process> processes_;
};

}  // namespace nakwin

#endif  // NAKWIN_TESTS_END_TO_END_NAKCAST_FIXTURE_H_
