#include "faults/ledger.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "nakwin/backoff.h"

namespace nakwin::sim {
namespace {

// The index, then bytes that depend on the sender, the index and their place.
std::string Content(MemberId sender, std::uint64_t index, std::size_t size) {
  BackoffRandom random(sender ^ index << 32);
  std::string message(size + sizeof index, '\0');
  for (std::size_t at = 0; at < size; at += sizeof index) {
    const std::uint64_t word = at == 0 ? index : random();
    std::memcpy(&message[at], &word, sizeof word);
  }
  message.resize(size);
  return message;
}

}  // namespace

void Require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

std::string Ledger::Compose(MemberId sender, std::size_t size) {
  std::vector<std::size_t>& sizes = sizes_[sender];
  sizes.push_back(std::max(size, sizeof(std::uint64_t)));
  return Content(sender, sizes.size() - 1, sizes.back());
}

void Ledger::Record(MemberId receiver, const Batch& batch) {
  Account& stream = account(receiver, batch.sender());
  const std::vector<std::size_t>& sizes = sizes_[batch.sender()];
  for (const Message& message : batch) {
    std::uint64_t index = sizes.size();
    message.text().copy(reinterpret_cast<char*>(&index), sizeof index);
    Require(index < sizes.size() &&
                message.text() == Content(batch.sender(), index, sizes[index]),
            "a message is what was sent");
    Require(stream.open,
            "messages come between a stream's first and last events");
    Require(index >= stream.next, "messages come once and in order");
    Require(index == stream.next || stream.may_skip, "a loss is reported");
    stream.lost = stream.lost || (index > stream.next && stream.next > 0);
    stream.next = index + 1;
    stream.may_skip = false;
  }
  if (batch.event()) RecordEvent(receiver, *batch.event());
}

void Ledger::RecordEvent(MemberId member, const Event& event) {
  Account& stream = account(member, event.peer);
  switch (event.kind) {
    case Event::Kind::kSenderJoined:
      Require(!stream.open, "a stream is joined once at a time");
      stream.open = true;
      stream.may_skip = event.late;
      break;
    case Event::Kind::kLoss:
      stream.may_skip = true;
      break;
    case Event::Kind::kSenderFinished:
      Require(stream.next == sent(event.peer) || stream.may_skip,
              "a finished stream is complete");
      stream.open = false;
      break;
    case Event::Kind::kEvicted:
      stream.evicted = true;
      [[fallthrough]];
    case Event::Kind::kSenderTimedOut:
    case Event::Kind::kSenderAborted:
      stream.open = false;
      break;
    case Event::Kind::kReceiverConfirmed: {
      const Account& theirs = account(event.peer, member);
      Require(!theirs.lost && (theirs.next == sent(member) || theirs.next == 0),
              "a confirmed receiver has all from where it started");
      break;
    }
    default:
      break;
  }
}

}  // namespace nakwin::sim
