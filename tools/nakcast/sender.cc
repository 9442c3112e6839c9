#include "nakcast/sender.h"

#include <algorithm>
#include <boost/asio/error.hpp>
#include <utility>

#include "absl/strings/str_format.h"

namespace nakwin::nakcast {

GroupOptions Sender::OptionsFor(const Settings& settings) {
  GroupOptions options = settings.group;
  options.role = Role::kSendOnly;
  options.min_receivers = settings.peers;
  return options;
}

Sender::Sender(const boost::asio::any_io_executor& executor, Group group,
               File input, const Settings& settings, Reporter& reporter)
    : Transfer(executor, std::move(group), settings, reporter),
      input_(std::move(input)),
      size_(input_.Remaining()),
      cutter_(settings.lines) {}

void Sender::Begin() {
  ReceiveEvents();
  if (settings().peers == 0) StartStream();
}

void Sender::OnTick() { roster_.Update(group().receivers()); }

void Sender::TellPeers(const Failure& failure) {
  mutable_group().Abort(AsStatus(failure));
  Close();
}

void Sender::Measure(Progress& progress) const {
  const Counters& counters = group().counters();
  // The counter takes in a few bytes of framing for each message.
  progress.bytes = std::min(counters.bytes_stable, bytes_read_);
  progress.total = size_;
  progress.repaired = Share(counters.repairs_sent, counters.packets_sent);
  progress.receivers = roster_.active();
}

void Sender::Summarize(Summary& summary) const {
  summary.hash = hash_;
  summary.receivers = roster_.records();
  if (!summary.failure) {
    summary.progress.bytes = bytes_read_;
  } else if (summary.failure->code == ExitCode::kPeerFailed) {
    // Only now has every event been taken.
    summary.failure = roster_.Blame();
  }
}

void Sender::ReceiveEvents() {
  mutable_group().AsyncReceive(events_, [this](const ErrorCode& error) {
    if (!error) TakeEvent();
    while (mutable_group().TryReceive(events_)) TakeEvent();
    if (error) return Fail(error);
    ReceiveEvents();
  });
}

void Sender::TakeEvent() {
  const Event& event = *events_.event();
  roster_.Apply(event);
  reporter().OnEvent(event);
  if (waiting()) {
    if (roster_.active() >= settings().peers) StartStream();
  } else if (roster_.active() == 0 && settings().peers > 0 && !finishing_) {
    Fail(roster_.Blame());  // Nobody is left to send to.
  }
}

// Nothing is read any earlier, so a wait in vain takes nothing from a pipe.
void Sender::StartStream() {
  EndWait();
  StartClock();
  if (settings().lines) return StartReading();
  control_ = ControlMessage::Begin(size_);
  SendThen(control_->Parts(), &Sender::StartReading);
}

void Sender::StartReading() {
  for (Chunk& chunk : chunks_) Refill(chunk);
}

void Sender::Refill(Chunk& chunk) {
  worker_.Run([this, &chunk] { ReadOnWorker(chunk); });
}

void Sender::ReadOnWorker(Chunk& chunk) {
  if (input_ended_) return;  // A terminal would block for more.
  if (!chunk.buffer) chunk.buffer = std::make_unique_for_overwrite<Buffer>();
  const absl::StatusOr<std::size_t> size = input_.ReadSome(chunk.buffer->bytes);
  input_ended_ = size.value_or(0) == 0;
  if (size.ok()) {
    chunk.data = std::string_view(chunk.buffer->bytes.data(), *size);
    if (!input_ended_ && !settings().lines) digest_.Add(AsBytes(*chunk.data));
  } else {
    chunk.data = size.status();
  }
  Resume([this, &chunk] {
    filled_.push_back(&chunk);
    StartChunk();
  });
}

void Sender::StartChunk() {
  if (sending_ || filled_.empty()) return;
  const absl::StatusOr<std::string_view>& data = filled_.front()->data;
  if (!data.ok()) return Fail(*AsFailure(ExitCode::kFile, data.status()));
  sending_ = true;
  bytes_read_ += data->size();
  cutter_.Feed(*data);
  SendChunk();
}

void Sender::SendChunk() {
  while (const std::optional<std::string_view> message = cutter_.Next()) {
    const ErrorCode error = mutable_group().TrySend(*message);
    if (!error) continue;
    if (error == boost::asio::error::message_size) return FailOnLongLine();
    if (error != boost::asio::error::would_block) return Fail(error);
    return SendThen(*message, &Sender::SendChunk);
  }
  if (cutter_.unfinished() > settings().group.max_message_size) {
    return FailOnLongLine();
  }
  Chunk& chunk = *filled_.front();
  if (chunk.data->empty()) return EndStream();
  filled_.pop_front();
  sending_ = false;
  Refill(chunk);
  StartChunk();
}

void Sender::EndStream() {
  if (settings().lines) return Finish();
  hash_ = digest_.hash();
  control_ = ControlMessage::End(digest_);
  SendThen(control_->Parts(), &Sender::Finish);
}

void Sender::Finish() {
  finishing_ = true;
  // Verdicts and lingering are no part of the rate.
  mutable_group().AsyncFlush([this](const ErrorCode&) {
    StopClock();
    roster_.Update(group().receivers());
  });
  mutable_group().AsyncFinish([this](const ErrorCode& error) {
    if (error == GroupError::kUnconfirmed) return Fail(roster_.Blame());
    if (error) return Fail(error);
    Succeed();
  });
}

void Sender::SendThen(const OutgoingMessage& message, void (Sender::*next)()) {
  mutable_group().AsyncSend(message, [this, next](const ErrorCode& error) {
    if (error) return Fail(error);
    if (!leaving()) (this->*next)();
  });
}

void Sender::FailOnLongLine() {
  Fail(Failure{
      ExitCode::kFile,
      absl::StrFormat("a line is longer than %d bytes (reading %s)",
                      settings().group.max_message_size, input_.name())});
}

}  // namespace nakwin::nakcast
