#include "run.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "descendants.h"

namespace nakretry {
namespace {

using nakwin::Clock;
using nakwin::TimePoint;
using enum Outcome::Kind;

// Even SIGKILL does not end another user's process, or one stuck in the kernel.
constexpr std::chrono::seconds kPatienceAfterKill(5);

// Returns an errno value, or zero.
int Spawn(std::vector<std::string> command, const sigset_t& mask, pid_t& pid) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  const int error =
      posix_spawnp(&pid, argv[0], nullptr, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  return error;
}

// Reaps every child that has ended, adopted ones too, and says how `child` did.
std::optional<Outcome> Reap(pid_t child = 0) {
  std::optional<Outcome> outcome;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid != child) continue;
    outcome = WIFEXITED(status)
                  ? Outcome{kExited, WEXITSTATUS(status)}
                  : Outcome{kSignalled, kExitSignalBase + WTERMSIG(status)};
  }
  return outcome;
}

// Looking costs a walk through /proc, which a process with no child can skip.
std::set<pid_t> ExistingDescendants() {
  siginfo_t info{};
  const bool childless =
      waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0;
  return childless ? std::set<pid_t>() : Descendants();
}

// The terminal sends Ctrl-C and Ctrl-\ to our whole process group, and many
// programs take a second one to mean "skip the clean-up".
bool AlreadyReached(pid_t child, const siginfo_t& signal) {
  return (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT) &&
         signal.si_code == SI_KERNEL && getpgid(child) == getpgrp();
}

void SignalAll(const std::set<pid_t>& processes, int signal) {
  for (const pid_t pid : processes) kill(pid, signal);
}

// Asks the run's processes to end, then makes them. Each look starts afresh,
// as they may still be forking.
void EndRun(const std::set<pid_t>& spared, nakwin::Duration grace,
            Signals& signals) {
  std::set<pid_t> alive = Descendants(spared);
  const auto await_change = [&](TimePoint deadline) {
    signals.Wait(deadline);
    Reap();
    alive = Descendants(spared);
  };
  SignalAll(alive, SIGTERM);
  SignalAll(alive, SIGCONT);
  const TimePoint kill_at = Clock::now() + grace;
  while (!alive.empty() && Clock::now() < kill_at) await_change(kill_at);

  const TimePoint give_up_at = Clock::now() + kPatienceAfterKill;
  while (!alive.empty() && Clock::now() < give_up_at) {
    SignalAll(alive, SIGKILL);
    await_change(give_up_at);
  }
  if (!alive.empty()) {
    Say("warning: cannot end process ", absl::StrJoin(alive, ", "));
  }
}

}  // namespace

Outcome RunOnce(const Settings& settings, std::optional<TimePoint> deadline,
                Signals& signals) {
  // What an earlier run left on purpose, or the shell that became us, is not
  // this run's to lose.
  std::set<pid_t> spared;
  if (deadline) {
    AdoptOrphans();
    spared = ExistingDescendants();
  }

  pid_t child = 0;
  if (const int error = Spawn(settings.command, signals.original_mask(), child);
      error != 0) {
    Say("cannot run '", settings.command.front(), "': ", std::strerror(error));
    return {kNotStarted, error == ENOENT ? kExitNotFound : kExitCannotExecute};
  }

  const TimePoint end = deadline.value_or(TimePoint::max());
  do {
    const std::optional<siginfo_t> signal = signals.Wait(end);
    if (const std::optional<Outcome> outcome = Reap(child)) return *outcome;
    if (signal && signal->si_signo != SIGCHLD &&
        !AlreadyReached(child, *signal)) {
      kill(child, signal->si_signo);
    }
  } while (Clock::now() < end);
  EndRun(spared, settings.kill_after, signals);
  return {kTimedOut, kExitTimedOut};
}

void SleepUntil(TimePoint end, Signals& signals) {
  while (!signals.interrupt() && signals.Wait(end)) Reap();
}

}  // namespace nakretry
