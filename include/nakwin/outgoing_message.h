// A view of a message to send. Text, bytes and spans of parts convert to it.

#ifndef NAKWIN_OUTGOING_MESSAGE_H_
#define NAKWIN_OUTGOING_MESSAGE_H_

#include <concepts>
#include <span>
#include <string_view>

#include "nakwin/pgm/batch.h"
#include "nakwin/pgm/policy.h"

namespace nakwin {

class OutgoingMessage {
 public:
  OutgoingMessage() = default;

  // NOLINTBEGIN(google-explicit-constructor): a view, like std::span.
  template <std::convertible_to<std::string_view> Text>
  OutgoingMessage(const Text& text) : body_(AsBytes(text)) {}

  template <std::convertible_to<Bytes> Body>
  OutgoingMessage(const Body& body) : body_(body) {}

  // A ZeroMQ multipart message. No parts make an empty message.
  template <std::convertible_to<std::span<const Bytes>> Parts>
  OutgoingMessage(const Parts& parts) : parts_(parts) {}
  // NOLINTEND(google-explicit-constructor)

  // The same message, repeated on its own schedule until it is acknowledged.
  OutgoingMessage With(const Retransmission& retransmission) const {
    OutgoingMessage copy = *this;
    copy.retransmission_ = &retransmission;
    return copy;
  }

  std::span<const Bytes> parts() const {
    return parts_.empty() ? std::span(&body_, 1) : parts_;
  }
  const Retransmission* retransmission() const { return retransmission_; }

 private:
  Bytes body_;
  std::span<const Bytes> parts_;
  const Retransmission* retransmission_ = nullptr;
};

}  // namespace nakwin

#endif  // NAKWIN_OUTGOING_MESSAGE_H_
