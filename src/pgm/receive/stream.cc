#include "pgm/receive/stream.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "pgm/group_timing.h"

namespace nakwin::pgm {
namespace {

std::size_t PacketSize(const Context& context, const Packet& spm) {
  constexpr std::size_t kOpenPgmPacketSize = 1500;
  return spm.status ? std::max<std::size_t>(spm.status->packet_size,
                                            kMaxControlPacketSize)
                    : std::max(context.packet_size(), kOpenPgmPacketSize);
}

WindowOptions MakeWindowOptions(Context& context, std::int64_t capacity) {
  const auto& [interval, backoff] = context.policy().retransmission;
  return {.capacity = static_cast<std::size_t>(capacity),
          .timing = {.backoff = interval ? backoff.WithMin(*interval) : backoff,
                     .follow_round_trip = !interval},
          .seed = context.random()()};
}

}  // namespace

Stream::Stream(Context& context, const Packet& spm, const Start& start,
               TimePoint now)
    : context_(context),
      id_(spm.source),
      native_(spm.status.has_value()),
      source_{spm.source_address, context.link().group.port},
      packet_size_(PacketSize(context, spm)),
      capacity_(static_cast<std::int64_t>(context.options().window_bytes /
                                          packet_size_)),
      start_(start),
      window_(id_, *this, start.seqno, MakeWindowOptions(context, capacity_)),
      marks_(start.seqno),
      reassembler_(id_, context.options().max_message_size),
      reporter_(context, id_, capacity_),
      member_repair_(context, id_, window_),
      stable_(start.seqno - 1),
      losses_(start.losses),
      now_(now),
      heard_at_(now) {
  if (!native_) reporter_.Stop();
  Event joined = NewEvent(Event::Kind::kSenderJoined);
  joined.range = {start.seqno, start.seqno};
  joined.late = start.late;
  context.Report(std::move(joined));
  HandleSpm(spm, now);
}

void Stream::Handle(const Packet& packet, TimePoint now) {
  if (cut_off_) return;
  switch (packet.type) {
    case PacketType::kSpm:
      HandleSpm(packet, now);
      break;
    case PacketType::kData:
    case PacketType::kRepair:
      HandleData(packet, now);
      break;
    case PacketType::kNcf:
      heard_at_ = now;
      ++prompts_owed_;
      for (const WireRange& range : packet.ranges)
        window_.HoldBack(range.Near(marks_.lead()), now);
      break;
    case PacketType::kNak:
    case PacketType::kAck:
      HandleMember(packet, now);
      break;
    case PacketType::kSpmRequest:
      break;
  }
}

void Stream::HandleSpm(const Packet& spm, TimePoint now) {
  const Seqno lead = Unwrap(spm.lead, marks_.lead());
  const Seqno trail = Unwrap(spm.trail, lead);
  if (trail > lead + 1 || spm.status.has_value() != native_) {
    ++context_.counters().malformed;
    return;
  }
  heard_at_ = now;
  source_.address = spm.source_address;
  marks_.ClaimTrail(trail);
  if (marks_.ClaimLead(lead) && spm.end && lead >= window_.GetHighestReceived())
    last_ = lead;
  if (native_) HandleStatus(spm, now);
}

void Stream::HandleStatus(const Packet& spm, TimePoint now) {
  const SourceStatus& status = *spm.status;
  source_.port = status.feedback_port;
  stable_ = Unwrap(status.stable, marks_.lead());
  source_gone_ = status.gone;
  reporter_.NoteStatus(status, now);
  window_.SetGroupSize(std::max<std::uint32_t>(status.receivers, 1));
  if (status.round_trip > WireDuration::zero()) {
    window_.SetRoundTrip(
        std::min<Duration>(status.round_trip, KeepAlive(context_.policy())));
  }
  for (const Notice& notice : spm.notices) {
    if (notice.receiver != context_.id()) continue;
    if (notice.kind == Notice::Kind::kEvicted) CutOff(Event::Kind::kEvicted);
    if (reporter_.has_verdict()) reporter_.Stop();
  }
  if (status.gone && !spm.reason.empty())
    CutOff(Event::Kind::kSenderAborted, spm.reason);
}

void Stream::CutOff(Event::Kind why, std::string_view detail) {
  cut_off_ = NewEvent(why);
  cut_off_->detail = detail;
  reporter_.Stop();
}

void Stream::HandleData(const Packet& data, TimePoint now) {
  Counters& counters = context_.counters();
  const Seqno seqno = Unwrap(data.seqno, marks_.lead());
  const Seqno trail = Unwrap(data.trail, seqno);
  if (trail > seqno || kDataHeaderSize + data.payload.size() > packet_size_ ||
      seqno > last_.value_or(seqno)) {
    ++counters.malformed;
    return;
  }
  const bool repair = data.type == PacketType::kRepair;
  if (repair) {
    member_repair_.NoteRepair(seqno);
    ++prompts_owed_;
  } else {
    heard_at_ = now;  // A repair may come from a member.
  }
  data_at_ = now;
  ++counters.packets_received;
  reporter_.NotePacket();

  if (!marks_.ClaimLead(seqno)) {
    ++counters.refused;
    return;
  }
  marks_.ClaimTrail(trail);
  if (phase_ != Phase::kReceiving) return;

  PacketArena::Buffer payload = arena_.Allocate(data.payload.size());
  std::copy(data.payload.begin(), data.payload.end(), payload.bytes().begin());
  // Room comes before keeping what was delivered; see Roster::Summarize.
  if (seqno - stable_ > capacity_) window_.Stable(seqno - capacity_);
  switch (window_.Add(seqno, std::move(payload))) {
    case AddResult::kAdded:
      if (repair) ++counters.repairs_received;
      break;
    case AddResult::kDuplicate:
      ++counters.duplicates;
      break;
    case AddResult::kWindowFull:
      ++counters.refused;
      break;
  }
}

// Another member's round of MemberRepair.
void Stream::HandleMember(const Packet& packet, TimePoint now) {
  if (packet.acks.empty() || packet.acks.front().receiver == context_.id())
    return;
  marks_.ClaimLead(Unwrap(packet.acks.front().seen, marks_.lead()));
  for (const WireRange& range : packet.ranges) {
    member_repair_.HandleRequest(range.Near(marks_.lead()), now);
  }
}

TimePoint Stream::Poll(TimePoint now, std::size_t sharers) {
  now_ = now;
  TimePoint next = WatchSource(now);
  reporter_.SetBufferPackets(context_.link().receive_buffer_bytes /
                             packet_size_ / sharers);
  NotePosition(now);
  if (phase_ == Phase::kReceiving && !cut_off_) {
    const std::uint64_t gaps = window_.counters().gaps;
    window_.Poll(now);
    context_.counters().gaps += window_.counters().gaps - gaps;
    next = std::min(next, window_.NextDeadline().value_or(kNever));
    Deliver();  // The window may have given a gap up.
    PromptForeignSource();
  }
  if (source_gone_ && reporter_.has_verdict()) reporter_.Stop();
  if (now >= data_at_ + KeepAlive(context_.policy())) {
    arena_.ReleaseSpareChunks();
    reassembler_.ReleaseSpareMemory();
  }
  return std::min({next, reporter_.Poll(now, source_),
                   member_repair_.Serve(now, marks_.trail())});
}

// As a source stays silent we ask for an SPM, which is all that an idle ZeroMQ
// needs; from half time we turn to the other members; and then we give up.
TimePoint Stream::WatchSource(TimePoint now) {
  if (cut_off_) return kNever;
  const Duration timeout = context_.policy().inactivity_timeout;
  const Duration silence = now - heard_at_;
  if (silence >= timeout) {
    CutOff(Event::Kind::kSenderTimedOut);
    return kNever;
  }
  if (silence < timeout / 4) return heard_at_ + timeout / 4;
  if (now >= next_spm_request_) {
    context_.Unicast(source_, context_.NewPacket(PacketType::kSpmRequest, id_));
    next_spm_request_ = now + timeout / 16;
  }
  const TimePoint next = std::min(next_spm_request_, heard_at_ + timeout);
  if (!native_ || abandoned_) return next;
  if (silence < timeout / 2) return std::min(next, heard_at_ + timeout / 2);
  return std::min(
      next, member_repair_.Ask(now, reporter_.Describe(now), source_.address));
}

void Stream::Retransmit(SenderId /*sender*/,
                        std::span<const SeqRange> missing) {
  std::vector<SeqRange> ranges(missing.begin(), missing.end());
  Packet nak = context_.NewPacket(PacketType::kNak, id_);
  nak.source_address = source_.address;
  if (native_) nak.acks.push_back(reporter_.Ride(now_));
  for (std::span<SeqRange> rest = ranges; !rest.empty();) {
    TakeRanges(rest, /*use_ranges=*/native_, nak);
    context_.Unicast(source_, nak);
    ++context_.counters().naks_sent;
  }
}

// An idle ZeroMQ source sends one repair each time that a datagram wakes it.
void Stream::PromptForeignSource() {
  constexpr int kMostPrompts = 64;
  const int owed = std::min(std::exchange(prompts_owed_, 0), kMostPrompts);
  if (native_ || owed == 0 || window_.GetHighestContiguous() >= marks_.lead())
    return;
  Packet prompt = context_.NewPacket(PacketType::kAck, id_);
  prompt.seqno = ToWire(marks_.lead());
  for (int i = 0; i < owed; ++i) context_.Unicast(source_, prompt);
}

std::optional<Ack> Stream::TakeRidingAck(TimePoint now) {
  NotePosition(now);
  if (!reporter_.wants_ride()) return std::nullopt;
  return reporter_.Ride(now);
}

void Stream::NotePosition(TimePoint now) {
  Deliver();
  reporter_.NotePosition({.acknowledged = window_.GetHighestDelivered(),
                          .held = window_.GetHighestContiguous(),
                          .seen = marks_.lead(),
                          .saw_end = last_.has_value(),
                          .losses = losses_},
                         now);
}

void Stream::Deliver() {
  if (phase_ == Phase::kReceiving) {
    const Seqno head = window_.GetHighestDelivered() + 1;
    if (marks_.trail() > head) window_.MarkGone({head, marks_.trail() - 1});
    while (reassembler_.wants_more()) {
      if (const PacketArena::Buffer* payload = window_.Remove()) {
        const Event::Cause fault = reassembler_.Append(payload->bytes());
        const Seqno seqno = window_.GetHighestDelivered();
        if (fault != Event::Cause::kNone) ReportLoss({seqno, seqno}, fault);
      } else if (const std::optional<SeqRange> lost = window_.TakeLoss()) {
        ReportLoss(*lost, lost->last < marks_.trail()
                              ? Event::Cause::kDiscarded
                              : Event::Cause::kAttempts);
      } else {
        EndIfOver();
        break;
      }
    }
  }
  window_.Stable(native_ ? std::max(stable_, marks_.lead() - capacity_)
                         : marks_.lead());
  window_.NoteSent(last_.value_or(marks_.lead()));
}

void Stream::ReportLoss(SeqRange packets, Event::Cause cause) {
  Event event = NewEvent(Event::Kind::kLoss);
  event.range = packets;
  event.cause = cause;
  reassembler_.Interrupt(std::move(event));
  // A late joiner's start may pass while the source has yet to hear of it.
  // That is no fault of the delivery that the source promised.
  const bool overtaken = start_.late && packets.first == start_.seqno &&
                         cause == Event::Cause::kDiscarded;
  if (!overtaken) ++losses_;
}

// All that could be delivered has been.
void Stream::EndIfOver() {
  const Seqno delivered = window_.GetHighestDelivered();
  const bool whole = last_ && delivered >= *last_;
  if (whole && reassembler_.in_message()) {
    ReportLoss({delivered, delivered}, Event::Cause::kMalformed);
  } else if (whole || cut_off_) {
    reassembler_.Interrupt(whole ? NewEvent(Event::Kind::kSenderFinished)
                                 : *cut_off_);
    phase_ = Phase::kEnding;
  }
}

bool Stream::Receive(Batch& batch) {
  if (phase_ == Phase::kEnded) return false;
  Deliver();
  if (!reassembler_.Take(batch)) return false;
  if (phase_ == Phase::kEnding) {
    phase_ = Phase::kEnded;
    if (!context_.options().manual_verdict) {
      Confirm(losses_ == 0
                  ? absl::OkStatus()
                  : absl::DataLossError("part of the stream was lost"));
    }
  }
  return true;
}

void Stream::Confirm(const absl::Status& verdict) {
  if (!verdict.ok()) {
    Abandon(Verdict::kFailed,
            {verdict.message().data(), verdict.message().size()});
  } else if (phase_ == Phase::kEnded) {
    reporter_.GiveVerdict(Verdict::kComplete);
  }
}

void Stream::Abandon(Verdict verdict, std::string_view reason) {
  reporter_.GiveVerdict(verdict, std::string(reason));
  abandoned_ = abandoned_ || phase_ != Phase::kEnded;
  phase_ = Phase::kEnded;
}

bool Stream::done() const {
  const bool others_may_ask = native_ && !cut_off_ && !abandoned_ &&
                              stable_ < window_.GetHighestDelivered();
  return phase_ == Phase::kEnded && settled() && !others_may_ask;
}

std::optional<Stream::Start> Stream::Resumption() const {
  const Seqno delivered = window_.GetHighestDelivered();
  if (!cut_off_ || cut_off_->kind != Event::Kind::kSenderTimedOut ||
      abandoned_ || (last_ && delivered >= *last_))
    return std::nullopt;
  return Start{.seqno = delivered + 1, .late = true, .losses = losses_ + 1};
}

SenderStatus Stream::Describe() const {
  const Seqno delivered = window_.GetHighestDelivered();
  return {.id = id_,
          .address = source_.address,
          .stable = native_ ? std::min(stable_, delivered) : delivered,
          .delivered = delivered,
          .highest = std::max(marks_.lead(), delivered),
          .missing = window_.GetMissing()};
}

Event Stream::NewEvent(Event::Kind kind) const {
  return {.kind = kind, .peer = id_, .address = source_.address};
}

}  // namespace nakwin::pgm
