// How the calls on a passive member's own stream turn out.

#ifndef NAKWIN_PGM_OUTCOME_H_
#define NAKWIN_PGM_OUTCOME_H_

#include <cstdint>

#include "nakwin/seqno.h"

namespace nakwin::pgm {

enum class SendResult : std::uint8_t {
  kQueued,
  kFull,      // Try again after a Poll.
  kTooLarge,  // Above max_message_size.
  kInvalid,   // No parts, or retransmission settings that are not valid.
  kClosed,    // The stream has ended, or the member only receives.
};

enum class Outcome : std::uint8_t { kPending, kSucceeded, kFailed };

struct FlushTicket {
  Seqno last = 0;
  // Receivers' losses that earlier flushes have already answered for.
  std::uint64_t losses_reported = 0;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_OUTCOME_H_
