// Network addresses as the protocol sees them: values that it copies and
// compares. Only the packet codec and the socket layer look inside.

#ifndef NAKWIN_PGM_ADDRESS_H_
#define NAKWIN_PGM_ADDRESS_H_

#include <array>
#include <cstdint>
#include <string>

namespace nakwin {

struct Address {
  std::array<std::uint8_t, 4> octets{};

  friend bool operator==(const Address&, const Address&) = default;
};

struct Endpoint {
  Address address;
  std::uint16_t port = 0;

  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

std::string ToString(const Address& address);

}  // namespace nakwin

#endif  // NAKWIN_PGM_ADDRESS_H_
