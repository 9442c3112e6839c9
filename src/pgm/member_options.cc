#include "nakwin/pgm/member_options.h"

#include <chrono>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "pgm/option_check.h"

namespace nakwin {

absl::Status Validate(const MemberOptions& options) {
  using pgm::CheckOption;
  using Seconds = std::chrono::duration<double>;
  constexpr double kDay = 86400;

  absl::Status status = Validate(options.policy);
  status.Update(
      CheckOption("window_bytes", options.window_bytes, 64 << 10, 1 << 30));
  status.Update(
      CheckOption("max_message_size", options.max_message_size, 1, 1 << 30));
  status.Update(CheckOption("max_senders", options.max_senders, 1, 1 << 16));
  status.Update(
      CheckOption("max_receivers", options.max_receivers, 1, 1 << 16));
  status.Update(CheckOption("min_receivers", options.min_receivers, 0,
                            options.max_receivers));
  status.Update(CheckOption("linger, in seconds,",
                            Seconds(options.linger).count(), 0, kDay));
  if (options.packet_size) {
    status.Update(CheckOption("packet_size", *options.packet_size,
                              pgm::kSmallestMtu, 9216));
  }
  if (options.max_rate) {
    status.Update(CheckOption("max_rate, in bytes a second,", *options.max_rate,
                              1000, 1e12));
  }
  if (options.evict_after) {
    status.Update(CheckOption("evict_after, in seconds,",
                              Seconds(*options.evict_after).count(), 0.001,
                              kDay));
  }
  return status;
}

}  // namespace nakwin
