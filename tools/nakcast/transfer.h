// One end of a transfer, and the life that both ends share:
//
//   waiting -> running -> leaving -> closed
//
// Succeed and Fail, whichever comes first, fix the outcome and start the
// leaving. Everything runs on the executor, but for a derived class's worker,
// which comes back through Resume.

#ifndef NAKWIN_TOOLS_NAKCAST_TRANSFER_H_
#define NAKWIN_TOOLS_NAKCAST_TRANSFER_H_

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/system/error_code.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "nakcast/failure.h"
#include "nakcast/progress.h"
#include "nakcast/reporter.h"
#include "nakcast/settings.h"
#include "nakwin/group.h"
#include "nakwin/time.h"

namespace nakwin::nakcast {

class Transfer {
 public:
  virtual ~Transfer() = default;

  void Start(std::function<void()> on_closed);
  // Fails; or, while leaving, closes at once.
  virtual void Interrupt(int signal);

  // Complete once the executor has run out of work.
  Summary summary() const;
  const Group& group() const { return group_; }
  bool waiting() const { return stage_ == Stage::kWaiting; }
  bool leaving() const { return stage_ >= Stage::kLeaving; }

 protected:
  using ErrorCode = boost::system::error_code;

  // The settings and the reporter outlive the transfer.
  Transfer(const boost::asio::any_io_executor& executor, Group group,
           const Settings& settings, Reporter& reporter);

  virtual void Begin() = 0;
  virtual void OnTick() = 0;
  // Passes our failure on to the peers, and then calls Leave or Close.
  virtual void TellPeers(const Failure& failure) = 0;
  // Fill in what only that end knows.
  virtual void Measure(Progress& progress) const = 0;
  virtual void Summarize(Summary& summary) const = 0;

  void EndWait() { stage_ = Stage::kRunning; }
  // Only the first call of each counts.
  void StartClock();
  void StopClock();

  void Succeed();
  void Fail(Failure failure);
  // For an operation of the group that did not complete.
  void Fail(const ErrorCode& error);
  void Leave();
  void Close();

  // From any thread: runs `step` on the executor, unless we are leaving by
  // then.
  void Resume(std::function<void()> step);

  Group& mutable_group() { return group_; }
  const Settings& settings() const { return settings_; }
  Reporter& reporter() const { return reporter_; }

 private:
  enum class Stage : std::uint8_t { kWaiting, kRunning, kLeaving, kClosed };

  void ScheduleTick();
  void Tick();
  Progress progress() const;

  const boost::asio::any_io_executor executor_;
  Group group_;
  const Settings& settings_;
  Reporter& reporter_;
  boost::asio::steady_timer ticker_;
  std::function<void()> on_closed_;
  Stage stage_ = Stage::kWaiting;
  MaybeFailure failure_;
  TimePoint waiting_since_ = Clock::now();
  TimePoint moved_at_ = waiting_since_;
  std::uint64_t packets_at_tick_ = 0;
  std::optional<TimePoint> started_;
  std::optional<TimePoint> stopped_;
  RateMeter meter_;
};

// The failure for an error of Group::Join.
Failure JoinFailure(const absl::Status& status);

// Runs the transfers until all are closed, and hands them the signals that
// would end the process.
void RunTransfers(boost::asio::io_context& context,
                  std::span<Transfer* const> transfers);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_TRANSFER_H_
