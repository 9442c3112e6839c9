#include "pgm/scenario.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace nakwin::pgm {

std::string Numbered(std::size_t index, std::size_t size) {
  std::string message = std::to_string(index);
  message.resize(size, static_cast<char>('a' + index % 26));
  return message;
}

Strings NumberedUpTo(std::size_t count, std::size_t size) {
  Strings messages;
  for (std::size_t i = 0; i < count; ++i) messages.push_back(Numbered(i, size));
  return messages;
}

Strings MessagesFrom(const Host& sender, const Host& receiver) {
  Strings messages;
  for (const auto& [id, message] : receiver.messages) {
    if (id == sender.id()) messages.push_back(message);
  }
  return messages;
}

std::vector<Event> EventsOf(const Host& host, Kind kind) {
  std::vector<Event> events;
  std::ranges::copy_if(host.events, std::back_inserter(events),
                       [&](const Event& event) { return event.kind == kind; });
  return events;
}

Scenario::Scenario() {
  net.on_send = [this](const Host& from, Bytes bytes) {
    Packet packet = ParsePacket(bytes).value();
    packet.payload = {};
    packet.reason = {};
    wire.push_back({net.now(), &from, std::move(packet)});
    return false;
  };
  net.on_deliver = [this](const Host& to, Bytes /*bytes*/) {
    return std::ranges::any_of(losses_, [&](Loss& loss) {
      return loss.host == &to && loss.match(wire.back().packet) &&
             loss.count-- > 0;
    });
  };
}

Host& Scenario::AddSender(std::size_t min_receivers, MemberOptions options) {
  options.role = Role::kSendOnly;
  options.min_receivers = min_receivers;
  return net.AddHost(options);
}

Host& Scenario::AddReceiver(MemberOptions options) {
  options.role = Role::kReceiveOnly;
  return net.AddHost(options);
}

void Scenario::Settle() {
  net.RunFor(std::chrono::milliseconds(2500));
  wire.clear();
}

void Scenario::Lose(const Host& host, int count, Match match) {
  losses_.push_back({&host, count, std::move(match)});
}

Scenario::Match Scenario::Is(PacketType type) {
  return [type](const Packet& packet) { return packet.type == type; };
}

Scenario::Match Scenario::Carries(std::uint32_t seqno) {
  return [seqno](const Packet& packet) {
    return (packet.type == PacketType::kData ||
            packet.type == PacketType::kRepair) &&
           packet.seqno == seqno;
  };
}

void Scenario::SendAll(Host& sender, const Strings& messages) {
  for (const std::string& message : messages) sender.Send(message);
}

bool Scenario::RunUntilSeen(const Host& host, Kind kind, Duration limit) {
  return net.RunUntil([&] { return Saw(host, kind); }, limit);
}

bool Scenario::RunUntilReceived(const Host& host, std::size_t messages,
                                Duration limit) {
  return net.RunUntil([&] { return host.messages.size() >= messages; }, limit);
}

Outcome Scenario::Flush(Host& sender, Duration limit) {
  if (!net.RunUntil([&] { return sender.unsent() == 0; }, limit))
    return Outcome::kPending;
  Member& member = sender.member();
  const FlushTicket ticket = member.Flush();
  net.RunUntil([&] { return member.Flushed(ticket) != Outcome::kPending; },
               limit);
  return member.Flushed(ticket);
}

Outcome Scenario::Finish(Host& sender, Duration limit) {
  sender.Finish();
  net.RunUntil([&] { return sender.view().Finished() != Outcome::kPending; },
               limit);
  return sender.view().Finished();
}

std::vector<Scenario::Sent> Scenario::OnWire(PacketType type,
                                             const Host* from) const {
  std::vector<Sent> found;
  std::ranges::copy_if(wire, std::back_inserter(found), [&](const Sent& sent) {
    return sent.packet.type == type && (from == nullptr || sent.from == from);
  });
  return found;
}

Packet Scenario::About(const Host& source, PacketType type) {
  return {.type = type,
          .source = source.id(),
          .group_port = sim::Simulator::kGroup.port,
          .source_address = source.link().local,
          .group_address = sim::Simulator::kGroup.address};
}

void Scenario::Inject(Host& host, const Packet& packet, bool on_shared_port) {
  std::vector<std::byte> buffer(kMaxControlPacketSize + packet.payload.size());
  host.Inject(WritePacket(packet, buffer.data()), on_shared_port);
}

}  // namespace nakwin::pgm
