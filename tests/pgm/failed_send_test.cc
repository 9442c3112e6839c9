// A program of its own, because it replaces the global allocator.

#include <cstdlib>
#include <new>

#include "pgm/scenario.h"

namespace {

int allocations_until_failure = -1;

}  // namespace

void* operator new(std::size_t size) {
  void* const memory =
      allocations_until_failure-- == 0 ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace nakwin::pgm {
namespace {

class FailedSend : public Scenario {};

TEST_F(FailedSend, LeavesNoHoleAndNoPartOfItsMessage) {
  Host& sender = AddSender();
  Host& receiver = AddReceiver();
  const std::string large = Numbered(1, 300'000);
  const Bytes bytes = AsBytes(large);
  const Bytes small = AsBytes("small");
  const Retransmission own;
  Strings expected;
  int failures = 0;
  for (SendResult result = SendResult::kFull; result != SendResult::kQueued;) {
    ASSERT_EQ(sender.member().Send({&small, 1}), SendResult::kQueued);
    expected.emplace_back("small");
    Member& member = sender.member();
    allocations_until_failure = failures / 2;
    try {
      result = member.Send({&bytes, 1}, failures % 2 == 0 ? nullptr : &own);
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    allocations_until_failure = -1;
  }
  expected.push_back(large);
  EXPECT_GT(failures, 2);
  EXPECT_EQ(Finish(sender), Outcome::kSucceeded);
  EXPECT_TRUE(MessagesFrom(sender, receiver) == expected);
}

}  // namespace
}  // namespace nakwin::pgm
