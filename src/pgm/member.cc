#include "nakwin/pgm/member.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "pgm/context.h"
#include "pgm/option_check.h"
#include "pgm/receive/receiver.h"
#include "pgm/send/source.h"

namespace nakwin::pgm {

struct Member::State {
  State(const MemberOptions& options, const Link& link, Transport& transport,
        TimePoint now)
      : context(options, link, transport) {
    if (options.role != Role::kReceiveOnly) source.emplace(context, now);
    if (options.role != Role::kSendOnly) receiver.emplace(context);
  }

  void HandleForSource(const Packet& packet, const Address& from,
                       TimePoint now);

  Context context;
  std::optional<Source> source;
  std::optional<Receiver> receiver;
};

absl::StatusOr<Member> Member::Create(const MemberOptions& options,
                                      const Link& link, Transport& transport,
                                      TimePoint now) {
  absl::Status status = Validate(options);
  status.Update(CheckOption("the link's MTU", link.mtu, kSmallestMtu, 1 << 20));
  status.Update(CheckOption("packet_size",
                            options.packet_size.value_or(link.mtu),
                            kSmallestMtu, link.mtu));
  if (!status.ok()) return status;
  return Member(std::make_unique<State>(options, link, transport, now));
}

Member::Member(std::unique_ptr<State> state) : state_(std::move(state)) {}
Member::Member(Member&& other) noexcept = default;
Member& Member::operator=(Member&& other) noexcept = default;
Member::~Member() = default;

void Member::Handle(const Datagram& datagram, TimePoint now) {
  Context& context = state_->context;
  const std::optional<Packet> packet = ParsePacket(datagram.bytes);
  if (!packet || packet->group_port != context.link().group.port) {
    ++context.counters().malformed;
    return;
  }
  const bool about_us = packet->source == context.id();
  if (datagram.on_shared_port && !about_us) {
    // The kernel gave it to just one of this host's senders.
    if (packet->type == PacketType::kNak) {
      context.transport().Relay(packet->group_address, datagram.bytes);
    } else if (packet->type == PacketType::kSpmRequest) {
      context.transport().Relay(context.link().group.address, datagram.bytes);
    }
    return;
  }
  if (state_->source) state_->HandleForSource(*packet, datagram.from, now);
  if (state_->receiver && !about_us)
    state_->receiver->Handle(*packet, datagram.from, now);
}

void Member::State::HandleForSource(const Packet& packet, const Address& from,
                                    TimePoint now) {
  for (const Ack& ack : packet.acks) {
    if (ack.source == context.id())
      source->HandleAck(ack, from, packet.reason, now);
  }
  const bool about_us = packet.source == context.id();
  if (packet.type == PacketType::kSpmRequest &&
      (about_us || packet.source == kAnySource)) {
    source->HandleSpmRequest();
  } else if (packet.type == PacketType::kNak && about_us) {
    source->HandleNak(packet, now);
  } else if (packet.type == PacketType::kAck && about_us) {
    ++context.counters().acks_received;
  }
}

TimePoint Member::Poll(TimePoint now) {
  std::optional<Source>& source = state_->source;
  std::optional<Receiver>& receiver = state_->receiver;
  const auto add_acks = [&](Packet& packet, std::size_t most) {
    if (receiver) receiver->AddAcks(packet, most, now);
  };
  // The source goes first, so that acks which are due can ride on its data.
  const TimePoint next = source ? source->Poll(now, add_acks) : kNever;
  return std::max(now, std::min(next, receiver ? receiver->Poll(now) : kNever));
}

SendResult Member::Send(std::span<const Bytes> parts,
                        const Retransmission* retransmission) {
  return state_->source ? state_->source->Send(parts, retransmission)
                        : SendResult::kClosed;
}

FlushTicket Member::Flush() {
  return state_->source ? state_->source->Flush() : FlushTicket{};
}

Outcome Member::Flushed(const FlushTicket& ticket) {
  return state_->source ? state_->source->Flushed(ticket) : Outcome::kSucceeded;
}

void Member::Finish() {
  if (state_->source) state_->source->Finish();
}

Outcome Member::Finished() const {
  return state_->source ? state_->source->Finished() : Outcome::kSucceeded;
}

bool Member::Receive(Batch& batch) {
  return state_->context.TakeEvent(batch) ||
         (state_->receiver && state_->receiver->Receive(batch));
}

void Member::Confirm(MemberId sender, const absl::Status& verdict) {
  if (state_->receiver) state_->receiver->Confirm(sender, verdict);
}

void Member::Leave() {
  if (state_->source) state_->source->Leave();
  if (state_->receiver) state_->receiver->Leave(Verdict::kLeft, {});
}

void Member::Abort(const absl::Status& cause) {
  const std::string reason(cause.message().empty() ? "no cause given"
                                                   : cause.message());
  if (state_->source) state_->source->Abort(reason);
  if (state_->receiver) state_->receiver->Leave(Verdict::kFailed, reason);
}

bool Member::HasLeft() const {
  return (!state_->source || state_->source->has_left()) &&
         (!state_->receiver || state_->receiver->has_left());
}

MemberId Member::id() const { return state_->context.id(); }

const Counters& Member::counters() const { return state_->context.counters(); }

std::vector<ReceiverStatus> Member::receivers() const {
  return state_->source ? state_->source->receivers()
                        : std::vector<ReceiverStatus>{};
}

std::vector<SenderStatus> Member::senders() const {
  return state_->receiver ? state_->receiver->senders()
                          : std::vector<SenderStatus>{};
}

}  // namespace nakwin::pgm
