// ZeroMQ's frame: a length that counts the flags and the body, a flags byte,
// and the body. The length is one byte, or 0xff and eight more.

#ifndef NAKWIN_INTERNAL_FRAME_H_
#define NAKWIN_INTERNAL_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace nakwin::internal {

inline constexpr std::byte kLongFrameMark{0xff};
inline constexpr std::byte kMorePartsFlag{0x01};
inline constexpr std::size_t kShortFrameHeaderSize = 2;
inline constexpr std::size_t kLongFrameHeaderSize = 10;

constexpr std::size_t FrameHeaderSize(std::byte first) {
  return first == kLongFrameMark ? kLongFrameHeaderSize : kShortFrameHeaderSize;
}

// The whole header must be readable. Valid lengths are at least 1.
constexpr std::uint64_t ReadFrameLength(const std::byte* header) {
  if (header[0] != kLongFrameMark) return static_cast<std::uint8_t>(header[0]);
  std::uint64_t length = 0;
  for (int i = 1; i <= 8; ++i) {
    length = length << 8 | static_cast<std::uint8_t>(header[i]);
  }
  return length;
}

struct Frame {
  std::span<const std::byte> body;
  bool more = false;

  const std::byte* end() const { return body.data() + body.size(); }
};

// The whole frame must be readable and valid.
constexpr Frame ReadFrame(const std::byte* header) {
  const std::byte* body = header + FrameHeaderSize(header[0]);
  return {.body = {body, ReadFrameLength(header) - 1},
          .more = (body[-1] & kMorePartsFlag) != std::byte{0}};
}

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_FRAME_H_
