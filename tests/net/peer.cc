#include "net/peer.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iostream>
#include <map>
#include <stdexcept>
#include <utility>

namespace nakwin::test {

using namespace std::chrono_literals;

std::string RandomText(std::size_t size, std::uint64_t seed) {
  BackoffRandom random(seed);
  std::string text(size, '\0');
  for (std::size_t i = 0; i < size; i += sizeof seed) {
    const std::uint64_t bits = random();
    std::memcpy(&text[i], &bits, std::min(sizeof bits, size - i));
  }
  return text;
}

Messages MixedMessages(std::size_t count, std::uint64_t seed) {
  BackoffRandom random(seed);
  Messages messages(count);
  for (std::size_t i = 0; i < count; ++i) {
    messages[i].resize(i % 10 == 3 ? 3 : 1);
    for (std::string& part : messages[i]) {
      const std::size_t size = random() % 8 == 0 ? 0 : random() % 2000;
      part = RandomText(i % 200 == 50 ? 100'000 : size, random());
    }
  }
  return messages;
}

testing::AssertionResult Same(const Messages& actual,
                              const Messages& expected) {
  if (actual == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << actual.size() << " messages for " << expected.size()
         << " expected, differing from number "
         << std::ranges::mismatch(actual, expected).in1 - actual.begin();
}

GroupOptions OwnLoopbackGroup(int first_port) {
  const int line =
      testing::UnitTest::GetInstance()->current_test_info()->line();
  GroupOptions options;
  options.group = "239.192.78.1:" + std::to_string(first_port + line);
  options.ttl = 0;
  return options;
}

void Completion::operator()(ErrorCode result) const {
  EXPECT_FALSE(done()) << "an operation completed twice";
  *result_ = result;
}

void Loop::RunUntil(const std::function<bool()>& condition) {
  const TimePoint limit = Clock::now() + 30s;
  while (!condition()) {
    if (Clock::now() > limit) throw std::runtime_error("waited in vain");
    context_.restart();
    context_.run_one_for(1ms);
  }
}

void Loop::RunFor(Duration duration) {
  const TimePoint end = Clock::now() + duration;
  RunUntil([&] { return Clock::now() >= end; });
}

ErrorCode Loop::Await(const Completion& completion) {
  RunUntil([&] { return completion.done(); });
  return *completion.result();
}

struct Peer::State : std::enable_shared_from_this<State> {
  explicit State(Group joined) : group(std::move(joined)) {}

  void Read() {
    group.AsyncReceive(batch, [self = shared_from_this()](ErrorCode error) {
      if (error) return;
      self->Keep();
      self->Read();
    });
  }

  void Keep() {
    for (const Message message : batch) {
      Parts& parts = messages[batch.sender()].emplace_back();
      for (const Bytes part : message.parts()) parts.emplace_back(AsText(part));
    }
    message_count += batch.size();
    if (batch.event()) events.push_back(*batch.event());
  }

  Group group;
  Batch batch;
  std::map<MemberId, Messages> messages;
  std::size_t message_count = 0;
  std::vector<Event> events;
};

Peer::Peer(Loop& loop, const GroupOptions& options, Reading reading)
    : loop_(loop),
      state_(std::make_shared<State>(
          Group::Join(loop.context().get_executor(), options).value())) {
  if (reading == kReads) StartReading();
}

Peer::~Peer() {
  if (state_ == nullptr) return;
  state_->group.Close();
  if (!testing::Test::HasFailure() && std::uncaught_exceptions() == 0) return;
  std::cout << "member " << std::hex << state_->group.id() << std::dec
            << " got " << state_->message_count << " messages, and:\n";
  for (const Event& event : state_->events) {
    std::cout << "  " << ToString(event) << '\n';
  }
}

Group& Peer::group() const { return state_->group; }

void Peer::StartReading() { state_->Read(); }

void Peer::Send(const Messages& messages) const {
  struct Held {
    Parts parts;
    std::vector<Bytes> views{};
  };
  for (const Parts& parts : messages) {
    const auto held = std::make_shared<Held>(Held{parts});
    for (const std::string& part : held->parts) {
      held->views.push_back(AsBytes(part));
    }
    group().AsyncSend(held->views, [held](ErrorCode error) {
      EXPECT_TRUE(!error || error == boost::asio::error::operation_aborted)
          << error.message();
    });
  }
}

Completion Peer::Flush() const {
  Completion completion;
  group().AsyncFlush(completion);
  return completion;
}

Completion Peer::Finish() const {
  Completion completion;
  group().AsyncFinish(completion);
  return completion;
}

Completion Peer::Leave() const {
  Completion completion;
  group().AsyncLeave(completion);
  return completion;
}

const Messages& Peer::messages(MemberId sender) const {
  static const Messages kNone;
  const auto found = state_->messages.find(sender);
  return found == state_->messages.end() ? kNone : found->second;
}

const Messages& Peer::messages() const {
  EXPECT_LE(state_->messages.size(), 1U) << "there are several senders";
  return messages(state_->messages.empty() ? 0
                                           : state_->messages.begin()->first);
}

std::vector<Event> Peer::events(Event::Kind kind) const {
  std::vector<Event> found = state_->events;
  std::erase_if(found, [&](const Event& event) { return event.kind != kind; });
  return found;
}

Event Peer::Await(Event::Kind kind) {
  loop_.RunUntil([&] { return !events(kind).empty(); });
  return events(kind).front();
}

void Peer::AwaitMessages(std::size_t count) {
  loop_.RunUntil([&] { return state_->message_count >= count; });
}

void Peer::AwaitReceivers(std::size_t count) {
  loop_.RunUntil([&] { return group().receivers().size() >= count; });
}

}  // namespace nakwin::test
