// Runs a passive Member on Asio. Whatever happens, a datagram, a deadline or a
// call, leads to one Pump: read, poll, complete operations, and wait again.
//
// Handlers share ownership, so a Driver outlives its Group until they have run.

#ifndef NAKWIN_NET_DRIVER_H_
#define NAKWIN_NET_DRIVER_H_

#include <array>
#include <boost/asio/steady_timer.hpp>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "nakwin/backoff.h"
#include "nakwin/group_options.h"
#include "nakwin/pgm/member.h"
#include "net/moderator.h"
#include "net/operations.h"
#include "net/sockets.h"

namespace nakwin::net {

class Driver : public std::enable_shared_from_this<Driver> {
 public:
  static absl::StatusOr<std::shared_ptr<Driver>> Start(
      const boost::asio::any_io_executor& executor,
      const GroupOptions& options);

  Driver(const boost::asio::any_io_executor& executor,
         const GroupOptions& options, std::unique_ptr<Sockets> sockets,
         pgm::Member member);

  ErrorCode TrySend(const OutgoingMessage& message) {
    if (closed_) return closed_;
    if (!pump_scheduled_) SchedulePump();
    return operations_.TrySend(message);
  }
  bool TryReceive(Batch& batch);
  void Confirm(MemberId sender, const absl::Status& verdict);
  // Nothing if the request must wait.
  std::optional<ErrorCode> Begin(Request& request);
  void Wait(const Request& request, Handler handler);
  void Abort(const absl::Status& cause);
  void Close(ErrorCode reason);

  const boost::asio::any_io_executor& executor() const { return executor_; }
  const pgm::Member& member() const { return member_; }
  const absl::Status& status() const { return status_; }

 private:
  void TieToContext();
  void SchedulePump();
  void PumpOnceSendsPause();
  void Pump();
  bool Read(Sockets::Inlet inlet);
  void Rest(Sockets::Inlet inlet);
  void AwaitDatagram(Sockets::Inlet inlet);
  void AwaitDeadline(TimePoint deadline);
  void WatchLink(TimePoint now);

  boost::asio::any_io_executor executor_;
  GroupOptions options_;
  std::unique_ptr<Sockets> sockets_;
  pgm::Member member_;
  Operations operations_;
  boost::asio::steady_timer timer_;
  boost::asio::steady_timer lifeline_;
  BackoffRandom random_;

  std::array<bool, Sockets::kInlets.size()> readable_ = {true, true, true};
  Moderator moderator_;
  TimePoint nap_until_ = TimePoint::max();
  TimePoint timer_due_ = TimePoint::max();
  bool pump_scheduled_ = false;
  bool still_sending_ = false;
  std::optional<TimePoint> sending_since_;
  std::optional<TimePoint> failing_since_;
  ErrorCode closed_;
  absl::Status status_;
};

}  // namespace nakwin::net

#endif  // NAKWIN_NET_DRIVER_H_
