#include "command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <limits>
#include <utility>

#include "absl/strings/numbers.h"
#include "nakwin/units.h"

namespace nakretry {
namespace {

using nakwin::BackoffStrategy;
using nakwin::Duration;
using enum nakwin::BackoffStrategy;
using namespace std::chrono_literals;

constexpr Duration kDefaultMin = 10ms;
constexpr Duration kDefaultMax = 2s;

constexpr const char* kSummary = R"(Runs a command until it exits 0.

Usage: nakretry [OPTIONS] [--] COMMAND [ARGUMENT...]
       nakretry [OPTIONS] --print-schedule N)";

constexpr const char* kFooter =
    R"(Strategies, with e = min(max, min * factor^retries so far):
  slotted       0 to 2^n - 1 slots after the nth failure, n up to 10; a slot is
                the mean duration of the failed runs, each at least --min if set
  constant      min
  exponential   e, give or take the jitter
  full-jitter   0 to e
  equal-jitter  e/2 to e
  decorrelated  min to 3 times the previous delay, at most max
  list          the --delays, the last repeating

Examples:
  nakretry -x 5 git fetch
  nakretry --strategy constant --min 1s --total-timeout 1m pg_isready
  nakretry --timeout 30s --retry-on 124,255 ssh backup uptime
  nakretry --strategy exponential --min 100ms --max 1m --print-schedule 12

Exit status: that of the last run, or
  124    the last run timed out       126    the command cannot be executed
  125    nakretry's own error         127    the command was not found
  128+N  signal N ended the last run, or nakretry)";

// The flags whose defaults depend on one another.
struct BackoffFlags {
  std::optional<BackoffStrategy> strategy;
  std::optional<Duration> min;
  std::optional<Duration> max;
  std::optional<double> factor;
  double jitter = 0;
  std::vector<Duration> delays;
  std::optional<int> max_runs;
};

// CLI11's formatter, less the usage line, which cannot show the command.
class Formatter : public CLI::Formatter {
  std::string make_usage(const CLI::App*, std::string) const override {
    return "";
  }
};

template <typename T>
T ValueOrThrow(absl::StatusOr<T> result, const std::string& context) {
  if (result.ok()) return *std::move(result);
  throw CLI::ValidationError(context, std::string(result.status().message()));
}

absl::Status Expected(const std::string& what, const std::string& text) {
  return absl::InvalidArgumentError(
      absl::StrCat("expected ", what, ", not \"", text, "\""));
}

template <typename T, T kLeast, T kMost = std::numeric_limits<T>::max()>
absl::StatusOr<T> ParseInteger(const std::string& text) {
  T value = 0;
  if (absl::SimpleAtoi(text, &value) && value >= kLeast && value <= kMost) {
    return value;
  }
  return Expected(absl::StrCat("a whole number from ", kLeast, " to ", kMost),
                  text);
}

absl::StatusOr<double> ParseNumber(const std::string& text) {
  double value = 0;
  if (absl::SimpleAtod(text, &value)) return value;
  return Expected("a number such as 0.5", text);
}

absl::StatusOr<Duration> ParseTimeLimit(const std::string& text) {
  absl::StatusOr<Duration> limit = nakwin::ParseDuration(text);
  if (limit.ok() && (*limit <= 0s || *limit > nakwin::kLongestBackoff)) {
    return Expected("a time above 0 and up to " +
                        nakwin::FormatDuration(nakwin::kLongestBackoff),
                    text);
  }
  return limit;
}

// Adds an option whose text `parse` turns into `target`.
template <typename Target, typename Parser>
void AddOption(CLI::App& app, const std::string& names, const char* placeholder,
               Target& target, Parser parse, const char* help) {
  const auto store = [names, &target, parse](const std::string& text) {
    target = ValueOrThrow(parse(text), names);
  };
  app.add_option_function<std::string>(names, store, help)
      ->type_name(placeholder);
}

void AddStatuses(CLI::App& app, const char* name, std::vector<int>& statuses,
                 const char* help) {
  app.add_option(name)
      ->description(help)
      ->type_name("N,...")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([name, &statuses](const std::string& text) {
        const absl::StatusOr<int> status = ParseInteger<int, 1, 255>(text);
        statuses.push_back(ValueOrThrow(status, name));
      });
}

void AddOptions(CLI::App& app, Settings& settings, BackoffFlags& backoff) {
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "nakretry " NAKWIN_VERSION,
                       "Print the version");
  app.add_flag("-q,--quiet", settings.quiet, "Say nothing about failed runs");
  AddOption(app, "--print-schedule", "N", settings.print_schedule,
            ParseInteger<int, 0>, "Print N delays, in seconds; run nothing");

  app.option_defaults()->group("Delays (a TIME is like 10ms, 1.5s or 2m)");
  AddOption(app, "--strategy", "NAME", backoff.strategy,
            nakwin::ParseBackoffStrategy, "See below (default: slotted)");
  AddOption(app, "--min", "TIME", backoff.min, nakwin::ParseDuration,
            "The delay to grow from (default: 10ms)");
  AddOption(app, "--max", "TIME", backoff.max, nakwin::ParseDuration,
            "The cap (default: 2s; none for slotted or list)");
  AddOption(app, "--factor", "F", backoff.factor, ParseNumber,
            "The growth per retry (default: 2)");
  AddOption(app, "--jitter", "J", backoff.jitter, ParseNumber,
            "Vary exponential delays by this share, 0 to 1");
  AddOption(app, "--delays", "TIME,...", backoff.delays, nakwin::ParseDurations,
            "The delays of the list strategy");
  AddOption(app, "--seed", "N", settings.seed, ParseInteger<std::uint64_t, 0>,
            "Make the random draws repeatable");

  app.option_defaults()->group("Limits (by default there are none)");
  AddOption(app, "-x,--max-runs", "N", backoff.max_runs, ParseInteger<int, 1>,
            "Run at most N times");
  AddOption(app, "--timeout", "TIME", settings.run_timeout, ParseTimeLimit,
            "End a run, and all it started, after this long");
  AddOption(app, "--total-timeout", "TIME", settings.total_timeout,
            ParseTimeLimit, "The limit on all runs and delays together");
  AddOption(app, "--kill-after", "TIME", settings.kill_after, ParseTimeLimit,
            "From a timeout's SIGTERM to SIGKILL (default: 2s)");
  AddStatuses(app, "--retry-on", settings.retry_on,
              "Retry only after these exit statuses");
  AddStatuses(app, "--stop-on", settings.stop_on,
              "Never retry after these exit statuses");
}

void WarnOfIdleFlags(const BackoffFlags& flags, BackoffStrategy strategy) {
  const std::string name(nakwin::BackoffStrategyName(strategy));
  if (flags.factor && strategy != kExponential && strategy != kFullJitter &&
      strategy != kEqualJitter) {
    Say("warning: --factor has no effect on the ", name, " strategy");
  }
  if (flags.min && strategy == kList) {
    Say("warning: --min has no effect on the list strategy");
  }
}

nakwin::BackoffPolicy MakePolicy(const BackoffFlags& flags) {
  nakwin::BackoffOptions options{.strategy = flags.strategy.value_or(
                                     flags.delays.empty() ? kSlotted : kList),
                                 .jitter = flags.jitter};
  const Duration cap = flags.max.value_or(nakwin::kLongestBackoff);
  options.min = flags.min.value_or(std::clamp(cap, 1ns, kDefaultMin));
  options.max = flags.max || options.strategy == kSlotted
                    ? cap
                    : std::max(kDefaultMax, options.min);
  if (options.strategy == kConstant) options.min = std::min(options.min, cap);
  for (const Duration delay : flags.delays) {
    options.delays.push_back(std::min(delay, cap));
  }
  if (flags.factor) options.factor = *flags.factor;
  if (flags.max_runs) options.max_delays = *flags.max_runs - 1;
  WarnOfIdleFlags(flags, options.strategy);
  return ValueOrThrow(nakwin::BackoffPolicy::Create(options), "back-off");
}

// CLI11 leaves over both the options that it does not know and the command.
std::vector<std::string> TakeCommand(std::vector<std::string> rest) {
  if (rest.empty() || !rest.front().starts_with('-')) return rest;
  if (rest.front() != "--") {
    throw CLI::ValidationError(rest.front(), "no such option");
  }
  rest.erase(rest.begin());
  return rest;
}

}  // namespace

std::variant<Settings, int> ParseCommandLine(int argc, char** argv) {
  Settings settings;
  BackoffFlags backoff;
  CLI::App app(kSummary, "nakretry");
  app.prefix_command()->formatter(std::make_shared<Formatter>());
  AddOptions(app, settings, backoff);
  try {
    app.parse(argc, argv);
    settings.command = TakeCommand(app.remaining());
    settings.backoff = MakePolicy(backoff);
    settings.shortest_slot = backoff.min.value_or(0s);
    if (settings.command.empty() && !settings.print_schedule) {
      throw CLI::RequiredError("a command");
    }
  } catch (const CLI::CallForHelp&) {
    // Later versions of CLI11 would reflow the footer's tables.
    std::cout << app.help() << kFooter << '\n';
    return 0;
  } catch (const CLI::CallForVersion& version) {
    return app.exit(version);
  } catch (const CLI::Error& error) {
    Say(error.what(), "\nTry 'nakretry --help'.");
    return kExitOwnError;
  }
  return settings;
}

}  // namespace nakretry
