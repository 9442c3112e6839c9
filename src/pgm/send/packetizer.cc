#include "pgm/send/packetizer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "nakwin/internal/frame.h"
#include "pgm/wire/bytes.h"
#include "pgm/wire/packet.h"

namespace nakwin::pgm {
namespace {

constexpr std::size_t kFramesStart = kDataHeaderSize + kMessageOffsetSize;

}  // namespace

void Packetizer::AppendAcrossPackets(std::span<const Bytes> parts) {
  const std::size_t size = size_;
  const std::span<std::byte> room = room_;
  const bool message_starts = message_starts_;
  try {
    if (room_.empty()) OpenPacket();
    MarkMessageStart();
    for (const Bytes& part : parts) {
      std::array<std::byte, internal::kLongFrameHeaderSize> header;
      ByteWriter out(header.data());
      WriteFrameHeader(out, part.size(), &part != &parts.back());
      Write({header.data(), out.position()});
      Write(part);
    }
  } catch (...) {
    // A mark that stays is right: the next message starts at the same place.
    for (; size_ > size; --size_) packets_.pop_back();
    room_ = room;
    message_starts_ = message_starts;
    throw;
  }
}

void Packetizer::OpenPacket() {
  packets_.push_back(arena_.Allocate(packet_size_));
  ++size_;
  const std::span<std::byte> packet = packets_.back().bytes();
  ByteWriter(&packet[kDataHeaderSize]).U16(kNoMessageStarts);
  room_ = packet.subspan(kFramesStart);
  message_starts_ = false;
}

void Packetizer::MarkMessageStart() {
  if (std::exchange(message_starts_, true)) return;
  std::byte* const packet = packets_.back().bytes().data();
  ByteWriter(packet + kDataHeaderSize)
      .U16(room_.data() - (packet + kFramesStart));
}

void Packetizer::Write(Bytes bytes) {
  while (!bytes.empty()) {
    if (room_.empty()) OpenPacket();
    const std::size_t size = std::min(bytes.size(), room_.size());
    std::copy_n(bytes.begin(), size, room_.begin());
    room_ = room_.subspan(size);
    bytes = bytes.subspan(size);
  }
}

void Packetizer::ClosePacket() {
  if (room_.empty()) return;
  packets_.back().Shrink(packet_size_ - room_.size());
  room_ = {};
}

std::span<std::byte> Packetizer::Peek(std::size_t index) {
  if (index + 1 == size_) ClosePacket();
  return packets_[index].bytes();
}

PacketArena::Buffer Packetizer::Pop() {
  if (size_ == 1) ClosePacket();
  PacketArena::Buffer packet = std::move(packets_.front());
  packets_.pop_front();
  --size_;
  return packet;
}

}  // namespace nakwin::pgm
