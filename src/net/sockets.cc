#include "net/sockets.h"

#include <linux/filter.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <boost/asio/ip/multicast.hpp>
#include <boost/system/system_error.hpp>
#include <cerrno>
#include <utility>

#include "pgm/wire/packet.h"

namespace nakwin::net {
namespace {

namespace ip = boost::asio::ip;
using Socket = Sockets::Socket;

ip::address_v4 ToAsio(const Address& address) {
  return ip::address_v4(address.octets);
}

void Check(int result, const char* what) {
  if (result != 0)
    throw boost::system::system_error(errno, boost::system::system_category(),
                                      what);
}

template <typename Value>
void SetOption(Socket& socket, int level, int name, const Value& value) {
  Check(setsockopt(socket.native_handle(), level, name, &value, sizeof value),
        "setsockopt");
}

Socket Open(const boost::asio::any_io_executor& executor,
            const GroupOptions& options, const Endpoint& local) {
  Socket socket(executor, ip::udp::v4());
  socket.non_blocking(true);
  const auto buffer = static_cast<int>(options.socket_buffer_bytes);
  socket.set_option(Socket::receive_buffer_size(buffer));
  socket.set_option(Socket::send_buffer_size(buffer));
  if (local.port != 0) {
    // Programs differ in which of the two they share a port by.
    socket.set_option(Socket::reuse_address(true));
    SetOption(socket, SOL_SOCKET, SO_REUSEPORT, 1);
  }
  socket.bind({ToAsio(local.address), local.port});
  return socket;
}

void RouteMulticast(Socket& socket, const Address& interface, int ttl) {
  socket.set_option(ip::multicast::outbound_interface(ToAsio(interface)));
  socket.set_option(ip::multicast::hops(ttl));
}

std::size_t Mtu(Socket& socket, const std::string& interface) {
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  Check(ioctl(socket.native_handle(), SIOCGIFMTU, &request), "reading the MTU");
  return static_cast<std::size_t>(request.ifr_mtu);
}

}  // namespace

Sockets::Sockets(const boost::asio::any_io_executor& executor,
                 const GroupOptions& options, const Placement& placement)
    : inlets_{Open(executor, options, {placement.interface.address, 0}),
              options.role == Role::kReceiveOnly
                  ? Socket(executor)
                  : Open(executor, options,
                         {placement.interface.address, placement.group.port}),
              Open(executor, options, placement.group)},
      outgoing_(Open(executor, options, {placement.interface.address, 0})),
      writer_(outgoing_.native_handle()) {
  for (const Inlet which : kInlets)
    descriptors_[which] = inlets_[which].native_handle();
  const Address& local = placement.interface.address;
  RouteMulticast(outgoing_, local, options.ttl);
  outgoing_.connect({ToAsio(placement.group.address), placement.group.port});
  RouteMulticast(inlets_[kFeedback], local, /*ttl=*/0);  // For Relay.

  Socket& group = inlets_[kGroup];
  // Or it would hear the group on any interface where another socket joined.
  SetOption(group, IPPROTO_IP, IP_MULTICAST_ALL, 0);
  group.set_option(ip::multicast::join_group(ToAsio(placement.group.address),
                                             ToAsio(local)));
  DatagramReader::EnableOffload(group.native_handle());

  // Asio reports half of Linux's figure; the rest goes on bookkeeping.
  Socket::receive_buffer_size granted;
  group.get_option(granted);
  link_ = {.group = placement.group,
           .local = local,
           .feedback_port = inlets_[kFeedback].local_endpoint().port(),
           .mtu = Mtu(group, placement.interface.name),
           .receive_buffer_bytes = static_cast<std::size_t>(granted.value())};
}

void Sockets::FilterData(MemberId self, Role role) {
  if (role == Role::kReceiveOnly) return;
  // A filter sees the 8 bytes of the UDP header first.
  constexpr std::uint32_t kType = 8 + 4;
  constexpr std::uint32_t kFlags = 8 + 5;
  constexpr std::uint32_t kGsi = 8 + 8;
  // Others' data matters to a mere sender only if an ack rides in its options.
  const std::uint8_t if_plain = role == Role::kSendOnly ? 1 : 0;
  std::array<sock_filter, 10> program = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
      BPF_JUMP(BPF_JMP | BPF_JGE, kGsi + 4, 0, 6),
      BPF_STMT(BPF_LD | BPF_B | BPF_ABS, kType),
      BPF_JUMP(BPF_JMP | BPF_JGT,
               static_cast<std::uint32_t>(pgm::PacketType::kRepair), 4, 0),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, kGsi),
      BPF_JUMP(BPF_JMP | BPF_JEQ, static_cast<std::uint32_t>(self >> 32), 3, 0),
      BPF_STMT(BPF_LD | BPF_B | BPF_ABS, kFlags),
      BPF_JUMP(BPF_JMP | BPF_JEQ, 0, if_plain, 0),
      BPF_STMT(BPF_RET, 0xffffffff),  // Keep.
      BPF_STMT(BPF_RET, 0),           // Drop.
  }};
  SetOption(inlets_[kGroup], SOL_SOCKET, SO_ATTACH_FILTER,
            sock_fprog{program.size(), program.data()});
}

bool Sockets::Read(Inlet which, DatagramReader::Visitor visit) {
  return reader_.Read(descriptors_[which], visit);
}

Socket& Sockets::Watch(Inlet which) {
  if (!inlets_[which].is_open())
    inlets_[which].assign(ip::udp::v4(), descriptors_[which]);
  return inlets_[which];
}

void Sockets::Unwatch(Inlet which) {
  if (inlets_[which].is_open()) inlets_[which].release();
}

std::size_t Sockets::Multicast(std::span<const Bytes> packets) {
  if (packets.empty()) return 0;
  const auto [sent, error] = writer_.Write(packets);
  if (error == EAGAIN || error == ENOBUFS) return sent;
  // To the protocol, what a failing link does not take is lost on the way.
  multicast_error_.assign(error, boost::system::system_category());
  return packets.size();
}

// Feedback is repeated until it has its effect, so a failure is only a loss.
void Sockets::Unicast(const Endpoint& to, Bytes packet) {
  boost::system::error_code ignored;
  inlets_[kFeedback].send_to(boost::asio::buffer(packet.data(), packet.size()),
                             {ToAsio(to.address), to.port}, 0, ignored);
}

void Sockets::Relay(const Address& group, Bytes packet) {
  if (ToAsio(group).is_multicast()) Unicast({group, link_.group.port}, packet);
}

void Sockets::Close() {
  for (const Inlet which : kInlets) {
    if (has(which) && !inlets_[which].is_open()) close(descriptors_[which]);
    const Socket closing = std::move(inlets_[which]);
    descriptors_[which] = -1;
  }
  const Socket closing = std::move(outgoing_);
}

}  // namespace nakwin::net
