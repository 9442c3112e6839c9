#include "nakwin/units.h"

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <vector>

namespace nakwin {
namespace {

using namespace std::chrono_literals;

template <typename Parser>
void ExpectRefused(Parser parse, std::initializer_list<std::string> texts,
                   const std::string& hint) {
  for (const std::string& text : texts) {
    const std::string message(parse(text).status().message());
    EXPECT_TRUE(message.starts_with('"' + text + '"')) << text;
    EXPECT_NE(message.find(hint), std::string::npos) << message;
  }
}

TEST(Units, ReadsDurations) {
  EXPECT_EQ(ParseDuration("10ms").value(), 10ms);
  EXPECT_EQ(ParseDuration("1.5s").value(), 1500ms);
  EXPECT_EQ(ParseDuration(" 2 S ").value(), 2s);
  EXPECT_EQ(ParseDuration("1h 30m").value(), 90min);
  EXPECT_EQ(ParseDuration("0").value(), 0s);
}

TEST(Units, RefusesBadDurationsWithTheAllowedForms) {
  ExpectRefused(ParseDuration,
                {"", "10", "ms", "-1s", "1 0s", "1,5s", "1d", "1e3s"},
                "such as 10ms");
  ExpectRefused(ParseDuration, {"inf", "9999999h"}, "at most 292 years");
}

TEST(Units, FormattedDurationsReadBackExactly) {
  for (const Duration duration : {0ns, 1ns, 1s + 1ns, Duration::max()}) {
    EXPECT_EQ(ParseDuration(FormatDuration(duration)).value(), duration);
  }
}

TEST(Units, ReadsListsOfDurations) {
  EXPECT_EQ(ParseDurations("1ms, 2s").value(),
            (std::vector<Duration>{1ms, 2s}));
  EXPECT_FALSE(ParseDurations("1ms,,2s").ok());
}

TEST(Units, ReadsSizes) {
  EXPECT_EQ(ParseSize("1500").value(), 1500);
  EXPECT_EQ(ParseSize("0B").value(), 0);
  EXPECT_EQ(ParseSize("256kB").value(), 256'000);
  EXPECT_EQ(ParseSize("32 MiB").value(), 32 << 20);
  EXPECT_EQ(ParseSize("4.1gb").value(), 4'100'000'000);
}

TEST(Units, RefusesBadSizesWithTheAllowedForms) {
  ExpectRefused(ParseSize,
                {"", "B", "32M", "1.5", "-1", "1,000", "1 000", "1.2.3kB",
                 "1Mbit", "9999999TiB"},
                "such as 1500");
}

TEST(Units, ReadsRatesAsBytesPerSecond) {
  EXPECT_EQ(ParseRate("100mbit").value(), 12'500'000);
  EXPECT_EQ(ParseRate("1 Gbit/s").value(), 125'000'000);
  EXPECT_EQ(ParseRate("8Mbps").value(), 1'000'000);
  EXPECT_EQ(ParseRate("10MB/s").value(), 10'000'000);
  EXPECT_EQ(ParseRate("0.5MiB/s").value(), 1 << 19);
}

TEST(Units, RefusesBadRatesWithTheAllowedForms) {
  ExpectRefused(ParseRate,
                {"", "100", "100M", "10MB", "10mb/s", "10MBps", "0mbit", "1bit",
                 "-1mbit"},
                "such as 100mbit");
}

}  // namespace
}  // namespace nakwin
