// The passive window in a plain poll(2) loop, with no Asio. A thread plays the
// sender at the other end of a datagram socket, and loses every seventh
// message.

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <optional>
#include <span>
#include <thread>

#include "nakwin/nak_receiver_window.h"

namespace {

using nakwin::Clock;
using nakwin::Seqno;
using nakwin::SeqRange;

constexpr Seqno kLast = 100;

struct Packet {
  Seqno seqno;
  Seqno square;
};

// Sends each message, and then repairs until the receiver hangs up.
void RunSender(int socket) {
  const auto transmit = [&](Seqno seqno) {
    const Packet packet{seqno, seqno * seqno};
    send(socket, &packet, sizeof packet, MSG_NOSIGNAL);
  };
  for (Seqno seqno = 1; seqno <= kLast; ++seqno) {
    if (seqno % 7 != 0) transmit(seqno);
  }
  for (SeqRange nak{}; recv(socket, &nak, sizeof nak, 0) > 0;) {
    for (Seqno seqno = nak.first; seqno <= nak.last; ++seqno) transmit(seqno);
  }
}

// For poll: the milliseconds to the deadline, rounded up, or -1 for none.
int Timeout(std::optional<nakwin::TimePoint> deadline) {
  if (!deadline) return -1;
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
  return static_cast<int>(std::max<std::int64_t>(left.count(), 0));
}

void RunReceiver(int socket) {
  nakwin::RetransmitFunction send_naks(
      [&](nakwin::SenderId, std::span<const SeqRange> missing) {
        for (const SeqRange& range : missing) {
          send(socket, &range, sizeof range, MSG_DONTWAIT);
        }
      });
  nakwin::NakReceiverWindow<Seqno> window(/*sender=*/0, send_naks,
                                          /*start_seqno=*/1);
  Seqno sum = 0;
  while (window.GetHighestDelivered() < kLast) {
    pollfd readable{.fd = socket, .events = POLLIN, .revents = 0};
    poll(&readable, 1, Timeout(window.NextDeadline()));
    for (Packet packet{};
         recv(socket, &packet, sizeof packet, MSG_DONTWAIT) > 0;) {
      // A duplicate needs nothing, and what did not fit is asked for later.
      (void)window.Add(packet.seqno, packet.square);
    }
    window.TakeAll([&](Seqno, Seqno square) { sum += square; });
    window.Poll(Clock::now());
  }
  std::cout << "the squares add up to " << sum << ", after "
            << window.counters().gaps << " gaps\n";
}

}  // namespace

int main() {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) != 0) {
    std::perror("socketpair");
    return 1;
  }
  const std::jthread sender(RunSender, sockets[0]);
  RunReceiver(sockets[1]);
  close(sockets[1]);
}
