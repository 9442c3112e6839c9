// Frames messages as ZeroMQ does and cuts the stream of frames into packets of
// one size. Each has room in front for its PGM header. The last stays open, and
// takes more messages until it is popped.

#ifndef NAKWIN_PGM_SEND_PACKETIZER_H_
#define NAKWIN_PGM_SEND_PACKETIZER_H_

#include <cstddef>
#include <deque>
#include <span>

#include "nakwin/pgm/batch.h"
#include "pgm/packet_arena.h"

namespace nakwin::pgm {

class Packetizer {
 public:
  Packetizer(PacketArena& arena, std::size_t packet_size)
      : arena_(arena), packet_size_(packet_size) {}

  // If it throws, nothing has changed.
  void Append(std::span<const Bytes> parts);

  // The next message starts a new packet.
  void ClosePacket();

  std::size_t size() const { return size_; }
  // Closes it if it is the open one.
  std::span<std::byte> Peek(std::size_t index);
  PacketArena::Buffer Pop();

 private:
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
