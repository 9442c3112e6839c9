// Reports for people: a bar on a terminal, and plain lines elsewhere.

#include <unistd.h>

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "nakcast/escape.h"
#include "nakcast/file.h"
#include "nakcast/reporter.h"
#include "nakwin/group_options.h"

namespace nakwin::nakcast {
namespace {

constexpr std::chrono::seconds kAdviceAfter(3);
constexpr std::chrono::seconds kPlainProgressEvery(5);

// Empty unless `chosen` is a loopback interface.
std::string LoopbackNote(const std::string& chosen) {
  constexpr int kLoopbackNet = 127;
  bool on_loopback = false;
  std::vector<std::string> others;
  for (const auto& [name, address] : UsableInterfaces()) {
    if (address.octets[0] == kLoopbackNet) {
      on_loopback |= chosen == name || chosen == ToString(address);
    } else {
      others.push_back(absl::StrCat(name, " (", ToString(address), ")"));
    }
  }
  if (!on_loopback) return "";
  if (others.empty()) return " (this host only; no other interface is up)";
  return absl::StrCat(" (this host only; for others give --interface ",
                      absl::StrJoin(others, " or "), ")");
}

// Progress would run into data that is typed or shown.
bool DataIsOnTerminal(const Settings& settings) {
  const bool sends = settings.command == Command::kSend;
  return settings.path.value_or(kStandardStream) == kStandardStream &&
         isatty(sends ? STDIN_FILENO : STDOUT_FILENO) == 1;
}

class TextReporter final : public Reporter {
 public:
  TextReporter(const Settings& settings, Console& console)
      : settings_(settings),
        console_(console),
        sends_(settings.command == Command::kSend),
        shows_progress_(!settings.quiet && !DataIsOnTerminal(settings)) {}

  void OnWaiting() override {
    const GroupOptions& group = settings_.group;
    const std::string what =
        settings_.peers == 0
            ? "sending"
            : "waiting for " +
                  Count(settings_.peers, sends_ ? "receiver" : "sender");
    Inform(absl::StrCat(what, " in group ", group.group, " on ",
                        group.interface, LoopbackNote(group.interface)));
  }

  void OnStillWaiting(Duration waited) override {
    if (waited < kAdviceAfter || std::exchange(advised_, true)) return;
    Inform(absl::StrCat("still waiting: check that nakcast ",
                        sends_ ? "recv" : "send",
                        " runs with the same --group on this network, that no "
                        "firewall drops UDP, and --ttl if there is a router"));
  }

  void OnProgress(const Progress& progress) override {
    if (!shows_progress_) return;
    if (console_.live()) {
      console_.Show({ProgressBar(progress, console_.columns())});
    } else if (progress.elapsed - printed_.elapsed >= kPlainProgressEvery &&
               progress.bytes != printed_.bytes) {
      printed_ = progress;
      Print(ProgressLine(progress));
    }
  }

  void OnEvent(const Event& event) override {
    switch (event.kind) {
      case Event::Kind::kSenderJoined:
      case Event::Kind::kReceiverJoined:
      case Event::Kind::kReceiverFailed:
      case Event::Kind::kReceiverLeft:
      case Event::Kind::kReceiverEvicted:
        return Inform(ToString(event));
      default:  // A warning or the summary tells of the rest.
        return;
    }
  }

  void OnWarning(const Failure& failure) override {
    Print("warning: " + failure.cause);
  }

  void OnSummary(const Summary& summary) override {
    console_.Show({});
    if (!summary.failure) Inform(Totals(summary));
    for (const auto& [event, status] : summary.receivers) {
      Inform(absl::StrFormat("%s; %.1f%% loss, RTT %s", Outcome(event),
                             100 * status.loss, ShortTime(status.round_trip)));
    }
    if (summary.failure) Print("error: " + summary.failure->cause);
  }

 private:
  static std::string Outcome(const Event& last) {
    if (last.kind != Event::Kind::kReceiverJoined) return ToString(last);
    return absl::StrCat("receiver ", PeerName(last.peer, last.address),
                        " gave no verdict");
  }

  std::string Totals(const Summary& summary) const {
    const Progress& progress = summary.progress;
    return absl::StrFormat(
        "%s %s in %s (%s/s), %.1f%% repaired%s", sends_ ? "sent" : "received",
        ShortSize(static_cast<double>(progress.bytes)),
        ShortTime(progress.elapsed), ShortSize(progress.bytes_per_second),
        100 * progress.repaired, summary.hash ? ", XXH3 " + *summary.hash : "");
  }

  void Print(const std::string& text) {
    console_.PrintWrapped("nakcast: " + Printable(text));
  }

  void Inform(const std::string& text) {
    if (!settings_.quiet) Print(text);
  }

  const Settings& settings_;
  Console& console_;
  bool sends_;
  bool shows_progress_;
  bool advised_ = false;
  Progress printed_;
};

}  // namespace

std::unique_ptr<Reporter> MakeTextReporter(const Settings& settings,
                                           Console& console) {
  return std::make_unique<TextReporter>(settings, console);
}

}  // namespace nakwin::nakcast
