#include "nakcast/command_line.h"

#include <chrono>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nakcast/scratch.h"

namespace nakwin::nakcast {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

template <typename Expected>
Expected Parse(const std::string& line) {
  const std::vector<std::string> words =
      absl::StrSplit(line, ' ', absl::SkipEmpty());
  std::vector<const char*> arguments = {"nakcast"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  return std::get<Expected>(ParseCommandLine(arguments));
}

TEST(CommandLine, DefaultsStayOnThisHostAndLoseNothing) {
  const auto settings = Parse<Settings>("send");
  EXPECT_EQ(settings.group.interface, "lo");
  EXPECT_EQ(settings.group.ttl, 1);
  EXPECT_EQ(settings.peers, 1);
  EXPECT_FALSE(settings.path || settings.max_wait || settings.group.max_rate ||
               settings.group.evict_after);
  EXPECT_EQ(settings.group.policy, Policy());
}

TEST(CommandLine, TakesTheUnitsThatPeopleType) {
  const auto settings = Parse<Settings>(
      "send --rate 100mbit --window 256kB --socket-buffer 1MiB --ttl 4 "
      "--packet-size 1200 --evict-after 1.5s --max-wait 2m --busy-poll "
      "--first-seqno 4294967295 --receivers 010 file");
  EXPECT_EQ(settings.group.max_rate, 12.5e6);
  EXPECT_EQ(settings.group.window_bytes, 256'000);
  EXPECT_EQ(settings.group.socket_buffer_bytes, 1 << 20);
  EXPECT_EQ(settings.group.ttl, 4);
  EXPECT_EQ(settings.group.packet_size, 1200);
  EXPECT_EQ(settings.group.evict_after, 1500ms);
  EXPECT_EQ(settings.max_wait, 120s);
  EXPECT_TRUE(settings.group.busy_poll);
  EXPECT_EQ(settings.group.first_seqno, 0xffffffff);
  EXPECT_EQ(settings.peers, 10);
  EXPECT_EQ(settings.path, "file");
}

TEST(CommandLine, LingersByDefaultOnlyWithoutReceivers) {
  EXPECT_EQ(Parse<Settings>("send").group.linger, 0s);
  EXPECT_EQ(Parse<Settings>("send --receivers 0").group.linger, 2s);
  EXPECT_EQ(Parse<Settings>("send --receivers 0 --linger 0").group.linger, 0s);
}

TEST(CommandLine, FlagsOverrideThePolicyFileWhereverTheyStand) {
  const ScratchDirectory directory;
  directory.Write("policy.toml",
                  "inactivity_timeout = '7s'\n"
                  "acknowledgement_interval = '5ms'\n");
  const Policy policy =
      Parse<Settings>("recv --ack-interval 20ms --policy " +
                      directory.Path("policy.toml") +
                      " --retransmit-interval 30ms --backoff constant "
                      "--max-attempts 4")
          .group.policy;
  EXPECT_EQ(policy.inactivity_timeout, 7s);
  EXPECT_EQ(policy.acknowledgement_interval, 20ms);
  EXPECT_EQ(policy.retransmission.interval, 30ms);
  EXPECT_EQ(policy.retransmission.backoff.strategy(),
            BackoffStrategy::kConstant);
  EXPECT_EQ(policy.retransmission.backoff.max_delays(), 4);
}

TEST(CommandLine, AnErrorNamesTheOptionAndWhatItAllows) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"send --ttl 256", "--ttl.*0 to 255"},
      {"send --receivers -1", "--receivers.*0 to 4096"},
      {"send --first-seqno 4294967296", "--first-seqno.*0 to 4294967295"},
      {"send --rate fast", "--rate.*mbit"},
      {"send --window 1", "--window.*65536"},
      {"send --packet-size 99999", "--packet-size.*9216"},
      {"send --linger 5", "--linger.*ms"},
      {"recv --backoff random", "--backoff.*decorrelated"},
      {"recv --inactivity-timeout 0", "--inactivity-timeout.*24h"},
      {"recv --policy /no/such/file", "--policy.*/no/such/file"},
      {"recv --senders 2", "--senders.*--lines"},
      {"recv --rate 1mbit", "--rate.*nakcast recv --help"},
      {"send one two", "two"},
      {"sned", "send, recv or demo"},
      {"", "send, recv or demo"},
  };
  for (const auto& [line, pattern] : cases) {
    const auto failure = Parse<Failure>(line);
    EXPECT_EQ(failure.code, ExitCode::kUsage) << line;
    EXPECT_THAT(failure.cause, testing::ContainsRegex(pattern));
  }
}

TEST(CommandLine, AFileMayHaveTheNameOfACommand) {
  const auto settings = Parse<Settings>("send demo");
  EXPECT_EQ(settings.command, Command::kSend);
  EXPECT_EQ(settings.path, "demo");
}

TEST(CommandLine, EveryHelpHasExamplesAndFitsEightyColumns) {
  for (const std::string command : {"", "send", "recv", "demo"}) {
    const std::string help = Parse<Answer>(command + " --help").text;
    EXPECT_THAT(help, HasSubstr("Examples:\n  nakcast " + command));
    EXPECT_THAT(help, testing::Not(testing::ContainsRegex("[^\n]{81}")));
  }
}

TEST(CommandLine, TellsTheVersion) {
  EXPECT_THAT(Parse<Answer>("--version").text,
              testing::MatchesRegex("nakcast [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

}  // namespace
}  // namespace nakwin::nakcast
