// Files and a terminal for one test.

#ifndef NAKWIN_TESTS_NAKCAST_SCRATCH_H_
#define NAKWIN_TESTS_NAKCAST_SCRATCH_H_

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace nakwin::nakcast {

class ScratchDirectory {
 public:
  ScratchDirectory() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory() { std::filesystem::remove_all(path_); }

  std::string Path(const std::string& name) const { return path_ + "/" + name; }

  void Write(const std::string& name, std::string_view contents) const {
    std::ofstream(Path(name)) << contents;
  }

  std::string Read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(Path(name)).rdbuf()).str();
  }

  std::set<std::string> Names() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) {
      names.insert(entry.path().filename());
    }
    return names;
  }

 private:
  std::string path_ = testing::TempDir() + "nakcast-XXXXXX";
};

class Terminal {
 public:
  explicit Terminal(std::uint16_t columns = 80) {
    EXPECT_EQ(unlockpt(master_), 0);
    // While this is open, the program's exit discards none of its output.
    slave_ = open(path().c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
    const winsize size{24, columns, 0, 0};
    ioctl(master_, TIOCSWINSZ, &size);
  }
  Terminal(const Terminal&) = delete;
  ~Terminal() {
    close(slave_);
    close(master_);
  }

  std::string path() const { return ptsname(master_); }

  // All that was written, once that includes `text` or nothing more comes.
  const std::string& ReadUntil(std::string_view text) {
    pollfd readable{master_, POLLIN, 0};
    std::array<char, 4096> buffer{};
    while (shown_.find(text) == std::string::npos &&
           poll(&readable, 1, 20'000) > 0) {
      const ssize_t size = read(master_, buffer.data(), buffer.size());
      if (size <= 0) break;
      shown_.append(buffer.data(), static_cast<std::size_t>(size));
    }
    return shown_;
  }

 private:
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  int slave_ = -1;
  std::string shown_;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TESTS_NAKCAST_SCRATCH_H_
