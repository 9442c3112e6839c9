// The boundary between the passive protocol and whatever moves its datagrams.

#ifndef NAKWIN_PGM_TRANSPORT_H_
#define NAKWIN_PGM_TRANSPORT_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "nakwin/pgm/address.h"
#include "nakwin/pgm/batch.h"

namespace nakwin::pgm {

// What a member must know of its place on the network.
struct Link {
  Endpoint group{};
  Address local{};
  // Where this member's own unicast datagrams arrive.
  std::uint16_t feedback_port = 0;
  std::size_t mtu = 1500;
  // IP and UDP headers.
  std::size_t header_overhead = 28;
  // What the host can queue while the member is not running.
  std::size_t receive_buffer_bytes = 0;
};

struct Datagram {
  Bytes bytes;
  Address from{};
  // It came to this host's address at the group's port, which all of the
  // host's senders share.
  bool on_shared_port = false;
};

// No call may block or call back into the member, and the bytes last only for
// the call.
class Transport {
 public:
  virtual ~Transport() = default;

  // Returns how many packets, from the first, were taken.
  virtual std::size_t Multicast(std::span<const Bytes> packets) = 0;
  virtual void Unicast(const Endpoint& to, Bytes packet) = 0;
  // To the members of `group` on this host.
  virtual void Relay(const Address& group, Bytes packet) = 0;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_TRANSPORT_H_
