// The limit: bare UDP multicast with segmentation offload, no header, no flow
// control and no repair. Messages fit a datagram and are all of one size.

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "link.h"

namespace nakwin::bench {
namespace {

constexpr std::size_t kDatagramBytes = 1472;
constexpr std::size_t kDatagramsPerSend = 44;  // Just under 64 KiB.
// Nothing marks the end of the messages but this much silence.
constexpr std::chrono::microseconds kSilence = std::chrono::milliseconds(200);

class UdpLink : public Link {
 public:
  explicit UdpLink(const LinkOptions& options)
      : size_(options.message_size),
        datagram_bytes_(kDatagramBytes / size_ * size_),
        busy_poll_(options.busy_poll) {
    CheckCall("socket", socket_);
    sockaddr_in group{};
    group.sin_family = AF_INET;
    group.sin_port = htons(kGroupPort);
    group.sin_addr.s_addr = inet_addr(kGroupAddress);
    const auto* address = reinterpret_cast<const sockaddr*>(&group);
    const in_addr host{inet_addr(options.host_address.c_str())};
    if (options.sending) {
      Set(SOL_SOCKET, SO_SNDBUF, kSocketBufferBytes);
      Set(SOL_IP, IP_MULTICAST_IF, host);
      Set(SOL_IP, IP_MULTICAST_LOOP, 0);
      Set(SOL_UDP, UDP_SEGMENT, static_cast<int>(datagram_bytes_));
      CheckCall("connect", connect(socket_, address, sizeof group));
    } else {
      buffer_.resize(64 << 10);
      Set(SOL_SOCKET, SO_RCVBUF, kSocketBufferBytes);
      Set(SOL_SOCKET, SO_RCVTIMEO, timeval{0, kSilence.count()});
      Set(SOL_IP, IP_ADD_MEMBERSHIP, ip_mreq{group.sin_addr, host});
      Set(SOL_UDP, UDP_GRO, 1);
      CheckCall("bind", bind(socket_, address, sizeof group));
    }
  }

  ~UdpLink() override { close(socket_); }

  void Send(std::string_view message) override {
    buffer_ += message;
    if (buffer_.size() == kDatagramsPerSend * datagram_bytes_) Flush();
  }

  void WorkUntil(Clock::time_point time) override {
    if (!buffer_.empty()) Flush();
    while (Clock::now() < time) {
      if (!busy_poll_) std::this_thread::sleep_until(time);
    }
  }

  bool Receive(Deliver deliver) override {
    ssize_t length = 0;
    while ((length = recv(socket_, buffer_.data(), buffer_.size(),
                          busy_poll_ ? MSG_DONTWAIT : 0)) < 0) {
      if (errno != EAGAIN) CheckCall("recv", length);
      if (Clock::now() > silent_at_) return false;
    }
    const std::string_view data(buffer_.data(),
                                static_cast<std::size_t>(length));
    for (std::size_t at = 0; at < data.size(); at += size_) {
      deliver(data.substr(at, size_));
    }
    silent_at_ = Clock::now() + kSilence;
    return true;
  }

  bool reliable() const override { return false; }

 private:
  template <typename Value>
  void Set(int level, int option, const Value& value) {
    CheckCall("setsockopt",
              setsockopt(socket_, level, option, &value, sizeof value));
  }

  void Flush() {
    CheckCall("send", send(socket_, buffer_.data(), buffer_.size(), 0));
    buffer_.clear();
  }

  int socket_ = socket(AF_INET, SOCK_DGRAM, 0);
  std::size_t size_;
  std::size_t datagram_bytes_;
  bool busy_poll_;
  std::string buffer_;
  Clock::time_point silent_at_ = Clock::time_point::max();
};

}  // namespace

std::unique_ptr<Link> OpenLink(const LinkOptions& options) {
  if (options.message_size == 0 || options.message_size > kDatagramBytes) {
    Fail("bare UDP takes a --size of up to 1472, and not 0");
  }
  return std::make_unique<UdpLink>(options);
}

}  // namespace nakwin::bench
