#include "simulator/simulator.h"

#include <algorithm>
#include <stdexcept>

namespace nakwin::sim {
namespace {

constexpr std::uint16_t kFeedbackPort = 40000;

Address AddressOf(std::size_t index) {
  return {{10, 0, static_cast<std::uint8_t>(index >> 8),
           static_cast<std::uint8_t>(index)}};
}

}  // namespace

Host::Host(Simulator& simulator, std::size_t index, pgm::Link link,
           const MemberOptions& options)
    : uplink(simulator.default_channel),
      downlink(simulator.default_channel),
      simulator_(simulator),
      index_(index),
      link_(link),
      member_(
          pgm::Member::Create(options, link, *this, simulator.now()).value()) {
  WakeAt(simulator.now());
}

pgm::Member& Host::member() {
  WakeAt(simulator_.now());
  return member_;
}

void Host::Send(std::string message) {
  outbox_.push_back(std::move(message));
  WakeAt(simulator_.now());
}

void Host::Finish() {
  finish_ = true;
  flood_.reset();
  WakeAt(simulator_.now());
}

void Host::Flood(std::size_t message_size) {
  flood_.emplace(message_size, 'x');
  WakeAt(simulator_.now());
}

void Host::Pause(Duration duration) {
  paused_until_ = simulator_.now() + duration;
}

void Host::WakeAt(TimePoint time) {
  if (time >= wake_at_) return;
  wake_at_ = time;
  simulator_.wakes_.emplace(time, index_);
}

void Host::Inject(Bytes datagram, bool on_shared_port) {
  Enqueue({simulator_.now(),
           std::make_shared<const std::string>(AsText(datagram)),
           Address{{192, 0, 2, 1}}, on_shared_port});
}

// As on a real host, the sender learns that its own link is full.
std::size_t Host::Multicast(std::span<const Bytes> packets) {
  std::size_t taken = 0;
  for (; taken < packets.size() &&
         uplink.HasRoom(packets[taken].size(), simulator_.now());
       ++taken) {
    simulator_.Route(*this, link_.group, packets[taken]);
  }
  return taken;
}

void Host::Unicast(const Endpoint& to, Bytes packet) {
  simulator_.Route(*this, to, packet);
}

void Host::Relay(const Address& /*group*/, Bytes packet) {
  relayed.emplace_back(AsText(packet));
}

void Host::Enqueue(Arrival arrival) {
  WakeAt(arrival.time);
  auto place = inbox_.end();
  while (place != inbox_.begin() && std::prev(place)->time > arrival.time)
    --place;
  inbox_.insert(place, std::move(arrival));
}

void Host::Run() {
  const TimePoint now = simulator_.now();
  wake_at_ = TimePoint::max();
  if (down_) return inbox_.clear();
  if (now < paused_until_) return WakeAt(paused_until_);

  for (; !inbox_.empty() && inbox_.front().time <= now; inbox_.pop_front()) {
    const Arrival& arrival = inbox_.front();
    member_.Handle(
        {AsBytes(*arrival.bytes), arrival.from, arrival.on_shared_port}, now);
  }
  // A member that always has more to do at once would spin a real core.
  constexpr int kMostPolls = 100'000;
  RunApplication();
  for (int polls = 0; polls < kMostPolls; ++polls) {
    const TimePoint deadline = member_.Poll(now);
    if (RunApplication() || deadline <= now) continue;
    down_ = down_ || member_.HasLeft();
    WakeAt(inbox_.empty() ? deadline : std::min(deadline, inbox_.front().time));
    return;
  }
  throw std::logic_error("a member's deadline never moves on");
}

// True if it gave the member something to do.
bool Host::RunApplication() {
  bool acted = false;
  while (reading && member_.Receive(batch_)) {
    acted = true;
    if (on_batch) {
      on_batch(batch_);
      continue;
    }
    for (const Message& message : batch_)
      messages.emplace_back(batch_.sender(), message.text());
    if (batch_.event()) events.push_back(*batch_.event());
  }
  const auto send = [&](const std::string& message) {
    const Bytes bytes = AsBytes(message);
    const bool queued = member_.Send({&bytes, 1}) == pgm::SendResult::kQueued;
    acted = acted || queued;
    return queued;
  };
  while (!outbox_.empty() && send(outbox_.front())) outbox_.pop_front();
  while (flood_ && send(*flood_)) {
  }
  if (outbox_.empty() && std::exchange(finish_, false)) {
    member_.Finish();
    acted = true;
  }
  return (application && application(member_)) || acted;
}

Host& Simulator::AddHost(MemberOptions options) {
  if (!options.seed) options.seed = random_();
  return hosts_.emplace_back(
      *this, hosts_.size(),
      pgm::Link{.group = kGroup,
                .local = AddressOf(hosts_.size()),
                .feedback_port = kFeedbackPort,
                .mtu = mtu,
                .receive_buffer_bytes = receive_buffer_bytes},
      options);
}

void Simulator::Route(Host& from, const Endpoint& to, Bytes packet) {
  if (packet.size() + from.link_.header_overhead > from.link_.mtu) {
    throw std::logic_error("a packet is larger than the MTU");
  }
  if (on_send && on_send(from, packet)) return;
  const auto bytes = std::make_shared<const std::string>(AsText(packet));
  const auto forward = [&](Host& host, TimePoint at_switch) {
    if (host.down_ || host.side != from.side ||
        (on_deliver && on_deliver(host, packet)))
      return;
    for (const TimePoint time :
         host.downlink.Carry(packet.size(), at_switch, random_)) {
      host.Enqueue({time, bytes, from.link_.local,
                    to != kGroup && to.port == kGroup.port});
    }
  };
  const std::size_t index =
      to.address.octets[2] * std::size_t{256} + to.address.octets[3];
  for (const TimePoint at_switch :
       from.uplink.Carry(packet.size(), now_, random_)) {
    if (to == kGroup) {
      for (Host& host : hosts_) {
        if (&host != &from) forward(host, at_switch);
      }
    } else if (index < hosts_.size() && to.address == AddressOf(index)) {
      forward(hosts_[index], at_switch);
    }
  }
}

bool Simulator::RunUntil(const std::function<bool()>& done, Duration limit) {
  const TimePoint end = now_ + limit;
  while (!done()) {
    if (wakes_.empty() || wakes_.top().first > end) {
      now_ = end;
      return false;
    }
    const auto [time, index] = wakes_.top();
    wakes_.pop();
    if (hosts_[index].wake_at_ != time) continue;  // It was woken earlier.
    now_ = std::max(now_, time);
    hosts_[index].Run();
  }
  return true;
}

void Simulator::RunFor(Duration duration) {
  RunUntil([] { return false; }, duration);
}

}  // namespace nakwin::sim
