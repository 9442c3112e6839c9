// Groups on real sockets, driven from straight-line test code. All the peers of
// a test share one context, which runs only while the test waits.

#ifndef NAKWIN_TESTS_NET_PEER_H_
#define NAKWIN_TESTS_NET_PEER_H_

#include <boost/asio/io_context.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "nakwin/group.h"

namespace nakwin::test {

using ErrorCode = boost::system::error_code;
using Parts = std::vector<std::string>;
using Messages = std::vector<Parts>;

std::string RandomText(std::size_t size, std::uint64_t seed);

// Mostly below 2 kB, with some that are empty, multipart or of 100 kB.
Messages MixedMessages(std::size_t count, std::uint64_t seed = 0);

// Names the first difference, without printing megabytes.
testing::AssertionResult Same(const Messages& actual, const Messages& expected);

// A loopback group with a port that only the running test has: `first_port`
// plus the test's line in its file.
GroupOptions OwnLoopbackGroup(int first_port);

// A handler whose copies share the result.
class Completion {
 public:
  void operator()(ErrorCode result) const;

  const std::optional<ErrorCode>& result() const { return *result_; }
  bool done() const { return result_->has_value(); }

 private:
  std::shared_ptr<std::optional<ErrorCode>> result_ =
      std::make_shared<std::optional<ErrorCode>>();
};

// The waits throw, and so fail the test, after 30 s.
class Loop {
 public:
  void RunUntil(const std::function<bool()>& condition);
  void RunFor(Duration duration);
  ErrorCode Await(const Completion& completion);

  boost::asio::io_context& context() { return context_; }

 private:
  boost::asio::io_context context_;
};

// A member that keeps all that it receives.
class Peer {
 public:
  enum Reading : std::uint8_t { kReads, kDoesNotRead };

  // Throws if it cannot join.
  Peer(Loop& loop, const GroupOptions& options, Reading reading = kReads);
  Peer(Peer&&) = default;
  ~Peer();

  Group& group() const;
  Group* operator->() const { return &group(); }

  void StartReading();
  // Starts a send for each. One that fails, unless aborted, fails the test.
  void Send(const Messages& messages) const;
  Completion Flush() const;
  Completion Finish() const;
  Completion Leave() const;

  // Empty if none came from `sender`.
  const Messages& messages(MemberId sender) const;
  // Those of the only sender.
  const Messages& messages() const;
  std::vector<Event> events(Event::Kind kind) const;
  Event Await(Event::Kind kind);
  void AwaitMessages(std::size_t count);
  void AwaitReceivers(std::size_t count);

 private:
  struct State;

  Loop& loop_;
  std::shared_ptr<State> state_;  // Handlers share it.
};

}  // namespace nakwin::test

#endif  // NAKWIN_TESTS_NET_PEER_H_
