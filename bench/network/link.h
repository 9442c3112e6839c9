// One contestant's way of moving messages between the lab's hosts. A peer
// program is workload.cc and one implementation of OpenLink.

#ifndef NAKWIN_BENCH_NETWORK_LINK_H_
#define NAKWIN_BENCH_NETWORK_LINK_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace nakwin::bench {

// The lab's hosts share one kernel, so they share this clock.
using Clock = std::chrono::steady_clock;

inline constexpr const char* kGroupAddress = "239.192.0.1";
inline constexpr int kGroupPort = 7500;
inline constexpr int kSocketBufferBytes = 4 << 20;

struct LinkOptions {
  bool sending = false;
  std::string host_address;
  std::size_t receivers = 1;
  std::size_t message_size = 0;
  bool busy_poll = false;
};

class Link {
 public:
  using Deliver = absl::FunctionRef<void(std::string_view)>;

  virtual ~Link() = default;

  // May hold the message back until the next WorkUntil.
  virtual void Send(std::string_view message) = 0;

  // Sends and repairs until `time`. If that has passed, does what is ready.
  virtual void WorkUntil(Clock::time_point time) = 0;

  // Called again and again after the last message, until the process is ended.
  virtual void Linger() { WorkUntil(Clock::now() + std::chrono::seconds(1)); }

  // Waits for messages and delivers some. False means that no more will come.
  virtual bool Receive(Deliver deliver) = 0;

  // Whether every message has to arrive.
  virtual bool reliable() const { return true; }
};

// Returns once a message that is sent would be heard.
std::unique_ptr<Link> OpenLink(const LinkOptions& options);

// Ends the process with a message.
[[noreturn]] void Fail(std::string_view reason);

// Fails with errno's text if a call to the C function `name` gave this result.
void CheckCall(const char* name, std::ptrdiff_t result);

}  // namespace nakwin::bench

#endif  // NAKWIN_BENCH_NETWORK_LINK_H_
