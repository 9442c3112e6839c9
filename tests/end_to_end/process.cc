#include "end_to_end/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "gmock/gmock.h"

namespace nakwin {
namespace {

[[noreturn]] void BecomeBash(const std::string& command, int input, int log) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGHUP, SIG_DFL);  // The tests may be running under nohup.
  dup2(input, STDIN_FILENO);
  dup2(log, STDERR_FILENO);
  execlp("bash", "bash", "--norc", "-o", "pipefail", "-c", command.c_str(),
         nullptr);
  _exit(127);
}

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(40);
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

Process::Process(const std::string& command)
    : command_(command), log_(memfd_create("log", MFD_CLOEXEC)) {
  fcntl(log_, F_SETFL, O_APPEND);
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
  input_ = ends[0];
  pid_ = fork();
  if (pid_ < 0) std::abort();
  if (pid_ == 0) BecomeBash(command, ends[1], log_);
  close(ends[1]);
}

Process::~Process() {
  if (IsRunning()) {
    kill(pid_, SIGKILL);  // It may not have its session yet.
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(input_);
  close(log_);
}

void Process::Feed(std::string_view input) const {
  EXPECT_EQ(send(input_, input.data(), input.size(), MSG_NOSIGNAL),
            std::ssize(input))
      << log();
}

void Process::EndInput() const { shutdown(input_, SHUT_WR); }

void Process::Signal(int signal) const {
  ASSERT_FALSE(status_);
  EXPECT_EQ(kill(pid_, signal), 0);
}

bool Process::IsRunning() {
  int status = 0;
  rusage usage{};
  if (!status_ && wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    peak_kilobytes_ = usage.ru_maxrss;
  }
  return !status_;
}

testing::AssertionResult Process::Says(const std::string& pattern) const {
  if (Eventually([&] { return LogMatches(pattern); })) {
    return testing::AssertionSuccess();
  }
  return Complain("never said " + pattern);
}

testing::AssertionResult Process::Exits(int status, const std::string& saying) {
  if (!Eventually([this] { return !IsRunning(); })) return Complain("hangs");
  if (status_ != status) return Complain("exited " + std::to_string(*status_));
  if (!LogMatches(saying)) return Complain("did not say " + saying);
  return testing::AssertionSuccess();
}

std::string Process::log() const {
  const std::ifstream file("/proc/self/fd/" + std::to_string(log_));
  return (std::ostringstream() << file.rdbuf()).str();
}

bool Process::LogMatches(const std::string& pattern) const {
  return testing::Value(log(), testing::ContainsRegex(pattern));
}

testing::AssertionResult Process::Complain(const std::string& complaint) const {
  return testing::AssertionFailure()
         << "`" << command_ << "` " << complaint << ". Its standard error:\n"
         << log();
}

}  // namespace nakwin
