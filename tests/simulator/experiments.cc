#include "simulator/experiments.h"

#include <stdexcept>

#include "simulator/simulator.h"

namespace nakwin::sim {
namespace {

using namespace std::chrono_literals;

struct Setup {
  explicit Setup(const Network& network) : simulator(network.seed) {
    simulator.mtu = network.mtu;
    simulator.default_channel = {.delay = network.round_trip / 4,
                                 .bits_per_second = 1e11};
    sender = &simulator.AddHost(
        {.role = Role::kSendOnly, .min_receivers = network.receivers});
    for (std::size_t i = 0; i < network.receivers; ++i) {
      receiver = &simulator.AddHost({.role = Role::kReceiveOnly});
      receiver->downlink.bits_per_second = network.bits_per_second;
      receiver->downlink.queue_bytes = network.queue_bytes;
      receiver->downlink.loss = receiver->uplink.loss = network.loss;
      receiver->on_batch = [this](const Batch& batch) {
        delivered += batch.size();
      };
    }
    simulator.RunFor(3s);
  }

  Simulator simulator;
  Host* sender;
  Host* receiver = nullptr;   // The last.
  std::size_t delivered = 0;  // At all receivers together.
};

double Ratio(auto part, auto whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

Throughput MeasureThroughput(const Network& network, Duration warm_up,
                             Duration duration) {
  constexpr std::size_t kMessageSize = 8000;
  Setup setup(network);
  setup.sender->Flood(kMessageSize);
  setup.simulator.RunFor(warm_up);
  const Counters before = setup.sender->counters();
  setup.delivered = setup.receiver->downlink.bytes_offered = 0;
  setup.simulator.RunFor(duration);

  const Counters& after = setup.sender->counters();
  const double bytes = Ratio(setup.delivered * kMessageSize, network.receivers);
  return {
      .share_of_link = 8 * bytes /
                       std::chrono::duration<double>(duration).count() /
                       network.bits_per_second,
      .wire_per_payload = Ratio(setup.receiver->downlink.bytes_offered, bytes),
      .feedback_per_packet =
          Ratio(after.acks_received + after.naks_received -
                    before.acks_received - before.naks_received,
                after.packets_sent - before.packets_sent)};
}

SharedLoss MeasureSharedLoss(const Network& network, int losses) {
  constexpr std::size_t kMessagesPerLoss = 10;
  Setup setup(network);
  Simulator& simulator = setup.simulator;
  bool lose_next = false;
  simulator.on_send = [&](const Host& /*from*/, Bytes packet) {
    return lose_next &&
           AsText(packet).find("the lost one") != std::string_view::npos &&
           std::exchange(lose_next, false);
  };
  Duration waited{};
  for (int i = 0; i < losses; ++i) {
    const TimePoint start = simulator.now();
    setup.delivered = 0;
    lose_next = true;
    for (std::size_t sent = 0; sent < kMessagesPerLoss; ++sent) {
      setup.sender->Send(sent == 0 ? "the lost one" : "delivered");
      simulator.RunFor(1us);
    }
    if (!simulator.RunUntil(
            [&] {
              return setup.delivered == kMessagesPerLoss * network.receivers;
            },
            60s)) {
      throw std::runtime_error("a loss was not repaired");
    }
    if (lose_next) throw std::runtime_error("nothing was lost");
    waited += simulator.now() - start;
    simulator.RunFor(2 *
                     network.round_trip);  // For NAKs that are on their way.
  }
  const Counters& counters = setup.sender->counters();
  return {.naks = Ratio(counters.naks_received, losses),
          .repairs = Ratio(counters.repairs_sent, losses),
          .repair_time = waited / losses};
}

}  // namespace nakwin::sim
