#include "faults/schedule.h"

#include <initializer_list>
#include <stdexcept>
#include <vector>

#include "faults/ledger.h"
#include "simulator/simulator.h"

namespace nakwin::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTimeout = 2s;

class Schedule {
 public:
  explicit Schedule(std::uint64_t seed) : net_(seed), dice_(~seed) {
    net_.mtu = OneOf<std::size_t>({576, 1500, 1500});
    net_.default_channel.delay = OneOf<Duration>({25us, 25us, 1ms, 10ms});
    for (int count = OneOf({2, 3, 4, 5}); count > 0; --count) AddMember();
  }

  void Run() {
    for (int step = 0; step < 24; ++step) {
      Speak(Anyone());
      Disturb(Anyone());
      net_.RunFor(OneOf<Duration>(
          {100us, 1ms, 1ms, 10ms, 10ms, 100ms, 100ms, 700ms, kTimeout}));
      CheckWindows();
    }
    Calm();
    CheckProgress();
    CheckEnding();
  }

 private:
  struct Player {
    Host* host;
    MemberOptions options;
    bool ending = false;

    bool speaks() const {
      return options.role != Role::kReceiveOnly && !ending && !host->down();
    }
    bool listens() const {
      return options.role != Role::kSendOnly && !host->down();
    }
  };

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return std::data(choices)[dice_() % choices.size()];
  }
  bool OneIn(std::uint64_t chances) { return dice_() % chances == 0; }
  Player& Anyone() { return players_[dice_() % players_.size()]; }

  void AddMember() {
    MemberOptions options{
        .role = OneOf({Role::kSendAndReceive, Role::kSendAndReceive,
                       Role::kSendOnly, Role::kReceiveOnly}),
        .policy = {.inactivity_timeout = kTimeout},
        .window_bytes =
            OneOf<std::size_t>({64 << 10, 64 << 10, 256 << 10, 32 << 20}),
        .first_seqno = OneOf({0U, 0x7fffffe0U, 0xffffffe0U}),
        .start_at = OneOf(
            {StartAt::kOldestHeld, StartAt::kOldestHeld, StartAt::kLiveEdge})};
    if (OneIn(6)) options.evict_after = 500ms;
    if (OneIn(6))
      options.policy.retransmission.backoff =
          BackoffPolicy::Create({.max_delays = OneOf({1, 4})}).value();
    Host& host = net_.AddHost(options);
    host.on_batch = [this, &host](const Batch& batch) {
      ledger_.Record(host.id(), batch);
    };
    players_.push_back({&host, options});
  }

  void Speak(const Player& player) {
    if (!player.speaks()) return;
    const std::size_t largest =
        OneOf<std::size_t>({20, 300, 3000, 3000, 100'000});
    for (int count = largest > 3000 ? 3 : OneOf({1, 10, 60}); count > 0;
         --count) {
      player.host->Send(ledger_.Compose(player.host->id(), dice_() % largest));
    }
  }

  void Disturb(Player& player) {
    Host& host = *player.host;
    Channel& channel = OneIn(2) ? host.uplink : host.downlink;
    switch (dice_() % 16) {
      case 0:
        host.side = 1 - host.side;
        break;
      case 1:
        host.Pause(OneOf<Duration>({50ms, 1500ms, 3s}));
        break;
      case 2:
        host.reading = !host.reading;
        host.WakeAt(net_.now());
        break;
      case 3:
        if (OneIn(2)) host.Crash();
        AddMember();
        break;
      case 4:
        End(player);
        break;
      case 5:
      case 6:
        channel.bits_per_second = OneOf({2e6, 20e6, 1e9});
        channel.queue_bytes = OneOf<std::size_t>({8000, 64'000});
        break;
      case 7:
      case 8:
        channel.jitter = OneOf<Duration>({0ms, 2ms});
        channel.duplication = channel.reordering = OneOf({0.02, 0.3});
        channel.reorder_delay = OneOf<Duration>({100us, 20ms, 500ms});
        break;
      default:
        channel.loss = OneOf({0.0, 0.01, 0.1, 0.3, 0.7});
        channel.burst_loss = OneOf({0.0, 0.0, 0.01});
    }
  }

  void End(Player& player) {
    if (OneIn(2) || player.host->down()) return;
    player.ending = true;
    if (player.host->unsent() > 0 || OneIn(2)) {
      player.host->Finish();
    } else if (OneIn(2)) {
      player.host->member().Leave();
    } else {
      player.host->member().Abort(absl::CancelledError("enough"));
    }
  }

  void CheckWindows() {
    for (const Player& player : players_) {
      const Counters& counters = player.host->counters();
      Require(counters.bytes_sent - counters.bytes_stable <=
                  player.options.window_bytes,
              "a sender keeps to its window");
      const auto capacity =
          static_cast<Seqno>(player.options.window_bytes / (net_.mtu - 28));
      for (const SenderStatus& stream : player.host->view().senders()) {
        Require(stream.missing.empty() ||
                    stream.missing.back().last - stream.delivered <= capacity,
                "a receiver keeps to its window");
      }
    }
  }

  void Calm() {
    for (const Player& player : players_) {
      Host& host = *player.host;
      host.uplink = host.downlink = net_.default_channel;
      host.side = 0;
      host.reading = true;
      host.WakeAt(net_.now());
    }
    net_.RunFor(3s + 2 * kTimeout);
  }

  void CheckProgress() {
    for (const Player& player : players_) {
      if (player.speaks())
        player.host->Send(ledger_.Compose(player.host->id(), 5000));
    }
    net_.RunFor(kTimeout);
    for (const Player& sender : players_) {
      for (const Player& receiver : players_) {
        if (&sender == &receiver || !sender.speaks() || !receiver.listens())
          continue;
        const Ledger::Account& account =
            ledger_.account(receiver.host->id(), sender.host->id());
        Require(
            account.evicted || account.next == ledger_.sent(sender.host->id()),
            "messages arrive once the faults have stopped");
      }
    }
  }

  void CheckEnding() {
    for (const Player& player : players_) player.host->Finish();
    net_.RunFor(kTimeout);
    for (const Player& player : players_) {
      if (player.host->down()) continue;
      Require(player.host->view().Finished() != pgm::Outcome::kPending,
              "a stream finishes");
      Require(player.host->view().senders().empty(),
              "an ended stream is freed");
      for (const Player& sender : players_) {
        Require(!ledger_.account(player.host->id(), sender.host->id()).open,
                "each stream ends with an event");
      }
      player.host->member().Leave();
    }
    net_.RunFor(100ms);
    for (const Player& player : players_)
      Require(player.host->down(), "a member can leave");
  }

  Simulator net_;
  BackoffRandom dice_;
  Ledger ledger_;
  std::vector<Player> players_;
};

}  // namespace

std::string RunSchedule(std::uint64_t seed) {
  try {
    Schedule(seed).Run();
    return "";
  } catch (const std::logic_error& breach) {
    return breach.what();
  }
}

}  // namespace nakwin::sim
