// Where received data goes.
//
// A regular file is staged: it is written beside its destination, and Publish
// gives it its name in one step. An Output that is destroyed before that leaves
// nothing behind and has changed nothing. Anything else (standard output, a
// pipe, a device) is written as the data comes.

#ifndef NAKWIN_TOOLS_NAKCAST_OUTPUT_H_
#define NAKWIN_TOOLS_NAKCAST_OUTPUT_H_

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nakcast/file.h"
#include "nakwin/pgm/batch.h"

namespace nakwin::nakcast {

class Output {
 public:
  // A nameless file does not outlive even SIGKILL. File systems that have none,
  // such as NFS, get a hidden one.
  enum class Staging : std::uint8_t { kNameless, kHidden };

  static absl::StatusOr<Output> Open(const std::string& path,
                                     Staging staging = Staging::kNameless);

  Output(Output&& other) noexcept
      : file_(std::move(other.file_)),
        terminal_(other.terminal_),
        destination_(std::move(other.destination_)),
        hidden_(std::exchange(other.hidden_, {})) {}
  ~Output();

  // A terminal gets the printable form of the data.
  absl::Status Write(std::span<const Bytes> pieces);
  absl::Status Sync() { return file_.Sync(); }
  // For a staged output, after Sync.
  absl::Status Publish();

  bool staged() const { return !destination_.empty(); }

 private:
  using Path = std::filesystem::path;

  explicit Output(File file, Path destination = {}, Path hidden = {});

  static absl::StatusOr<Output> Direct(int descriptor, const std::string& name);
  static absl::StatusOr<Output> Stage(const Path& destination,
                                      const std::string& name, Staging staging);

  File file_;
  bool terminal_;
  Path destination_;
  Path hidden_;  // The staged file's name, while it has one.
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_OUTPUT_H_
