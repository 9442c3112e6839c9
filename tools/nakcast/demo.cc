// nakcast demo: a real sender and three real receivers in one process, on
// loopback, each dropping some of what reaches it.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "nakcast/commands.h"
#include "nakcast/escape.h"
#include "nakcast/receiver.h"
#include "nakcast/sender.h"
#include "nakcast/window_picture.h"
#include "nakwin/backoff.h"

namespace nakwin::nakcast {
namespace {

constexpr std::size_t kReceivers = 3;
constexpr double kLoss = 0.05;
constexpr int kFullSpeedMegabytes = 100;
// In slow motion the loop takes a step this often, and sends a few packets.
constexpr std::chrono::milliseconds kStepTime(25);
constexpr int kSteps = 120;
constexpr std::size_t kStepBytes = 2500;

absl::Status WriteRandomData(File& file, std::size_t size) {
  std::vector<std::uint64_t> words(size / sizeof(std::uint64_t));
  std::ranges::generate(words, BackoffRandom());
  return file.Write({{std::as_bytes(std::span(words))}});
}

absl::StatusOr<File> RandomFile() {
  constexpr std::size_t kMegabyte = 1'000'000;
  absl::StatusOr<File> file =
      File::Adopt(memfd_create("demo", 0), "random data");
  if (!file.ok()) return file;
  for (int i = 0; i < kFullSpeedMegabytes; ++i) {
    absl::Status written = WriteRandomData(*file, kMegabyte);
    if (!written.ok()) return written;
  }
  lseek(file->descriptor(), 0, SEEK_SET);
  return file;
}

Settings DemoSettings() {
  Settings settings{.peers = kReceivers, .max_wait = std::chrono::seconds(10)};
  // A group of its own, so that it meets neither a transfer nor another demo.
  BackoffRandom random;
  settings.group.group =
      absl::StrFormat("239.193.%d.%d:7501", random() % 256, random() % 256);
  settings.group.ttl = 0;
  return settings;
}

// One transfer, drawn while it runs and summed up after.
class Act final : private Reporter {
 public:
  explicit Act(Console& console) : console_(console) {
    receiving_.command = Command::kReceive;
    receiving_.peers = 1;
    receiving_.group.simulated_loss = kLoss;
  }

  MaybeFailure PlayInSlowMotion() {
    std::array<int, 2> ends = {-1, -1};
    std::ignore = pipe(ends.data());  // Adopt tells of a failure.
    if (auto feed = File::Adopt(ends[1], "a pipe"); feed.ok()) {
      feed_.emplace(*std::move(feed));
      Step(kSteps);
    }
    receiving_.group.policy.acknowledgement_interval = 16 * kStepTime;
    return Play(File::Adopt(ends[0], "a pipe"));
  }

  MaybeFailure Play(absl::StatusOr<File> input) {
    if (!input.ok()) return AsFailure(ExitCode::kFile, input.status());
    if (auto failure = Add<Sender>(*std::move(input), sending_, *this)) {
      return failure;
    }
    while (ends_.size() <= kReceivers) {
      absl::StatusOr<Output> output = Output::Open("/dev/null");
      if (!output.ok()) return AsFailure(ExitCode::kFile, output.status());
      if (auto failure = Add<Receiver>(*std::move(output), receiving_, mute_)) {
        return failure;
      }
    }
    std::vector<Transfer*> transfers;
    transfers.reserve(ends_.size());
    for (const auto& end : ends_) transfers.push_back(end.get());

    RunTransfers(context_, transfers);
    console_.Show({});
    for (const auto& end : ends_) {
      if (MaybeFailure failure = end->summary().failure) return failure;
    }
    PrintResults();
    return std::nullopt;
  }

 private:
  template <typename End, typename Stream>
  MaybeFailure Add(Stream stream, const Settings& settings,
                   Reporter& reporter) {
    absl::StatusOr<Group> group =
        Group::Join(context_.get_executor(), End::OptionsFor(settings));
    if (!group.ok()) return JoinFailure(group.status());
    ends_.push_back(std::make_unique<End>(context_.get_executor(),
                                          *std::move(group), std::move(stream),
                                          settings, reporter));
    return std::nullopt;
  }

  // On loopback a gap lasts for less than a frame. A loop that is slow to turn
  // is a long path to the members, and their timers follow the round trip.
  void Step(int left) {
    boost::asio::post(context_, [this, left] {
      const Transfer& sender = *ends_.front();
      if (sender.leaving()) return;
      std::this_thread::sleep_for(kStepTime);
      if (sender.waiting()) return Step(left);
      if (left > 0 && WriteRandomData(*feed_, kStepBytes).ok()) {
        return Step(left - 1);
      }
      feed_.reset();
    });
  }

  void OnProgress(const Progress& progress) override {
    if (!console_.live()) return;
    const std::size_t columns = console_.columns();
    std::vector<SenderStatus> windows;
    for (std::size_t i = 1; i <= kReceivers; ++i) {
      const std::vector<SenderStatus> senders = ends_[i]->group().senders();
      if (senders.empty()) return;  // It has finished.
      windows.push_back(senders.front());
    }
    // All rows show the same packets: the latest.
    const Seqno first = std::max<Seqno>(
        0, std::ranges::max(windows, {}, &SenderStatus::highest).highest + 1 -
               static_cast<Seqno>(columns));
    const bool color = std::getenv("NO_COLOR") == nullptr;
    std::vector<std::string> rows = {WindowLegend(color)};
    for (std::size_t i = 1; i <= kReceivers; ++i) {
      rows.insert(
          rows.end(),
          {"", Tally(i), DrawWindow(windows[i - 1], first, columns, color)});
    }
    rows.insert(rows.end(), {"", ProgressBar(progress, columns)});
    console_.Show(std::move(rows));
  }

  std::string Tally(std::size_t receiver) const {
    const Counters& counters = ends_[receiver]->group().counters();
    return absl::StrFormat("receiver %d: %s, %s, %s", receiver,
                           Count(counters.gaps, "gap"),
                           Count(counters.naks_sent, "NAK"),
                           Count(counters.repairs_received, "repair"));
  }

  void PrintResults() {
    const Summary sent = ends_.front()->summary();
    const Progress& totals = sent.progress;
    PrintResult(absl::StrFormat("sender:     %s in %s, %s/s",
                                ShortSize(static_cast<double>(totals.bytes)),
                                ShortTime(totals.elapsed),
                                ShortSize(totals.bytes_per_second)),
                "XXH3 " + *sent.hash);
    for (std::size_t i = 1; i <= kReceivers; ++i) {
      PrintResult(Tally(i), "XXH3 " + *ends_[i]->summary().hash + " verified");
    }
  }

  void PrintResult(const std::string& figures, const std::string& hash) {
    const int padded_to = console_.columns() >= 80 ? 49 : 0;
    console_.PrintWrapped(absl::StrFormat("%-*s %s", padded_to, figures, hash));
  }

  Settings sending_ = DemoSettings();
  Settings receiving_ = sending_;
  Console& console_;
  Reporter mute_;
  std::optional<File> feed_;
  boost::asio::io_context context_{1};
  // The sender, and then the receivers.
  std::vector<std::unique_ptr<Transfer>> ends_;
};

MaybeFailure PlayActs(const Settings& settings, Console& console) {
  absl::StatusOr<File> input =
      settings.path ? File::OpenInput(*settings.path) : RandomFile();
  if (!input.ok()) return AsFailure(ExitCode::kFile, input.status());
  console.Print(
      absl::StrFormat("Multicast on loopback to %d receivers.\nEach drops "
                      "%.0f%% of its packets.",
                      kReceivers, 100 * kLoss));
  if (console.live()) {
    console.Print("\nIn slow motion, a packet to a cell:");
    if (auto failure = Act(console).PlayInSlowMotion()) return failure;
  }
  console.Print("\nAt full speed, " + Printable(input->name()) + ":");
  return Act(console).Play(std::move(input));
}

}  // namespace

MaybeFailure RunDemo(const Settings& settings, Console& console) {
  MaybeFailure failure = PlayActs(settings, console);
  if (failure)
    console.PrintWrapped("nakcast: error: " + Printable(failure->cause));
  return failure;
}

}  // namespace nakwin::nakcast
