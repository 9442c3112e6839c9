#include <array>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <map>
#include <optional>
#include <string>

#include "gtest/gtest.h"
#include "net/peer.h"

namespace nakwin::test {
namespace {

namespace asio = boost::asio;

constexpr std::size_t kMembers = 3;
constexpr std::size_t kMessages = 2000;

// Sends numbered messages, and leaves once every stream is confirmed.
class StrandedMember {
 public:
  StrandedMember(asio::thread_pool& pool, const GroupOptions& options)
      : strand_(asio::make_strand(pool)),
        group_(Group::Join(strand_, options).value()) {
    asio::post(strand_, [this] {
      Send();
      Receive();
    });
  }

  const std::map<MemberId, std::size_t>& received() const { return received_; }

 private:
  static std::string Text(std::size_t number) {
    return RandomText(number % 700, number);
  }

  void Expect(ErrorCode error) const {
    EXPECT_TRUE(strand_.running_in_this_thread());
    EXPECT_EQ(error, ErrorCode());
  }

  void Send() {
    if (sent_ == kMessages) {
      return group_.AsyncFinish([this](ErrorCode error) {
        Expect(error);
        NoteStreamEnded();
      });
    }
    text_ = Text(sent_++);
    group_.AsyncSend(text_, [this](ErrorCode error) {
      Expect(error);
      Send();
    });
  }

  void Receive() {
    group_.AsyncReceive(batch_, [this](ErrorCode error) {
      if (error) return;
      Expect(error);
      for (const Message message : batch_) {
        EXPECT_EQ(message.text(), Text(received_[batch_.sender()]++));
      }
      if (batch_.event() &&
          batch_.event()->kind == Event::Kind::kSenderFinished) {
        NoteStreamEnded();
      }
      Receive();
    });
  }

  void NoteStreamEnded() {
    if (++streams_ended_ < kMembers) return;
    group_.AsyncLeave([this](ErrorCode error) { Expect(error); });
  }

  asio::strand<asio::thread_pool::executor_type> strand_;
  Group group_;
  std::string text_;
  Batch batch_;
  std::size_t sent_ = 0;
  std::size_t streams_ended_ = 0;
  std::map<MemberId, std::size_t> received_;
};

TEST(GroupThreads, MembersOnStrandsShareAPoolOfThreads) {
  GroupOptions options = OwnLoopbackGroup(22000);
  options.min_receivers = kMembers - 1;
  options.simulated_loss = 0.05;
  asio::thread_pool pool(4);
  std::array<std::optional<StrandedMember>, kMembers> members;
  for (auto& member : members) member.emplace(pool, options);
  pool.join();

  for (const auto& member : members) {
    EXPECT_EQ(member->received().size(), kMembers - 1);
    for (const auto& [sender, count] : member->received()) {
      EXPECT_EQ(count, kMessages);
    }
  }
}

}  // namespace
}  // namespace nakwin::test
