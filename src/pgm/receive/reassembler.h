// Joins one sender's payloads, taken in order, into whole messages.
//
// Frames collect end to end in one buffer, which a Batch then takes over, so a
// message is never copied on its own. The message in progress is always
// admitted, up to the size limit.

#ifndef NAKWIN_PGM_RECEIVE_REASSEMBLER_H_
#define NAKWIN_PGM_RECEIVE_REASSEMBLER_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "nakwin/pgm/batch.h"
#include "nakwin/pgm/event.h"

namespace nakwin::pgm {

class Reassembler {
 public:
  Reassembler(MemberId sender, std::size_t max_message_size)
      : sender_(sender), max_message_size_(max_message_size) {}

  // False while enough waits unread.
  bool wants_more() const {
    return !event_ && (messages_ == 0 || frames_.size() < kBatchSize);
  }
  bool in_message() const { return frames_.size() > whole_size_; }

  // Returns why a message had to be dropped, or kNone.
  Event::Cause Append(Bytes payload);

  // Puts `event` after the whole messages and drops the one in progress.
  // Reassembly resumes at the next message that starts. No event is waiting.
  void Interrupt(Event event);

  // False if nothing waits.
  bool Take(Batch& batch);

  void ReleaseSpareMemory();

 private:
  // Large enough to spread the cost of a hand-over, and still in the cache.
  static constexpr std::size_t kBatchSize = std::size_t{256} << 10;

  Event::Cause FindMessages();
  void DropMessageInProgress();

  MemberId sender_;
  std::size_t max_message_size_;
  std::vector<std::byte> frames_;
  std::size_t messages_ = 0;
  std::size_t whole_size_ = 0;    // Of those messages.
  std::size_t next_frame_ = 0;    // The first that is not yet whole.
  std::size_t message_size_ = 0;  // Of the parts before it.
  bool synchronised_ = false;
  std::optional<Event> event_;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_RECEIVE_REASSEMBLER_H_
