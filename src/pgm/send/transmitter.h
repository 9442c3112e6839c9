// The source's data packets: those that wait their turn, those that have been
// sent and are kept for repair, and the pace at which both leave.

#ifndef NAKWIN_PGM_SEND_TRANSMITTER_H_
#define NAKWIN_PGM_SEND_TRANSMITTER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "nakwin/internal/seqno_ring.h"
#include "pgm/context.h"
#include "pgm/packet_arena.h"
#include "pgm/send/pacer.h"
#include "pgm/send/packetizer.h"

namespace nakwin::pgm {

// Adds at most so many of the member's own acks to an outgoing packet.
using AckRider = absl::FunctionRef<void(Packet&, std::size_t)>;

// How far the receivers let the source go.
struct Allowance {
  double bytes_per_second = 0;
  Seqno last_seqno = 0;
  // Limits on Transmitter::transmissions().
  std::int64_t data_until = 0;
  std::int64_t repairs_until = 0;
};

class Transmitter {
 public:
  explicit Transmitter(Context& context);

  // A message of any size is admitted whole while the backlog is short.
  bool has_room() const { return backlog_.size() < backlog_limit_; }
  Packetizer& backlog() { return backlog_; }

  // Held packets are trail() to lead(); the backlog follows, to last_queued().
  Seqno trail() const { return sent_.low(); }
  Seqno lead() const { return sent_.tail() - 1; }
  Seqno last_queued() const {
    return lead() + static_cast<Seqno>(backlog_.size());
  }
  std::int64_t capacity() const { return capacity_; }
  std::int64_t transmissions() const { return transmissions_; }
  bool idle() const { return backlog_.size() == 0 && repairs_.empty(); }

  TimePoint SentAt(Seqno held) const { return sent_[held].sent_at; }
  // For a seqno from trail() - 1 to lead().
  std::uint64_t BytesThrough(Seqno seqno) const;

  // Queues a repair of each held packet in `range`, and adds to `queued` those
  // that now wait for one. It skips a packet whose last answer, within
  // `hold_off`, may still be on its way: unless the receiver has `seen` beyond.
  void QueueRepairs(SeqRange range, TimePoint now, Duration hold_off,
                    Seqno seen, std::vector<SeqRange>* queued);

  // Sends repairs, then new data. Returns when more can go, or kNever if only
  // a new allowance or more messages would help.
  TimePoint Poll(TimePoint now, const Allowance& allowance, AckRider rider);

  void ReleaseSpareMemory() { arena_.ReleaseSpareChunks(); }

 private:
  struct SentPacket {
    PacketArena::Buffer buffer;
    std::uint64_t bytes_before = 0;
    TimePoint sent_at{};
    TimePoint answered_at = kAtOnce;  // By a repair or the promise of one.
    Seqno lead_when_repaired = 0;
    bool repair_queued = false;
  };

  // Both return false if the transport had no room.
  bool SendRepairs(TimePoint now, std::int64_t most);
  bool SendData(TimePoint now, std::int64_t most, AckRider rider);

  std::int64_t Sendable(const Allowance& allowance) const;
  bool AddToBurst(PacketType type, Seqno seqno, Seqno trail,
                  std::span<std::byte> packet);
  std::size_t MulticastWithAcks(AckRider rider);
  void Count(std::size_t taken);
  void Keep(PacketArena::Buffer packet, TimePoint now);

  Context& context_;
  std::int64_t capacity_;
  std::size_t backlog_limit_;
  PacketArena arena_;
  Packetizer backlog_;
  internal::SeqnoRing<SentPacket> sent_;
  std::deque<Seqno> repairs_;
  Pacer pacer_;
  std::int64_t transmissions_ = 0;
  std::vector<Bytes> burst_;
  std::size_t burst_bytes_ = 0;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_TRANSMITTER_H_
