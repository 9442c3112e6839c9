#include "fuzz/player.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "pgm/wire/bytes.h"
#include "pgm/wire/packet.h"

namespace nakwin::fuzz {
namespace {

using namespace std::chrono_literals;
using pgm::PacketType;

constexpr pgm::Link kLink = {.group = {{{239, 192, 0, 1}}, 7500},
                             .local = {{10, 0, 0, 1}},
                             .feedback_port = 40000,
                             .mtu = 576,
                             .receive_buffer_bytes = 208 << 10};
constexpr Address kPeer = {{10, 0, 0, 2}};

bool HasPacket(Action action) { return action <= Action::kSharedPortPacket; }

Retransmission ThreeAttempts() {
  return {.interval = 2ms,
          .backoff = *BackoffPolicy::Create({.min = 2ms, .max_delays = 3})};
}

MemberOptions MakeOptions(Side side, std::uint8_t settings) {
  MemberOptions options{
      .role = side == Side::kSource ? Role::kSendOnly : Role::kReceiveOnly,
      .policy = {.inactivity_timeout = 1s},
      .window_bytes = 64 << 10,
      .max_message_size = 48 << 10,
      .manual_verdict = (settings & kManualVerdict) != 0,
      .seed = static_cast<std::uint64_t>(side)};
  if (settings & kBothRoles) options.role = Role::kSendAndReceive;
  if (settings & kFewAttempts) options.policy.retransmission = ThreeAttempts();
  if (settings & kNearTheWrap) options.first_seqno = 0xfffffffc;
  if (settings & kEvicting) options.evict_after = 50ms;
  if (settings & kLiveEdge) options.start_at = StartAt::kLiveEdge;
  if (settings & kFewPeers) options.max_senders = options.max_receivers = 2;
  if (settings & kRateCap) options.max_rate = 1e6;
  return options;
}

// Makes the packet one about the source side's stream, or one of three others.
void MendHeader(std::span<std::byte> packet, MemberId source) {
  constexpr std::size_t kHeaderSize = 16;
  if (packet.size() < kHeaderSize) return;
  const std::byte choice = packet[13] & std::byte{3};
  const bool down = pgm::IsDownstream(static_cast<PacketType>(packet[4]));
  pgm::ByteWriter ports(packet.data());
  ports.U16(down ? source : kLink.group.port);
  ports.U16(down ? kLink.group.port : source);
  pgm::ByteWriter gsi(&packet[8]);
  gsi.U32(source >> 32);
  gsi.U16(source >> 16);
  packet[13] = (packet[13] & ~std::byte{3}) | choice;
  MendChecksum(packet);
}

bool EndsStream(Event::Kind kind) {
  return kind >= Event::Kind::kSenderFinished && kind <= Event::Kind::kEvicted;
}

}  // namespace

void AppendStep(const Step& step, Buffer& script) {
  std::array<std::byte, 3> head;
  pgm::ByteWriter out(head.data());
  out.U8(step.action);
  out.U16(HasPacket(step.action) ? step.packet.size() : step.argument);
  script.insert(script.end(), head.begin(), head.end());
  script.insert(script.end(), step.packet.begin(), step.packet.end());
}

Player::Player(Side side, std::uint8_t settings)
    : options_(MakeOptions(side, settings)),
      member_(*pgm::Member::Create(options_, kLink, *this, now_)) {}

void Player::Run(Side side, Bytes script) {
  constexpr int kActions = static_cast<int>(Action::kAbort) + 1;
  // These keep a run short, so that a slow one means a fault.
  constexpr int kMostSteps = 400;
  const TimePoint last_call = TimePoint(std::chrono::hours(1)) + 5s;

  pgm::ByteReader in(script);
  Player player(side, in.U8());
  for (int i = 0;
       i < kMostSteps && !in.rest().empty() && player.now_ < last_call; ++i) {
    Step step{.action = static_cast<Action>(in.U8() % kActions),
              .argument = in.U16()};
    if (HasPacket(step.action)) {
      step.packet =
          in.Take(std::min<std::size_t>(step.argument, in.rest().size()));
    }
    player.Play(step);
    player.sent_.clear();
  }

  player.member_.Leave();
  const TimePoint limit = player.now_ + 10s;
  while (!player.member_.HasLeft()) {
    Require(player.now_ < limit, "a member whose peers are silent can leave");
    player.SleepUntil(player.now_ + 100ms);
  }
}

void Player::Play(const Step& step) {
  switch (step.action) {
    case Action::kPacket:
    case Action::kRawPacket:
    case Action::kSharedPortPacket:
      return Handle(step);
    case Action::kPoll:
      now_ += std::chrono::microseconds(step.argument);
      Poll();
      return CheckStatistics();
    case Action::kSleep:
      return SleepUntil(now_ + std::chrono::milliseconds(step.argument % 2048));
    case Action::kSend:
    case Action::kSendRepeated:
      return Send(step);
    case Action::kFlush:
      ticket_ = member_.Flush();
      return;
    case Action::kFinish:
      return member_.Finish();
    case Action::kReceive:
      return Receive();
    case Action::kConfirm:
      return member_.Confirm(last_sender_, step.argument % 2 == 0
                                               ? absl::OkStatus()
                                               : absl::DataLossError("failed"));
    case Action::kThrottle:
      transport_room_ = step.argument;
      return;
    case Action::kLeave:
      return member_.Leave();
    case Action::kAbort:
      return member_.Abort(absl::AbortedError("aborted"));
  }
}

void Player::Handle(const Step& step) {
  static const MemberId kSourceId = Player(Side::kSource, 0).member_.id();
  Buffer packet = Copy(step.packet);
  if (step.action != Action::kRawPacket) MendHeader(packet, kSourceId);
  member_.Handle({.bytes = packet,
                  .from = kPeer,
                  .on_shared_port = step.action == Action::kSharedPortPacket},
                 now_);
}

void Player::Send(const Step& step) {
  const Buffer body(step.argument, static_cast<std::byte>(payloads_.size()));
  const std::array<Bytes, 2> parts = {body, AsBytes("second part")};
  const Retransmission own = ThreeAttempts();
  const pgm::SendResult result = step.action == Action::kSend
                                     ? member_.Send(std::span(parts).first(1))
                                     : member_.Send(parts, &own);
  Require(result != pgm::SendResult::kInvalid,
          "a valid message is not refused");
}

TimePoint Player::Poll() {
  const TimePoint next = member_.Poll(now_);
  Require(next >= now_, "a deadline is not in the past");
  transport_room_ = SIZE_MAX;
  if (ticket_ && member_.Flushed(*ticket_) != pgm::Outcome::kPending) {
    ticket_.reset();
  }
  return next;
}

void Player::SleepUntil(TimePoint end) {
  constexpr int kMostPollsAtOnce = 2000;
  for (int polls_at_once = 0; now_ < end;) {
    const TimePoint next = std::min(Poll(), end);
    polls_at_once = next == now_ ? polls_at_once + 1 : 0;
    Require(polls_at_once < kMostPollsAtOnce, "a member does not spin");
    now_ = next;
  }
}

void Player::Receive() {
  while (member_.Receive(batch_)) {
    const std::optional<Event>& event = batch_.event();
    Require(!batch_.empty() || event, "a batch holds something");
    if (event && event->kind >= Event::Kind::kReceiverJoined) continue;
    last_sender_ = batch_.sender();
    int& open = open_streams_[last_sender_];
    if (event && event->kind == Event::Kind::kSenderJoined) ++open;
    Require(open > 0, "a stream delivers only between its join and its end");
    if (event && EndsStream(event->kind)) --open;
    for (const Message message : batch_) {
      Require(message.bytes().size() <= options_.max_message_size,
              "a message is within the limit");
    }
    if (!event) continue;
    Require(event->range.first <= event->range.last, "a range is not empty");
    Require(std::ranges::all_of(ToString(*event),
                                [](char c) { return c >= ' ' && c <= '~'; }),
            "an event is safe to print");
  }
}

void Player::CheckStatistics() const {
  Require(member_.counters().bytes_stable <= member_.counters().bytes_sent,
          "only what was sent is stable");
  const std::vector<ReceiverStatus> receivers = member_.receivers();
  Require(receivers.size() <= options_.max_receivers, "receivers are limited");
  for (const ReceiverStatus& receiver : receivers) {
    Require(receiver.packets_behind >= 0, "no receiver is ahead of the source");
    Require(receiver.loss >= 0 && receiver.loss <= 1, "loss is a share");
  }
  const std::vector<SenderStatus> senders = member_.senders();
  Require(senders.size() <= options_.max_senders, "senders are limited");
  for (const SenderStatus& sender : senders) {
    Require(
        sender.stable <= sender.delivered && sender.delivered <= sender.highest,
        "stable <= delivered <= highest");
  }
}

std::size_t Player::Multicast(std::span<const Bytes> packets) {
  packets = packets.first(std::min(packets.size(), transport_room_));
  transport_room_ -= packets.size();
  for (const Bytes packet : packets) CheckSent(packet);
  return packets.size();
}

void Player::Unicast(const Endpoint& /*to*/, Bytes packet) {
  CheckSent(packet);
}

void Player::Relay(const Address& /*group*/, Bytes packet) {
  Require(pgm::ParsePacket(packet).has_value(), "only valid packets pass on");
}

void Player::CheckSent(Bytes bytes) {
  const std::optional<pgm::Packet> packet = pgm::ParsePacket(bytes);
  Require(packet.has_value(), "what a member sends is valid");
  sent_.push_back(Copy(bytes));
  // A repair for another source has the size that source chose.
  if (packet->type == PacketType::kRepair && packet->source != member_.id()) {
    return;
  }
  Require(bytes.size() + kLink.header_overhead <= kLink.mtu,
          "what a member sends fits the link");
  const std::uint32_t index = packet->seqno - options_.first_seqno;
  if (packet->type == PacketType::kData) {
    Require(index == payloads_.size(), "data goes out once and in order");
    payloads_.push_back(Copy(packet->payload));
  } else if (packet->type == PacketType::kRepair) {
    Require(index < payloads_.size() &&
                AsText(packet->payload) == AsText(payloads_[index]),
            "a repair has the bytes of the original");
  }
}

}  // namespace nakwin::fuzz
