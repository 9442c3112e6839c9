#include "pgm/receive/reassembler.h"

#include <utility>

#include "nakwin/internal/frame.h"
#include "pgm/wire/bytes.h"
#include "pgm/wire/packet.h"

namespace nakwin::pgm {

Event::Cause Reassembler::Append(Bytes payload) {
  ByteReader in(payload);
  const std::uint16_t offset = in.U16();
  if (!synchronised_) {
    if (offset == kNoMessageStarts) return Event::Cause::kNone;
    in.Take(offset);
    if (!in.ok()) return Event::Cause::kMalformed;
    synchronised_ = true;
  }
  frames_.insert(frames_.end(), in.rest().begin(), in.rest().end());
  const Event::Cause fault = FindMessages();
  if (fault != Event::Cause::kNone) DropMessageInProgress();
  return fault;
}

Event::Cause Reassembler::FindMessages() {
  const std::byte* const frames = frames_.data();
  const std::size_t size = frames_.size();
  while (next_frame_ < size) {
    const std::byte* const header = frames + next_frame_;
    const std::size_t body = next_frame_ + internal::FrameHeaderSize(*header);
    if (body > size) break;
    const std::uint64_t length = internal::ReadFrameLength(header);
    if (length == 0) return Event::Cause::kMalformed;
    const std::uint64_t body_size = length - 1;
    if (body_size > max_message_size_ ||
        message_size_ + body_size > max_message_size_) {
      return Event::Cause::kTooLarge;
    }
    if (body + body_size > size) break;

    next_frame_ = body + body_size;
    if (internal::ReadFrame(header).more) {
      // Counting the header bounds a message of endless empty parts.
      message_size_ += body_size + internal::kLongFrameHeaderSize;
    } else {
      message_size_ = 0;
      whole_size_ = next_frame_;
      ++messages_;
    }
  }
  return Event::Cause::kNone;
}

void Reassembler::Interrupt(Event event) {
  DropMessageInProgress();
  event_ = std::move(event);
}

void Reassembler::DropMessageInProgress() {
  frames_.resize(whole_size_);
  next_frame_ = whole_size_;
  message_size_ = 0;
  synchronised_ = false;
}

bool Reassembler::Take(Batch& batch) {
  if (messages_ == 0 && !event_) return false;
  // The batch's old buffer becomes ours, starting with the message in progress.
  batch.Reset();
  batch.frames_.assign(frames_.data() + whole_size_,
                       frames_.data() + frames_.size());
  frames_.resize(whole_size_);
  frames_.swap(batch.frames_);
  next_frame_ -= std::exchange(whole_size_, 0);
  batch.sender_ = sender_;
  batch.size_ = std::exchange(messages_, 0);
  batch.event_ = std::exchange(event_, std::nullopt);
  return true;
}

void Reassembler::ReleaseSpareMemory() {
  if (frames_.empty()) frames_.shrink_to_fit();
}

}  // namespace nakwin::pgm
