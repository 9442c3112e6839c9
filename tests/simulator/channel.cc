#include "simulator/channel.h"

#include <algorithm>

namespace nakwin::sim {
namespace {

constexpr std::size_t kIpAndUdpHeaders = 28;

bool Happens(double chance, BackoffRandom& random) {
  return chance > 0 && Uniform(random) < chance;
}

Duration UpTo(Duration longest, BackoffRandom& random) {
  return std::chrono::duration_cast<Duration>(longest * Uniform(random));
}

Duration TimeToSend(std::size_t bytes, double bits_per_second) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(
      8 * static_cast<double>(bytes) / bits_per_second));
}

}  // namespace

bool Channel::HasRoom(std::size_t bytes, TimePoint now) const {
  return busy_until - now <= TimeToSend(queue_bytes - bytes, bits_per_second);
}

absl::InlinedVector<TimePoint, 2> Channel::Carry(std::size_t bytes,
                                                 TimePoint now,
                                                 BackoffRandom& random) {
  bytes_offered += bytes + kIpAndUdpHeaders;
  if (!HasRoom(bytes, now)) return {};
  busy_until = std::max(busy_until, now) +
               TimeToSend(bytes + kIpAndUdpHeaders, bits_per_second);
  in_burst = in_burst ? !Happens(1 / burst_length, random)
                      : Happens(burst_loss, random);
  if (in_burst || Happens(loss, random)) return {};

  last_exit = std::max(last_exit, busy_until + delay + UpTo(jitter, random));
  absl::InlinedVector<TimePoint, 2> exits = {last_exit};
  if (Happens(reordering, random)) exits.front() += UpTo(reorder_delay, random);
  if (Happens(duplication, random))
    exits.push_back(last_exit + UpTo(reorder_delay, random));
  return exits;
}

}  // namespace nakwin::sim
