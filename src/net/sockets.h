// A member's UDP sockets. They move datagrams and decide nothing.
//
//   group     bound to the group's address, so it hears no other group.
//   feedback  a port of our own, for acks and NAKs in both directions.
//   shared    this host's address at the group's port, where OpenPGM and ZeroMQ
//             send their NAKs. Only senders open it.
//   outgoing  connected to the group. Apart from feedback, so that acks never
//             wait behind data.

#ifndef NAKWIN_NET_SOCKETS_H_
#define NAKWIN_NET_SOCKETS_H_

#include <array>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/ip/udp.hpp>
#include <cstdint>
#include <optional>

#include "nakwin/group_options.h"
#include "nakwin/pgm/transport.h"
#include "net/datagram_io.h"
#include "net/placement.h"

namespace nakwin::net {

class Sockets : public pgm::Transport {
 public:
  using Socket = boost::asio::ip::udp::socket;
  enum Inlet : std::uint8_t { kFeedback, kShared, kGroup };
  static constexpr std::array kInlets = {kFeedback, kShared, kGroup};

  // Throws boost::system::system_error.
  Sockets(const boost::asio::any_io_executor& executor,
          const GroupOptions& options, const Placement& placement);

  ~Sockets() override { Close(); }

  const pgm::Link& link() const { return link_; }
  bool has(Inlet which) const { return descriptors_[which] >= 0; }

  // For waiting on. Asio's reactor watches a socket all the time, which costs
  // the kernel something for each datagram; Unwatch stops that until the next
  // Watch, and needs that no wait is pending.
  Socket& Watch(Inlet which);
  void Unwatch(Inlet which);

  // Multicast loops back for others on this host. This has the kernel drop the
  // copy that `self` would get, and other data that is of no use to it.
  void FilterData(MemberId self, Role role);

  // Visits one batch. True if more may wait.
  bool Read(Inlet which, DatagramReader::Visitor visit);

  std::size_t Multicast(std::span<const Bytes> packets) override;
  void Unicast(const Endpoint& to, Bytes packet) override;
  void Relay(const Address& group, Bytes packet) override;

  // Why the last multicast failed, if it did.
  boost::system::error_code multicast_error() const { return multicast_error_; }

  void Close();

 private:
  std::array<Socket, kInlets.size()> inlets_;
  std::array<int, kInlets.size()> descriptors_{};
  Socket outgoing_;
  pgm::Link link_;
  DatagramReader reader_;
  DatagramWriter writer_;
  boost::system::error_code multicast_error_;
};

}  // namespace nakwin::net

#endif  // NAKWIN_NET_SOCKETS_H_
