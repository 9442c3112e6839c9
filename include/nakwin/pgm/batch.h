// What one receive returns: whole messages of one sender, in order, and then
// at most one event.
//
// A Message is a view into its Batch. It lasts until that batch is received
// into again or destroyed, whatever happens to the group; moving the batch
// keeps it valid. Reuse batches, and receiving allocates nothing.

#ifndef NAKWIN_PGM_BATCH_H_
#define NAKWIN_PGM_BATCH_H_

#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "nakwin/internal/frame.h"
#include "nakwin/pgm/event.h"

namespace nakwin {

using Bytes = std::span<const std::byte>;

inline Bytes AsBytes(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

namespace pgm {
class Reassembler;
}  // namespace pgm

class Message {
 public:
  Message() = default;

  // The body; of a multipart message, the first part.
  Bytes bytes() const { return first_.body; }
  std::string_view text() const { return AsText(bytes()); }

  bool multipart() const { return first_.more; }

  std::vector<Bytes> parts() const {
    std::vector<Bytes> parts;
    ForEachPart([&](Bytes part) { parts.push_back(part); });
    return parts;
  }

 private:
  friend class Batch;

  explicit Message(const std::byte* start)
      : first_(internal::ReadFrame(start)) {}

  // Returns the end of the message.
  template <typename Visitor>
  const std::byte* ForEachPart(Visitor visit) const {
    for (internal::Frame frame = first_;;
         frame = internal::ReadFrame(frame.end())) {
      visit(frame.body);
      if (!frame.more) return frame.end();
    }
  }

  internal::Frame first_;
};

class Batch {
 public:
  class Iterator {
   public:
    using value_type = Message;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(const std::byte* position) : position_(position) {}

    Message operator*() const { return Message(position_); }
    Iterator& operator++() {
      position_ = Message(position_).ForEachPart([](Bytes) {});
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    friend bool operator==(Iterator, Iterator) = default;

   private:
    const std::byte* position_ = nullptr;
  };

  Batch() = default;

  // A batch of no messages.
  void Reset(std::optional<Event> event = std::nullopt) {
    frames_.clear();
    size_ = 0;
    sender_ = event ? event->peer : 0;
    event_ = std::move(event);
  }

  // The member that the messages come from, or that the event is about.
  MemberId sender() const { return sender_; }

  Iterator begin() const { return Iterator(frames_.data()); }
  Iterator end() const { return Iterator(frames_.data() + frames_.size()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // What happened after the last of these messages.
  const std::optional<Event>& event() const { return event_; }

 private:
  friend class pgm::Reassembler;

  MemberId sender_ = 0;
  std::vector<std::byte> frames_;
  std::size_t size_ = 0;
  std::optional<Event> event_;
};

static_assert(std::forward_iterator<Batch::Iterator>);

}  // namespace nakwin

#endif  // NAKWIN_PGM_BATCH_H_
