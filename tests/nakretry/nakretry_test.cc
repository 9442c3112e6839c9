// The real program, on a terminal, with real children and signals. A delay of
// an hour stands for one that must never be slept.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <string>
#include <utility>
#include <vector>

#include "nakretry/shell.h"

namespace nakretry {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

std::string Bash(const std::string& script) { return Shell(script).Finish(); }

TEST(Nakretry, SuccessRunsOnceAndSaysNothing) {
  EXPECT_EQ(Bash("nakretry echo hello"), "hello\n[exit 0]");
}

TEST(Nakretry, RetriesUntilTheCommandSucceeds) {
  EXPECT_EQ(Bash("nakretry -q --max 1ms sh -c 'echo >>n; test $(wc -l <n) = 20'"
                 " && wc -l <n"),
            "20\n[exit 0]");
}

TEST(Nakretry, GivesUpWithTheLastStatusAndNoLastSleep) {
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(Bash("nakretry -x 3 --delays 20ms,30ms,1h sh -c 'echo a; exit 7'"),
            "a\nnakretry: run 1 exited 7; retrying in 0.02s\n"
            "a\nnakretry: run 2 exited 7; retrying in 0.03s\n"
            "a\nnakretry: run 3 exited 7; giving up\n[exit 7]");
  EXPECT_GE(std::chrono::steady_clock::now() - start, 50ms);
}

TEST(Nakretry, KeepsItsOwnLinesOffStandardOutput) {
  EXPECT_EQ(Bash("nakretry -x 2 sh -c 'echo a; false' 2>/dev/null"),
            "a\na\n[exit 1]");
}

TEST(Nakretry, PassesTheCommandsWordsOnUntouched) {
  for (const std::string start : {"nakretry ", "nakretry --stop-on 3 -- "}) {
    EXPECT_EQ(Bash(start + "printf '%s|' -x --help -- '' '[a,b]' '$HOME *'"),
              "-x|--help|--||[a,b]|$HOME *|[exit 0]");
  }
}

TEST(Nakretry, ACommandThatCannotStartIsNotRetried) {
  EXPECT_EQ(Bash("nakretry -q absent"),
            "nakretry: cannot run 'absent': No such file or directory\n"
            "[exit 127]");
  EXPECT_EQ(Bash("touch plain; nakretry ./plain"),
            "nakretry: cannot run './plain': Permission denied\n[exit 126]");
}

TEST(Nakretry, ACommandsOwn127IsRetried) {
  EXPECT_EQ(Bash("nakretry -qx2 sh -c 'echo a; exit 127'"), "a\na\n[exit 127]");
}

TEST(Nakretry, AKilledRunIsRetriedAndReportedAsAShellWould) {
  EXPECT_THAT(Bash("nakretry -x2 sh -c 'kill -9 $$'"),
              EndsWith("run 2 ended by signal 9 (Killed); giving up\n"
                       "[exit 137]"));
}

TEST(Nakretry, ExitStatusesDecideWhetherToRetry) {
  const std::string rising = " sh -c 'echo >>n; exit $(wc -l <n)'";
  EXPECT_EQ(Bash("nakretry -q --stop-on 9,3" + rising), "[exit 3]");
  EXPECT_EQ(Bash("nakretry -q --retry-on 1,2 --retry-on 3" + rising),
            "[exit 4]");
}

TEST(Nakretry, TheSlotIsTheDurationOfTheFailedRuns) {
  // Seed 1 first draws one slot.
  EXPECT_THAT(Bash("nakretry --seed 1 -x2 sh -c 'sleep 0.1; false'"),
              MatchesRegex(".*retrying in (0\\.[1-9]|[1-9]).*"));
  EXPECT_EQ(Bash("nakretry -q --seed 1 --min 1h --total-timeout 59m false"),
            "[exit 1]");
}

TEST(Nakretry, WorksWhenStartedWithChildSignalsIgnored) {
  EXPECT_EQ(Bash("env --ignore-signal=CHLD nakretry -qx2 false"), "[exit 1]");
}

TEST(NakretryTimeout, ARunThatTimesOutIsRetried) {
  EXPECT_EQ(Bash("nakretry -x2 --delays 1ms --timeout 20ms sleep 1h"),
            "nakretry: run 1 timed out; retrying in 0.001s\n"
            "nakretry: run 2 timed out; giving up\n[exit 124]");
}

TEST(NakretryTimeout, ARunMayCleanUpFirst) {
  EXPECT_EQ(Bash("nakretry -qx1 --timeout 1s --kill-after 1h sh -c "
                 "'trap \"echo bye; exit\" TERM; sleep 1h & wait'"),
            "bye\n[exit 124]");
}

TEST(NakretryTimeout, LeavesNoProcessBehind) {
  // A child, an orphan in its own session and a stopped child, all deaf to
  // SIGTERM, under a leader that is not.
  EXPECT_EQ(Bash(R"sh(nakretry -qx1 --timeout 1s --kill-after 50ms sh -c '
      trap "" TERM
      sleep 1h & echo $! >>pids
      (setsid sleep 1h & echo $! >>pids)
      sleep 1h & echo $! >>pids; kill -STOP $!
      trap - TERM; wait'
    echo $? $(wc -l <pids)
    for pid in $(<pids); do kill -9 $pid 2>/dev/null && echo left; done; :)sh"),
            "124 3\n[exit 0]");
}

TEST(NakretryTimeout, SparesWhatAnEarlierRunLeft) {
  EXPECT_EQ(Bash(R"sh(nakretry -qx2 --timeout 1s sh -c '
      test -e pid && exec sleep 1h
      sleep 1h & echo $! >pid; false'
    echo $?; kill $(<pid))sh"),
            "124\n[exit 0]");
}

TEST(NakretryTimeout, TheTotalLimitEndsARun) {
  EXPECT_EQ(Bash("nakretry --timeout 1h --total-timeout 20ms sleep 1h"),
            "nakretry: run 1 timed out; giving up\n[exit 124]");
}

TEST(NakretryTimeout, ADelayPastTheTotalLimitIsNotSlept) {
  EXPECT_EQ(Bash("nakretry --delays 1h --total-timeout 59m false"),
            "nakretry: run 1 exited 1; giving up\n[exit 1]");
}

TEST(NakretryTerminal, TheCommandReadsTheTerminalEvenUnderATimeLimit) {
  Shell shell(
      "nakretry -q --timeout 1h sh -c "
      "'read word </dev/tty; echo got $word; test $word = yes'");
  shell.Type("no\nyes\n");
  EXPECT_EQ(shell.Finish(), "got no\ngot yes\n[exit 0]");
}

TEST(NakretryTerminal, CtrlCEndsTheRunTheToolAndTheScript) {
  Shell shell("nakretry sh -c 'echo ready; exec sleep 1h'; echo went on");
  ASSERT_TRUE(shell.Await("ready\n"));
  shell.Type(kCtrlC);
  EXPECT_EQ(shell.Finish(), "ready\n[signal 2]");
}

TEST(NakretryTerminal, CtrlCReachesACommandThatLeftTheProcessGroup) {
  Shell shell("exec nakretry setsid sh -c 'echo ready; exec sleep 1h'");
  ASSERT_TRUE(shell.Await("ready\n"));
  shell.Type(kCtrlC);
  EXPECT_EQ(shell.Finish(), "ready\n[signal 2]");
}

class NakretryInterrupt : public testing::TestWithParam<int> {
 protected:
  static std::string Death() {
    return "[signal " + std::to_string(GetParam()) + "]";
  }
};

TEST_P(NakretryInterrupt, ReachesTheRunWhichIsAwaitedAndNotRetried) {
  Shell shell(R"sh(exec nakretry sh -c '
      trap "sleep 0.05; echo tidied; exit 1" HUP INT TERM
      echo ready; while :; do sleep 0.01; done')sh");
  ASSERT_TRUE(shell.Await("ready\n"));
  shell.Signal(GetParam());
  EXPECT_EQ(shell.Finish(), "ready\ntidied\n" + Death());
}

TEST_P(NakretryInterrupt, EndsASleep) {
  Shell shell("exec nakretry --delays 1h false");
  ASSERT_TRUE(shell.Await("3600s\n"));
  shell.Signal(GetParam());
  EXPECT_EQ(shell.Finish(),
            "nakretry: run 1 exited 1; retrying in 3600s\n" + Death());
}

INSTANTIATE_TEST_SUITE_P(Signals, NakretryInterrupt,
                         testing::Values(SIGHUP, SIGINT, SIGTERM));

TEST(NakretrySignal, ARunThatDiesOfSigintIsNotRetried) {
  EXPECT_EQ(Bash("exec nakretry sh -c 'kill -INT $$'"), "[signal 2]");
}

TEST(NakretrySignal, AnIgnoredHangupStaysIgnored) {
  EXPECT_EQ(Bash("trap '' HUP; nakretry -qx2 sh -c 'kill -HUP $PPID; exit 3'"),
            "[exit 3]");
}

TEST(NakretrySchedule, PrintsSecondsAndRunsNothing) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--strategy exponential --min 0.75s", "0.75\n1.5\n2\n"},
      {"--strategy exponential --min 10s", "10\n10\n10\n"},
      {"--strategy exponential --factor 3 --max 50ms", "0.01\n0.03\n0.05\n"},
      {"--strategy constant --min 1us -x 2", "0.000001\n"},
      {"--strategy constant --min 0", "0\n0\n0\n"},
      {"--delays 1s,1m --max 30s", "1\n30\n30\n"},
      {"--min 1m --seed 1", "60\n120\n420\n"},
  };
  for (const auto& [flags, schedule] : cases) {
    EXPECT_EQ(Bash("nakretry --print-schedule 3 " + flags + " echo ran"),
              schedule + "[exit 0]");
  }
}

TEST(NakretrySchedule, DiffersBetweenProcessesUnlessSeeded) {
  const std::string command = "nakretry --print-schedule 30";
  EXPECT_NE(Bash(command), Bash(command));
}

TEST(NakretrySchedule, AFailedWriteIsAnError) {
  EXPECT_EQ(Bash("nakretry --print-schedule 3 >/dev/full"),
            "nakretry: cannot write the schedule: No space left on device\n"
            "[exit 125]");
}

TEST(NakretryUsage, AMistakeIsNamedAndNothingRuns) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--bogus", "--bogus: no such option"},
      {"-x 0", "expected a whole number from 1"},
      {"--min 5", "--min: \"5\" is not a duration"},
      {"--timeout 0", "--timeout: expected a time above 0"},
      {"--total-timeout 9999h", "up to 2400h"},
      {"--factor two", "expected a number"},
      {"--stop-on 1,256", "from 1 to 255, not \"256\""},
      {"--strategy fast", "expected one of constant"},
      {"--strategy list", "needs delays"},
      {"--jitter 0.5", "only to the exponential strategy"},
      {"--strategy exponential --min 2s --max 1s", "must not be below min"},
  };
  for (const auto& [flags, message] : cases) {
    EXPECT_THAT(Bash("nakretry " + flags + " echo ran"),
                AllOf(StartsWith("nakretry: "), HasSubstr(message),
                      EndsWith("--help'.\n[exit 125]")));
  }
  EXPECT_THAT(Bash("nakretry -x 3"), HasSubstr("a command is required"));
}

TEST(NakretryUsage, WarnsOfAFlagThatHasNoEffect) {
  EXPECT_THAT(Bash("nakretry --factor 3 true"), HasSubstr("has no effect"));
}

TEST(NakretryUsage, HasAVersionAndHelpWithExamples) {
  EXPECT_EQ(Bash("nakretry --version"),
            "nakretry " NAKWIN_VERSION "\n[exit 0]");
  EXPECT_THAT(Bash("nakretry --help"),
              AllOf(HasSubstr("Examples:"), EndsWith("[exit 0]")));
}

}  // namespace
}  // namespace nakretry
