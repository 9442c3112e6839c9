#include "pgm/receive/member_repair.h"

#include <chrono>
#include <vector>

namespace nakwin::pgm {
namespace {

constexpr int kNaksPerRound = 64;

// No acks steer these repairs, so they keep to about 100 Mbit/s.
constexpr int kRepairsPerBurst = 8;
constexpr Duration kBurstGap = std::chrono::milliseconds(1);

}  // namespace

// Twenty fit in the half of the timeout that is left for them.
Duration MemberRepair::Round() const {
  return context_.policy().inactivity_timeout / 40;
}

TimePoint MemberRepair::Ask(TimePoint now, const Ack& ack,
                            const Address& source_address) {
  if (now < next_round_) return next_round_;
  std::vector<SeqRange> missing = window_.GetMissing();
  Packet packet = context_.NewPacket(
      missing.empty() ? PacketType::kAck : PacketType::kNak, source_);
  packet.seqno = ack.seen;
  packet.source_address = source_address;
  packet.acks.push_back(ack);
  std::span<SeqRange> rest = missing;
  int sent = 0;
  do {
    TakeRanges(rest, /*use_ranges=*/true, packet);
    context_.Multicast(packet);
  } while (!rest.empty() && ++sent < kNaksPerRound);
  next_round_ = now + Round() / 2 + context_.RandomDelay(Round());
  return next_round_;
}

void MemberRepair::HandleRequest(SeqRange wanted, TimePoint now) {
  for (const auto& [seqno, payload] :
       window_.GetMessagesInRange(wanted.first - 1, wanted.last)) {
    owed_.insert(seqno);
  }
  if (serve_at_ == kNever && !owed_.empty())
    serve_at_ = now + context_.RandomDelay(Round() / 2);
}

TimePoint MemberRepair::Serve(TimePoint now, Seqno trail) {
  if (now < serve_at_) return serve_at_;
  Packet repair = context_.NewPacket(PacketType::kRepair, source_);
  for (int i = 0; i < kRepairsPerBurst && !owed_.empty(); ++i) {
    const Seqno seqno = owed_.extract(owed_.begin()).value();
    const PacketArena::Buffer* payload = window_.Get(seqno);
    if (payload == nullptr) continue;
    repair.seqno = ToWire(seqno);
    // Receivers believe the trail in any repair, so it is the source's own.
    repair.trail = ToWire(std::min(trail, seqno));
    repair.payload = payload->bytes();
    if (context_.Multicast(repair)) ++context_.counters().repairs_sent;
  }
  serve_at_ = owed_.empty() ? kNever : now + kBurstGap;
  return serve_at_;
}

}  // namespace nakwin::pgm
