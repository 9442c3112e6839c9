// moldudp64 [DUMP]
// Plays a short session to the receiver in virtual time, over two feeds that
// both lose packets, and prints the messages. DUMP gets every packet that the
// receiver saw or sent, in the form that Wireshark's text2pcap reads.

#include <chrono>
#include <cstdint>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>

#include "packet.h"
#include "receiver.h"

namespace {

using namespace std::chrono_literals;

constexpr char kSession[] = "EXAMPLE001";
constexpr std::int64_t kPackets = 30;
constexpr std::int64_t kMessagesInPacket = 3;

std::string Trades(std::int64_t first, std::int64_t count) {
  mold::Packet packet{kSession, first, count};
  for (std::int64_t seqno = first; seqno < first + count; ++seqno) {
    packet.messages.push_back("trade at " + std::to_string(1000 + seqno));
  }
  return Encode(packet);
}

// Packets by their time of arrival. A loses every third, and B, which is 2 ms
// behind, every fifth; so both lose the 15th and the last.
std::multimap<nakwin::Duration, std::string> Feeds() {
  std::multimap<nakwin::Duration, std::string> arrivals;
  std::int64_t next = 1;
  for (std::int64_t i = 1; i <= kPackets; ++i, next += kMessagesInPacket) {
    const std::string packet = Trades(next, kMessagesInPacket);
    if (i % 3 != 0) arrivals.emplace(i * 1ms, packet);
    if (i % 5 != 0) arrivals.emplace(i * 1ms + 2ms, packet);
  }
  arrivals.emplace(40ms, mold::Encode({kSession, next, mold::kEndOfSession}));
  return arrivals;
}

void Dump(std::ostream& out, const std::string& packet) {
  out << "0000" << std::hex << std::setfill('0');
  for (const char byte : packet) out << ' ' << std::setw(2) << (byte & 0xff);
  out << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  std::ofstream dump(argc > 1 ? argv[1] : "/dev/null");
  if (!dump) {
    std::cerr << "moldudp64: cannot write the dump\n";
    return 1;
  }
  auto arrivals = Feeds();
  nakwin::Duration now = 0ms;
  mold::Receiver receiver(
      kSession, /*feed_skew=*/3ms,
      [](nakwin::Seqno seqno, const std::string& message) {
        std::cout << seqno << ' ' << message << '\n';
      },
      [&](const std::string& bytes) {
        Dump(dump, bytes);
        const mold::Packet request = *mold::Decode(bytes);
        arrivals.emplace(now + 1ms, Trades(request.seqno, request.count));
      });

  for (; !receiver.finished() && now < 1s; now += 1ms) {
    for (auto [next, end] = arrivals.equal_range(now); next != end; ++next) {
      Dump(dump, next->second);
      receiver.OnPacket(next->second);
    }
    receiver.Poll(nakwin::TimePoint(now));
  }
  return receiver.finished() ? 0 : 1;
}
