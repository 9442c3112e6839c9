// One member of the soak, which sends steadily and checks all that it receives.

#ifndef NAKWIN_TESTS_LAB_SOAK_MEMBER_H_
#define NAKWIN_TESTS_LAB_SOAK_MEMBER_H_

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "nakwin/time.h"

namespace nakwin::test {

inline constexpr int kSoakMembers = 5;
inline constexpr Duration kSoakTimeout = std::chrono::seconds(2);

// Totals over all members, in memory that their processes share.
struct SoakTotals {
  std::atomic<std::uint64_t> messages;
  std::atomic<std::uint64_t> bytes;
  std::atomic<std::uint64_t> skipped;  // Messages in gaps that were reported.
  std::atomic<std::uint64_t> timeouts;
  std::atomic<std::uint64_t> violations;  // Each is also printed.
  // What each host's member has allocated and not freed.
  std::array<std::atomic<std::size_t>, kSoakMembers> heap_bytes;
};

// Leaves on SIGTERM. Otherwise it ends its stream at `end`, and leaves once it
// has the final message of every other member.
void RunSoakMember(std::size_t host, TimePoint end, SoakTotals& totals);

}  // namespace nakwin::test

#endif  // NAKWIN_TESTS_LAB_SOAK_MEMBER_H_
