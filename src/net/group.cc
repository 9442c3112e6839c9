#include "nakwin/group.h"

#include <string>

#include "net/driver.h"

namespace nakwin {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-virtual-class-destructor): as its base.
class GroupCategory final : public boost::system::error_category {
 public:
  const char* name() const noexcept override { return "nakwin"; }
  std::string message(int value) const override {
    return static_cast<GroupError>(value) == GroupError::kNotDelivered
               ? "a receiver lost data, or went away without it"
               : "a receiver did not confirm the stream";
  }
};

}  // namespace

boost::system::error_code make_error_code(GroupError error) {
  static const GroupCategory kCategory;
  return {static_cast<int>(error), kCategory};
}

absl::StatusOr<Group> Group::Join(const boost::asio::any_io_executor& executor,
                                  const GroupOptions& options) {
  auto driver = net::Driver::Start(executor, options);
  if (!driver.ok()) return driver.status();
  return Group(*std::move(driver));
}

Group::Group(std::shared_ptr<net::Driver> driver)
    : driver_(std::move(driver)) {}

Group& Group::operator=(Group&& other) noexcept {
  Group replaced(std::move(other));
  driver_.swap(replaced.driver_);
  return *this;
}

Group::~Group() {
  if (driver_ != nullptr) Close();
}

Group::ErrorCode Group::TrySend(const OutgoingMessage& message) {
  return driver_->TrySend(message);
}

bool Group::TryReceive(Batch& batch) { return driver_->TryReceive(batch); }

void Group::Confirm(MemberId sender, const absl::Status& verdict) {
  driver_->Confirm(sender, verdict);
}

void Group::Abort(const absl::Status& cause) { driver_->Abort(cause); }

void Group::Close() { driver_->Close(boost::asio::error::operation_aborted); }

absl::Status Group::status() const { return driver_->status(); }

MemberId Group::id() const { return driver_->member().id(); }

const Counters& Group::counters() const { return driver_->member().counters(); }

std::vector<ReceiverStatus> Group::receivers() const {
  return driver_->member().receivers();
}

std::vector<SenderStatus> Group::senders() const {
  return driver_->member().senders();
}

std::optional<Group::ErrorCode> Group::Begin(net::Driver& driver,
                                             Request& request) {
  return driver.Begin(request);
}

void Group::Wait(net::Driver& driver, const Request& request,
                 net::Handler handler) {
  driver.Wait(request, std::move(handler));
}

const boost::asio::any_io_executor& Group::GetExecutor(net::Driver& driver) {
  return driver.executor();
}

}  // namespace nakwin
