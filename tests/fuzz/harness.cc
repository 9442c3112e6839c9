#include "fuzz/harness.h"

#include <cstdio>
#include <cstdlib>

#include "pgm/wire/bytes.h"
#include "pgm/wire/checksum.h"
#include "pgm/wire/layout.h"

namespace nakwin::fuzz {

void Require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken rule: %s\n", rule);
  std::abort();
}

void MendChecksum(std::span<std::byte> packet) {
  if (packet.size() < pgm::layout::kChecksumOffset + 2) return;
  std::byte* const field = &packet[pgm::layout::kChecksumOffset];
  pgm::ByteWriter(field).U16(0);
  const std::uint16_t sum = pgm::Checksum(packet);
  pgm::ByteWriter(field).U16(sum == 0 ? 0xffff : sum);
}

}  // namespace nakwin::fuzz
