// The messages that carry a file. Its data travels bare, in messages of one
// part, between two control messages of three parts of text:
//
//   "nakcast/1"  "begin"  the size in decimal, or nothing if it is unknown
//   "nakcast/1"  "end"    the length in decimal, a space, the XXH3 in hex

#ifndef NAKWIN_TOOLS_NAKCAST_STREAM_FORMAT_H_
#define NAKWIN_TOOLS_NAKCAST_STREAM_FORMAT_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "nakcast/failure.h"
#include "nakwin/pgm/batch.h"

namespace nakwin::nakcast {

// The length and hash of the bytes so far.
class Digest {
 public:
  Digest();
  ~Digest();

  void Add(Bytes bytes);
  std::uint64_t length() const { return length_; }
  // As `xxhsum -H3` prints it.
  std::string hash() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
  std::uint64_t length_ = 0;
};

class ControlMessage {
 public:
  static ControlMessage Begin(std::optional<std::uint64_t> size);
  static ControlMessage End(const Digest& digest);

  // Valid until this object moves or changes.
  std::span<const Bytes> Parts();

 private:
  ControlMessage(std::string_view verb, std::string argument)
      : verb_(verb), argument_(std::move(argument)) {}

  std::string_view verb_;
  std::string argument_;
  std::array<Bytes, 3> parts_;
};

// Follows the messages of a file, and fails at the first that is out of place.
class FileChecker {
 public:
  MaybeFailure Data(Bytes data);
  MaybeFailure Control(std::span<const Bytes> parts);
  // Call when the stream has ended.
  MaybeFailure Finish() const;

  // What the sender expected at the start. Only the end is binding.
  std::optional<std::uint64_t> announced_size() const { return size_; }
  const Digest& digest() const { return digest_; }

 private:
  enum class Stage : std::uint8_t { kBeforeBegin, kInData, kVerified };

  Failure OutOfPlace() const;

  Stage stage_ = Stage::kBeforeBegin;
  std::optional<std::uint64_t> size_;
  Digest digest_;
};

// Fails if these parts, met among lines, are one of nakcast's own messages.
MaybeFailure CheckPartsAmongLines(std::span<const Bytes> parts);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_STREAM_FORMAT_H_
