// nakcast demo: a real sender and three real receivers in one process, on
// loopback, each dropping some of what reaches it.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <ranges>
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

using std::chrono_literals::operator""ms;

constexpr std::size_t kReceivers = 3;
constexpr double kLoss = 0.05;
constexpr std::size_t kFullSpeedBytes = 100'000'000;
constexpr std::size_t kSlowMotionBytes = 160'000;

absl::StatusOr<File> RandomData(std::size_t size) {
  absl::StatusOr<File> file =
      File::Adopt(memfd_create("demo", 0), "random data");
  if (!file.ok()) return file;
  std::vector<std::uint64_t> words(8192);
  BackoffRandom random;
  while (size > 0) {
    std::ranges::generate(words, std::ref(random));
    Bytes bytes = std::as_bytes(std::span(words));
    bytes = bytes.first(std::min(size, bytes.size()));
    if (absl::Status status = file->Write({{bytes}}); !status.ok()) {
      return status;
    }
    size -= bytes.size();
  }
  lseek(file->descriptor(), 0, SEEK_SET);
  return file;
}

Settings FullSpeed() {
  Settings settings{.peers = kReceivers, .max_wait = std::chrono::seconds(10)};
  // A group of its own, so that it meets neither a transfer nor another demo.
  BackoffRandom random;
  settings.group.group =
      absl::StrFormat("239.193.%d.%d:7501", random() % 256, random() % 256);
  settings.group.ttl = 0;
  return settings;
}

// At full speed a gap lasts for less than a frame.
Settings SlowMotion() {
  Settings settings = FullSpeed();
  settings.group.max_rate = 48'000;
  settings.group.policy.retransmission.interval = 500ms;
  settings.group.policy.acknowledgement_interval = 500ms;
  return settings;
}

// One transfer, drawn while it runs and summed up after.
class Act final : private Reporter {
 public:
  Act(const Settings& settings, Console& console)
      : sending_(settings), receiving_(settings), console_(console) {
    receiving_.command = Command::kReceive;
    receiving_.peers = 1;
    receiving_.group.simulated_loss = kLoss;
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
    const bool fits = console_.columns() >= 80;
    console_.Print(fits ? absl::StrFormat("%-48s  %s", figures, hash)
                        : absl::StrFormat("%s\n  %s", figures, hash));
  }

  Settings sending_;
  Settings receiving_;
  Console& console_;
  Reporter mute_;
  boost::asio::io_context context_{1};
  // The sender, and then the receivers.
  std::vector<std::unique_ptr<Transfer>> ends_;
};

MaybeFailure PlayActs(const Settings& settings, Console& console) {
  absl::StatusOr<File> input = settings.path ? File::OpenInput(*settings.path)
                                             : RandomData(kFullSpeedBytes);
  if (!input.ok()) return AsFailure(ExitCode::kFile, input.status());
  console.Print(
      absl::StrFormat("Multicast on loopback to %d receivers.\nEach drops "
                      "%.0f%% of its packets.",
                      kReceivers, 100 * kLoss));
  if (console.live()) {
    console.Print("\nIn slow motion, a packet to a cell:");
    if (auto failure =
            Act(SlowMotion(), console).Play(RandomData(kSlowMotionBytes))) {
      return failure;
    }
  }
  console.Print("\nAt full speed, " + Printable(input->name()) + ":");
  return Act(FullSpeed(), console).Play(std::move(input));
}

}  // namespace

MaybeFailure RunDemo(const Settings& settings, Console& console) {
  MaybeFailure failure = PlayActs(settings, console);
  if (failure) console.Print("nakcast: error: " + Printable(failure->cause));
  return failure;
}

}  // namespace nakwin::nakcast
