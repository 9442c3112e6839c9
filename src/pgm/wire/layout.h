// The numbers that the packet parser and writer share.

#ifndef NAKWIN_PGM_WIRE_LAYOUT_H_
#define NAKWIN_PGM_WIRE_LAYOUT_H_

#include <cstddef>
#include <cstdint>

namespace nakwin::pgm::layout {

inline constexpr std::size_t kChecksumOffset = 6;
inline constexpr std::uint16_t kIpv4Family = 1;

// Header flags, in the bit order of OpenPGM and Wireshark and not the RFC's.
inline constexpr std::uint8_t kHasOptions = 0x01;
inline constexpr std::uint8_t kNetworkSignificant = 0x02;

inline constexpr std::size_t kOptionHeadSize = 4;
inline constexpr std::uint8_t kLastOption = 0x80;

enum Option : std::uint8_t {
  kLengthOption = 0x00,
  kFragmentOption = 0x01,
  kNakListOption = 0x02,
  kFinOption = 0x0e,
  // Nobody allocates these codes, so each value opens with kSignature.
  kAckOption = 0x60,
  kStatusOption = 0x61,
  kRangesOption = 0x62,
  kNoticesOption = 0x63,
  kReasonOption = 0x64,
};

// "NW" and the version, in the upper three bytes. The lowest holds flags.
inline constexpr std::uint32_t kSignature = 0x4e570100;
inline constexpr std::size_t kAckOptionSize = 64;

inline constexpr std::uint8_t kVerdictMask = 0x03;
inline constexpr std::uint8_t kSawEnd = 0x04;

inline constexpr std::uint8_t kAckNow = 0x01;
inline constexpr std::uint8_t kHoldsStart = 0x02;
inline constexpr std::uint8_t kGone = 0x04;

}  // namespace nakwin::pgm::layout

#endif  // NAKWIN_PGM_WIRE_LAYOUT_H_
