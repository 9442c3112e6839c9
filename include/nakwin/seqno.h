// Sequence numbers. A Seqno never wraps, so it compares like any integer: widen
// a wire number with Unwrap as it arrives, and narrow it again to send it.

#ifndef NAKWIN_SEQNO_H_
#define NAKWIN_SEQNO_H_

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <type_traits>

namespace nakwin {

using Seqno = std::int64_t;

// Opaque to nakwin, which hands it back to the RetransmitCommand.
using SenderId = std::uint64_t;

// Inclusive, and empty if last < first.
struct SeqRange {
  Seqno first;
  Seqno last;

  friend bool operator==(const SeqRange&, const SeqRange&) = default;
};

// Prints "5" or "5-9".
std::ostream& operator<<(std::ostream& out, const SeqRange& range);

// The seqno nearest to `reference` whose low bits are `wire`; of two equally
// near, the lower. Pass a mark that follows the stream and that no unchecked
// packet can move, such as the window's GetHighestDelivered().
template <typename Wire>
  requires std::same_as<Wire, std::uint16_t> ||
           std::same_as<Wire, std::uint32_t>
constexpr Seqno Unwrap(Wire wire, Seqno reference) {
  return reference + static_cast<std::make_signed_t<Wire>>(
                         wire - static_cast<Wire>(reference));
}

}  // namespace nakwin

#endif  // NAKWIN_SEQNO_H_
