// What happens in a group besides messages. Events about a sender arrive in
// order with that sender's messages.

#ifndef NAKWIN_PGM_EVENT_H_
#define NAKWIN_PGM_EVENT_H_

#include <cstdint>
#include <string>

#include "nakwin/pgm/address.h"
#include "nakwin/seqno.h"

namespace nakwin {

// Names a member for one run. It is also the SenderId of that member's stream.
using MemberId = SenderId;

struct Event {
  enum class Kind : std::uint8_t {
    // A stream that this member receives.
    kSenderJoined,    // Delivery starts at packet `range.first`; see `late`.
    kLoss,            // Messages were lost with the packets `range`.
    kSenderFinished,  // The stream reached its end mark.
    kSenderTimedOut,  // The sender fell silent: the stream is incomplete.
    kSenderAborted,   // It gave up, for the reason in `detail`.
    kEvicted,         // The sender no longer serves this member.
    // The stream that this member sends.
    kReceiverJoined,
    kReceiverConfirmed,  // Its verdict: the stream is complete.
    kReceiverFailed,     // Its verdict: failed, for the reason in `detail`.
    kReceiverLeft,       // It left without a verdict.
    kReceiverEvicted,    // We stopped waiting for it.
  };

  enum class Cause : std::uint8_t {
    kNone,
    kDiscarded,  // kLoss: the sender no longer holds the packets.
    kTooLarge,   // kLoss: a message is above this member's size limit.
    kMalformed,  // kLoss: the bytes are not valid message frames.
    kAttempts,   // kLoss, kReceiverEvicted: the policy's attempts ran out.
    kSilent,     // kReceiverEvicted: the inactivity timeout passed.
    kTooSlow,    // kReceiverEvicted: it lagged for `evict_after`.
  };

  Kind kind = Kind::kSenderJoined;
  MemberId peer = 0;
  Address address{};
  Cause cause = Cause::kNone;
  SeqRange range{};
  // kSenderJoined: the start of the stream was missed.
  bool late = false;
  // The peer's own bytes. Escape them before they reach a terminal.
  std::string detail{};
};

// One line for people, with `detail` escaped.
std::string ToString(const Event& event);

// "10.0.0.2 (3f9c01aa27d4e801)": how ToString(event) names a peer.
std::string PeerName(MemberId id, const Address& address);

}  // namespace nakwin

#endif  // NAKWIN_PGM_EVENT_H_
