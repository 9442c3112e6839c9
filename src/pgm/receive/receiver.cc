#include "pgm/receive/receiver.h"

#include <algorithm>
#include <chrono>

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kRememberedSenders = 4096;
constexpr Duration kSpmRequestGap = 25ms;
// A stream with data this recent has a share of the socket buffer.
constexpr Duration kBusyFor = 500ms;

}  // namespace

Receiver::Receiver(Context& context)
    : context_(context),
      strangers_(kRememberedSenders),
      ended_(kRememberedSenders),
      hellos_(
          *BackoffPolicy::Create({.min = 10ms, .factor = 3, .max_delays = 3}),
          context.random()()) {}

void Receiver::Handle(const Packet& packet, const Address& from,
                      TimePoint now) {
  if (const auto stream = streams_.find(packet.source);
      stream != streams_.end()) {
    stream->second->Handle(packet, now);
    return;
  }
  const std::optional<Stream::Start>* ended = ended_.Find(packet.source);
  if (leaving_ || (ended != nullptr && !*ended)) return;
  if (packet.type != PacketType::kSpm && packet.type != PacketType::kData)
    return;
  if (streams_.size() == context_.options().max_senders) {
    ++context_.counters().refused;
  } else if (packet.type == PacketType::kSpm) {
    Admit(packet, now);
  } else {
    HandleStranger(packet, from, now);
  }
}

// RFC 3208, appendix C. The data is dropped, and repaired once we know whom to
// ask.
void Receiver::HandleStranger(const Packet& data, const Address& from,
                              TimePoint now) {
  Stranger& stranger = strangers_[data.source];
  if (stranger.ask_again_at == kAtOnce) stranger.first_seqno = data.seqno;
  if (now < stranger.ask_again_at) return;
  stranger.ask_again_at = now + kSpmRequestGap;
  context_.Unicast({from, context_.link().group.port},
                   context_.NewPacket(PacketType::kSpmRequest, data.source));
}

void Receiver::Admit(const Packet& spm, TimePoint now) {
  if (Unwrap(spm.lead, spm.trail) < Seqno{spm.trail} - 1) {
    ++context_.counters().malformed;
    return;
  }
  // Nothing can be had from one that is leaving.
  if (spm.status ? spm.status->gone : spm.end) return;
  streams_.emplace(spm.source, std::make_unique<Stream>(context_, spm,
                                                        ChooseStart(spm), now));
}

Stream::Start Receiver::ChooseStart(const Packet& spm) const {
  if (const std::optional<Stream::Start>* ended = ended_.Find(spm.source))
    return **ended;
  const Seqno trail = spm.trail;
  Seqno start = trail;
  if (context_.options().start_at == StartAt::kLiveEdge) {
    start = Unwrap(spm.lead, trail) + 1;
    if (const Stranger* stranger = strangers_.Find(spm.source)) {
      start = std::clamp(Unwrap(stranger->first_seqno, start), trail, start);
    }
  }
  // OpenPGM numbers from zero.
  const bool holds_start = spm.status ? spm.status->holds_start : trail == 0;
  return {.seqno = start, .late = start > trail || !holds_start};
}

TimePoint Receiver::Poll(TimePoint now) {
  const auto busy = std::ranges::count_if(streams_, [&](const auto& entry) {
    return entry.second->HasDataSince(now - kBusyFor);
  });
  TimePoint next = SayHello(now);
  for (auto entry = streams_.begin(); entry != streams_.end();) {
    Stream& stream = *entry->second;
    next = std::min(next,
                    stream.Poll(now, std::max<std::size_t>(
                                         static_cast<std::size_t>(busy), 1)));
    if (stream.done()) {
      ended_[entry->first] = stream.Resumption();
      entry = streams_.erase(entry);
    } else {
      ++entry;
    }
  }
  return next;
}

// So that we need not wait for idle sources' next heartbeats.
TimePoint Receiver::SayHello(TimePoint now) {
  if (now < next_hello_) return next_hello_;
  context_.Multicast(context_.NewPacket(PacketType::kSpmRequest, kAnySource));
  const std::optional<Duration> delay = hellos_.Take();
  next_hello_ = delay ? now + *delay : kNever;
  return next_hello_;
}

void Receiver::AddAcks(Packet& packet, std::size_t most, TimePoint now) {
  for (auto& [id, stream] : streams_) {
    if (packet.acks.size() == most) return;
    if (const std::optional<Ack> ack = stream->TakeRidingAck(now))
      packet.acks.push_back(*ack);
  }
}

bool Receiver::Receive(Batch& batch) {
  auto entry = streams_.upper_bound(last_served_);
  for (std::size_t tried = 0; tried < streams_.size(); ++tried, ++entry) {
    if (entry == streams_.end()) entry = streams_.begin();
    if (entry->second->Receive(batch)) {
      last_served_ = entry->first;
      return true;
    }
  }
  return false;
}

void Receiver::Confirm(MemberId sender, const absl::Status& verdict) {
  if (const auto stream = streams_.find(sender); stream != streams_.end()) {
    stream->second->Confirm(verdict);
  }
}

void Receiver::Leave(Verdict verdict, std::string_view reason) {
  leaving_ = true;
  for (auto& [id, stream] : streams_) stream->Abandon(verdict, reason);
}

bool Receiver::has_left() const {
  return leaving_ && std::ranges::all_of(streams_, [](const auto& entry) {
           return entry.second->settled();
         });
}

std::vector<SenderStatus> Receiver::senders() const {
  std::vector<SenderStatus> statuses;
  statuses.reserve(streams_.size());
  for (const auto& [id, stream] : streams_)
    statuses.push_back(stream->Describe());
  return statuses;
}

}  // namespace nakwin::pgm
