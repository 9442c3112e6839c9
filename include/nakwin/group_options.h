// Where a Group meets the network, on top of how its member behaves.

#ifndef NAKWIN_GROUP_OPTIONS_H_
#define NAKWIN_GROUP_OPTIONS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "nakwin/pgm/address.h"
#include "nakwin/pgm/member_options.h"

namespace nakwin {

struct GroupOptions : MemberOptions {
  // A name or an IPv4 address. On loopback, nothing leaves the host.
  std::string interface = "lo";
  // A multicast address and a port.
  std::string group = "239.192.78.75:7500";
  int ttl = 1;
  // Asked of the kernel, which may grant less.
  std::size_t socket_buffer_bytes = std::size_t{4} << 20;
  // Spends a core on reading the sockets, to save the time of a wake-up. The
  // context then always has work, so its poll() does not return.
  bool busy_poll = false;
  // Drops this share of the packets that arrive, for tests and demos.
  double simulated_loss = 0;
};

struct Interface {
  std::string name;
  Address address;
};

// The interfaces that are up and have an IPv4 address.
std::vector<Interface> UsableInterfaces();

}  // namespace nakwin

#endif  // NAKWIN_GROUP_OPTIONS_H_
