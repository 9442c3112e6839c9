#include "nakwin/pgm/policy.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace nakwin {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Policy Parsed(std::string_view toml, const Policy& defaults = {}) {
  return ParsePolicy(toml, "p.toml", defaults).value();
}

std::string Message(const absl::Status& status) {
  return std::string(status.message());
}

std::string ParseError(std::string_view toml) {
  return Message(ParsePolicy(toml, "p.toml").status());
}

absl::StatusOr<Policy> Overridden(const Policy& policy,
                                  const std::vector<PolicySetting>& settings) {
  return OverridePolicy(policy, settings);
}

TEST(Policy, DefaultsAreValidAndHaveNoLimit) {
  const Policy policy;
  EXPECT_TRUE(Validate(policy).ok());
  EXPECT_EQ(policy.retransmission.backoff.options(),
            BackoffOptions{.factor = 1.25});
}

TEST(Policy, DurationsAreBounded) {
  for (const Duration bad : {Duration::min(), 0ns, 999ns, 24h + 1ns}) {
    EXPECT_FALSE(Validate(Policy{.retransmission = {.interval = bad}}).ok());
    EXPECT_FALSE(Validate(Policy{.acknowledgement_interval = bad}).ok());
    EXPECT_FALSE(Validate(Policy{.inactivity_timeout = bad}).ok());
    EXPECT_FALSE(
        Validate(Retransmission{.backoff = BackoffPolicy::Constant(bad)}).ok());
  }
  EXPECT_TRUE(Validate(Policy{{.interval = 24h}, 1us, 24h}).ok());
}

TEST(Policy, AcknowledgementsComeBeforeTheTimeout) {
  EXPECT_FALSE(Validate(Policy{.acknowledgement_interval = 10s}).ok());
  EXPECT_FALSE(Validate(Policy{.inactivity_timeout = 10ms}).ok());
}

TEST(Policy, AllowsAtLeastOneAttempt) {
  const BackoffPolicy none = BackoffPolicy::Create({.max_delays = 0}).value();
  EXPECT_FALSE(Validate(Retransmission{.backoff = none}).ok());
}

TEST(PolicyFile, ExampleStatesEveryDefault) {
  const Policy other{{1s, BackoffPolicy::BookKeeperDefault()}, 2s, 3s};
  EXPECT_EQ(LoadPolicy(NAKWIN_EXAMPLE_POLICY, other).value(), Policy());
}

TEST(PolicyFile, SetsEveryKey) {
  const BackoffOptions backoff{
      BackoffStrategy::kExponential, 2s, 1min, 3, 0.1, {}, 7, 1h};
  EXPECT_EQ(Parsed(R"(
    acknowledgement_interval = "20s"
    inactivity_timeout = "1.5 m"
    [retransmission]
    interval = "3ms"
    jitter = 0.1
    backoff = "exponential"
    min = "2s"
    max = "1m"
    factor = 3
    max_attempts = 7
    max_total = "1h")"),
            (Policy{{3ms, BackoffPolicy::Create(backoff).value()}, 20s, 90s}));
}

TEST(PolicyFile, ReadsAList) {
  const Policy policy =
      Parsed(R"(retransmission = {backoff = "list", delays = ["1ms", "2s"]})");
  EXPECT_EQ(policy.retransmission.backoff.options().delays,
            (std::vector<Duration>{1ms, 2s}));
}

TEST(PolicyFile, WhatIsLeftOutKeepsTheGivenDefault) {
  const Policy defaults{.acknowledgement_interval = 5ms};
  EXPECT_EQ(Parsed("", defaults), defaults);
  EXPECT_EQ(Parsed("inactivity_timeout = '3s'", defaults),
            (Policy{{}, 5ms, 3s}));
}

TEST(PolicyFile, CrlfAndByteOrderMarkChangeNothing) {
  EXPECT_EQ(Parsed("\xEF\xBB\xBF[retransmission]\r\ninterval = '3ms'\r\n"),
            Parsed("[retransmission]\ninterval = '3ms'\n"));
  EXPECT_EQ(ParseError("\xEF\xBB\xBF# a\r\n\r\nb = 1\r\n"),
            ParseError("# a\n\nb = 1\n"));
}

TEST(PolicyFile, ErrorsGiveFileLineAndWhatWasExpected) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"intervall = '1s'", "expected one of acknowledgement_interval, "},
      {"[other]", "\"other\" is not a policy key"},
      {"interval = 10", "expected a duration in quotes"},
      {"interval = '10'", "such as 10ms, 1.5s or 1h30m, or \"auto\""},
      {"interval = 10ms", "expected TOML such as"},
      {"interval = '25h'", "must be from 1us to 24h"},
      {"backoff = 'fast'", "expected one of constant, exponential"},
      {"backoff = true", "expected a name in quotes"},
      {"backoff = 'list'", "needs delays"},
      {"factor = '2'", "expected a number"},
      {"factor = nan", "at least 1"},
      {"jitter = 0.5", "only to the exponential strategy"},
      {"min = '5s'", "max (1s) must not be below min (5s)"},
      {"max_attempts = 0", "from 1 to 2147483647, or \"unlimited\""},
      {"max_attempts = 4294967297", "from 1 to 2147483647"},
      {"max_attempts = 2.5", "expected a whole number"},
      {"delays = []", "expected durations"},
      {"delays = ['1s', 2]", "expected durations"},
      {"delays = ['1s', 'x']", "\"x\" is not a duration"},
  };
  for (const auto& [line, expected] : cases) {
    EXPECT_THAT(ParseError("[retransmission]\n" + line + "\nmax = '1s'"),
                AllOf(StartsWith("p.toml:2: "), HasSubstr(expected)));
  }
  EXPECT_THAT(ParseError("retransmission = 1"), HasSubstr("expected a table"));
}

TEST(PolicyFile, UnreadableFileIsNamedWithTheCause) {
  EXPECT_EQ(Message(LoadPolicy("no/such.toml").status()),
            "no/such.toml: No such file or directory");
  EXPECT_EQ(Message(LoadPolicy(".").status()), ".: Is a directory");
}

TEST(PolicyFile, EndlessFileIsRefused) {
  EXPECT_THAT(Message(LoadPolicy("/dev/zero").status()), HasSubstr("1 MiB"));
}

TEST(PolicyOverride, SettingsNeedOnlyBeValidTogether) {
  EXPECT_EQ(Overridden({}, {{"acknowledgement_interval", "20s", "--ack"},
                            {"inactivity_timeout", "1m", "--timeout"}})
                .value(),
            (Policy{{}, 20s, 1min}));
}

TEST(PolicyOverride, ErrorStartsWithTheFlagAtFault) {
  EXPECT_THAT(
      Message(Overridden({}, {{"acknowledgement_interval", "20s", "--ack"},
                              {"retransmission.max_attempts", "3", "--max"}})
                  .status()),
      StartsWith("--ack: the acknowledgement interval (20s) must be below"));
}

TEST(PolicyOverride, NewStrategyDropsWhatOnlyTheOldOneUsed) {
  for (const char* toml :
       {"retransmission = {backoff = 'exponential', jitter = 0.5}",
        "retransmission = {backoff = 'list', delays = ['10ms', '1s']}"}) {
    EXPECT_EQ(Overridden(Parsed(toml),
                         {{"retransmission.backoff", "equal-jitter", "--b"}})
                  .value(),
              Policy());
  }
}

}  // namespace
}  // namespace nakwin
