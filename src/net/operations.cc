#include "net/operations.h"

#include <algorithm>
#include <boost/asio/append.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/post.hpp>
#include <utility>

#include "nakwin/group_error.h"

namespace nakwin::net {
namespace {

namespace asio = boost::asio;

std::optional<ErrorCode> ToResult(pgm::Outcome outcome, GroupError failure) {
  if (outcome == pgm::Outcome::kPending) return std::nullopt;
  return outcome == pgm::Outcome::kSucceeded ? ErrorCode() : ErrorCode(failure);
}

}  // namespace

ErrorCode Operations::Refusal(pgm::SendResult result) {
  switch (result) {
    case pgm::SendResult::kQueued:
      break;
    case pgm::SendResult::kFull:
      return asio::error::would_block;
    case pgm::SendResult::kTooLarge:
      return asio::error::message_size;
    case pgm::SendResult::kInvalid:
      return asio::error::invalid_argument;
    case pgm::SendResult::kClosed:
      return asio::error::shut_down;
  }
  return {};
}

std::optional<ErrorCode> Operations::Try(Request& request) {
  if (!ListFor(request).empty()) return std::nullopt;
  return Attempt(request);
}

std::optional<ErrorCode> Operations::Attempt(Request& request) {
  if (request.kind == Request::kReceive) {
    return member_.Receive(*request.batch) ? std::optional(ErrorCode())
                                           : std::nullopt;
  }
  if (request.kind == Request::kSend) {
    const ErrorCode result = Send(request.message);
    return result == asio::error::would_block ? std::nullopt
                                              : std::optional(result);
  }
  // Only a Poll brings the member's answer up to date.
  request.ticket = member_.Flush();
  if (request.kind == Request::kFinish) member_.Finish();
  if (request.kind == Request::kLeave) member_.Leave();
  return std::nullopt;
}

std::optional<ErrorCode> Operations::AttemptWait(Request& request) {
  if (request.kind == Request::kFinish)
    return ToResult(member_.Finished(), GroupError::kUnconfirmed);
  if (request.kind == Request::kLeave && !member_.HasLeft())
    return std::nullopt;
  return ToResult(member_.Flushed(*request.ticket), GroupError::kNotDelivered);
}

Operations::List& Operations::ListFor(const Request& request) {
  if (request.kind == Request::kReceive) return receives_;
  return request.ticket ? waits_ : sends_;
}

Operations::Id Operations::Add(const Request& request, Handler handler) {
  asio::any_completion_executor work =
      asio::prefer(asio::get_associated_executor(handler, executor_),
                   asio::execution::outstanding_work.tracked);
  ListFor(request).push_back(
      {next_id_, request, std::move(handler), std::move(work)});
  return next_id_++;
}

bool Operations::Advance() {
  for (auto wait = waits_.begin(); wait != waits_.end();) {
    const auto current = wait++;
    if (const auto result = AttemptWait(current->request))
      Complete(waits_, current, *result);
  }
  bool advanced = false;
  for (List* list : {&receives_, &sends_}) {
    for (; !list->empty(); advanced = true) {
      Request& request = list->front().request;
      if (const std::optional<ErrorCode> result = Attempt(request)) {
        Complete(*list, list->begin(), *result);
      } else if (request.ticket) {
        waits_.splice(waits_.end(), *list, list->begin());
      } else {
        break;
      }
    }
  }
  return advanced;
}

void Operations::Cancel(Id id) {
  for (List* list : {&sends_, &waits_, &receives_}) {
    const auto operation = std::ranges::find(*list, id, &Operation::id);
    if (operation == list->end()) continue;
    Tell(*operation, asio::error::operation_aborted);
    // A finish or leave that has yet to start still must.
    const Request& request = operation->request;
    const bool ends_stream =
        request.kind == Request::kFinish || request.kind == Request::kLeave;
    if (!ends_stream || request.ticket) list->erase(operation);
  }
}

void Operations::FailAll(ErrorCode error) {
  for (List* list : {&waits_, &sends_, &receives_}) {
    while (!list->empty()) Complete(*list, list->begin(), error);
  }
}

void Operations::Complete(List& list, List::iterator operation,
                          ErrorCode result) {
  Tell(*operation, result);
  list.erase(operation);
}

void Operations::Tell(Operation& operation, ErrorCode result) {
  if (!operation.handler) return;
  asio::post(executor_, asio::append(std::move(*operation.handler), result));
  operation.handler.reset();
  operation.work.reset();
}

// A handler may own the Group, whose destructor then comes back here.
void Operations::Discard() {
  List discarded;
  for (List* list : {&waits_, &sends_, &receives_})
    discarded.splice(discarded.end(), *list);
}

}  // namespace nakwin::net
