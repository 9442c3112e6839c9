// Cuts chunks of input into messages: lines, or pieces of a file. Only a line
// that spans chunks is copied.

#ifndef NAKWIN_TOOLS_NAKCAST_MESSAGE_CUTTER_H_
#define NAKWIN_TOOLS_NAKCAST_MESSAGE_CUTTER_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace nakwin::nakcast {

class MessageCutter {
 public:
  // Long enough to make a message's fixed costs vanish, and short enough that
  // a receiver's batches stay in its cache.
  static constexpr std::size_t kPieceSize = std::size_t{32} << 10;

  explicit MessageCutter(bool lines) : lines_(lines) {}

  // Call once Next has run dry; the chunk must last until it does so again. An
  // empty chunk is the end of the input, which also ends a line.
  void Feed(std::string_view chunk) {
    rest_ = chunk.empty() && !unfinished_.empty() ? "\n" : chunk;
  }

  // The next message, which lasts until the next call.
  std::optional<std::string_view> Next() {
    if (rest_.empty()) return std::nullopt;
    return lines_ ? NextLine() : Take(kPieceSize);
  }

  // The bytes kept of a line whose end has not come.
  std::size_t unfinished() const { return unfinished_.size(); }

 private:
  std::string_view Take(std::size_t most) {
    const std::string_view taken = rest_.substr(0, most);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::optional<std::string_view> NextLine() {
    const std::string_view line = Take(rest_.find('\n'));
    if (rest_.empty()) {
      unfinished_ += line;
      return std::nullopt;
    }
    rest_.remove_prefix(1);
    if (unfinished_.empty()) return line;
    joined_.swap(unfinished_);
    unfinished_.clear();
    return joined_ += line;
  }

  bool lines_;
  std::string_view rest_;
  std::string unfinished_;
  std::string joined_;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_MESSAGE_CUTTER_H_
