// Interrupt moderation, as a network card does it. While data pours in, being
// woken for each few datagrams costs both ends more than the datagrams do, so
// the reader naps and takes larger batches. Light traffic never waits.

#ifndef NAKWIN_NET_MODERATOR_H_
#define NAKWIN_NET_MODERATOR_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>

#include "nakwin/time.h"

namespace nakwin::net {

class Moderator {
 public:
  // No nap lets more than a quarter of `room` bytes pile up.
  explicit Moderator(std::size_t room) : room_(room) {}

  void Count(std::size_t bytes) { bytes_ += bytes; }

  // The socket is empty. Returns when to look again, or nothing to be woken.
  std::optional<TimePoint> Nap(TimePoint now) {
    const Duration elapsed = now - since_;
    if (!napping_ && bytes_ < kPouring && elapsed < kLongestNap)
      return std::nullopt;
    const auto bytes = static_cast<double>(std::exchange(bytes_, 0));
    since_ = now;
    napping_ = kLongestNap * bytes >= elapsed * double{kPouring};
    if (!napping_ || bytes == 0) return std::nullopt;
    const auto time_to_fill = elapsed * (static_cast<double>(room_) / bytes);
    return now + std::min(kLongestNap, std::chrono::duration_cast<Duration>(
                                           time_to_fill / 4));
  }

 private:
  static constexpr Duration kLongestNap = std::chrono::microseconds(400);
  // Bytes in that time: about 500 Mbit/s.
  static constexpr std::size_t kPouring = 24'000;

  std::size_t room_;
  std::size_t bytes_ = 0;
  TimePoint since_{};
  bool napping_ = false;
};

}  // namespace nakwin::net

#endif  // NAKWIN_NET_MODERATOR_H_
