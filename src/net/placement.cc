#include "net/placement.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <bit>
#include <memory>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "pgm/option_check.h"

namespace nakwin {

std::vector<Interface> UsableInterfaces() {
  std::vector<Interface> usable;
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return usable;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  for (const ifaddrs* entry = first; entry != nullptr;
       entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET ||
        (entry->ifa_flags & IFF_UP) == 0)
      continue;
    const in_addr address =
        std::bit_cast<sockaddr_in>(*entry->ifa_addr).sin_addr;
    usable.push_back({entry->ifa_name, std::bit_cast<Address>(address)});
  }
  return usable;
}

namespace net {
namespace {

absl::StatusOr<Endpoint> ParseGroup(const std::string& text) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits(':', 1));
  in_addr address{};
  int port = 0;
  if (inet_pton(AF_INET, parts.first.c_str(), &address) != 1 ||
      !IN_MULTICAST(ntohl(address.s_addr)) ||
      !absl::SimpleAtoi(parts.second, &port) || port < 1 || port > 65535) {
    return absl::InvalidArgumentError(absl::StrCat(
        "group is \"", absl::CHexEscape(text),
        "\"; it must be ADDRESS:PORT, with an address from 224.0.0.0 to "
        "239.255.255.255 and a port from 1 to 65535"));
  }
  return Endpoint{std::bit_cast<Address>(address),
                  static_cast<std::uint16_t>(port)};
}

}  // namespace

absl::StatusOr<Placement> Place(const GroupOptions& options) {
  const absl::StatusOr<Endpoint> group = ParseGroup(options.group);
  absl::Status status = group.status();
  status.Update(pgm::CheckOption("ttl", options.ttl, 0, 255));
  status.Update(pgm::CheckOption(
      "socket_buffer_bytes", options.socket_buffer_bytes, 16 << 10, 1 << 30));
  status.Update(
      pgm::CheckOption("simulated_loss", options.simulated_loss, 0, 1));
  if (!status.ok()) return status;

  for (const Interface& interface : UsableInterfaces()) {
    if (options.interface == interface.name ||
        options.interface == ToString(interface.address)) {
      return Placement{interface, *group};
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("interface \"", absl::CHexEscape(options.interface),
                   "\" is unknown, down or without an IPv4 address; ",
                   ListUsableInterfaces()));
}

std::string ListUsableInterfaces() {
  const std::string list =
      absl::StrJoin(UsableInterfaces(), ", ",
                    [](std::string* out, const Interface& interface) {
                      absl::StrAppend(out, interface.name, " (",
                                      ToString(interface.address), ")");
                    });
  return "usable interfaces: " + (list.empty() ? "none" : list);
}

}  // namespace net
}  // namespace nakwin
