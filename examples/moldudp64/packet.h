// MoldUDP64, Nasdaq's market-data transport. A packet is a 10-byte session
// name, the 8-byte seqno of its first message, a 2-byte count, and the
// messages, each after a 2-byte length. All numbers are big-endian.
//
// Without messages, the seqno is the next that will be sent, and the count is 0
// for a heartbeat or 0xffff for the end. A re-request is a header alone.

#ifndef NAKWIN_EXAMPLES_MOLDUDP64_PACKET_H_
#define NAKWIN_EXAMPLES_MOLDUDP64_PACKET_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mold {

inline constexpr std::size_t kSessionSize = 10;
inline constexpr std::int64_t kEndOfSession = 0xffff;

struct Packet {
  std::string session;
  std::int64_t seqno = 0;
  std::int64_t count = 0;
  std::vector<std::string> messages = {};
};

inline std::string Encode(const Packet& packet) {
  std::string bytes = packet.session;
  bytes.resize(kSessionSize, ' ');
  const auto put = [&](std::int64_t number, int size) {
    while (size-- > 0) bytes += static_cast<char>(number >> (8 * size));
  };
  put(packet.seqno, 8);
  put(packet.count, 2);
  for (const std::string& message : packet.messages) {
    put(std::ssize(message), 2);
    bytes += message;
  }
  return bytes;
}

// Nothing if the packet is cut short, or its seqno is beyond belief.
inline std::optional<Packet> Decode(std::string_view bytes) {
  bool whole = true;
  const auto take = [&](std::size_t size) {
    const std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(taken.size());
    whole &= taken.size() == size;
    return std::string(taken);
  };
  const auto take_number = [&](std::size_t size) {
    std::uint64_t number = 0;
    for (const char byte : take(size)) {
      number = number << 8 | static_cast<std::uint8_t>(byte);
    }
    whole &= number < std::uint64_t{1} << 62;
    return static_cast<std::int64_t>(number);
  };
  Packet packet{take(kSessionSize), take_number(8), take_number(2)};
  while (whole && !bytes.empty()) {
    packet.messages.push_back(take(static_cast<std::size_t>(take_number(2))));
  }
  if (!whole) return std::nullopt;
  return packet;
}

}  // namespace mold

#endif  // NAKWIN_EXAMPLES_MOLDUDP64_PACKET_H_
