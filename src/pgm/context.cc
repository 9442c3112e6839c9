#include "pgm/context.h"

#include <algorithm>
#include <utility>

namespace nakwin::pgm {
namespace {

// ZeroMQ's receivers drop anything larger.
constexpr std::size_t kDefaultPacketSize = 1500;

}  // namespace

Context::Context(const MemberOptions& options, const Link& link,
                 Transport& transport)
    : options_(options),
      link_(link),
      transport_(transport),
      random_(options.seed ? BackoffRandom(*options.seed) : BackoffRandom()),
      // The low bits are PGM's source port, which is never zero.
      id_(random_() | 1),
      packet_size_(
          options.packet_size.value_or(std::min(link.mtu, kDefaultPacketSize)) -
          link.header_overhead) {}

Duration Context::RandomDelay(Duration longest) {
  const auto choices = static_cast<std::uint64_t>(longest.count()) + 1;
  return Duration(random_() % choices);
}

Packet Context::NewPacket(PacketType type, SenderId source) const {
  return {.type = type,
          .source = source,
          .group_port = link_.group.port,
          .group_address = link_.group.address};
}

bool Context::Multicast(const Packet& packet) {
  const Bytes bytes = Write(packet);
  return transport_.Multicast({&bytes, 1}) == 1;
}

void Context::Unicast(const Endpoint& to, const Packet& packet) {
  transport_.Unicast(to, Write(packet));
}

Bytes Context::Write(const Packet& packet) {
  scratch_.resize(
      std::max(scratch_.size(), kMaxControlPacketSize + packet.payload.size()));
  return WritePacket(packet, scratch_.data());
}

void Context::Report(Event event) {
  // A member that only sends need never receive, and receivers come and go.
  if (events_.size() >= 4 * (options_.max_receivers + options_.max_senders)) {
    events_.pop_front();
    ++counters_.refused;
  }
  events_.push_back(std::move(event));
}

bool Context::TakeEvent(Batch& batch) {
  if (events_.empty()) return false;
  batch.Reset(std::move(events_.front()));
  events_.pop_front();
  return true;
}

}  // namespace nakwin::pgm
