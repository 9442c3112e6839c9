#include <algorithm>
#include <utility>

#include "pgm/wire/bytes.h"
#include "pgm/wire/checksum.h"
#include "pgm/wire/layout.h"
#include "pgm/wire/packet.h"

namespace nakwin::pgm {
namespace {

Address ReadAddress(ByteReader& in) {
  if (in.U16() != layout::kIpv4Family) in.Fail();
  in.U16();
  Address address;
  for (std::uint8_t& octet : address.octets) octet = in.U8();
  return address;
}

void ReadBody(ByteReader& in, Packet& packet) {
  switch (packet.type) {
    case PacketType::kSpm:
      packet.seqno = in.U32();
      packet.trail = in.U32();
      packet.lead = in.U32();
      packet.source_address = ReadAddress(in);
      return;
    case PacketType::kData:
    case PacketType::kRepair:
      packet.seqno = in.U32();
      packet.trail = in.U32();
      return;
    case PacketType::kNak:
    case PacketType::kNcf: {
      const std::uint32_t seqno = in.U32();
      packet.ranges.push_back({seqno, seqno});
      packet.source_address = ReadAddress(in);
      packet.group_address = ReadAddress(in);
      return;
    }
    case PacketType::kAck:
      packet.seqno = in.U32();
      in.U32();  // PGMCC's bitmap.
      return;
    case PacketType::kSpmRequest:
      return;
  }
  in.Fail();
}

void ReadNakList(ByteReader& in, Packet& packet) {
  if (packet.ranges.size() != 1) in.Fail();
  while (!in.rest().empty() && in.ok()) {
    const std::uint32_t seqno = in.U32();
    if (seqno == packet.ranges.back().last + 1) {
      packet.ranges.back().last = seqno;
    } else {
      packet.ranges.push_back({seqno, seqno});
    }
  }
}

// The ranges cover the header's seqno, and so replace it.
void ReadRanges(ByteReader& in, Packet& packet) {
  if (packet.ranges.empty()) in.Fail();
  packet.ranges.clear();
  do {
    packet.ranges.push_back({in.U32(), in.U32()});
  } while (!in.rest().empty());
}

Ack ReadAck(ByteReader& in, std::uint8_t flags) {
  return {.source = in.U64(),
          .receiver = in.U64(),
          .verdict = static_cast<Verdict>(flags & layout::kVerdictMask),
          .saw_end = (flags & layout::kSawEnd) != 0,
          .acknowledged = in.U32(),
          .held = in.U32(),
          .seen = in.U32(),
          .window_packets = in.U32(),
          .buffer_packets = in.U32(),
          .checkpoint = in.U32(),
          .missed = in.U32(),
          .passed = in.U32(),
          .losses = in.U32(),
          .echo = in.U32()};
}

SourceStatus ReadStatus(ByteReader& in, std::uint8_t flags) {
  return {.ack_now = (flags & layout::kAckNow) != 0,
          .holds_start = (flags & layout::kHoldsStart) != 0,
          .gone = (flags & layout::kGone) != 0,
          .stable = in.U32(),
          .transmissions = in.U32(),
          .timestamp = in.U32(),
          .round_trip = WireDuration(in.U32()),
          .keep_alive = WireDuration(in.U32()),
          .receivers = in.U32(),
          .ack_stride = in.U32(),
          .feedback_port = in.U16(),
          .packet_size = in.U16(),
          .leader = in.U64()};
}

// Another program's option under the same code, or another version, is skipped.
void ReadPrivateOption(std::uint8_t type, ByteReader& in, Packet& packet) {
  if (in.rest().size() < sizeof(layout::kSignature)) return;
  const std::uint32_t opening = in.U32();
  const auto flags = static_cast<std::uint8_t>(opening);
  if (opening - flags != layout::kSignature) return;
  switch (type) {
    case layout::kAckOption:
      packet.acks.push_back(ReadAck(in, flags));
      if (packet.acks.size() > kMaxAcks) in.Fail();
      break;
    case layout::kStatusOption:
      packet.status = ReadStatus(in, flags);
      break;
    case layout::kRangesOption:
      ReadRanges(in, packet);
      break;
    case layout::kNoticesOption:
      while (!in.rest().empty()) {
        packet.notices.push_back(
            {in.U64(), static_cast<Notice::Kind>(in.U32() & 0xff)});
      }
      if (packet.notices.size() > kMaxNotices) in.Fail();
      break;
    case layout::kReasonOption:
      packet.reason = AsText(in.Take(flags)).substr(0, kMaxReasonSize);
      break;
    default:
      break;
  }
}

void ReadOption(std::uint8_t type, ByteReader& value, Packet& packet) {
  switch (type) {
    case layout::kFragmentOption:
      // Plain PGM's own fragments would read as broken ZeroMQ frames.
      value.Fail();
      break;
    case layout::kNakListOption:
      ReadNakList(value, packet);
      break;
    case layout::kFinOption:
      packet.end = true;
      break;
    default:
      ReadPrivateOption(type, value, packet);
  }
}

// RFC 3208, 9.1. The third byte of an option's head is never read, because
// OpenPGM leaves garbage there.
bool ReadOptions(ByteReader& in, Packet& packet) {
  if (in.U8() != layout::kLengthOption) return false;
  if (in.U8() != layout::kOptionHeadSize) return false;
  ByteReader list(in.Take(std::size_t{in.U16()} - layout::kOptionHeadSize));
  for (;;) {
    const std::uint8_t type = list.U8();
    const std::size_t size = list.U8();
    list.U16();
    ByteReader value(list.Take(size - layout::kOptionHeadSize));
    ReadOption(type & static_cast<std::uint8_t>(~layout::kLastOption), value,
               packet);
    if (!list.ok() || !value.ok()) return false;
    if ((type & layout::kLastOption) != 0) return list.rest().empty();
  }
}

bool Parse(Bytes datagram, Packet& packet) {
  ByteReader in(datagram);
  std::uint16_t source_port = in.U16();
  packet.group_port = in.U16();
  packet.type = static_cast<PacketType>(in.U8());
  const std::uint8_t flags = in.U8();
  const std::uint16_t checksum = in.U16();
  const std::uint64_t gsi_and_length = in.U64();
  if (!IsDownstream(packet.type)) std::swap(source_port, packet.group_port);
  packet.source = (gsi_and_length & ~std::uint64_t{0xffff}) | source_port;

  ReadBody(in, packet);
  if ((flags & layout::kHasOptions) != 0 && !ReadOptions(in, packet)) {
    return false;
  }
  packet.payload = in.rest();
  if (!in.ok() || packet.payload.size() != (gsi_and_length & 0xffff)) {
    return false;
  }

  // RFC 3208, 8: only data must have a checksum.
  const bool data =
      packet.type == PacketType::kData || packet.type == PacketType::kRepair;
  if (data && packet.payload.size() < kMessageOffsetSize) return false;
  return checksum == 0 ? !data : Checksum(datagram) == 0;
}

}  // namespace

std::optional<Packet> ParsePacket(Bytes datagram) {
  std::optional<Packet> packet(std::in_place);
  if (!Parse(datagram, *packet)) packet.reset();
  return packet;
}

}  // namespace nakwin::pgm
