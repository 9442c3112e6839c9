// ZeroMQ's PUB and SUB over epgm://, tuned for the lab.

#include <zmq.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "link.h"

namespace nakwin::bench {
namespace {

// A subscriber starts at the first packet that it hears, and finds a last one
// missing only at a slow heartbeat. So the workload travels between fillers,
// which are the only messages of this size.
constexpr std::string_view kFiller = "-";
constexpr int kLeadingFillers = 100;

class ZeroMqLink : public Link {
 public:
  explicit ZeroMqLink(const LinkOptions& options)
      : socket_(zmq_socket(context_, options.sending ? ZMQ_PUB : ZMQ_SUB)) {
    Set(ZMQ_RATE, options.receivers == 1 ? 2'000'000 : 800'000);  // kbit/s
    Set(ZMQ_RECOVERY_IVL, 4000);
    Set(ZMQ_SNDHWM, 0);
    Set(ZMQ_RCVHWM, 0);
    Set(ZMQ_SNDBUF, kSocketBufferBytes);
    Set(ZMQ_RCVBUF, kSocketBufferBytes);
    if (!options.sending) {
      CheckCall("zmq_setsockopt",
                zmq_setsockopt(socket_, ZMQ_SUBSCRIBE, "", 0));
    }
    const std::string endpoint = absl::StrCat(
        "epgm://", options.host_address, ";", kGroupAddress, ":", kGroupPort);
    CheckCall("zmq_connect", zmq_connect(socket_, endpoint.c_str()));
    zmq_msg_init(&message_);
  }

  ~ZeroMqLink() override {
    zmq_msg_close(&message_);
    zmq_close(socket_);
    zmq_ctx_term(context_);
  }

  void Send(std::string_view message) override {
    CheckCall("zmq_send", zmq_send(socket_, message.data(), message.size(), 0));
  }

  void WorkUntil(Clock::time_point time) override {
    std::this_thread::sleep_until(time);
  }

  void Linger() override {
    Send(kFiller);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  bool Receive(Deliver deliver) override {
    // Many at a time, so that the caller's clock reading costs little.
    for (int taken = 0; taken < 1000; ++taken) {
      const int result =
          zmq_msg_recv(&message_, socket_, taken > 0 ? ZMQ_DONTWAIT : 0);
      if (result < 0 && errno == EAGAIN) break;
      CheckCall("zmq_msg_recv", result);
      const std::string_view message(
          static_cast<const char*>(zmq_msg_data(&message_)),
          zmq_msg_size(&message_));
      if (message != kFiller) deliver(message);
    }
    return true;
  }

 private:
  void Set(int option, int value) {
    CheckCall("zmq_setsockopt",
              zmq_setsockopt(socket_, option, &value, sizeof value));
  }

  void* context_ = zmq_ctx_new();
  void* socket_;
  zmq_msg_t message_{};
};

}  // namespace

std::unique_ptr<Link> OpenLink(const LinkOptions& options) {
  auto link = std::make_unique<ZeroMqLink>(options);
  for (int i = 0; options.sending && i < kLeadingFillers; ++i) link->Linger();
  return link;
}

}  // namespace nakwin::bench
