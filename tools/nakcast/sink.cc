#include "nakcast/sink.h"

namespace nakwin::nakcast {

Sink::Result Sink::Write(std::span<const Batch> batches) {
  Result result;
  for (const Batch& batch : batches) {
    result.failure = lines_ ? GatherLines(batch) : GatherFile(batch);
    if (result.failure) break;
  }
  // What came before a failure is still good, and a pipe's reader may want it.
  MaybeFailure write_failure = WriteGathered();
  if (!result.failure) result.failure = std::move(write_failure);

  const std::optional<Event>& event = batches.back().event();
  if (!result.failure && event && event->kind == Event::Kind::kSenderFinished) {
    result.failure = FinishStream();
    if (!result.failure && !lines_) result.hash = checker_.digest().hash();
  }
  result.bytes = bytes_;
  result.announced_size = checker_.announced_size();
  return result;
}

MaybeFailure Sink::Publish() {
  return AsFailure(ExitCode::kFile, output_.Publish());
}

MaybeFailure Sink::GatherFile(const Batch& batch) {
  for (const Message message : batch) {
    if (message.multipart()) {
      if (auto failure = checker_.Control(message.parts())) return failure;
    } else {
      if (auto failure = checker_.Data(message.bytes())) return failure;
      pieces_.push_back(message.bytes());
    }
  }
  return std::nullopt;
}

MaybeFailure Sink::GatherLines(const Batch& batch) {
  for (const Message message : batch) {
    if (message.multipart()) {
      const std::vector<Bytes> parts = message.parts();
      if (auto failure = CheckPartsAmongLines(parts)) return failure;
      for (const Bytes part : parts) text_.append(AsText(part)) += '\t';
      text_.back() = '\n';
    } else {
      text_.append(message.text()) += '\n';
    }
  }
  return std::nullopt;
}

MaybeFailure Sink::WriteGathered() {
  if (lines_) pieces_.push_back(AsBytes(text_));
  const absl::Status written = output_.Write(pieces_);
  if (written.ok()) {
    for (const Bytes piece : pieces_) bytes_ += piece.size();
  }
  pieces_.clear();
  text_.clear();
  return AsFailure(ExitCode::kFile, written);
}

MaybeFailure Sink::FinishStream() {
  if (auto failure = lines_ ? std::nullopt : checker_.Finish()) return failure;
  return AsFailure(ExitCode::kFile, output_.Sync());
}

}  // namespace nakwin::nakcast
