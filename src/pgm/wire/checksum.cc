#include "pgm/wire/checksum.h"

#include <netinet/in.h>

#include <cstring>

namespace nakwin::pgm {
namespace {

// The width that SSE2 and NEON share, so every target has it.
using Lanes = std::uint32_t __attribute__((vector_size(16)));

// Sums pairs of 16-bit words. The lower words' sum need not be kept apart: it
// is what remains of the wrapping total without the upper words.
class WordSum {
 public:
  void Add(const std::byte* block, std::size_t size = sizeof(Lanes)) {
    Lanes pairs{};
    std::memcpy(&pairs, block, size);
    total_ += pairs;
    upper_ += pairs >> 16;
  }

  std::uint64_t Total() const {
    const Lanes sums = total_ - (upper_ << 16) + upper_;
    return std::uint64_t{sums[0]} + sums[1] + sums[2] + sums[3];
  }

 private:
  Lanes total_{};
  Lanes upper_{};
};

}  // namespace

std::uint16_t Checksum(Bytes bytes) {
  WordSum words;
  const std::size_t whole = bytes.size() - bytes.size() % sizeof(Lanes);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < whole; at += sizeof(Lanes)) {
    words.Add(&bytes[at]);
  }
  if (whole < bytes.size()) words.Add(&bytes[whole], bytes.size() - whole);

  std::uint64_t sum = words.Total();
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  // RFC 1071, 2(B): the sum comes out in the byte order that went in.
  return ntohs(static_cast<std::uint16_t>(~sum));
}

}  // namespace nakwin::pgm
