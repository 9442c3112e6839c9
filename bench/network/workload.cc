// Sends or receives a file or generated messages over a Link. With messages it
// checks every byte and prints its times, in nanoseconds, as a line of JSON.

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <random>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "link.h"

ABSL_FLAG(std::string, address, "", "This host's address on eth0");
ABSL_FLAG(int, send_as, -1, "This sender's number, from 0; receive if unset");
ABSL_FLAG(std::size_t, senders, 1, "How many senders there are");
ABSL_FLAG(std::size_t, receivers, 1, "How many receivers there are");
ABSL_FLAG(std::size_t, count, 0, "Messages from each sender");
ABSL_FLAG(std::size_t, size, 32, "Bytes in a message: 0, or 16 and more");
ABSL_FLAG(int, interval_us, 0, "Pace the messages and measure their latency");
ABSL_FLAG(bool, busy_poll, false, "Spin instead of sleeping");
ABSL_FLAG(std::string, file, "", "Send this file in messages, or write it");

namespace nakwin::bench {

void Fail(std::string_view reason) {
  std::cerr << reason << '\n';
  std::_Exit(EXIT_FAILURE);  // A link's threads may still be running.
}

void CheckCall(const char* name, std::ptrdiff_t result) {
  if (result < 0) Fail(absl::StrFormat("%s: %s", name, std::strerror(errno)));
}

namespace {

struct Workload {
  int send_as = absl::GetFlag(FLAGS_send_as);
  std::size_t senders = absl::GetFlag(FLAGS_senders);
  std::size_t count = absl::GetFlag(FLAGS_count);
  std::size_t size = absl::GetFlag(FLAGS_size);
  std::chrono::microseconds interval{absl::GetFlag(FLAGS_interval_us)};
  std::string file = absl::GetFlag(FLAGS_file);

  bool paced() const { return interval.count() > 0; }
};

// Overwrites the start of every message that is not empty.
struct Header {
  std::uint32_t sender = 0;
  std::uint32_t index = 0;
  std::int64_t sent_at = 0;  // Only when paced, as the clock takes time.
};

std::int64_t Nanoseconds(Clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

// The same in every process.
std::string Pattern(std::size_t size) {
  std::string pattern(size, 0);
  std::ranges::generate(pattern, std::minstd_rand());
  return pattern;
}

void SendMessages(const Workload& work, Link& link) {
  constexpr std::size_t kBurstBytes = 256 << 10;
  const std::size_t burst = 1 + kBurstBytes / (work.size + sizeof(Header));
  std::string message = Pattern(work.size);
  Header header{.sender = static_cast<std::uint32_t>(work.send_as)};
  const Clock::time_point start = Clock::now();
  std::cout << R"({"start": )" << Nanoseconds(start) << '}' << std::endl;

  while (header.index < work.count) {
    const std::size_t end =
        std::min(work.count, header.index + (work.paced() ? 1 : burst));
    if (work.paced()) header.sent_at = Nanoseconds(Clock::now());
    for (; header.index < end; ++header.index) {
      if (work.size > 0) std::memcpy(message.data(), &header, sizeof header);
      link.Send(message);
    }
    link.WorkUntil(start + header.index * work.interval);
  }
}

// Holds each message against the pattern and each sender's order.
class Checker {
 public:
  Checker(const Workload& work, bool reliable)
      : pattern_(Pattern(work.size)),
        next_(work.senders),
        reliable_(reliable) {}

  Header Check(std::string_view message) {
    Header header;
    if (message.size() != pattern_.size()) Fail("a message has the wrong size");
    if (message.empty()) return header;
    std::memcpy(&header, message.data(), sizeof header);
    if (header.sender >= next_.size() ||
        !pattern_.ends_with(message.substr(sizeof header))) {
      Fail("a message has wrong bytes");
    }
    if (reliable_ && header.index != next_[header.sender]++) {
      Fail("a message is missing or out of order");
    }
    return header;
  }

 private:
  std::string pattern_;
  std::vector<std::uint32_t> next_;
  bool reliable_;
};

void ReceiveMessages(const Workload& work, Link& link) {
  Checker checker(work, link.reliable());
  std::vector<std::int64_t> latencies;
  if (work.paced()) latencies.reserve(work.count);
  std::size_t received = 0;
  const auto deliver = [&](std::string_view message) {
    const std::int64_t sent_at = checker.Check(message).sent_at;
    if (work.paced()) latencies.push_back(Nanoseconds(Clock::now()) - sent_at);
    ++received;
  };
  Clock::time_point end;
  while (received < work.count * work.senders && link.Receive(deliver)) {
    end = Clock::now();
  }

  std::ranges::sort(latencies);
  const auto percentile = [&](std::size_t percent) {
    return latencies.empty() ? 0 : latencies[latencies.size() * percent / 100];
  };
  std::cout << absl::StreamFormat(
                   R"({"messages": %d, "end": %d, "p50": %d, "p99": %d})",
                   received, Nanoseconds(end), percentile(50), percentile(99))
            << std::endl;
}

void SendFile(const Workload& work, Link& link) {
  std::ifstream file(work.file, std::ios::binary);
  std::string chunk(work.size, 0);
  for (std::size_t sent = 0; sent < work.count; ++sent) {
    if (!file.read(chunk.data(), std::ssize(chunk)))
      Fail("cannot read the file");
    link.Send(chunk);
  }
}

void ReceiveFile(const Workload& work, Link& link) {
  std::ofstream file(work.file, std::ios::binary);
  std::size_t received = 0;
  const auto deliver = [&](std::string_view chunk) {
    file << chunk;
    ++received;
  };
  while (received < work.count) {
    if (!link.Receive(deliver)) Fail("the file is incomplete");
  }
  if (!file.flush()) Fail("cannot write the file");
}

void Run() {
  const Workload work;
  if (work.size > 0 && work.size < sizeof(Header)) {
    Fail("--size must be 0, or 16 and more");
  }
  const bool sending = work.send_as >= 0;
  const std::unique_ptr<Link> link =
      OpenLink({.sending = sending,
                .host_address = absl::GetFlag(FLAGS_address),
                .receivers = absl::GetFlag(FLAGS_receivers),
                .message_size = work.size,
                .busy_poll = absl::GetFlag(FLAGS_busy_poll)});
  if (!sending) {
    work.file.empty() ? ReceiveMessages(work, *link) : ReceiveFile(work, *link);
    return;
  }
  work.file.empty() ? SendMessages(work, *link) : SendFile(work, *link);
  while (true) link->Linger();
}

}  // namespace
}  // namespace nakwin::bench

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  nakwin::bench::Run();
}
