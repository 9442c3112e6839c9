// Reliable multicast on Boost.Asio. Each member receives each sender's messages
// once, whole and in order, or an event that says what it lost.
//
// Threads: a Group starts none and works on its executor. Like a socket it is
// not thread-safe: make calls and emit cancellations on that executor, which is
// a strand if several threads run the context. While it is open it keeps the
// context running, and a blocked executor makes this member look dead.
//
// Asynchronous operations take any completion token with the signature
// void(error_code), never complete inside the call that starts them, and may
// overlap; those of one kind complete in order. Each supports every type of
// per-operation cancellation, and then completes with operation_aborted: a
// cancelled send has sent nothing and a cancelled receive has taken nothing.
// Messages, settings and batches that are passed in must outlive the operation.

#ifndef NAKWIN_GROUP_H_
#define NAKWIN_GROUP_H_

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/append.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/post.hpp>
#include <boost/system/error_code.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nakwin/group_error.h"
#include "nakwin/group_options.h"
#include "nakwin/internal/group_request.h"
#include "nakwin/pgm/batch.h"
#include "nakwin/pgm/statistics.h"

namespace nakwin {

namespace net {
class Driver;
}  // namespace net

class Group {
  using ErrorCode = boost::system::error_code;
  using Request = internal::GroupRequest;

  template <typename Token>
  auto Initiate(const Request& request, Token&& token) {
    return boost::asio::async_initiate<Token, void(ErrorCode)>(
        [driver = driver_.get()](auto handler, Request started) {
          if (const auto result = Begin(*driver, started)) {
            boost::asio::post(GetExecutor(*driver),
                              boost::asio::append(std::move(handler), *result));
          } else {
            Wait(*driver, started, std::move(handler));
          }
        },
        token, request);
  }

 public:
  // The error names the option at fault and what would do instead.
  static absl::StatusOr<Group> Join(
      const boost::asio::any_io_executor& executor,
      const GroupOptions& options = {});

  Group(Group&& other) noexcept = default;
  Group& operator=(Group&& other) noexcept;
  ~Group();

  // Copies the message into the window, or fails and sends nothing:
  // would_block while the window is full, message_size above the limit,
  // shut_down once the stream has ended. What is sent before the executor next
  // runs shares packets.
  [[nodiscard]] ErrorCode TrySend(const OutgoingMessage& message);

  // The same, but waits for room.
  template <typename Token>
  auto AsyncSend(const OutgoingMessage& message, Token&& token) {
    return Initiate({.kind = Request::kSend, .message = message},
                    std::forward<Token>(token));
  }

  // Waits until every receiver has acknowledged all that was sent before.
  // Fails with kNotDelivered if one lost data or went away without it since
  // the last flush.
  template <typename Token>
  auto AsyncFlush(Token&& token) {
    return Initiate({.kind = Request::kFlush}, std::forward<Token>(token));
  }

  // Ends our stream and waits for every receiver's verdict. Fails with
  // kUnconfirmed unless each that ever joined called the stream complete.
  // Cancelling it ends only the wait.
  template <typename Token>
  auto AsyncFinish(Token&& token) {
    return Initiate({.kind = Request::kFinish}, std::forward<Token>(token));
  }

  // Replaces the contents of `batch`, or returns false if nothing waits.
  // Senders wait for a member that does not receive.
  bool TryReceive(Batch& batch);

  // The same, but waits for at least one message or event.
  template <typename Token>
  auto AsyncReceive(Batch& batch, Token&& token) {
    return Initiate({.kind = Request::kReceive, .batch = &batch},
                    std::forward<Token>(token));
  }

  // Gives the verdict on a sender's stream. A failure may come at any time and
  // ends our part in that stream; the sender sees the first 200 bytes of its
  // message. Success counts only after the kSenderFinished event.
  void Confirm(MemberId sender, const absl::Status& verdict);

  // Stops receiving, ends our stream, waits until the others know both, and
  // closes. It fails as a flush would. Cancelling it ends only the wait.
  template <typename Token>
  auto AsyncLeave(Token&& token) {
    return Initiate({.kind = Request::kLeave}, std::forward<Token>(token));
  }

  // Gives up: tells receivers and senders the cause, ahead of any data that is
  // still unsent, and closes. One that misses this times out instead.
  void Abort(const absl::Status& cause);

  // Closes at once and tells nobody, as the destructor does. Operations then
  // fail with operation_aborted; TryReceive still gives what had arrived.
  void Close();

  // Not OK if the group closed itself because the network failed. Operations
  // then fail with the system's error, and this names the interface.
  absl::Status status() const;

  MemberId id() const;
  const Counters& counters() const;
  std::vector<ReceiverStatus> receivers() const;
  std::vector<SenderStatus> senders() const;

 private:
  explicit Group(std::shared_ptr<net::Driver> driver);

  // Static, so that a deferred operation survives a move of the Group.
  static std::optional<ErrorCode> Begin(net::Driver& driver, Request& request);
  static void Wait(
      net::Driver& driver, const Request& request,
      boost::asio::any_completion_handler<void(ErrorCode)> handler);
  static const boost::asio::any_io_executor& GetExecutor(net::Driver& driver);

  std::shared_ptr<net::Driver> driver_;
};

}  // namespace nakwin

#endif  // NAKWIN_GROUP_H_
