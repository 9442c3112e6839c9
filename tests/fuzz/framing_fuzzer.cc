// An input is the size limit (16 bits) and then chunks, each a control byte, a
// length (16 bits) and that many bytes. The chunks are used twice:
//
// - as payloads, from which the reassembler may give only valid messages;
// - as parts of messages, which must come out of the packetizer and the
//   reassembler as they went in, less those that a lost packet touched or that
//   are above the limit.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "fuzz/harness.h"
#include "nakwin/internal/frame.h"
#include "pgm/receive/reassembler.h"
#include "pgm/send/packetizer.h"
#include "pgm/wire/bytes.h"
#include "pgm/wire/packet.h"

namespace nakwin::fuzz {
namespace {

using Parts = std::vector<std::string>;

constexpr std::size_t kPacketSize = 64;  // Small, for many borders.

struct Chunk {
  bool more;   // Another part follows.
  bool close;  // The packet is closed after this message.
  bool lose;   // The packet with this chunk's index is lost.
  bool take;   // The application receives after that packet.
  Bytes bytes;
};

std::vector<Chunk> ReadChunks(pgm::ByteReader& in) {
  std::vector<Chunk> chunks;
  while (!in.rest().empty()) {
    const std::uint8_t control = in.U8();
    const std::size_t size = in.U16();
    chunks.push_back({.more = (control & 1) != 0,
                      .close = (control & 2) != 0,
                      .lose = (control & 4) != 0,
                      .take = (control & 8) != 0,
                      .bytes = in.Take(std::min(size, in.rest().size()))});
  }
  return chunks;
}

std::size_t CountedSize(const Parts& parts) {
  std::size_t size = (parts.size() - 1) * internal::kLongFrameHeaderSize;
  for (const std::string& part : parts) size += part.size();
  return size;
}

// Uses a reassembler as a stream does.
class Sink {
 public:
  explicit Sink(std::size_t limit) : limit_(limit), reassembler_(1, limit) {}

  void Append(Bytes payload, const Chunk& chunk) {
    if (chunk.lose ||
        reassembler_.Append(Copy(payload)) != Event::Cause::kNone) {
      reassembler_.Interrupt({.kind = Event::Kind::kLoss});
    }
    if (chunk.take || !reassembler_.wants_more()) Take();
  }

  void Take() {
    if (!reassembler_.Take(batch_)) return;
    const std::size_t before = messages_.size();
    for (const Message message : batch_) {
      Parts& parts = messages_.emplace_back();
      for (const Bytes part : message.parts()) parts.emplace_back(AsText(part));
      Require(CountedSize(parts) <= limit_, "a message is within the limit");
    }
    Require(messages_.size() - before == batch_.size(),
            "a batch has as many messages as it says");
    if (batch_.event()) ++losses_;
    reassembler_.ReleaseSpareMemory();
  }

  const std::vector<Parts>& messages() const { return messages_; }
  int losses() const { return losses_; }

 private:
  std::size_t limit_;
  pgm::Reassembler reassembler_;
  Batch batch_;
  std::vector<Parts> messages_;
  int losses_ = 0;
};

void CheckArbitraryPayloads(std::size_t limit,
                            const std::vector<Chunk>& chunks) {
  Sink sink(limit);
  for (const Chunk& chunk : chunks) {
    // The packet parser refuses shorter ones.
    if (chunk.bytes.size() >= pgm::kMessageOffsetSize) {
      sink.Append(chunk.bytes, chunk);
    }
  }
  sink.Take();
}

std::vector<Parts> Packetize(const std::vector<Chunk>& chunks,
                             pgm::Packetizer& packetizer) {
  std::vector<Parts> sent;
  std::vector<Bytes> views;
  for (const Chunk& chunk : chunks) {
    views.push_back(chunk.bytes);
    if (chunk.more && &chunk != &chunks.back()) continue;
    packetizer.Append(views);
    if (chunk.close) packetizer.ClosePacket();
    Parts& parts = sent.emplace_back();
    for (const Bytes view : std::exchange(views, {})) {
      parts.emplace_back(AsText(view));
    }
  }
  return sent;
}

void CheckRoundTrip(std::size_t limit, const std::vector<Chunk>& chunks) {
  pgm::PacketArena arena;
  pgm::Packetizer packetizer(arena, kPacketSize);
  const std::vector<Parts> sent = Packetize(chunks, packetizer);

  Sink sink(limit);
  for (std::size_t index = 0; packetizer.size() > 0; ++index) {
    const pgm::PacketArena::Buffer packet = packetizer.Pop();
    sink.Append(packet.bytes().subspan(pgm::kDataHeaderSize),
                chunks[index % chunks.size()]);
  }
  sink.Take();

  auto next = sent.begin();
  for (const Parts& message : sink.messages()) {
    next = std::find(next, sent.end(), message);
    Require(next != sent.end(), "messages arrive whole, once and in order");
    ++next;
  }
  Require(sink.messages().size() == sent.size() || sink.losses() > 0,
          "a missing message is reported");
}

}  // namespace

void TestOneInput(Bytes input) {
  pgm::ByteReader in(input);
  const std::size_t limit = std::size_t{in.U16()} + 1;
  const std::vector<Chunk> chunks = ReadChunks(in);
  CheckArbitraryPayloads(limit, chunks);
  CheckRoundTrip(limit, chunks);
}

}  // namespace nakwin::fuzz
