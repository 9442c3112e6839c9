// PGM packets (RFC 3208) with nakwin's options, as values, and their codec.
// docs/protocol.md has the layouts. Seqnos here are the wire's 32 bits.

#ifndef NAKWIN_PGM_WIRE_PACKET_H_
#define NAKWIN_PGM_WIRE_PACKET_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "nakwin/pgm/address.h"
#include "nakwin/pgm/batch.h"
#include "nakwin/pgm/event.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"

namespace nakwin::pgm {

inline constexpr std::size_t kDataHeaderSize = 24;
// A data packet's payload opens with the offset of the first message in it.
inline constexpr std::size_t kMessageOffsetSize = 2;
inline constexpr std::uint16_t kNoMessageStarts = 0xffff;

// These keep every control packet within the smallest MTU.
inline constexpr std::size_t kMaxListedSeqnos = 63;
inline constexpr std::size_t kMaxRanges = 30;
inline constexpr std::size_t kMaxNotices = 20;
inline constexpr std::size_t kMaxAcks = 4;
inline constexpr std::size_t kMaxReasonSize = 200;
inline constexpr std::size_t kMaxControlPacketSize = 548;

enum class PacketType : std::uint8_t {
  kSpm = 0,
  kData = 4,
  kRepair = 5,
  kNak = 8,
  kNcf = 10,
  kSpmRequest = 12,
  kAck = 13,
};

// Downstream packets go from the source to the group.
constexpr bool IsDownstream(PacketType type) {
  return type <= PacketType::kRepair || type == PacketType::kNcf;
}

using WireDuration = std::chrono::duration<std::uint32_t, std::micro>;

constexpr std::uint32_t ToWire(Seqno seqno) {
  return static_cast<std::uint32_t>(seqno);
}

// Saturates.
constexpr WireDuration ToWire(Duration duration) {
  return std::chrono::duration_cast<WireDuration>(
      std::min<Duration>(duration, WireDuration::max()));
}

struct WireRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  // Widened around `reference`. A reversed range stays reversed.
  SeqRange Near(Seqno reference) const {
    const Seqno start = Unwrap(first, reference);
    return {start, Unwrap(last, start)};
  }

  friend bool operator==(const WireRange&, const WireRange&) = default;
};

enum class Verdict : std::uint8_t { kNone, kComplete, kFailed, kLeft };

// A receiver's report on one stream: acknowledged <= held <= seen.
struct Ack {
  SenderId source = 0;
  MemberId receiver = 0;
  Verdict verdict = Verdict::kNone;
  bool saw_end = false;
  std::uint32_t acknowledged = 0;  // All up to here passed into reassembly.
  std::uint32_t held = 0;          // No gap is open up to here.
  std::uint32_t seen = 0;          // The highest that it knows was sent.
  std::uint32_t window_packets = 0;
  std::uint32_t buffer_packets = 0;  // What its socket can queue.
  // In the source's count of transmissions: the last SPM's figure, how many of
  // those never arrived, and that figure plus what has arrived since.
  std::uint32_t checkpoint = 0;
  std::uint32_t missed = 0;
  std::uint32_t passed = 0;
  std::uint32_t losses = 0;  // Losses reported to its application.
  // The last SPM's timestamp, plus the time since that arrived.
  std::uint32_t echo = 0;

  friend bool operator==(const Ack&, const Ack&) = default;
};

// What a nakwin source adds to each SPM.
struct SourceStatus {
  bool ack_now = false;
  bool holds_start = false;  // The trail is the stream's first packet.
  bool gone = false;         // It has left and answers no more.
  std::uint32_t stable = 0;
  std::uint32_t transmissions = 0;  // Data and repairs so far, wrapping.
  std::uint32_t timestamp = 0;      // Microseconds, wrapping.
  WireDuration round_trip{};        // The group's longest; zero if unknown.
  WireDuration keep_alive{};
  std::uint32_t receivers = 0;
  std::uint32_t ack_stride = 0;  // Packets from one ack to the next.
  std::uint16_t feedback_port = 0;
  std::uint16_t packet_size = 0;
  MemberId leader = 0;  // It acks as often as a lone receiver would.

  friend bool operator==(const SourceStatus&, const SourceStatus&) = default;
};

// A source's last word to one receiver.
struct Notice {
  enum class Kind : std::uint8_t { kVerdictHeard = 1, kEvicted = 2 };

  MemberId receiver = 0;
  Kind kind = Kind::kVerdictHeard;

  friend bool operator==(const Notice&, const Notice&) = default;
};

// Views in a parsed packet point into the datagram.
struct Packet {
  PacketType type = PacketType::kSpm;
  SenderId source = 0;  // Whose stream it is about: the GSI, then the port.
  std::uint16_t group_port = 0;

  std::uint32_t seqno = 0;   // Data; an SPM's own counter; an ACK's highest.
  std::uint32_t trail = 0;   // Data, SPM.
  std::uint32_t lead = 0;    // SPM.
  Address source_address{};  // SPM, NAK, NCF.
  Address group_address{};   // NAK, NCF.
  bool end = false;          // SPM: OPT_FIN.
  // NAK, NCF: at most kMaxListedSeqnos seqnos, or else kMaxRanges ranges.
  absl::InlinedVector<WireRange, 2> ranges{};
  Bytes payload{};

  std::optional<SourceStatus> status{};
  absl::InlinedVector<Notice, 1> notices{};
  absl::InlinedVector<Ack, 1> acks{};
  std::string_view reason{};  // For a failed verdict, or an abort.
};

// Nothing if the datagram is not a valid packet of one of our types.
std::optional<Packet> ParsePacket(Bytes datagram);

// Writes to `buffer`, which has kMaxControlPacketSize bytes plus room for the
// payload, and returns the packet.
Bytes WritePacket(const Packet& packet, std::byte* buffer);

struct DataHeader {
  PacketType type = PacketType::kData;
  SenderId source = 0;
  std::uint16_t group_port = 0;
  std::uint32_t seqno = 0;
  std::uint32_t trail = 0;
};

// Completes a data packet without options, whose payload is in place.
void WriteDataHeader(const DataHeader& header, std::span<std::byte> packet);

// How many acks `room` spare bytes of a data packet can carry.
std::size_t AcksThatFit(std::size_t room);

// Moves to `packet` as much from the front of `ranges` as one NAK or NCF can
// name. Peers without `use_ranges` read only lists of seqnos.
void TakeRanges(std::span<SeqRange>& ranges, bool use_ranges, Packet& packet);

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_WIRE_PACKET_H_
