// Usage: soak DURATION
//
// Five members on hosts of their own send to each other while the loss changes,
// the network is split, and members are killed or leave, and are restarted. It
// fails on a wrong or unreported byte, on a member that crashes or hangs, and
// if the memory of the two members that are never restarted grows.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <stdexcept>
#include <thread>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "lab/lab.h"
#include "lab/soak_member.h"
#include "nakwin/units.h"

namespace nakwin::test {
namespace {

using namespace std::chrono_literals;

constexpr int kPermanentMembers = 2;
// Without faults at the end, so that all can meet again.
constexpr Duration kCalm = kSoakTimeout;
// A member holds a window for each sender, and for dead ones until they time
// out, so its heap varies with the faults.
constexpr long kAllowedGrowthKiB = 2048;

SoakTotals& SharedTotals() {
  void* const memory = mmap(nullptr, sizeof(SoakTotals), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return *new (memory) SoakTotals{};
}

long ResidentKiB(const Child& process) {
  long size = 0;
  long pages = 0;
  std::ifstream(absl::StrFormat("/proc/%d/statm", process.id())) >> size >>
      pages;
  return pages * (getpagesize() / 1024);
}

// The memory of the permanent members over a quarter of the run, in KiB.
struct Quarter {
  long peak_resident = 0;
  long heap_sum = 0;
  long samples = 0;

  long mean_heap() const { return heap_sum / std::max(samples, 1L); }
};

class Soak {
 public:
  explicit Soak(Duration duration) : duration_(duration) {}

  bool Run() {
    Shell("ip link add island up type bridge mcast_snooping 0");
    for (int host = 0; host < kSoakMembers; ++host) Start(host);
    for (int round = 0; Clock::now() < start_ + duration_; ++round) {
      SetLoss(Choose(kSoakMembers), std::array{0, 1, 5, 20}[random_() % 4]);
      Watch(500ms);
      if (round % 2 == 0) {
        Restart(round % 4 == 0 ? SIGKILL : SIGTERM);
      } else {
        Partition(round % 4 == 1 ? kSoakTimeout : Duration::zero());
      }
    }
    for (int host = 0; host < kSoakMembers; ++host) SetLoss(host, 0);
    std::this_thread::sleep_until(end_);
    for (int host = 0; host < kSoakMembers; ++host) AwaitExit(host);
    return Report();
  }

 private:
  int Choose(int count) {
    return static_cast<int>(random_() % static_cast<unsigned>(count));
  }

  void Start(int host) {
    members_.try_emplace(host, host, [&] {
      RunSoakMember(static_cast<std::size_t>(host), end_, totals_);
      return 0;
    });
  }

  void Restart(int signal) {
    const int host =
        kPermanentMembers + Choose(kSoakMembers - kPermanentMembers);
    if (signal == SIGTERM) {
      members_.at(host).Signal(SIGTERM);
      AwaitExit(host);
    }
    members_.erase(host);
    Start(host);
    ++faults_[signal == SIGTERM ? "leaves" : "kills"];
  }

  // Two hosts, or one, are cut off from the rest.
  void Partition(Duration shortest) {
    const std::array hosts = {Choose(kSoakMembers), Choose(kSoakMembers)};
    const auto attach = [&](const char* bridge) {
      for (const int host : hosts) {
        Shell(absl::StrFormat("ip link set p%d master %s", host, bridge));
      }
    };
    attach("island");
    Watch(std::min(shortest + kSoakTimeout * Choose(100) / 100,
                   start_ + duration_ - Clock::now()));
    attach("br0");
    ++faults_["partitions"];
  }

  void Watch(Duration duration) {
    for (const TimePoint end = Clock::now() + duration; Clock::now() < end;) {
      std::this_thread::sleep_for(50ms);
      for (auto& [host, member] : members_) {
        if (member.Status()) Fail(host, "ended by itself");
        if (host < kPermanentMembers) NoteMemory(host);
      }
    }
  }

  void NoteMemory(int host) {
    const auto index =
        static_cast<std::size_t>(4 * (Clock::now() - start_) / duration_);
    Quarter& quarter = quarters_[std::min<std::size_t>(index, 3)];
    quarter.peak_resident =
        std::max(quarter.peak_resident, ResidentKiB(members_.at(host)));
    quarter.heap_sum += static_cast<long>(
        totals_.heap_bytes[static_cast<std::size_t>(host)] / 1024);
    ++quarter.samples;
  }

  void AwaitExit(int host) {
    const TimePoint limit = Clock::now() + 5 * kSoakTimeout;
    while (!members_.at(host).Status()) {
      if (Clock::now() > limit) Fail(host, "hangs");
      std::this_thread::sleep_for(10ms);
    }
    if (members_.at(host).Status() != 0) Fail(host, "failed");
  }

  [[noreturn]] void Fail(int host, const char* what) const {
    Report();
    throw std::runtime_error(
        absl::StrFormat("the member on host %d %s", host, what));
  }

  bool Report() const {
    // The windows fill during the first quarter.
    const bool flat = quarters_[3].mean_heap() <=
                      quarters_[1].mean_heap() + kAllowedGrowthKiB;
    absl::PrintF(
        "faults: %s\n"
        "checked: %d messages, %d bytes\n"
        "reported: %d timeouts, %d messages lost\n"
        "wrong or unreported: %d\n",
        absl::StrJoin(faults_, ", ", absl::PairFormatter(" ")),
        totals_.messages.load(), totals_.bytes.load(), totals_.timeouts.load(),
        totals_.skipped.load(), totals_.violations.load());
    for (const Quarter& quarter : quarters_) {
      absl::PrintF("quarter: mean heap %d KiB, peak resident %d KiB\n",
                   quarter.mean_heap(), quarter.peak_resident);
    }
    absl::PrintF("memory: %s\n", flat ? "flat" : "growing");
    return totals_.violations == 0 && flat;
  }

  Duration duration_;
  TimePoint start_ = Clock::now();
  TimePoint end_ = start_ + duration_ + kCalm;
  BackoffRandom random_;
  SoakTotals& totals_ = SharedTotals();
  std::map<int, Child> members_;
  std::map<std::string, int> faults_;
  std::array<Quarter, 4> quarters_{};
};

int Main(std::span<char*> arguments) {
  const absl::StatusOr<Duration> duration =
      ParseDuration(arguments.size() == 2 ? arguments[1] : "");
  if (!duration.ok() || *duration < 10s) {
    std::cerr << "Usage: soak DURATION, such as 10m, and at least 10s\n";
    return 2;
  }
  if (const auto status =
          RunSelfInLab(kSoakMembers, absl::StrFormat("'%s'", arguments[1]))) {
    return *status;
  }
  return Soak(*duration).Run() ? 0 : 1;
}

}  // namespace
}  // namespace nakwin::test

int main(int argc, char** argv) try {
  return nakwin::test::Main({argv, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "soak: " << error.what() << '\n';
  return 1;
}
