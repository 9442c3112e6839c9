// A ZeroMQ socket on a host of the lab, connected over epgm:// to nakwin's
// default group. No call blocks, and one that fails throws.

#ifndef NAKWIN_TESTS_INTEROP_ZEROMQ_H_
#define NAKWIN_TESTS_INTEROP_ZEROMQ_H_

#include <memory>

#include "net/peer.h"

namespace nakwin::test {

class ZeroMq {
 public:
  enum Type : std::uint8_t { kPublisher, kSubscriber };

  ZeroMq(int host, Type type);

  void Send(const Messages& messages);
  // All that has arrived so far.
  Messages& Received();

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  Handle context_;
  Handle socket_;
  Messages received_;
};

}  // namespace nakwin::test

#endif  // NAKWIN_TESTS_INTEROP_ZEROMQ_H_
