// Turns the names in GroupOptions into a place on the network.

#ifndef NAKWIN_NET_PLACEMENT_H_
#define NAKWIN_NET_PLACEMENT_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "nakwin/group_options.h"

namespace nakwin::net {

struct Placement {
  Interface interface;
  Endpoint group;
};

// Also checks the other options that only the socket layer reads.
absl::StatusOr<Placement> Place(const GroupOptions& options);

// "usable interfaces: lo (127.0.0.1), eth0 (10.0.0.2)"
std::string ListUsableInterfaces();

}  // namespace nakwin::net

#endif  // NAKWIN_NET_PLACEMENT_H_
