#include "net/driver.h"

#include <boost/asio/post.hpp>
#include <boost/system/system_error.hpp>
#include <chrono>
#include <random>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace nakwin::net {
namespace {

namespace asio = boost::asio;

// How long a run of AsyncSends may keep its first message waiting.
constexpr Duration kLongestRunOfSends = std::chrono::microseconds(100);

}  // namespace

absl::StatusOr<std::shared_ptr<Driver>> Driver::Start(
    const asio::any_io_executor& executor, const GroupOptions& options) {
  const absl::StatusOr<Placement> placement = Place(options);
  if (!placement.ok()) return placement.status();
  try {
    auto sockets = std::make_unique<Sockets>(executor, options, *placement);
    absl::StatusOr<pgm::Member> member =
        pgm::Member::Create(options, sockets->link(), *sockets, Clock::now());
    if (!member.ok()) return member.status();
    sockets->FilterData(member->id(), options.role);
    auto driver = std::make_shared<Driver>(
        executor, options, std::move(sockets), *std::move(member));
    driver->TieToContext();
    driver->SchedulePump();
    return driver;
  } catch (const boost::system::system_error& failure) {
    return absl::UnavailableError(
        absl::StrCat("cannot join group ", options.group, " on interface ",
                     options.interface, ": ", failure.code().message()));
  }
}

Driver::Driver(const asio::any_io_executor& executor,
               const GroupOptions& options, std::unique_ptr<Sockets> sockets,
               pgm::Member member)
    : executor_(executor),
      options_(options),
      sockets_(std::move(sockets)),
      member_(std::move(member)),
      operations_(executor, member_),
      timer_(executor),
      lifeline_(executor, TimePoint::max()),
      moderator_(std::min(options.window_bytes,
                          sockets_->link().receive_buffer_bytes)) {}

// A context that is destroyed takes its sockets' handlers with it. Ours must go
// too, or one that owns the Group would keep it for ever.
void Driver::TieToContext() {
  lifeline_.async_wait(
      [discard = absl::MakeCleanup([self = shared_from_this()] {
         self->operations_.Discard();
       })](ErrorCode) {});
}

bool Driver::TryReceive(Batch& batch) {
  if (!member_.Receive(batch)) return false;
  SchedulePump();
  return true;
}

void Driver::Confirm(MemberId sender, const absl::Status& verdict) {
  member_.Confirm(sender, verdict);
  SchedulePump();
}

std::optional<ErrorCode> Driver::Begin(Request& request) {
  if (closed_) return closed_;
  const std::optional<ErrorCode> result = operations_.Try(request);
  if (request.kind == Request::kSend) still_sending_ = result.has_value();
  if (result || request.kind != Request::kReceive) SchedulePump();
  return result;
}

void Driver::Wait(const Request& request, Handler handler) {
  asio::cancellation_slot slot =
      asio::get_associated_cancellation_slot(handler);
  const Operations::Id id = operations_.Add(request, std::move(handler));
  if (!slot.is_connected()) return;
  slot.assign([driver = weak_from_this(), id](asio::cancellation_type) {
    if (const auto self = driver.lock()) {
      self->operations_.Cancel(id);
      self->SchedulePump();  // Others may have waited behind it.
    }
  });
}

void Driver::Abort(const absl::Status& cause) {
  if (closed_) return;
  member_.Abort(cause);
  member_.Poll(Clock::now());
  Close(asio::error::operation_aborted);
}

void Driver::Close(ErrorCode reason) {
  if (closed_) return;
  closed_ = reason;
  sockets_->Close();
  timer_.cancel();
  lifeline_.cancel();
  operations_.FailAll(reason);
}

void Driver::SchedulePump() {
  if (pump_scheduled_ || closed_) return;
  pump_scheduled_ = true;
  asio::post(executor_, [self = shared_from_this()] {
    self->pump_scheduled_ = false;
    self->PumpOnceSendsPause();
  });
}

// An AsyncSend's completion is queued right behind us, and may well send again.
// Letting it go first fills packets, and costs a lone message no wait.
void Driver::PumpOnceSendsPause() {
  if (std::exchange(still_sending_, false)) {
    const TimePoint now = Clock::now();
    if (!sending_since_) sending_since_ = now;
    if (now - *sending_since_ < kLongestRunOfSends) return SchedulePump();
  }
  sending_since_.reset();
  Pump();
}

void Driver::Pump() {
  if (closed_) return;
  if (nap_until_ != TimePoint::max() && Clock::now() >= nap_until_) {
    nap_until_ = TimePoint::max();
    readable_[Sockets::kGroup] = true;
  }
  bool again = false;
  for (const Sockets::Inlet inlet : Sockets::kInlets)
    again = Read(inlet) || again;

  const TimePoint now = Clock::now();
  const TimePoint deadline = member_.Poll(now);
  again = operations_.Advance() || again;
  if (member_.HasLeft()) Close(asio::error::operation_aborted);
  WatchLink(now);
  if (closed_) return;

  if (again || deadline <= now) {
    SchedulePump();
  } else {
    AwaitDeadline(std::min(deadline, nap_until_));
  }
}

// True if more may wait.
bool Driver::Read(Sockets::Inlet inlet) {
  bool& readable = readable_[inlet];
  if (!readable || !sockets_->has(inlet)) return false;
  std::optional<TimePoint> now;
  std::bernoulli_distribution dropped(options_.simulated_loss);
  readable = sockets_->Read(inlet, [&](Bytes bytes, const Address& from) {
    if (inlet == Sockets::kGroup) moderator_.Count(bytes.size());
    if (options_.simulated_loss > 0 && dropped(random_)) return;
    if (!now) now = Clock::now();
    member_.Handle({.bytes = bytes,
                    .from = from,
                    .on_shared_port = inlet == Sockets::kShared},
                   *now);
  });
  if (!readable) Rest(inlet);
  return readable;
}

// Chooses how to learn of the next datagram: by spinning, by looking again
// after a nap, or by being woken.
void Driver::Rest(Sockets::Inlet inlet) {
  if (inlet != Sockets::kGroup) return AwaitDatagram(inlet);
  if (options_.busy_poll) {
    readable_[inlet] = true;
  } else if (const std::optional<TimePoint> until =
                 moderator_.Nap(Clock::now())) {
    nap_until_ = *until;
  } else {
    return AwaitDatagram(inlet);
  }
  sockets_->Unwatch(inlet);
}

void Driver::AwaitDatagram(Sockets::Inlet inlet) {
  sockets_->Watch(inlet).async_wait(
      Sockets::Socket::wait_read,
      [self = shared_from_this(), inlet](ErrorCode) {
        self->readable_[inlet] = true;
        if (!self->pump_scheduled_) self->Pump();
      });
}

// Setting a timer is a system call, so one that is early stays as it is.
void Driver::AwaitDeadline(TimePoint deadline) {
  if (deadline >= timer_due_) return;
  timer_due_ = deadline;
  timer_.expires_at(deadline);
  timer_.async_wait([self = shared_from_this()](ErrorCode error) {
    if (error) return;
    self->timer_due_ = TimePoint::max();
    if (!self->pump_scheduled_) self->Pump();
  });
}

// A link may be down for a moment. It is given up before its peers are, so that
// the error names the real cause.
void Driver::WatchLink(TimePoint now) {
  const ErrorCode error = sockets_->multicast_error();
  if (!error) {
    failing_since_.reset();
    return;
  }
  if (!failing_since_) failing_since_ = now;
  if (now - *failing_since_ < options_.policy.inactivity_timeout / 2) return;
  status_ = absl::UnavailableError(
      absl::StrCat("cannot send on interface ", options_.interface, ": ",
                   error.message(), "; ", ListUsableInterfaces()));
  Close(error);
}

}  // namespace nakwin::net
