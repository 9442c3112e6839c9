// An asynchronous operation on a Group as plain data, so that one template
// starts them all and the rest is compiled once.

#ifndef NAKWIN_INTERNAL_GROUP_REQUEST_H_
#define NAKWIN_INTERNAL_GROUP_REQUEST_H_

#include <cstdint>
#include <optional>

#include "nakwin/outgoing_message.h"
#include "nakwin/pgm/batch.h"
#include "nakwin/pgm/outcome.h"

namespace nakwin::internal {

struct GroupRequest {
  enum Kind : std::uint8_t { kSend, kFlush, kFinish, kReceive, kLeave };

  Kind kind = kSend;
  OutgoingMessage message{};
  Batch* batch = nullptr;
  // Set once a flush, finish or leave has started.
  std::optional<pgm::FlushTicket> ticket{};
};

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_GROUP_REQUEST_H_
