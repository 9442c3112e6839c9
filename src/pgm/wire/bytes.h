// Cursors over big-endian fields.

#ifndef NAKWIN_PGM_WIRE_BYTES_H_
#define NAKWIN_PGM_WIRE_BYTES_H_

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "nakwin/pgm/batch.h"

namespace nakwin::pgm {

// Reading past the end gives zeros and clears ok(), so a parser checks once.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  template <std::unsigned_integral T>
  T Read() {
    T value = 0;
    const Bytes field = Take(sizeof(T));
    if (field.empty()) return value;
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      value = static_cast<T>(value << 8 | static_cast<std::uint8_t>(field[i]));
    }
    return value;
  }
  std::uint8_t U8() { return Read<std::uint8_t>(); }
  std::uint16_t U16() { return Read<std::uint16_t>(); }
  std::uint32_t U32() { return Read<std::uint32_t>(); }
  std::uint64_t U64() { return Read<std::uint64_t>(); }

  Bytes Take(std::size_t size) {
    if (size > rest_.size()) {
      Fail();
      return {};
    }
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  bool ok() const { return ok_; }
  Bytes rest() const { return rest_; }

 private:
  Bytes rest_;
  bool ok_ = true;
};

// The caller has made sure that there is room.
class ByteWriter {
 public:
  explicit ByteWriter(std::byte* position) : position_(position) {}

  template <std::unsigned_integral T>
  void Write(T value) {
    std::byte* const field = position_;
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      field[i] = static_cast<std::byte>(value >> (8 * (sizeof(T) - 1 - i)));
    }
    position_ += sizeof(T);
  }
  // These keep the low bits.
  void U8(auto value) { Write(static_cast<std::uint8_t>(value)); }
  void U16(auto value) { Write(static_cast<std::uint16_t>(value)); }
  void U32(auto value) { Write(static_cast<std::uint32_t>(value)); }
  void U64(auto value) { Write(static_cast<std::uint64_t>(value)); }

  void Append(Bytes bytes) {
    position_ = std::copy(bytes.begin(), bytes.end(), position_);
  }

  std::byte* position() const { return position_; }

 private:
  std::byte* position_;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_WIRE_BYTES_H_
