#include "nakcast/stream_format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace nakwin::nakcast {
namespace {

constexpr std::string_view kAnyVersion = "nakcast/";
constexpr std::string_view kThisVersion = "nakcast/1";
constexpr std::string_view kBegin = "begin";
constexpr std::string_view kEnd = "end";

// Of a peer's text, no more than this is repeated in an error.
constexpr std::size_t kLongestQuote = 40;

bool IsControl(std::span<const Bytes> parts) {
  return AsText(parts.front()).starts_with(kAnyVersion);
}

bool Is(std::span<const Bytes> parts, std::string_view verb) {
  return parts.size() == 3 && AsText(parts[0]) == kThisVersion &&
         AsText(parts[1]) == verb;
}

std::string Quote(Bytes part) {
  return std::string(AsText(part).substr(0, kLongestQuote));
}

std::string LengthAndHash(const Digest& digest) {
  return absl::StrFormat("%d %s", digest.length(), digest.hash());
}

}  // namespace

struct Digest::State {
  XXH3_state_t xxh3;
};

Digest::Digest() : state_(std::make_unique<State>()) {
  XXH3_64bits_reset(&state_->xxh3);
}

Digest::~Digest() = default;

void Digest::Add(Bytes bytes) {
  XXH3_64bits_update(&state_->xxh3, bytes.data(), bytes.size());
  length_ += bytes.size();
}

std::string Digest::hash() const {
  return absl::StrFormat("%016x", XXH3_64bits_digest(&state_->xxh3));
}

ControlMessage ControlMessage::Begin(std::optional<std::uint64_t> size) {
  return {kBegin, size ? std::to_string(*size) : ""};
}

ControlMessage ControlMessage::End(const Digest& digest) {
  return {kEnd, LengthAndHash(digest)};
}

std::span<const Bytes> ControlMessage::Parts() {
  parts_ = {AsBytes(kThisVersion), AsBytes(verb_), AsBytes(argument_)};
  return parts_;
}

MaybeFailure FileChecker::Data(Bytes data) {
  if (stage_ != Stage::kInData) return OutOfPlace();
  digest_.Add(data);
  return std::nullopt;
}

MaybeFailure FileChecker::Control(std::span<const Bytes> parts) {
  if (Is(parts, kBegin) && stage_ == Stage::kBeforeBegin) {
    if (std::uint64_t size = 0; absl::SimpleAtoi(Quote(parts[2]), &size)) {
      size_ = size;
    }
    stage_ = Stage::kInData;
    return std::nullopt;
  }
  if (Is(parts, kEnd) && stage_ == Stage::kInData) {
    const std::string received = LengthAndHash(digest_);
    if (AsText(parts[2]) != received) {
      return Failure{ExitCode::kBadStream,
                     absl::StrFormat("the data is damaged: its length and hash "
                                     "are %s, but the sender's were %s",
                                     received, Quote(parts[2]))};
    }
    stage_ = Stage::kVerified;
    return std::nullopt;
  }
  if (IsControl(parts) && AsText(parts[0]) != kThisVersion) {
    return Failure{
        ExitCode::kBadStream,
        absl::StrFormat("the stream's format is %s, and this nakcast reads %s",
                        Quote(parts[0]), std::string(kThisVersion))};
  }
  return OutOfPlace();
}

MaybeFailure FileChecker::Finish() const {
  if (stage_ == Stage::kVerified) return std::nullopt;
  if (stage_ == Stage::kBeforeBegin) return OutOfPlace();
  return Failure{ExitCode::kBadStream,
                 "the stream ended before the file's length and hash"};
}

Failure FileChecker::OutOfPlace() const {
  return {ExitCode::kBadStream,
          stage_ == Stage::kBeforeBegin
              ? "the stream is not a file from nakcast send; for plain "
                "messages, use --lines"
              : "the stream has a message that is no part of its file"};
}

MaybeFailure CheckPartsAmongLines(std::span<const Bytes> parts) {
  if (!IsControl(parts)) return std::nullopt;
  return Failure{ExitCode::kBadStream,
                 "the stream is a file; receive it without --lines"};
}

}  // namespace nakwin::nakcast
