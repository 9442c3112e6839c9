// The Internet checksum (RFC 1071).

#ifndef NAKWIN_PGM_WIRE_CHECKSUM_H_
#define NAKWIN_PGM_WIRE_CHECKSUM_H_

#include <cstdint>

#include "nakwin/pgm/batch.h"

namespace nakwin::pgm {

// Of at most 64 KiB, as the number to write big-endian. It is zero over a
// packet that holds its right checksum.
std::uint16_t Checksum(Bytes bytes);

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_WIRE_CHECKSUM_H_
