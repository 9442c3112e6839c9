#include "pgm/receive/reporter.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "pgm/group_timing.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

constexpr Duration kVerdictPatience = 2s;

Duration Scale(Duration duration, double share) {
  return std::chrono::duration_cast<Duration>(duration * share);
}

}  // namespace

Reporter::Reporter(Context& context, SenderId source,
                   std::int64_t window_packets)
    : context_(context), source_(source), window_packets_(window_packets) {}

void Reporter::NoteStatus(const SourceStatus& status, TimePoint now) {
  // The first status is answered too: that is how we join.
  if (status.ack_now || due_ == kNever) {
    due_ =
        std::min(due_, now + context_.RandomDelay(AckSpread(status.receivers)));
  }
  status_ = status;
  status_at_ = now;
  received_at_status_ = received_;
}

void Reporter::NotePosition(const Position& position, TimePoint now) {
  if (position == position_ && received_ == reported_received_) return;
  position_ = position;
  if (!std::exchange(news_, true)) {
    due_ = std::min(
        due_, now + Scale(AckInterval(context_.policy(), status_.receivers),
                          Stagger()));
  }
  if (status_.leader == context_.id())
    due_ = std::min(due_, now + AckInterval(context_.policy(), 1));
  const auto packets =
      std::max<std::int64_t>(position.acknowledged - reported_acknowledged_,
                             received_ - reported_received_);
  if (static_cast<double>(packets) >= status_.ack_stride * stride_share_)
    due_ = std::min(due_, now);
}

void Reporter::GiveVerdict(Verdict verdict, std::string reason) {
  if (has_verdict()) return;
  verdict_ = verdict;
  reason_ = std::move(reason);
  due_ = kAtOnce;
}

Ack Reporter::Ride(TimePoint now) {
  ++context_.counters().acks_riding;
  if (!has_verdict()) NoteReported(now);
  return Describe(now);
}

TimePoint Reporter::Poll(TimePoint now, const Endpoint& source) {
  if (has_verdict() && !verdict_until_) verdict_until_ = now + kVerdictPatience;
  if (now >= verdict_until_.value_or(kNever)) Stop();
  if (stopped_) return kNever;
  if (now >= due_) {
    Packet packet = context_.NewPacket(PacketType::kAck, source_);
    packet.seqno = ToWire(position_.seen);
    packet.acks.push_back(Describe(now));
    packet.acks.back().verdict = verdict_;
    packet.reason = reason_;
    context_.Unicast(source, packet);
    ++context_.counters().acks_sent;
    NoteReported(now);
  }
  return std::min(due_, verdict_until_.value_or(kNever));
}

Ack Reporter::Describe(TimePoint now) const {
  return {.source = source_,
          .receiver = context_.id(),
          .saw_end = position_.saw_end,
          .acknowledged = ToWire(position_.acknowledged),
          .held = ToWire(position_.held),
          .seen = ToWire(position_.seen),
          .window_packets = ToWire(window_packets_),
          .buffer_packets = static_cast<std::uint32_t>(buffer_packets_),
          .checkpoint = status_.transmissions,
          .missed = status_.transmissions - received_at_status_,
          .passed = status_.transmissions + (received_ - received_at_status_),
          .losses = position_.losses,
          .echo = status_.timestamp + ToWire(now - status_at_).count()};
}

void Reporter::NoteReported(TimePoint now) {
  news_ = false;
  reported_acknowledged_ = position_.acknowledged;
  reported_received_ = received_;
  stride_share_ = Stagger();
  const Duration keep_alive = std::clamp<Duration>(
      status_.keep_alive, 1ms,
      std::max<Duration>(KeepAlive(context_.policy()), 1ms));
  Duration wait = Scale(keep_alive, Stagger());
  if (has_verdict()) {
    const Duration answer_time = 2ms + 3 * Duration(status_.round_trip) +
                                 2 * AckSpread(status_.receivers);
    wait =
        std::min({wait, kVerdictPatience / 10,
                  *verdict_repeats_.Next(BackoffPolicy().WithMin(answer_time),
                                         context_.random())});
  }
  due_ = now + wait;
}

double Reporter::Stagger() {
  if (status_.receivers <= 1) return 1;
  constexpr std::uint64_t kSteps = 1024;
  return 1 - static_cast<double>(context_.random()() % kSteps) / (2 * kSteps);
}

}  // namespace nakwin::pgm
