// How a member behaves. The defaults lose nothing and need no tuning.

#ifndef NAKWIN_PGM_MEMBER_OPTIONS_H_
#define NAKWIN_PGM_MEMBER_OPTIONS_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "nakwin/pgm/policy.h"
#include "nakwin/time.h"

namespace nakwin {

enum class Role : std::uint8_t { kSendAndReceive, kSendOnly, kReceiveOnly };

// Where to begin in a stream that is already running.
enum class StartAt : std::uint8_t { kOldestHeld, kLiveEdge };

struct MemberOptions {
  Role role = Role::kSendAndReceive;
  Policy policy{};

  // Bytes of packets kept for our stream, and for each sender's.
  std::size_t window_bytes = std::size_t{32} << 20;
  // The parts of a multipart message count together, with 10 bytes for each
  // part after the first.
  std::size_t max_message_size = std::size_t{64} << 20;

  // Sending.

  // Data waits until this many receivers have joined.
  std::size_t min_receivers = 0;
  std::size_t max_receivers = 4096;
  // Bytes a second. While no receiver acknowledges there is nothing to follow,
  // so the stream goes at this rate, or at 100 Mbit/s if it is unset.
  std::optional<double> max_rate{};
  // Evicts a receiver that is this far behind while the window is full. Unset,
  // the sender waits for it.
  std::optional<Duration> evict_after{};
  // How long to go on repairing after the end of the stream, for receivers
  // that cannot acknowledge.
  Duration linger{};
  // IP packet size. Unset, the smaller of the link's MTU and 1,500.
  std::optional<std::size_t> packet_size{};
  std::uint32_t first_seqno = 0;

  // Receiving.

  StartAt start_at = StartAt::kOldestHeld;
  // Further senders are not acknowledged until one of these has ended. This
  // bounds the memory of all windows together.
  std::size_t max_senders = 128;
  // The application calls Confirm for each stream. Otherwise the verdict goes
  // out when it receives the kSenderFinished event: complete, unless part of
  // the stream was lost.
  bool manual_verdict = false;

  // Fixes the member's id and all its random delays, so it must differ between
  // members and between runs.
  std::optional<std::uint64_t> seed{};
};

// The error names the option and the values allowed.
absl::Status Validate(const MemberOptions& options);

}  // namespace nakwin

#endif  // NAKWIN_PGM_MEMBER_OPTIONS_H_
