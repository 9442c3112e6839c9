// Any datagram is refused or parsed, and what was parsed survives being written
// and parsed again.

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "fuzz/harness.h"
#include "pgm/wire/packet.h"

namespace nakwin::fuzz {
namespace {

using pgm::Packet;
using pgm::WireRange;

std::uint64_t CountSeqnos(const Packet& packet) {
  std::uint64_t count = 0;
  for (const WireRange& range : packet.ranges) {
    count += std::uint64_t{range.last - range.first} + 1;
  }
  return count;
}

// A list of seqnos does not keep the borders between adjacent ranges.
std::vector<WireRange> JoinedRanges(const Packet& packet) {
  std::vector<WireRange> joined;
  for (const WireRange& range : packet.ranges) {
    if (!joined.empty() && joined.back().last + 1 == range.first) {
      joined.back().last = range.last;
    } else {
      joined.push_back(range);
    }
  }
  return joined;
}

auto Fields(const Packet& p) {
  return std::tuple(p.type, p.source, p.group_port, p.seqno, p.trail, p.lead,
                    p.source_address, p.group_address, p.end, JoinedRanges(p),
                    AsText(p.payload), p.status, p.notices, p.acks, p.reason);
}

void CheckRoundTrip(Bytes datagram) {
  const std::optional<Packet> packet = pgm::ParsePacket(datagram);
  if (!packet) return;
  Require(packet->ranges.size() <= pgm::kMaxListedSeqnos &&
              packet->acks.size() <= pgm::kMaxAcks &&
              packet->notices.size() <= pgm::kMaxNotices &&
              packet->reason.size() <= pgm::kMaxReasonSize,
          "a parsed packet is within the limits");

  // A peer may follow ranges with a list, which our writer never does.
  if (packet->ranges.size() > pgm::kMaxRanges &&
      CountSeqnos(*packet) > pgm::kMaxListedSeqnos) {
    return;
  }
  // A peer may also combine more options than we would.
  Buffer buffer(datagram.size() + pgm::kMaxControlPacketSize);
  const std::optional<Packet> again =
      pgm::ParsePacket(pgm::WritePacket(*packet, buffer.data()));
  Require(again.has_value(), "a written packet parses");
  Require(Fields(*again) == Fields(*packet), "a round trip changes no field");
}

}  // namespace

void TestOneInput(Bytes input) {
  Buffer datagram = Copy(input);
  CheckRoundTrip(datagram);
  MendChecksum(datagram);
  CheckRoundTrip(datagram);
}

}  // namespace nakwin::fuzz
