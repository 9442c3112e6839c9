// Reports for scripts: one JSON object a line. The manual lists the fields.

#include <chrono>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "nakcast/escape.h"
#include "nakcast/reporter.h"

namespace nakwin::nakcast {
namespace {

constexpr std::chrono::seconds kProgressEvery(1);

class Object {
 public:
  // `json` is a number, or text that is JSON already.
  Object& Add(const char* key, const absl::AlphaNum& json) {
    absl::StrAppend(&fields_, fields_.empty() ? "\"" : ",\"", key, "\":", json);
    return *this;
  }
  Object& AddText(const char* key, std::string_view text) {
    return Add(key, JsonString(text));
  }
  std::string ToJson() const { return absl::StrCat("{", fields_, "}"); }

 private:
  std::string fields_;
};

Object Report(const char* event) { return Object().AddText("event", event); }

const char* Name(Event::Kind kind) {
  switch (kind) {
    case Event::Kind::kSenderJoined:
      return "sender_joined";
    case Event::Kind::kLoss:
      return "loss";
    case Event::Kind::kSenderFinished:
      return "sender_finished";
    case Event::Kind::kSenderTimedOut:
      return "sender_timed_out";
    case Event::Kind::kSenderAborted:
      return "sender_aborted";
    case Event::Kind::kEvicted:
      return "evicted";
    case Event::Kind::kReceiverJoined:
      return "receiver_joined";
    case Event::Kind::kReceiverConfirmed:
      return "receiver_confirmed";
    case Event::Kind::kReceiverFailed:
      return "receiver_failed";
    case Event::Kind::kReceiverLeft:
      return "receiver_left";
    case Event::Kind::kReceiverEvicted:
      return "receiver_evicted";
  }
  return "unknown";
}

Object Describe(const Event& event) {
  return Report(Name(event.kind))
      .AddText("peer", absl::StrFormat("%016x", event.peer))
      .AddText("address", ToString(event.address))
      .AddText("message", ToString(event));
}

Object Describe(const char* name, const Progress& progress) {
  Object object = Report(name).Add("bytes", progress.bytes);
  if (progress.total) object.Add("total", *progress.total);
  return object.Add("seconds", Seconds(progress.elapsed))
      .Add("bytes_per_second",
           absl::StrFormat("%.0f", progress.bytes_per_second))
      .Add("repaired", progress.repaired);
}

class JsonReporter final : public Reporter {
 public:
  JsonReporter(const Settings& settings, Console& console)
      : settings_(settings), console_(console) {}

  void OnWaiting() override {
    Inform(Report("waiting")
               .Add("peers", settings_.peers)
               .AddText("interface", settings_.group.interface)
               .AddText("group", settings_.group.group));
  }

  void OnProgress(const Progress& progress) override {
    if (progress.elapsed - reported_at_ < kProgressEvery) return;
    reported_at_ = progress.elapsed;
    Inform(Describe("progress", progress));
  }

  void OnEvent(const Event& event) override { Inform(Describe(event)); }

  void OnWarning(const Failure& failure) override {
    console_.Print(
        Report("warning").AddText("message", failure.cause).ToJson());
  }

  void OnSummary(const Summary& summary) override {
    Object object = Describe("summary", summary.progress);
    object.Add("exit_status", ExitStatus(summary.failure));
    if (summary.failure) object.AddText("error", summary.failure->cause);
    if (summary.hash) object.AddText("xxh3", *summary.hash);
    if (settings_.command == Command::kSend) {
      std::vector<std::string> receivers;
      receivers.reserve(summary.receivers.size());
      for (const auto& [event, status] : summary.receivers) {
        receivers.push_back(
            Describe(event)
                .Add("loss", status.loss)
                .Add("round_trip_seconds", Seconds(status.round_trip))
                .ToJson());
      }
      object.Add("receivers",
                 absl::StrCat("[", absl::StrJoin(receivers, ","), "]"));
    }
    console_.Print(object.ToJson());
  }

 private:
  void Inform(const Object& object) {
    if (!settings_.quiet) console_.Print(object.ToJson());
  }

  const Settings& settings_;
  Console& console_;
  Duration reported_at_{};
};

}  // namespace

std::unique_ptr<Reporter> MakeJsonReporter(const Settings& settings,
                                           Console& console) {
  return std::make_unique<JsonReporter>(settings, console);
}

}  // namespace nakwin::nakcast
