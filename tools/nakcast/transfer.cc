#include "nakcast/transfer.h"

#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <chrono>
#include <csignal>
#include <cstring>

#include "absl/strings/str_format.h"
#include "nakwin/units.h"

namespace nakwin::nakcast {
namespace {

constexpr std::chrono::milliseconds kTickEvery(100);
// Once nothing has moved for this long, for waking up is all that idling costs.
constexpr std::chrono::milliseconds kIdleTickEvery(500);

// As under nohup.
bool IsIgnored(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void ForwardSignals(boost::asio::signal_set& signals,
                    std::span<Transfer* const> transfers,
                    const std::size_t& open) {
  signals.async_wait([&signals, transfers, &open](
                         const boost::system::error_code& error, int signal) {
    if (error) return;
    for (Transfer* transfer : transfers) transfer->Interrupt(signal);
    if (open > 0) ForwardSignals(signals, transfers, open);
  });
}

}  // namespace

Transfer::Transfer(const boost::asio::any_io_executor& executor, Group group,
                   const Settings& settings, Reporter& reporter)
    : executor_(executor),
      group_(std::move(group)),
      settings_(settings),
      reporter_(reporter),
      ticker_(executor) {}

void Transfer::Start(std::function<void()> on_closed) {
  on_closed_ = std::move(on_closed);
  reporter_.OnWaiting();
  ScheduleTick();
  Begin();
}

void Transfer::Interrupt(int signal) {
  if (leaving()) return Close();
  Fail(Failure{ExitCode::kSignal,
               absl::StrFormat("interrupted by signal %d (%s)", signal,
                               strsignal(signal)),
               signal});
}

Summary Transfer::summary() const {
  Summary summary{.failure = failure_, .progress = progress()};
  Summarize(summary);
  summary.progress.bytes_per_second =
      PerSecond(summary.progress.bytes, summary.progress.elapsed);
  return summary;
}

void Transfer::StartClock() {
  if (!started_) started_ = Clock::now();
}

void Transfer::StopClock() {
  if (!stopped_) stopped_ = Clock::now();
}

void Transfer::Succeed() {
  if (leaving()) return;
  stage_ = Stage::kLeaving;
  StopClock();
  Leave();
}

void Transfer::Fail(Failure failure) {
  if (leaving()) return;
  stage_ = Stage::kLeaving;
  StopClock();
  failure_ = std::move(failure);
  TellPeers(*failure_);
}

void Transfer::Fail(const ErrorCode& error) {
  Fail(AsFailure(ExitCode::kNetwork, group_.status())
           .value_or(Failure{ExitCode::kNetwork, error.message()}));
}

void Transfer::Leave() {
  // The outcome is fixed, so an error here changes nothing.
  group_.AsyncLeave([this](const ErrorCode&) { Close(); });
}

void Transfer::Resume(std::function<void()> step) {
  boost::asio::post(executor_, [this, step = std::move(step)] {
    if (!leaving()) step();
  });
}

void Transfer::ScheduleTick() {
  const Counters& counters = group_.counters();
  const std::uint64_t packets =
      counters.packets_sent + counters.packets_received;
  const TimePoint now = Clock::now();
  if (std::exchange(packets_at_tick_, packets) != packets) moved_at_ = now;
  const bool has_deadline = waiting() && settings_.max_wait;
  const bool idle = now - moved_at_ >= kIdleTickEvery && !has_deadline;
  ticker_.expires_at(now + (idle ? kIdleTickEvery : kTickEvery));
  ticker_.async_wait([this](const ErrorCode&) {
    if (!leaving()) Tick();
  });
}

void Transfer::Tick() {
  ScheduleTick();
  const Duration waited = Clock::now() - waiting_since_;
  if (!waiting()) {
    OnTick();
    Progress current = progress();
    current.bytes_per_second = meter_.Sample(current.elapsed, current.bytes);
    reporter_.OnProgress(current);
  } else if (waited < settings_.max_wait.value_or(Duration::max())) {
    reporter_.OnStillWaiting(waited);
  } else {
    const bool sends = settings_.command == Command::kSend;
    Fail(Failure{
        ExitCode::kNobodyCame,
        absl::StrFormat(
            "waited %s in vain for %s", FormatDuration(*settings_.max_wait),
            sends ? Count(settings_.peers, "receiver") : "a sender")});
  }
}

void Transfer::Close() {
  if (std::exchange(stage_, Stage::kClosed) == Stage::kClosed) return;
  group_.Close();
  ticker_.cancel();
  on_closed_();
}

Progress Transfer::progress() const {
  Progress progress;
  if (started_) progress.elapsed = stopped_.value_or(Clock::now()) - *started_;
  Measure(progress);
  return progress;
}

Failure JoinFailure(const absl::Status& status) {
  const bool bad_option = absl::IsInvalidArgument(status);
  return *AsFailure(bad_option ? ExitCode::kUsage : ExitCode::kNetwork, status);
}

void RunTransfers(boost::asio::io_context& context,
                  std::span<Transfer* const> transfers) {
  boost::asio::signal_set signals(context, SIGINT, SIGTERM);
  if (!IsIgnored(SIGHUP)) signals.add(SIGHUP);
  std::size_t open = transfers.size();
  ForwardSignals(signals, transfers, open);
  for (Transfer* transfer : transfers) {
    transfer->Start([&] {
      if (--open == 0) signals.cancel();
    });
  }
  context.run();
}

}  // namespace nakwin::nakcast
