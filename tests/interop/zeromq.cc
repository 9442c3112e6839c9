#include "interop/zeromq.h"

#include <zmq.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "lab/lab.h"

namespace nakwin::test {
namespace {

void Check(int result) {
  if (result < 0) throw std::runtime_error(zmq_strerror(zmq_errno()));
}

}  // namespace

ZeroMq::ZeroMq(int host, Type type)
    : context_(zmq_ctx_new(), zmq_ctx_term), socket_(nullptr, zmq_close) {
  // The first socket starts the context's threads, which stay on this host.
  const OnHost there(host);
  socket_.reset(
      zmq_socket(context_.get(), type == kPublisher ? ZMQ_PUB : ZMQ_SUB));
  // The rate, in kbit/s, also sizes a subscriber's window.
  for (const auto& [option, value] :
       {std::pair(ZMQ_RATE, 100'000), std::pair(ZMQ_SNDHWM, 0),
        std::pair(ZMQ_RCVHWM, 0), std::pair(ZMQ_LINGER, 0)}) {
    Check(zmq_setsockopt(socket_.get(), option, &value, sizeof value));
  }
  if (type == kSubscriber) {
    Check(zmq_setsockopt(socket_.get(), ZMQ_SUBSCRIBE, "", 0));
  }
  const std::string endpoint =
      "epgm://10.77.0." + std::to_string(host + 1) + ";" + GroupOptions().group;
  Check(zmq_connect(socket_.get(), endpoint.c_str()));
}

void ZeroMq::Send(const Messages& messages) {
  for (const Parts& parts : messages) {
    for (const std::string& part : parts) {
      Check(zmq_send(socket_.get(), part.data(), part.size(),
                     &part == &parts.back() ? 0 : ZMQ_SNDMORE));
    }
  }
}

// The parts of a message become readable together.
Messages& ZeroMq::Received() {
  zmq_msg_t part;
  zmq_msg_init(&part);
  for (bool more = false; zmq_msg_recv(&part, socket_.get(), ZMQ_DONTWAIT) >= 0;
       more = zmq_msg_more(&part) != 0) {
    if (!more) received_.emplace_back();
    received_.back().emplace_back(static_cast<const char*>(zmq_msg_data(&part)),
                                  zmq_msg_size(&part));
  }
  zmq_msg_close(&part);
  return received_;
}

}  // namespace nakwin::test
