// An open file of any kind, and the name by which errors call it. Reads and
// writes block, also on a descriptor that was inherited as non-blocking. They
// fail when a signal handler runs, which is how a Worker stops them.

#ifndef NAKWIN_TOOLS_NAKCAST_FILE_H_
#define NAKWIN_TOOLS_NAKCAST_FILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nakwin/pgm/batch.h"

namespace nakwin::nakcast {

// The path that stands for standard input or output.
inline constexpr char kStandardStream[] = "-";

// Describes errno: "Is a directory (reading /tmp)". The cause comes first
// because a peer is told only the start of a long message.
absl::Status SystemError(const char* doing, const std::string& name);

class File {
 public:
  // Takes what open or dup returned: a descriptor, or -1 with errno set.
  static absl::StatusOr<File> Adopt(int descriptor, const std::string& name);
  static absl::StatusOr<File> OpenInput(const std::string& path);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)),
        name_(std::move(other.name_)) {}
  ~File();

  // Waits for the first byte only. Returns zero at the end.
  absl::StatusOr<std::size_t> ReadSome(std::span<char> buffer);
  absl::Status Write(std::span<const Bytes> pieces);
  // Waits until what was written is on the disk, if there is one.
  absl::Status Sync();

  // The bytes left to read, if the file can tell and has any.
  std::optional<std::uint64_t> Remaining() const;
  bool IsTerminal() const;
  // A pipe's usual 64 kB would cost a thread switch for every two messages.
  // Does nothing to other files.
  void WidenPipe() const;

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

 private:
  File(int descriptor, std::string name)
      : descriptor_(descriptor), name_(std::move(name)) {}

  // After a failed call: true once it is worth making again.
  bool AwaitRetry(std::int16_t poll_event) const;

  int descriptor_;
  std::string name_;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_FILE_H_
