// What the parts of one member share: its settings and identity, and the ways
// out, to the network and to the application.

#ifndef NAKWIN_PGM_CONTEXT_H_
#define NAKWIN_PGM_CONTEXT_H_

#include <cstddef>
#include <deque>
#include <limits>
#include <vector>

#include "nakwin/backoff.h"
#include "nakwin/pgm/event.h"
#include "nakwin/pgm/member_options.h"
#include "nakwin/pgm/statistics.h"
#include "nakwin/pgm/transport.h"
#include "pgm/wire/packet.h"

namespace nakwin::pgm {

inline constexpr TimePoint kNever = TimePoint::max();
inline constexpr TimePoint kAtOnce = TimePoint::min();
inline constexpr Seqno kNoSeqno = std::numeric_limits<Seqno>::min();

class Context {
 public:
  Context(const MemberOptions& options, const Link& link, Transport& transport);

  const MemberOptions& options() const { return options_; }
  const Policy& policy() const { return options_.policy; }
  const Link& link() const { return link_; }
  MemberId id() const { return id_; }
  // The largest PGM packet that we send.
  std::size_t packet_size() const { return packet_size_; }
  Counters& counters() { return counters_; }
  BackoffRandom& random() { return random_; }

  // Uniform from zero to `longest`.
  Duration RandomDelay(Duration longest);

  // A packet about the stream of `source`, for the caller to fill.
  Packet NewPacket(PacketType type, SenderId source) const;
  // False if the transport had no room.
  bool Multicast(const Packet& packet);
  void Unicast(const Endpoint& to, const Packet& packet);
  Transport& transport() { return transport_; }

  // For events that no message must come before.
  void Report(Event event);
  bool TakeEvent(Batch& batch);

 private:
  Bytes Write(const Packet& packet);

  MemberOptions options_;
  Link link_;
  Transport& transport_;
  BackoffRandom random_;
  MemberId id_;
  std::size_t packet_size_;
  Counters counters_;
  std::deque<Event> events_;
  std::vector<std::byte> scratch_;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_CONTEXT_H_
