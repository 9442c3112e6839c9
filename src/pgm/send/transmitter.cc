#include "pgm/send/transmitter.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace nakwin::pgm {
namespace {

// Enough for full batches, and few enough to be still in the cache when sent.
constexpr std::size_t kBacklogBytes = std::size_t{256} << 10;

// A full socket has a fraction of a millisecond of sending in it, or more.
constexpr Duration kTransportRetry = std::chrono::microseconds(200);

}  // namespace

Transmitter::Transmitter(Context& context)
    : context_(context),
      capacity_(static_cast<std::int64_t>(context.options().window_bytes /
                                          context.packet_size())),
      backlog_limit_(kBacklogBytes / context.packet_size()),
      backlog_(arena_, context.packet_size()),
      sent_(context.options().first_seqno) {}

std::uint64_t Transmitter::BytesThrough(Seqno seqno) const {
  return seqno < lead() ? sent_[seqno + 1].bytes_before
                        : context_.counters().bytes_sent;
}

void Transmitter::QueueRepairs(SeqRange range, TimePoint now, Duration hold_off,
                               Seqno seen, std::vector<SeqRange>* queued) {
  const Seqno last = std::min(range.last, lead());
  for (Seqno seqno = std::max(range.first, trail()); seqno <= last; ++seqno) {
    SentPacket& packet = sent_[seqno];
    const bool answered =
        packet.answered_at > now - hold_off &&
        (packet.repair_queued || seen <= packet.lead_when_repaired);
    if (answered || packet.repair_queued) {
      ++context_.counters().repairs_withheld;
    } else {
      repairs_.push_back(seqno);
      packet.repair_queued = true;
    }
    if (answered) continue;
    packet.answered_at = now;
    if (queued == nullptr) continue;
    if (!queued->empty() && queued->back().last + 1 == seqno) {
      queued->back().last = seqno;
    } else {
      queued->push_back({seqno, seqno});
    }
  }
}

TimePoint Transmitter::Poll(TimePoint now, const Allowance& allowance,
                            AckRider rider) {
  pacer_.Refill(allowance.bytes_per_second, now);
  const auto repairable = [&] {
    return repairs_.empty() ? 0 : allowance.repairs_until - transmissions_;
  };
  if (!SendRepairs(now, repairable()) ||
      !SendData(now, Sendable(allowance), rider)) {
    return now + kTransportRetry;
  }
  if (repairable() <= 0 && Sendable(allowance) <= 0) return kNever;
  return pacer_.credit() > 0 ? now : pacer_.NextBurst();
}

std::int64_t Transmitter::Sendable(const Allowance& allowance) const {
  return std::min(std::min(last_queued(), allowance.last_seqno) - lead(),
                  allowance.data_until - transmissions_);
}

// False once the burst is as long as the pace allows. The bound on its length
// lets the member read its feedback in between.
bool Transmitter::AddToBurst(PacketType type, Seqno seqno, Seqno trail,
                             std::span<std::byte> packet) {
  WriteDataHeader({.type = type,
                   .source = context_.id(),
                   .group_port = context_.link().group.port,
                   .seqno = ToWire(seqno),
                   .trail = ToWire(trail)},
                  packet);
  burst_.emplace_back(packet);
  burst_bytes_ += packet.size();
  return static_cast<double>(burst_bytes_) < pacer_.credit() &&
         burst_.size() < 2 * backlog_limit_;
}

bool Transmitter::SendRepairs(TimePoint now, std::int64_t most) {
  if (most <= 0 || pacer_.credit() <= 0) return true;
  for (const Seqno seqno : repairs_) {
    if (seqno < trail()) continue;
    if (!AddToBurst(PacketType::kRepair, seqno, trail(),
                    sent_[seqno].buffer.bytes()) ||
        std::ssize(burst_) == most) {
      break;
    }
  }
  const std::size_t offered = burst_.size();
  const std::size_t taken = context_.transport().Multicast(burst_);
  Count(taken);
  context_.counters().repairs_sent += taken;
  for (std::size_t left = taken; !repairs_.empty(); repairs_.pop_front()) {
    if (repairs_.front() < trail()) continue;
    if (left-- == 0) break;
    SentPacket& packet = sent_[repairs_.front()];
    packet.repair_queued = false;
    packet.answered_at = now;
    packet.lead_when_repaired = lead();
  }
  return taken == offered;
}

bool Transmitter::SendData(TimePoint now, std::int64_t most, AckRider rider) {
  if (most <= 0 || pacer_.credit() <= 0) return true;
  for (Seqno seqno = lead() + 1; seqno <= lead() + most; ++seqno) {
    if (!AddToBurst(PacketType::kData, seqno, trail(),
                    backlog_.Peek(burst_.size())))
      break;
  }
  const std::size_t offered = burst_.size();
  const std::size_t taken = MulticastWithAcks(rider);
  Count(taken);
  for (std::size_t i = 0; i < taken; ++i) Keep(backlog_.Pop(), now);
  return taken == offered;
}

// Only the last packet can have room to spare. With acks on it, it goes apart
// from the others, which are all of one size.
std::size_t Transmitter::MulticastWithAcks(AckRider rider) {
  Packet last = context_.NewPacket(PacketType::kData, context_.id());
  rider(last, AcksThatFit(context_.packet_size() - burst_.back().size()));
  if (last.acks.empty()) return context_.transport().Multicast(burst_);

  const std::size_t others = burst_.size() - 1;
  const std::size_t taken =
      context_.transport().Multicast(std::span(burst_).first(others));
  last.seqno = ToWire(lead() + std::ssize(burst_));
  last.trail = ToWire(trail());
  last.payload = burst_.back().subspan(kDataHeaderSize);
  return taken == others && context_.Multicast(last) ? taken + 1 : taken;
}

void Transmitter::Count(std::size_t taken) {
  for (const Bytes packet : std::span(burst_).first(taken)) {
    pacer_.Spend(packet.size() + context_.link().header_overhead);
  }
  transmissions_ += static_cast<std::int64_t>(taken);
  burst_.clear();
  burst_bytes_ = 0;
}

// The allowance keeps all that is not stable within the capacity.
void Transmitter::Keep(PacketArena::Buffer packet, TimePoint now) {
  if (lead() - trail() + 1 == capacity_) sent_.DropBelow(trail() + 1);
  Counters& counters = context_.counters();
  const std::size_t frames =
      packet.bytes().size() - kDataHeaderSize - kMessageOffsetSize;
  sent_.Append(SentPacket{.buffer = std::move(packet),
                          .bytes_before = counters.bytes_sent,
                          .sent_at = now});
  counters.bytes_sent += frames;
  ++counters.packets_sent;
}

}  // namespace nakwin::pgm
