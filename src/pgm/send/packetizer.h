// Frames messages as ZeroMQ does and cuts the stream of frames into packets of
// one size. Each has room in front for its PGM header. The last stays open, and
// takes more messages until it is popped.

#ifndef NAKWIN_PGM_SEND_PACKETIZER_H_
#define NAKWIN_PGM_SEND_PACKETIZER_H_

#include <cstddef>
#include <deque>
#include <span>

#include "nakwin/internal/frame.h"
#include "nakwin/pgm/batch.h"
#include "pgm/packet_arena.h"
#include "pgm/wire/bytes.h"

namespace nakwin::pgm {

class Packetizer {
 public:
  Packetizer(PacketArena& arena, std::size_t packet_size)
      : arena_(arena), packet_size_(packet_size) {}

  // If it throws, nothing has changed.
  void Append(std::span<const Bytes> parts) {
    if (parts.size() > 1 || !AppendToOpenPacket(parts.front()))
      AppendAcrossPackets(parts);
  }

  // The next message starts a new packet.
  void ClosePacket();

  std::size_t size() const { return size_; }
  // Closes it if it is the open one.
  std::span<std::byte> Peek(std::size_t index);
  PacketArena::Buffer Pop();

 private:
  static void WriteFrameHeader(ByteWriter& out, std::size_t body_size,
                               bool more) {
    constexpr std::size_t kLongestShortBody = 253;
    if (body_size <= kLongestShortBody) {
      out.U8(body_size + 1);
    } else {
      out.U8(internal::kLongFrameMark);
      out.U64(body_size + 1);
    }
    out.U8(more ? internal::kMorePartsFlag : std::byte{0});
  }

  // Most small messages need no more than this.
  bool AppendToOpenPacket(Bytes body) {
    if (!message_starts_ ||
        body.size() + internal::kLongFrameHeaderSize > room_.size())
      return false;
    ByteWriter out(room_.data());
    WriteFrameHeader(out, body.size(), /*more=*/false);
    room_ = {out.position() + body.size(), room_.data() + room_.size()};
    out.Append(body);
    return true;
  }

  void AppendAcrossPackets(std::span<const Bytes> parts);
  void OpenPacket();
  void MarkMessageStart();
  void Write(Bytes bytes);

  PacketArena& arena_;
  std::size_t packet_size_;
  std::deque<PacketArena::Buffer> packets_;
  std::size_t size_ = 0;         // std::deque's own takes a dozen instructions.
  std::span<std::byte> room_;    // What is left of the last packet.
  bool message_starts_ = false;  // In the last packet.
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_PACKETIZER_H_
