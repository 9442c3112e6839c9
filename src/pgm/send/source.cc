#include "pgm/send/source.h"

#include <algorithm>
#include <chrono>

#include "nakwin/internal/frame.h"
#include "pgm/group_timing.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

// Without it, a stream that is over at once would succeed with nobody.
constexpr Duration kIntroduction = 100ms;

// Nobody answers a farewell.
constexpr int kFarewells = 3;

std::size_t MessageSize(std::span<const Bytes> parts) {
  std::size_t size = parts.front().size();
  for (const Bytes part : parts.subspan(1))
    size += internal::kLongFrameHeaderSize + part.size();
  return size;
}

}  // namespace

Source::Source(Context& context, TimePoint now)
    : context_(context),
      transmitter_(context),
      roster_(context, transmitter_),
      heartbeat_(KeepAlive(context.policy())),
      repeater_(context),
      data_sent_at_(now),
      introduced_at_(context.options().min_receivers == 0 ? now + kIntroduction
                                                          : now),
      flush_through_(kNoSeqno),
      asked_through_(kNoSeqno) {}

SendResult Source::Send(std::span<const Bytes> parts,
                        const Retransmission* retransmission) {
  if (finishing_) return SendResult::kClosed;
  if (parts.empty()) return SendResult::kInvalid;
  if (MessageSize(parts) > context_.options().max_message_size)
    return SendResult::kTooLarge;
  if (!transmitter_.has_room()) return SendResult::kFull;
  if (retransmission != nullptr) return SendWatched(parts, *retransmission);
  transmitter_.backlog().Append(parts);
  return SendResult::kQueued;
}

SendResult Source::SendWatched(std::span<const Bytes> parts,
                               const Retransmission& retransmission) {
  Packetizer& backlog = transmitter_.backlog();
  if (!Validate(retransmission).ok()) return SendResult::kInvalid;
  SeqRange& watched = repeater_.WatchMessage(retransmission);
  // Its packets are its own, so that its schedule touches no other message.
  backlog.ClosePacket();
  const Seqno first = transmitter_.last_queued() + 1;
  backlog.Append(parts);
  backlog.ClosePacket();
  watched = {first, transmitter_.last_queued()};
  return SendResult::kQueued;
}

FlushTicket Source::Flush() {
  flush_through_ = transmitter_.last_queued();
  return {.last = flush_through_, .losses_reported = losses_reported_};
}

bool Source::Reached(Seqno seqno) const {
  return introduced_ && roster_.gathered() && group().stable >= seqno;
}

bool Source::AllHaveTheEnd() const {
  return Reached(transmitter_.lead()) && group().all_saw_end;
}

Outcome Source::Flushed(const FlushTicket& ticket) {
  if (!Reached(ticket.last)) return Outcome::kPending;
  losses_reported_ = roster_.losses();
  return losses_reported_ == ticket.losses_reported ? Outcome::kSucceeded
                                                    : Outcome::kFailed;
}

Outcome Source::Finished() const {
  if (!lingered_ || roster_.size() > 0) return Outcome::kPending;
  return roster_.unconfirmed() ? Outcome::kFailed : Outcome::kSucceeded;
}

void Source::HandleAck(const Ack& ack, const Address& from,
                       std::string_view reason, TimePoint now) {
  if (ack.verdict == Verdict::kComplete && !ended_) {
    ++context_.counters().malformed;
  } else if (roster_.Handle(ack, from, reason, now)) {
    heartbeat_.Hurry();
  }
}

void Source::HandleNak(const Packet& nak, TimePoint now) {
  const Seqno lead = transmitter_.lead();
  Seqno previous = kNoSeqno;
  const bool native = !nak.acks.empty();
  for (const WireRange& wire : nak.ranges) {
    const SeqRange range = wire.Near(lead);
    // Ascending ranges cannot make us walk the window more than once.
    if (range.first > range.last || range.first > lead ||
        (native && range.first <= previous)) {
      ++context_.counters().malformed;
      return;
    }
    previous = range.last;
  }
  ++context_.counters().naks_received;

  const Duration hold_off =
      native ? group().round_trip * 5 / 4
             : std::max(group().round_trip, kUnknownRoundTrip);
  const Seqno seen = native ? Unwrap(nak.acks.front().seen, lead) : kNoSeqno;
  // An NCF only holds others' NAKs back, so a lone receiver needs none.
  const bool confirm = !native || roster_.size() > 1;
  for (const WireRange& wire : nak.ranges) {
    const SeqRange range = wire.Near(lead);
    if (range.first < transmitter_.trail()) heartbeat_.Hurry();
    transmitter_.QueueRepairs(range, now, hold_off, seen,
                              confirm ? &to_confirm_ : nullptr);
  }
}

TimePoint Source::Poll(TimePoint now, AckRider rider) {
  if (!abort_reason_.empty() && !has_left_) SayFarewell(now);
  if (has_left_) return kNever;
  introduced_ = now >= introduced_at_;
  roster_.Refresh(now);
  // Before any data, or its timestamp would age while that is being sent.
  if (now >= heartbeat_.due()) SendSpm(now);
  SendConfirmations();

  const std::int64_t sent_before = transmitter_.transmissions();
  const TimePoint next_burst = transmitter_.Poll(now, group().allowance, rider);
  if (transmitter_.transmissions() > sent_before) {
    data_sent_at_ = now;
    const std::chrono::duration<double> packet_time(
        static_cast<double>(context_.packet_size()) /
        group().allowance.bytes_per_second);
    heartbeat_.NoteData(
        now, transmitter_.idle()
                 ? Duration::zero()
                 : std::chrono::duration_cast<Duration>(packet_time));
    roster_.Refresh(now);
  }
  const bool stalled = next_burst == kNever && !transmitter_.idle();
  context_.counters().bytes_stable = transmitter_.BytesThrough(
      std::max(group().stable, transmitter_.trail() - 1));

  const TimePoint next = std::min(
      {next_burst, Repeat(now), WaitForReceivers(now, stalled), WindDown(now)});
  return std::min({next, heartbeat_.due(), group().first_timeout,
                   introduced_ ? kNever : introduced_at_});
}

void Source::SendSpm(TimePoint now) {
  const Duration keep_alive = KeepAlive(context_.policy());
  Packet spm = context_.NewPacket(PacketType::kSpm, context_.id());
  spm.seqno = spm_count_++;
  spm.trail = ToWire(transmitter_.trail());
  spm.lead = ToWire(transmitter_.lead());
  spm.source_address = context_.link().local;
  spm.end = ended_;
  spm.reason = abort_reason_;
  spm.status = {
      .ack_now = heartbeat_.Asks(now),
      .holds_start = transmitter_.trail() == context_.options().first_seqno,
      .gone = has_left_,
      .stable = ToWire(group().stable),
      .transmissions = ToWire(transmitter_.transmissions()),
      .timestamp = Timestamp(now),
      .round_trip = ToWire(group().round_trip),
      .keep_alive = ToWire(keep_alive),
      .receivers = static_cast<std::uint32_t>(roster_.size()),
      .ack_stride = ToWire(group().ack_stride),
      .feedback_port = context_.link().feedback_port,
      .packet_size = static_cast<std::uint16_t>(context_.packet_size()),
      .leader = group().leader};
  roster_.TakeNotices(spm);
  if (!context_.Multicast(spm)) {
    heartbeat_.NoteRefused(now);
    return;
  }
  heartbeat_.NoteSent(now,
                      roster_.size() == 0
                          ? kUnknownRoundTrip
                          : group().round_trip + 2 * AckSpread(roster_.size()));
  if (roster_.has_notices()) heartbeat_.Hurry();
  if (now - data_sent_at_ > keep_alive) transmitter_.ReleaseSpareMemory();
}

void Source::SayFarewell(TimePoint now) {
  has_left_ = true;
  for (int i = 0; i < kFarewells; ++i) SendSpm(now);
}

// RFC 3208, 5.2.
void Source::SendConfirmations() {
  if (to_confirm_.empty()) return;
  Packet ncf = context_.NewPacket(PacketType::kNcf, context_.id());
  ncf.source_address = context_.link().local;
  for (std::span<SeqRange> rest = to_confirm_; !rest.empty();) {
    TakeRanges(rest, /*use_ranges=*/true, ncf);
    context_.Multicast(ncf);
  }
  to_confirm_.clear();
}

TimePoint Source::Repeat(TimePoint now) {
  // Time for a gap to be NAKed after the longest suppression, repaired and
  // acknowledged; twice, since jitter halves a delay.
  const Duration unhurried =
      2 * (AckInterval(context_.policy(), roster_.size()) +
           (roster_.size() > 1 ? 13 : 3) * group().round_trip);
  bool acted = false;
  const TimePoint next = repeater_.Poll(
      now,
      {.held = group().held,
       .lead = transmitter_.lead(),
       .round_trip = group().round_trip,
       .default_interval = unhurried},
      [&](Repeater::Step step, SeqRange packets) {
        acted = true;
        if (step == Repeater::Step::kGiveUp) roster_.EvictLacking(packets.last);
        if (step == Repeater::Step::kData) {
          transmitter_.QueueRepairs(packets, now, group().round_trip, kNoSeqno,
                                    nullptr);
        }
        heartbeat_.AskForAcks();
      });
  return acted ? now : next;
}

TimePoint Source::WaitForReceivers(TimePoint now, bool stalled) {
  const bool flushing =
      group().stable < flush_through_ && flush_through_ <= transmitter_.lead();
  if (flushing && asked_through_ < flush_through_) {
    asked_through_ = flush_through_;
    heartbeat_.AskForAcks();
  }
  heartbeat_.SetWaiting(stalled || flushing || !introduced_ ||
                        !roster_.gathered() ||
                        (ended_ && !(lingered_ && AllHaveTheEnd())));
  const std::optional<Duration>& patience = context_.options().evict_after;
  if (!stalled || !patience) return kNever;
  const TimePoint next = roster_.EvictSlow(*patience, now);
  if (roster_.has_notices()) heartbeat_.Hurry();
  return next;
}

TimePoint Source::WindDown(TimePoint now) {
  if (!finishing_ || !roster_.gathered() ||
      transmitter_.lead() < transmitter_.last_queued())
    return kNever;
  if (!ended_) {
    ended_ = true;
    linger_until_ = std::max(now + context_.options().linger, introduced_at_);
    heartbeat_.NoteData(now, Duration::zero());
    heartbeat_.AskForAcks();
  }
  lingered_ = now >= linger_until_;
  if (!lingered_) return linger_until_;
  if (leaving_ && AllHaveTheEnd()) SayFarewell(now);
  return kNever;
}

}  // namespace nakwin::pgm
