#include "nakcast/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <system_error>
#include <vector>

#include "absl/strings/str_format.h"

namespace nakwin::nakcast {
namespace {

// Drops `bytes` from the front.
void Advance(std::span<iovec>& pieces, std::size_t bytes) {
  while (!pieces.empty() && pieces.front().iov_len <= bytes) {
    bytes -= pieces.front().iov_len;
    pieces = pieces.subspan(1);
  }
  if (pieces.empty()) return;
  iovec& first = pieces.front();
  first = {static_cast<char*>(first.iov_base) + bytes, first.iov_len - bytes};
}

}  // namespace

absl::Status SystemError(const char* doing, const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  return absl::UnknownError(absl::StrFormat("%s (%s %s)", cause, doing, name));
}

absl::StatusOr<File> File::Adopt(int descriptor, const std::string& name) {
  if (descriptor < 0) return SystemError("opening", name);
  return File(descriptor, name);
}

absl::StatusOr<File> File::OpenInput(const std::string& path) {
  absl::StatusOr<File> file =
      path == kStandardStream
          ? Adopt(dup(STDIN_FILENO), "standard input")
          : Adopt(open(path.c_str(), O_RDONLY | O_NOCTTY), path);
  if (!file.ok()) return file;
  file->WidenPipe();
  struct stat info{};
  if (fstat(file->descriptor(), &info) == 0 && S_ISDIR(info.st_mode)) {
    errno = EISDIR;
    return SystemError("opening", file->name());
  }
  return file;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<std::size_t> File::ReadSome(std::span<char> buffer) {
  do {
    const ssize_t size = read(descriptor_, buffer.data(), buffer.size());
    if (size >= 0) return static_cast<std::size_t>(size);
  } while (AwaitRetry(POLLIN));
  return SystemError("reading", name_);
}

absl::Status File::Write(std::span<const Bytes> pieces) {
  std::vector<iovec> vectors;
  vectors.reserve(pieces.size());
  for (const Bytes piece : pieces) {
    if (piece.empty()) continue;
    vectors.push_back({const_cast<std::byte*>(piece.data()), piece.size()});
  }
  for (std::span rest(vectors); !rest.empty();) {
    const auto count = std::min<std::size_t>(rest.size(), IOV_MAX);
    const ssize_t size =
        writev(descriptor_, rest.data(), static_cast<int>(count));
    if (size >= 0) {
      Advance(rest, static_cast<std::size_t>(size));
    } else if (!AwaitRetry(POLLOUT)) {
      return SystemError("writing", name_);
    }
  }
  return absl::OkStatus();
}

absl::Status File::Sync() {
  // EINVAL is the answer of pipes, terminals and most devices.
  if (fsync(descriptor_) == 0 || errno == EINVAL) return absl::OkStatus();
  return SystemError("flushing", name_);
}

std::optional<std::uint64_t> File::Remaining() const {
  // Unlike fstat, this also measures a block device.
  const off_t here = lseek(descriptor_, 0, SEEK_CUR);
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  lseek(descriptor_, here, SEEK_SET);
  if (here < 0 || end <= here) return std::nullopt;
  return end - here;
}

void File::WidenPipe() const {
  constexpr int kMostWithoutPrivileges = 1 << 20;
  fcntl(descriptor_, F_SETPIPE_SZ, kMostWithoutPrivileges);
}

bool File::IsTerminal() const { return isatty(descriptor_) == 1; }

bool File::AwaitRetry(std::int16_t poll_event) const {
  pollfd wanted{.fd = descriptor_, .events = poll_event, .revents = 0};
  return errno == EAGAIN && poll(&wanted, 1, -1) > 0;
}

}  // namespace nakwin::nakcast
