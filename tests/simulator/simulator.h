// Real members on a made-up network, in virtual time. A seed fixes the run.
//
// Every host has an uplink to one switch and a downlink from it. Loss on a
// sender's uplink is shared by all; loss on downlinks is independent.

#ifndef NAKWIN_TESTS_SIMULATOR_SIMULATOR_H_
#define NAKWIN_TESTS_SIMULATOR_SIMULATOR_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "nakwin/pgm/member.h"
#include "simulator/channel.h"

namespace nakwin::sim {

class Simulator;

class Host : private pgm::Transport {
 public:
  Host(Simulator& simulator, std::size_t index, pgm::Link link,
       const MemberOptions& options);

  // For calls from outside `application`: the host runs at once afterwards.
  pgm::Member& member();
  const pgm::Member& view() const { return member_; }
  const Counters& counters() const { return member_.counters(); }
  MemberId id() const { return member_.id(); }
  const pgm::Link& link() const { return link_; }

  // Sent as room allows.
  void Send(std::string message);
  std::size_t unsent() const { return outbox_.size(); }
  // Finishes the stream once those have gone.
  void Finish();
  // Keeps the window full of messages of this size.
  void Flood(std::size_t message_size);

  // A host that has crashed, or whose member has left, does nothing more.
  void Crash() { down_ = true; }
  bool down() const { return down_; }
  // Datagrams wait for it meanwhile.
  void Pause(Duration duration);
  // Makes the host run at `time`.
  void WakeAt(TimePoint time);
  // Hands it a datagram that no member sent.
  void Inject(Bytes datagram, bool on_shared_port = false);

  Channel uplink;
  Channel downlink;
  int side = 0;  // Only hosts on the same side of a partition meet.

  // Whether the host takes what has arrived, and what it does with each batch.
  // Without a handler, messages and events are kept below.
  bool reading = true;
  std::function<void(const Batch&)> on_batch;
  // Runs before and after each Poll. Returns true if it called for another.
  std::function<bool(pgm::Member&)> application;

  std::vector<std::pair<MemberId, std::string>> messages;
  std::vector<Event> events;
  std::vector<std::string> relayed;

 private:
  friend class Simulator;

  struct Arrival {
    TimePoint time;
    std::shared_ptr<const std::string> bytes;
    Address from;
    bool on_shared_port;
  };

  std::size_t Multicast(std::span<const Bytes> packets) override;
  void Unicast(const Endpoint& to, Bytes packet) override;
  void Relay(const Address& group, Bytes packet) override;

  void Enqueue(Arrival arrival);
  void Run();
  bool RunApplication();

  Simulator& simulator_;
  std::size_t index_;
  pgm::Link link_;
  pgm::Member member_;
  std::deque<Arrival> inbox_;
  std::deque<std::string> outbox_;
  std::optional<std::string> flood_;
  bool finish_ = false;
  Batch batch_;
  TimePoint wake_at_ = TimePoint::max();
  TimePoint paused_until_{};
  bool down_ = false;
};

class Simulator {
 public:
  static constexpr Endpoint kGroup{{{239, 1, 2, 3}}, 7500};

  explicit Simulator(std::uint64_t seed = 1) : random_(seed) {}

  // Unless `options` has a seed, it gets one from ours.
  Host& AddHost(MemberOptions options = {});

  // Stops as soon as `done`, and says whether that came within `limit`.
  bool RunUntil(const std::function<bool()>& done, Duration limit);
  void RunFor(Duration duration);

  TimePoint now() const { return now_; }
  BackoffRandom& random() { return random_; }

  // For the hosts that are added from now on.
  Channel default_channel;
  std::size_t mtu = 1500;
  std::size_t receive_buffer_bytes = std::size_t{4} << 20;

  // Sees each packet as it leaves a host. Returning true drops it for all.
  std::function<bool(const Host& from, Bytes packet)> on_send;
  // The same, for each host that it is about to reach.
  std::function<bool(const Host& to, Bytes packet)> on_deliver;

 private:
  friend class Host;

  void Route(Host& from, const Endpoint& to, Bytes packet);

  using Wake = std::pair<TimePoint, std::size_t>;

  BackoffRandom random_;
  TimePoint now_{std::chrono::hours(1)};
  std::deque<Host> hosts_;
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> wakes_;
};

}  // namespace nakwin::sim

#endif  // NAKWIN_TESTS_SIMULATOR_SIMULATOR_H_
