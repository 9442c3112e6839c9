#include "nakwin/pgm/event.h"

#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace nakwin {
namespace {

const char* Explain(Event::Cause cause) {
  switch (cause) {
    case Event::Cause::kNone:
      break;
    case Event::Cause::kDiscarded:
      return "the sender no longer holds them";
    case Event::Cause::kTooLarge:
      return "a message is above the size limit";
    case Event::Cause::kMalformed:
      return "they are not valid message frames";
    case Event::Cause::kAttempts:
      return "the retransmission attempts ran out";
    case Event::Cause::kSilent:
      return "it was silent for the inactivity timeout";
    case Event::Cause::kTooSlow:
      return "it was too slow";
  }
  return "no cause is known";
}

}  // namespace

std::string ToString(const Address& address) {
  const auto& [a, b, c, d] = address.octets;
  return absl::StrFormat("%d.%d.%d.%d", a, b, c, d);
}

std::string PeerName(MemberId id, const Address& address) {
  return absl::StrFormat("%s (%016x)", ToString(address), id);
}

std::string ToString(const Event& event) {
  std::string name = PeerName(event.peer, event.address);
  const std::string sender = "sender " + name;
  const std::string receiver = "receiver " + name;
  switch (event.kind) {
    case Event::Kind::kSenderJoined:
      return event.late
                 ? absl::StrCat(sender,
                                " joined; its stream began before packet ",
                                event.range.first, ", where we start")
                 : sender + " joined";
    case Event::Kind::kLoss:
      return absl::StrCat("lost packets ", event.range.first, " to ",
                          event.range.last, " of ", sender, ": ",
                          Explain(event.cause));
    case Event::Kind::kSenderFinished:
      return sender + " finished";
    case Event::Kind::kSenderTimedOut:
      return sender + " fell silent before the end of its stream";
    case Event::Kind::kSenderAborted:
      return sender + " gave up: " + absl::CHexEscape(event.detail);
    case Event::Kind::kEvicted:
      return sender + " evicted us";
    case Event::Kind::kReceiverJoined:
      return receiver + " joined";
    case Event::Kind::kReceiverConfirmed:
      return receiver + " confirmed";
    case Event::Kind::kReceiverFailed:
      return receiver + " failed: " + absl::CHexEscape(event.detail);
    case Event::Kind::kReceiverLeft:
      return receiver + " left";
    case Event::Kind::kReceiverEvicted:
      return receiver + " was evicted: " + Explain(event.cause);
  }
  return name;
}

}  // namespace nakwin
