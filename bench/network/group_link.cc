// nakwin's Group on its default settings.

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "absl/strings/str_cat.h"
#include "link.h"
#include "nakwin/group.h"

namespace nakwin::bench {
namespace {

using boost::system::error_code;

Group Join(boost::asio::io_context& context, const LinkOptions& link) {
  GroupOptions options;
  options.role = link.sending ? Role::kSendOnly : Role::kReceiveOnly;
  options.interface = link.host_address;
  options.group = absl::StrCat(kGroupAddress, ":", kGroupPort);
  options.busy_poll = link.busy_poll;
  absl::StatusOr<Group> group = Group::Join(context.get_executor(), options);
  if (!group.ok()) Fail(group.status().ToString());
  return *std::move(group);
}

class GroupLink : public Link {
 public:
  explicit GroupLink(const LinkOptions& options)
      : group_(Join(context_, options)) {
    while (options.sending && group_.receivers().size() < options.receivers) {
      context_.run_one();
    }
  }

  void Send(std::string_view message) override {
    if (!group_.TrySend(message)) return;
    Await([&](auto done) { group_.AsyncSend(message, done); });
  }

  void WorkUntil(Clock::time_point time) override {
    // What was sent leaves now, and not after the timer is set.
    context_.poll_one();
    if (Clock::now() >= time) return;
    timer_.expires_at(time);
    Await([&](auto done) { timer_.async_wait(done); });
  }

  bool Receive(Deliver deliver) override {
    Await([&](auto done) { group_.AsyncReceive(batch_, done); });
    for (const Message message : batch_) deliver(message.text());
    const std::optional<Event>& event = batch_.event();
    if (event && event->kind != Event::Kind::kSenderJoined)
      Fail(ToString(*event));
    return true;
  }

 private:
  // Starts an operation and runs the context until it has completed.
  template <typename Start>
  void Await(Start start) {
    std::optional<error_code> result;
    start([&](error_code error) { result = error; });
    while (!result.has_value()) context_.run_one();
    if (result->failed()) Fail(result->message());
  }

  boost::asio::io_context context_{1};
  boost::asio::steady_timer timer_{context_};
  Batch batch_;
  Group group_;
};

}  // namespace

std::unique_ptr<Link> OpenLink(const LinkOptions& options) {
  return std::make_unique<GroupLink>(options);
}

}  // namespace nakwin::bench
