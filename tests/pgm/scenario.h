// A simulated group with a record of the wire, for tests to steer and read.

#ifndef NAKWIN_TESTS_PGM_SCENARIO_H_
#define NAKWIN_TESTS_PGM_SCENARIO_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "pgm/wire/packet.h"
#include "simulator/simulator.h"

namespace nakwin {

inline void PrintTo(const Event& event, std::ostream* out) {
  *out << ToString(event);
}

namespace pgm {

using sim::Host;
using Kind = Event::Kind;
using Cause = Event::Cause;
using Strings = std::vector<std::string>;

// Message `index` of a test stream. By default it fills one packet exactly.
inline constexpr std::size_t kOnePacket = 1436;
std::string Numbered(std::size_t index, std::size_t size = kOnePacket);
Strings NumberedUpTo(std::size_t count, std::size_t size = kOnePacket);

Strings MessagesFrom(const Host& sender, const Host& receiver);
std::vector<Event> EventsOf(const Host& host, Kind kind);
inline bool Saw(const Host& host, Kind kind) {
  return !EventsOf(host, kind).empty();
}

class Scenario : public testing::Test {
 protected:
  struct Sent {
    TimePoint time;
    const Host* from;
    Packet packet;  // Without its payload and reason.
  };
  using Match = std::function<bool(const Packet&)>;

  Scenario();

  Host& AddSender(std::size_t min_receivers = 1, MemberOptions options = {});
  Host& AddReceiver(MemberOptions options = {});
  // Until everyone has met and the wire is quiet; then forgets the record.
  void Settle();

  // Loses the next `count` packets that match on their way to `host`.
  void Lose(const Host& host, int count, Match match);
  static Match Is(PacketType type);
  static Match Carries(std::uint32_t seqno);  // As data or as a repair.
  static constexpr int kAlways = 1 << 30;

  static void SendAll(Host& sender, const Strings& messages);
  bool RunUntilSeen(const Host& host, Kind kind,
                    Duration limit = std::chrono::seconds(30));
  bool RunUntilReceived(const Host& host, std::size_t messages,
                        Duration limit = std::chrono::seconds(30));
  Outcome Flush(Host& sender, Duration limit = std::chrono::seconds(30));
  Outcome Finish(Host& sender, Duration limit = std::chrono::seconds(30));

  std::vector<Sent> OnWire(PacketType type, const Host* from = nullptr) const;
  static Packet About(const Host& source, PacketType type);
  static void Inject(Host& host, const Packet& packet,
                     bool on_shared_port = false);

  sim::Simulator net;
  std::vector<Sent> wire;

 private:
  struct Loss {
    const Host* host;
    int count;
    Match match;
  };

  std::vector<Loss> losses_;
};

}  // namespace pgm
}  // namespace nakwin

#endif  // NAKWIN_TESTS_PGM_SCENARIO_H_
