#include "nakretry/shell.h"

#include <pty.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace nakretry {
namespace {

void Require(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::system_category(), call);
}

// No echo, no "\r\n", and Ctrl-C discards no output.
termios TerminalModes() {
  termios modes{};
  modes.c_cflag = CREAD | CS8 | B38400;
  modes.c_lflag = ICANON | ISIG | NOFLSH;
  modes.c_cc[VINTR] = kCtrlC[0];
  return modes;
}

[[noreturn]] void BecomeBash(const std::string& script,
                             const std::string& directory) {
  // Whatever started the tests may have had these ignored.
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE}) {
    std::signal(signal, SIG_DFL);
  }
  setenv("PATH", NAKRETRY_DIRECTORY ":/usr/bin:/bin", 1);
  setenv("LC_ALL", "C", 1);
  if (chdir(directory.c_str()) == 0) {
    execlp("bash", "bash", "-c", script.c_str(), nullptr);
  }
  std::abort();
}

}  // namespace

Shell::Shell(const std::string& script)
    : directory_(std::filesystem::temp_directory_path() / "nakretry.XXXXXX") {
  Require(mkdtemp(directory_.data()) != nullptr, "mkdtemp");
  const termios modes = TerminalModes();
  pid_ = forkpty(&terminal_, nullptr, &modes, nullptr);
  Require(pid_ >= 0, "forkpty");
  if (pid_ == 0) BecomeBash(script, directory_);
}

Shell::~Shell() {
  close(terminal_);  // Hangs up on whatever a failed test has left.
  std::filesystem::remove_all(directory_);
}

bool Shell::ReadMore() {
  std::array<char, 4096> buffer{};
  const ssize_t size = read(terminal_, buffer.data(), buffer.size());
  if (size <= 0) return false;
  shown_.append(buffer.data(), static_cast<std::size_t>(size));
  return true;
}

bool Shell::Await(const std::string& text) {
  while (shown_.find(text) == std::string::npos) {
    if (!ReadMore()) return false;
  }
  return true;
}

void Shell::Type(const std::string& keys) const {
  Require(write(terminal_, keys.data(), keys.size()) == std::ssize(keys),
          "write");
}

void Shell::Signal(int signal) const {
  Require(kill(pid_, signal) == 0, "kill");
}

std::string Shell::Finish() {
  while (ReadMore()) {
  }
  int status = 0;
  Require(waitpid(pid_, &status, 0) == pid_, "waitpid");
  return WIFEXITED(status)
             ? absl::StrCat(shown_, "[exit ", WEXITSTATUS(status), "]")
             : absl::StrCat(shown_, "[signal ", WTERMSIG(status), "]");
}

}  // namespace nakretry
