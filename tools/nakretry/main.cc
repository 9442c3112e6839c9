// nakretry: runs a command until it exits 0.

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>
#include <system_error>

#include "absl/strings/str_format.h"
#include "command_line.h"
#include "nakwin/backoff.h"
#include "run.h"
#include "settings.h"
#include "signals.h"

namespace nakretry {
namespace {

using nakwin::BackoffTimer;
using nakwin::Clock;
using nakwin::Duration;
using nakwin::TimePoint;
using enum Outcome::Kind;

// As a decimal without an exponent or trailing zeros, which sleep(1) reads.
std::string Seconds(Duration duration, int decimals) {
  std::string text = absl::StrFormat(
      "%.*f", decimals, std::chrono::duration<double>(duration).count());
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

int PrintSchedule(BackoffTimer backoff, int count) {
  while (backoff.count() < count && std::cout) {
    const std::optional<Duration> delay = backoff.Take();
    if (!delay) break;
    std::cout << Seconds(*delay, 9) << '\n';
  }
  if (std::cout.flush()) return 0;
  Say("cannot write the schedule: ", std::strerror(errno));
  return kExitOwnError;
}

std::string Describe(Outcome outcome) {
  if (outcome.kind == kTimedOut) return "timed out";
  if (outcome.kind == kExited) return absl::StrCat("exited ", outcome.status);
  const int signal = outcome.status - kExitSignalBase;
  return absl::StrCat("ended by signal ", signal, " (", strsignal(signal), ")");
}

bool WorthRetrying(const Settings& settings, int status) {
  const auto listed_in = [status](const std::vector<int>& statuses) {
    return std::ranges::find(statuses, status) != statuses.end();
  };
  return !listed_in(settings.stop_on) &&
         (settings.retry_on.empty() || listed_in(settings.retry_on));
}

// When a run that starts at `now` must end, given when the whole job must.
std::optional<TimePoint> RunDeadline(const Settings& settings, TimePoint now,
                                     std::optional<TimePoint> job_end) {
  if (!settings.run_timeout) return job_end;
  return std::min(now + *settings.run_timeout,
                  job_end.value_or(TimePoint::max()));
}

int Retry(const Settings& settings, BackoffTimer backoff) {
  Signals signals;
  std::optional<TimePoint> job_end;
  if (settings.total_timeout) job_end = Clock::now() + *settings.total_timeout;

  for (std::int64_t run = 1; !signals.interrupt(); ++run) {
    const TimePoint start = Clock::now();
    const Outcome outcome =
        RunOnce(settings, RunDeadline(settings, start, job_end), signals);
    if (signals.interrupt()) break;
    if (outcome.status == 0 || outcome.kind == kNotStarted) {
      return outcome.status;
    }
    // A command that took the terminal for itself is alone in seeing Ctrl-C.
    if (outcome.kind == kSignalled &&
        outcome.status == kExitSignalBase + SIGINT) {
      signals.DieOf(SIGINT);
    }

    const TimePoint now = Clock::now();
    backoff.RecordFailure(std::max(now - start, settings.shortest_slot));
    const std::optional<Duration> delay = backoff.Take();
    const bool retry = delay && WorthRetrying(settings, outcome.status) &&
                       (!job_end || now + *delay < *job_end);
    if (!settings.quiet) {
      Say("run ", run, " ", Describe(outcome), "; ",
          retry ? "retrying in " + Seconds(*delay, 4) + "s" : "giving up");
    }
    if (!retry) return outcome.status;
    SleepUntil(now + *delay, signals);
  }
  signals.DieOf(*signals.interrupt());
}

int Main(const Settings& settings) {
  const BackoffTimer backoff =
      settings.seed ? BackoffTimer(settings.backoff, *settings.seed)
                    : BackoffTimer(settings.backoff);
  return settings.print_schedule
             ? PrintSchedule(backoff, *settings.print_schedule)
             : Retry(settings, backoff);
}

}  // namespace
}  // namespace nakretry

int main(int argc, char** argv) try {
  const auto parsed = nakretry::ParseCommandLine(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  return nakretry::Main(std::get<nakretry::Settings>(parsed));
} catch (const std::system_error& error) {
  nakretry::Say(error.what());
  return nakretry::kExitOwnError;
}
