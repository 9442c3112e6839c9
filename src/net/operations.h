// A Group's asynchronous operations: tries each on the member, and keeps those
// that must wait, in order.

#ifndef NAKWIN_NET_OPERATIONS_H_
#define NAKWIN_NET_OPERATIONS_H_

#include <boost/asio/any_completion_executor.hpp>
#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/any_io_executor.hpp>
#include <boost/system/error_code.hpp>
#include <cstdint>
#include <list>
#include <optional>

#include "nakwin/internal/group_request.h"
#include "nakwin/pgm/member.h"

namespace nakwin::net {

using ErrorCode = boost::system::error_code;
using Handler = boost::asio::any_completion_handler<void(ErrorCode)>;
using Request = internal::GroupRequest;

class Operations {
 public:
  using Id = std::uint64_t;

  Operations(boost::asio::any_io_executor executor, pgm::Member& member)
      : executor_(std::move(executor)), member_(member) {}

  // Neither overtakes an operation that waits.
  ErrorCode TrySend(const OutgoingMessage& message) {
    return sends_.empty() ? Send(message) : Refusal(pgm::SendResult::kFull);
  }
  std::optional<ErrorCode> Try(Request& request);

  Id Add(const Request& request, Handler handler);

  // Completes all that can be. True if that gave the member more to do.
  bool Advance();
  void Cancel(Id id);
  void FailAll(ErrorCode error);
  // Destroys the handlers without calling them.
  void Discard();

 private:
  struct Operation {
    Id id;
    Request request;
    // Both go once the handler has been told. `work` keeps its executor
    // running.
    std::optional<Handler> handler;
    std::optional<boost::asio::any_completion_executor> work;
  };
  using List = std::list<Operation>;

  static ErrorCode Refusal(pgm::SendResult result);
  ErrorCode Send(const OutgoingMessage& message) {
    const pgm::SendResult result =
        member_.Send(message.parts(), message.retransmission());
    return result == pgm::SendResult::kQueued ? ErrorCode() : Refusal(result);
  }
  std::optional<ErrorCode> Attempt(Request& request);
  std::optional<ErrorCode> AttemptWait(Request& request);
  List& ListFor(const Request& request);
  void Tell(Operation& operation, ErrorCode result);
  void Complete(List& list, List::iterator operation, ErrorCode result);

  boost::asio::any_io_executor executor_;
  pgm::Member& member_;
  // A flush, finish or leave stays behind the sends before it, and then waits
  // apart for the receivers.
  List sends_;
  List waits_;
  List receives_;
  Id next_id_ = 0;
};

}  // namespace nakwin::net

#endif  // NAKWIN_NET_OPERATIONS_H_
