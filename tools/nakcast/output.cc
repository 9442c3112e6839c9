#include "nakcast/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <optional>
#include <system_error>
#include <tuple>

#include "absl/strings/str_format.h"
#include "nakcast/escape.h"
#include "nakwin/backoff.h"

namespace nakwin::nakcast {
namespace {

namespace fs = std::filesystem;

// The name that a chain of symbolic links leads to, whether or not it exists.
// Nothing for /dev/stdout and its like: they lead to an open file, not a name.
std::optional<fs::path> FollowLinks(const std::string& start) {
  std::error_code error;
  fs::path path = fs::path(".") / start;
  while (fs::is_symlink(path, error)) {
    const fs::path directory = fs::canonical(path.parent_path(), error);
    if (directory.native().starts_with("/proc/")) return std::nullopt;
    path = directory / fs::read_symlink(path, error);
  }
  return path;
}

fs::path HiddenBeside(const fs::path& destination) {
  return destination.parent_path() /
         absl::StrFormat(".nakcast-%016x", BackoffRandom()());
}

// Only root may give a file away, and some file systems have no modes: neither
// is a reason to refuse the data.
void InheritAccess(const struct stat& replaced, int descriptor) {
  std::ignore = fchown(descriptor, replaced.st_uid, replaced.st_gid);
  fchmod(descriptor, replaced.st_mode & ACCESSPERMS);
}

}  // namespace

absl::StatusOr<Output> Output::Open(const std::string& path, Staging staging) {
  if (path == kStandardStream) {
    return Direct(dup(STDOUT_FILENO), "standard output");
  }
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) return SystemError("opening", path);

  const std::optional<Path> destination = FollowLinks(path);
  if (!destination || (exists && !S_ISREG(existing.st_mode))) {
    // Writes to a block device fail with O_APPEND.
    const int append = S_ISREG(existing.st_mode) ? O_APPEND : 0;
    return Direct(open(path.c_str(), O_WRONLY | O_NOCTTY | append), path);
  }
  if (exists && access(path.c_str(), W_OK) != 0) {
    return SystemError("opening", path);
  }
  absl::StatusOr<Output> output = Stage(*destination, path, staging);
  if (output.ok() && exists)
    InheritAccess(existing, output->file_.descriptor());
  return output;
}

absl::StatusOr<Output> Output::Direct(int descriptor, const std::string& name) {
  absl::StatusOr<File> file = File::Adopt(descriptor, name);
  if (!file.ok()) return file.status();
  file->WidenPipe();
  return Output(*std::move(file));
}

absl::StatusOr<Output> Output::Stage(const Path& destination,
                                     const std::string& name, Staging staging) {
  const bool nameless = staging == Staging::kNameless;
  const Path hidden = nameless ? Path() : HiddenBeside(destination);
  const int descriptor =
      nameless ? open(destination.parent_path().c_str(), O_WRONLY | O_TMPFILE,
                      DEFFILEMODE)
               : open(hidden.c_str(), O_WRONLY | O_CREAT | O_EXCL, DEFFILEMODE);
  if (descriptor < 0 && nameless && errno == EOPNOTSUPP) {
    return Stage(destination, name, Staging::kHidden);
  }
  absl::StatusOr<File> file = File::Adopt(descriptor, name);
  if (!file.ok()) return file.status();
  return Output(*std::move(file), destination, hidden);
}

Output::Output(File file, Path destination, Path hidden)
    : file_(std::move(file)),
      terminal_(file_.IsTerminal()),
      destination_(std::move(destination)),
      hidden_(std::move(hidden)) {}

Output::~Output() {
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

absl::Status Output::Write(std::span<const Bytes> pieces) {
  if (!terminal_) return file_.Write(pieces);
  std::string text;
  for (const Bytes piece : pieces) text += AsText(piece);
  return file_.Write({{AsBytes(Printable(text, "\n\t"))}});
}

absl::Status Output::Publish() {
  // Only rename can replace a file, and it needs a name to start from.
  if (hidden_.empty()) {
    const Path hidden = HiddenBeside(destination_);
    const std::string self =
        absl::StrFormat("/proc/self/fd/%d", file_.descriptor());
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, hidden.c_str(),
               AT_SYMLINK_FOLLOW) != 0) {
      return SystemError("naming", file_.name());
    }
    hidden_ = hidden;
  }
  if (rename(hidden_.c_str(), destination_.c_str()) != 0) {
    return SystemError("naming", file_.name());
  }
  hidden_.clear();

  // A directory that may be written but not read cannot be flushed.
  const Path parent = destination_.parent_path();
  absl::StatusOr<File> directory =
      File::Adopt(open(parent.c_str(), O_RDONLY), parent);
  return directory.ok() ? directory->Sync() : absl::OkStatus();
}

}  // namespace nakwin::nakcast
