#include <algorithm>
#include <utility>

#include "pgm/wire/bytes.h"
#include "pgm/wire/checksum.h"
#include "pgm/wire/layout.h"
#include "pgm/wire/packet.h"

namespace nakwin::pgm {
namespace {

constexpr std::size_t kFlagsOffset = 5;

constexpr unsigned FlagIf(bool set, std::uint8_t flag) {
  return set ? flag : 0;
}

void WriteHeader(ByteWriter& out, PacketType type, SenderId source,
                 std::uint16_t group_port, std::size_t payload_size) {
  out.U16(IsDownstream(type) ? source : group_port);
  out.U16(IsDownstream(type) ? group_port : source);
  out.U8(type);
  out.U8(0);
  out.U16(0);
  out.U64((source & ~SenderId{0xffff}) | payload_size);
}

void WriteChecksum(std::span<std::byte> packet) {
  const std::uint16_t sum = Checksum(packet);
  // RFC 3208, 8: zero would mean "no checksum".
  ByteWriter(&packet[layout::kChecksumOffset]).U16(sum == 0 ? 0xffff : sum);
}

void WriteAddress(ByteWriter& out, const Address& address) {
  out.U16(layout::kIpv4Family);
  out.U16(0);
  out.Append(std::as_bytes(std::span(address.octets)));
}

void WriteBody(ByteWriter& out, const Packet& packet) {
  switch (packet.type) {
    case PacketType::kSpm:
      out.U32(packet.seqno);
      out.U32(packet.trail);
      out.U32(packet.lead);
      WriteAddress(out, packet.source_address);
      break;
    case PacketType::kData:
    case PacketType::kRepair:
      out.U32(packet.seqno);
      out.U32(packet.trail);
      break;
    case PacketType::kNak:
    case PacketType::kNcf:
      out.U32(packet.ranges.front().first);
      WriteAddress(out, packet.source_address);
      WriteAddress(out, packet.group_address);
      break;
    case PacketType::kAck:
      out.U32(packet.seqno);
      out.U32(0);
      break;
    case PacketType::kSpmRequest:
      break;
  }
}

// Fills in the lengths and marks that are known only afterwards.
class OptionList {
 public:
  OptionList(ByteWriter& out, std::byte& header_flags)
      : out_(out), header_flags_(header_flags), start_(out.position()) {}

  // The value follows.
  void Open(layout::Option type) {
    if (option_ == nullptr) {
      header_flags_ |= std::byte{layout::kHasOptions};
      out_.U8(layout::kLengthOption);
      out_.U8(layout::kOptionHeadSize);
      out_.U16(0);
    } else {
      EndOption();
    }
    if (type == layout::kNakListOption) {
      header_flags_ |= std::byte{layout::kNetworkSignificant};
    }
    option_ = out_.position();
    out_.U32(std::uint32_t{type} << 24);
  }

  void OpenPrivate(layout::Option type, std::size_t flags = 0) {
    Open(type);
    out_.U32(layout::kSignature | flags);
  }

  void Close() {
    if (option_ == nullptr) return;
    EndOption();
    option_[0] |= std::byte{layout::kLastOption};
    ByteWriter(start_ + 2).U16(out_.position() - start_);
  }

 private:
  void EndOption() {
    while ((out_.position() - option_) % 4 != 0) out_.U8(0);
    option_[1] = static_cast<std::byte>(out_.position() - option_);
  }

  ByteWriter& out_;
  std::byte& header_flags_;
  std::byte* start_;
  std::byte* option_ = nullptr;
};

// A list holds more lone seqnos, and every PGM peer reads it.
void WriteRanges(ByteWriter& out, OptionList& options,
                 std::span<const WireRange> ranges) {
  std::uint64_t count = 0;
  for (const WireRange& range : ranges) {
    count += std::uint64_t{range.last - range.first} + 1;
  }
  if (count > kMaxListedSeqnos) {
    options.OpenPrivate(layout::kRangesOption);
    for (const WireRange& range : ranges) {
      out.U32(range.first);
      out.U32(range.last);
    }
  } else if (count > 1) {
    options.Open(layout::kNakListOption);
    std::uint32_t in_header = 1;
    for (const WireRange& range : ranges) {
      for (std::uint32_t seqno = range.first + std::exchange(in_header, 0);
           seqno != range.last + 1; ++seqno) {
        out.U32(seqno);
      }
    }
  }
}

void WriteStatus(ByteWriter& out, OptionList& options,
                 const SourceStatus& status) {
  options.OpenPrivate(layout::kStatusOption,
                      FlagIf(status.ack_now, layout::kAckNow) |
                          FlagIf(status.holds_start, layout::kHoldsStart) |
                          FlagIf(status.gone, layout::kGone));
  for (const std::uint32_t field :
       {status.stable, status.transmissions, status.timestamp,
        status.round_trip.count(), status.keep_alive.count(), status.receivers,
        status.ack_stride}) {
    out.U32(field);
  }
  out.U16(status.feedback_port);
  out.U16(status.packet_size);
  out.U64(status.leader);
}

void WriteAck(ByteWriter& out, OptionList& options, const Ack& ack) {
  options.OpenPrivate(layout::kAckOption,
                      static_cast<unsigned>(ack.verdict) |
                          FlagIf(ack.saw_end, layout::kSawEnd));
  out.U64(ack.source);
  out.U64(ack.receiver);
  for (const std::uint32_t field :
       {ack.acknowledged, ack.held, ack.seen, ack.window_packets,
        ack.buffer_packets, ack.checkpoint, ack.missed, ack.passed, ack.losses,
        ack.echo}) {
    out.U32(field);
  }
}

void WriteOptions(ByteWriter& out, OptionList options, const Packet& packet) {
  WriteRanges(out, options, packet.ranges);
  if (packet.end) options.Open(layout::kFinOption);
  if (packet.status) WriteStatus(out, options, *packet.status);
  if (!packet.notices.empty()) options.OpenPrivate(layout::kNoticesOption);
  for (const Notice& notice : packet.notices) {
    out.U64(notice.receiver);
    out.U32(notice.kind);
  }
  for (const Ack& ack : packet.acks) WriteAck(out, options, ack);
  if (!packet.reason.empty()) {
    const std::string_view reason = packet.reason.substr(0, kMaxReasonSize);
    options.OpenPrivate(layout::kReasonOption, reason.size());
    out.Append(AsBytes(reason));
  }
  options.Close();
}

}  // namespace

Bytes WritePacket(const Packet& packet, std::byte* buffer) {
  ByteWriter out(buffer);
  WriteHeader(out, packet.type, packet.source, packet.group_port,
              packet.payload.size());
  WriteBody(out, packet);
  WriteOptions(out, OptionList(out, buffer[kFlagsOffset]), packet);
  out.Append(packet.payload);
  const std::span<std::byte> written(buffer, out.position());
  WriteChecksum(written);
  return written;
}

void WriteDataHeader(const DataHeader& header, std::span<std::byte> packet) {
  ByteWriter out(packet.data());
  WriteHeader(out, header.type, header.source, header.group_port,
              packet.size() - kDataHeaderSize);
  out.U32(header.seqno);
  out.U32(header.trail);
  WriteChecksum(packet);
}

std::size_t AcksThatFit(std::size_t room) {
  if (room < layout::kOptionHeadSize) return 0;
  return std::min(kMaxAcks,
                  (room - layout::kOptionHeadSize) / layout::kAckOptionSize);
}

void TakeRanges(std::span<SeqRange>& ranges, bool use_ranges, Packet& packet) {
  packet.ranges.clear();
  auto room = static_cast<Seqno>(kMaxListedSeqnos);
  while (!ranges.empty()) {
    SeqRange& next = ranges.front();
    const bool whole = use_ranges && packet.ranges.size() < kMaxRanges;
    if (!whole && room <= 0) return;
    const Seqno last =
        whole ? next.last : std::min(next.last, next.first + room - 1);
    packet.ranges.push_back({ToWire(next.first), ToWire(last)});
    room -= last - next.first + 1;
    next.first = last + 1;
    if (next.first > next.last) ranges = ranges.subspan(1);
  }
}

}  // namespace nakwin::pgm
