#include "pgm/send/roster.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <string>
#include <utility>

#include "pgm/group_timing.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

// 100 Mbit/s: what most receivers that give no feedback can take.
constexpr double kBlindRate = 12.5e6;

// The group as a whole sends one ack for about this many packets, at most.
constexpr std::int64_t kPacketsPerAck = 8;
constexpr std::int64_t kUsualAckStride = 256;

// So that new data cannot use up the flight just before a repair needs it.
constexpr std::int64_t kRepairHeadroom = 8;

constexpr Duration kShortestRoundTrip = 10us;

}  // namespace

Roster::Roster(Context& context, const Transmitter& transmitter)
    : context_(context),
      transmitter_(transmitter),
      dismissed_(2 * context.options().max_receivers),
      gathered_(context.options().min_receivers == 0) {}

bool Roster::Handle(const Ack& ack, const Address& from,
                    std::string_view reason, TimePoint now) {
  if (const Notice::Kind* kind = dismissed_.Find(ack.receiver)) {
    Dismiss(ack.receiver, *kind);
    return true;
  }
  const Seqno lead = transmitter_.lead();
  if (Unwrap(ack.acknowledged, lead) > lead || ack.window_packets == 0) {
    ++context_.counters().malformed;
    return false;
  }
  auto receiver = receivers_.find(ack.receiver);
  const bool joins = receiver == receivers_.end();
  if (joins) {
    if (ack.verdict == Verdict::kLeft) {
      Dismiss(ack.receiver, Notice::Kind::kVerdictHeard);
      return true;
    }
    if (size() == context_.options().max_receivers) {
      ++context_.counters().refused;
      Dismiss(ack.receiver, Notice::Kind::kEvicted);
      return true;
    }
    receiver = Admit(ack, from, now);
  }
  Update(receiver->second, ack, now);
  if (ack.verdict != Verdict::kNone)
    HandleVerdict(receiver, ack.verdict, reason);
  return joins || has_notices();
}

Path::Report Roster::MakeReport(const Ack& ack, std::int64_t missed_before,
                                TimePoint now) const {
  const std::int64_t sent = transmitter_.transmissions();
  const std::int64_t missed = Unwrap(ack.missed, missed_before);
  // The two clocks' rounding and drift can make a sample slightly negative.
  const Duration sample = std::chrono::microseconds(
      static_cast<std::int32_t>(Timestamp(now) - ack.echo));
  const bool credible =
      sample > -1ms && sample < context_.policy().inactivity_timeout / 2;
  return {.time = now,
          .checkpoint = std::min(Unwrap(ack.checkpoint, sent), sent),
          .missed = missed,
          .received = std::min(Unwrap(ack.passed, sent), sent) - missed,
          .round_trip =
              credible ? std::optional(std::max(sample, kShortestRoundTrip))
                       : std::nullopt,
          .idle = transmitter_.idle() || !gathered_};
}

Roster::Receivers::iterator Roster::Admit(const Ack& ack, const Address& from,
                                          TimePoint now) {
  context_.Report({.kind = Event::Kind::kReceiverJoined,
                   .peer = ack.receiver,
                   .address = from});
  const Seqno before_trail = transmitter_.trail() - 1;
  const Path::Report report = MakeReport(ack, 0, now);
  const auto admitted =
      receivers_.emplace(ack.receiver, Receiver{.address = from,
                                                .joined_at = now,
                                                .path = Path(report),
                                                .acknowledged = before_trail,
                                                .held = before_trail,
                                                .missed = report.missed});
  gathered_ = gathered_ || size() >= context_.options().min_receivers;
  return admitted.first;
}

// Acks may be reordered, so positions only advance.
void Roster::Update(Receiver& receiver, const Ack& ack, TimePoint now) {
  const Seqno lead = transmitter_.lead();
  receiver.heard_at = now;
  receiver.acknowledged =
      std::max(receiver.acknowledged, Unwrap(ack.acknowledged, lead));
  receiver.held = std::max({receiver.held, receiver.acknowledged,
                            std::min(Unwrap(ack.held, lead), lead)});
  receiver.window = ack.window_packets;
  receiver.buffer = ack.buffer_packets;
  receiver.saw_end = receiver.saw_end || ack.saw_end;
  if (ack.losses > receiver.losses) {
    receiver.losses = ack.losses;
    ++losses_;
  }
  const Path::Report report = MakeReport(ack, receiver.missed, now);
  if (const std::int64_t passed = report.received + report.missed;
      passed >= receiver.passed) {
    receiver.passed = passed;
    receiver.missed = report.missed;
    if (const auto interval =
            receiver.path.Update(report, rate_.evidence_needed())) {
      rate_.Judge(ack.receiver, *interval, transmitter_.transmissions());
    }
  }
  stale_ = true;
}

void Roster::HandleVerdict(Receivers::iterator receiver, Verdict verdict,
                           std::string_view reason) {
  Dismiss(receiver->first, Notice::Kind::kVerdictHeard);
  if (verdict == Verdict::kFailed) {
    Remove(receiver, {.kind = Event::Kind::kReceiverFailed,
                      .detail = std::string(reason)});
  } else {
    Remove(receiver, {.kind = verdict == Verdict::kComplete
                                  ? Event::Kind::kReceiverConfirmed
                                  : Event::Kind::kReceiverLeft});
  }
}

void Roster::Refresh(TimePoint now) {
  if (now >= summary_.first_timeout) {
    Evict(Event::Cause::kSilent, [&](const Receiver& receiver) {
      return now - receiver.heard_at >= context_.policy().inactivity_timeout;
    });
    stale_ = true;
  }
  if (std::exchange(stale_, false) || receivers_.empty()) Summarize(now);
}

void Roster::EvictLacking(Seqno seqno) {
  Evict(Event::Cause::kAttempts,
        [&](const Receiver& receiver) { return receiver.held < seqno; });
}

TimePoint Roster::EvictSlow(Duration patience, TimePoint now) {
  TimePoint next = kNever;
  Evict(Event::Cause::kTooSlow, [&](const Receiver& receiver) {
    const Seqno wanted =
        std::max(receiver.acknowledged + 1, transmitter_.trail());
    if (wanted > transmitter_.lead()) return false;
    const TimePoint limit =
        std::max(transmitter_.SentAt(wanted), receiver.joined_at) + patience;
    next = std::min(next, limit);
    return limit <= now;
  });
  return next;
}

void Roster::Evict(Event::Cause cause,
                   absl::FunctionRef<bool(const Receiver&)> condition) {
  for (auto receiver = receivers_.begin(); receiver != receivers_.end();) {
    if (!condition(receiver->second)) {
      ++receiver;
      continue;
    }
    // One that was only cut off may join again, and learns what it has lost.
    if (cause != Event::Cause::kSilent)
      Dismiss(receiver->first, Notice::Kind::kEvicted);
    receiver = Remove(receiver,
                      {.kind = Event::Kind::kReceiverEvicted, .cause = cause});
  }
}

Roster::Receivers::iterator Roster::Remove(Receivers::iterator receiver,
                                           Event event) {
  if (gathered_) {
    if (receiver->second.acknowledged < transmitter_.last_queued()) ++losses_;
    unconfirmed_ =
        unconfirmed_ || event.kind != Event::Kind::kReceiverConfirmed;
  }
  event.peer = receiver->first;
  event.address = receiver->second.address;
  context_.Report(std::move(event));
  stale_ = true;
  return receivers_.erase(receiver);
}

// If the notice is lost or finds no room, the receiver's next ack renews it.
void Roster::Dismiss(MemberId id, Notice::Kind kind) {
  dismissed_[id] = kind;
  if (notices_.size() < context_.options().max_receivers)
    notices_.push_back({id, kind});
}

void Roster::TakeNotices(Packet& spm) {
  for (; has_notices() && spm.notices.size() < kMaxNotices;
       notices_.pop_front()) {
    spm.notices.push_back(notices_.front());
  }
}

void Roster::Summarize(TimePoint now) {
  Summary all{
      .stable = transmitter_.lead(),
      .held = transmitter_.lead(),
      .allowance = {.data_until = kUnlimited, .repairs_until = kUnlimited}};
  Allowance& allowance = all.allowance;

  const std::int64_t group_stride = kPacketsPerAck * std::ssize(receivers_);
  // A receiver that has stopped holds back new data, but not others' repairs.
  const TimePoint responsive_since =
      now - 2 * (kLongestWaitingHeartbeat + summary_.round_trip);
  std::int64_t window = transmitter_.capacity();
  std::int64_t least_flight = kUnlimited;
  double starting_rate = std::numeric_limits<double>::max();

  for (const auto& [id, receiver] : receivers_) {
    all.stable = std::min(all.stable, receiver.acknowledged);
    all.held = std::min(all.held, receiver.held);
    all.all_saw_end = all.all_saw_end && receiver.saw_end;
    all.round_trip = std::max(all.round_trip, receiver.path.round_trip());
    all.first_timeout =
        std::min(all.first_timeout,
                 receiver.heard_at + context_.policy().inactivity_timeout);
    window = std::min(window, receiver.window);

    // A large group acks too seldom to guard a socket buffer; the rate does.
    const std::int64_t flight =
        receiver.path.FlightLimit(std::max(receiver.buffer, 3 * group_stride));
    least_flight = std::min(least_flight, flight);
    allowance.data_until =
        std::min(allowance.data_until, receiver.passed + flight);
    if (receiver.heard_at >= responsive_since) {
      allowance.repairs_until = std::min(
          allowance.repairs_until, receiver.passed + flight + kRepairHeadroom);
    }
    starting_rate = std::min(starting_rate, receiver.path.StartingRate());
  }

  // The smallest window applies to all, so that each member can keep every
  // packet that another may still need.
  allowance.last_seqno = gathered_ ? all.stable + window : transmitter_.lead();
  all.ack_stride = std::min(
      window / 3,
      std::max(group_stride, std::min(least_flight / 3, kUsualAckStride)));
  allowance.bytes_per_second = ChooseRate(starting_rate);
  all.leader = rate_.leader();
  summary_ = all;
}

double Roster::ChooseRate(double starting_rate) {
  const std::optional<double>& max_rate = context_.options().max_rate;
  if (receivers_.empty()) {
    rate_ = {};
    return max_rate.value_or(kBlindRate);
  }
  if (!receivers_.contains(rate_.leader()))
    rate_.set_leader(receivers_.begin()->first);
  rate_.KeepUpWith(starting_rate);
  const double rate = rate_.packets_per_second() *
                      static_cast<double>(context_.packet_size() +
                                          context_.link().header_overhead);
  return std::min(rate, max_rate.value_or(rate));
}

std::vector<ReceiverStatus> Roster::Describe() const {
  std::vector<ReceiverStatus> statuses;
  statuses.reserve(size());
  for (const auto& [id, receiver] : receivers_) {
    statuses.push_back(
        {.id = id,
         .address = receiver.address,
         .acknowledged = receiver.acknowledged,
         .packets_behind = transmitter_.lead() - receiver.acknowledged,
         .loss = receiver.path.loss(),
         .round_trip = receiver.path.round_trip()});
  }
  return statuses;
}

}  // namespace nakwin::pgm
