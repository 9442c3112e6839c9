// Snapshots of a member and its peers. Positions count packets.

#ifndef NAKWIN_PGM_STATISTICS_H_
#define NAKWIN_PGM_STATISTICS_H_

#include <cstdint>
#include <vector>

#include "nakwin/pgm/address.h"
#include "nakwin/pgm/event.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"

namespace nakwin {

// Totals since the member was created.
struct Counters {
  // Our stream.
  std::uint64_t packets_sent = 0;      // Each data packet once.
  std::uint64_t bytes_sent = 0;        // Their message frames.
  std::uint64_t bytes_stable = 0;      // Of those, what every receiver has.
  std::uint64_t repairs_sent = 0;      // Those for a silent sender too.
  std::uint64_t repairs_withheld = 0;  // Asked for again too soon.
  std::uint64_t naks_received = 0;
  std::uint64_t acks_received = 0;  // Those that came alone.

  // The streams that we receive.
  std::uint64_t packets_received = 0;  // Data and repairs.
  std::uint64_t repairs_received = 0;  // Those that filled a gap.
  std::uint64_t duplicates = 0;
  std::uint64_t gaps = 0;
  std::uint64_t naks_sent = 0;
  std::uint64_t acks_sent = 0;    // Alone.
  std::uint64_t acks_riding = 0;  // On a NAK or on our data.

  // Dropped: not valid PGM, or at odds with the stream that it names.
  std::uint64_t malformed = 0;
  // Dropped: past a limit.
  std::uint64_t refused = 0;
};

// A receiver of our stream.
struct ReceiverStatus {
  MemberId id = 0;
  Address address{};
  Seqno acknowledged = 0;
  std::int64_t packets_behind = 0;
  double loss = 0;  // The share of our packets that did not reach it.
  Duration round_trip{};
};

// A stream that we receive: stable <= delivered <= highest.
struct SenderStatus {
  MemberId id = 0;
  Address address{};
  Seqno stable = 0;
  Seqno delivered = 0;
  Seqno highest = 0;
  std::vector<SeqRange> missing{};
};

}  // namespace nakwin

#endif  // NAKWIN_PGM_STATISTICS_H_
