#include "lab/lab.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "absl/strings/str_format.h"

namespace nakwin::test {
namespace {

int Check(int result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::system_category(), what);
  return result;
}

int Open(const std::string& path) {
  return Check(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
}

int ShellStatus(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

std::optional<int> RunSelfInLab(int hosts, const std::string& arguments) {
  if (std::getenv("NAKWIN_TEST_IN_LAB") != nullptr) return std::nullopt;
  const std::string command = absl::StrFormat(
      "NAKWIN_TEST_IN_LAB=1 exec '%s' -n %d '%s' %s", NAKWIN_LAB, hosts - 1,
      std::filesystem::read_symlink("/proc/self/exe").string(), arguments);
  return ShellStatus(std::system(command.c_str()));
}

bool RanInLab(int hosts) {
  const auto& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::optional<int> status = RunSelfInLab(
      hosts, absl::StrFormat("--gtest_brief=1 --gtest_filter=%s.%s",
                             test.test_suite_name(), test.name()));
  EXPECT_EQ(status.value_or(0), 0) << "the run in the lab, above, failed";
  return status.has_value();
}

std::string Shell(const std::string& command) {
  std::FILE* const pipe = popen(command.c_str(), "r");
  Check(pipe == nullptr ? -1 : 0, command);
  std::string output;
  for (int c = 0; (c = std::getc(pipe)) != EOF;) {
    output.push_back(static_cast<char>(c));
  }
  if (pclose(pipe) != 0) throw std::runtime_error("failed: " + command);
  return output;
}

void SetLoss(int host, int percent) {
  const OnHost there(host);
  Shell(absl::StrFormat(
      "nft 'add table inet loss;"
      " add chain inet loss in { type filter hook prerouting priority raw; };"
      " flush chain inet loss in;"
      " add rule inet loss in iifname eth0 meta l4proto udp"
      "   numgen random mod 100 offset 1 <= %d drop'",
      percent));
}

OnHost::OnHost(int host) : home_(Open("/proc/thread-self/ns/net")) {
  const int network = Open("/run/netns/h" + std::to_string(host));
  Check(setns(network, CLONE_NEWNET), "setns");
  close(network);
}

OnHost::~OnHost() {
  setns(home_, CLONE_NEWNET);
  close(home_);
}

Peer JoinOn(int host, Loop& loop, GroupOptions options) {
  const OnHost there(host);
  options.interface = "eth0";
  return {loop, options};
}

Child::Child(int host, const std::function<int()>& main) {
  const OnHost there(host);
  std::fflush(nullptr);
  id_ = Check(fork(), "fork");
  // An exception must not unwind the parent's frames in the child.
  if (id_ == 0) [&]() noexcept { _exit(main()); }();
}

Child::~Child() {
  if (status_) return;
  Signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Child::Signal(int signal) const {
  if (!status_) kill(id_, signal);
}

std::optional<int> Child::Status() {
  int status = 0;
  if (!status_ && waitpid(id_, &status, WNOHANG) == id_) {
    status_ = ShellStatus(status);
  }
  return status_;
}

}  // namespace nakwin::test
