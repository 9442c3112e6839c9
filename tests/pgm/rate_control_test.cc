#include "pgm/send/rate_control.h"

#include <chrono>
#include <optional>

#include "gtest/gtest.h"
#include "pgm/send/path.h"

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

// One report every 100 ms, each of 100 more packets and no loss.
Path::Report Report(int number, std::optional<Duration> round_trip) {
  const std::int64_t packets = std::int64_t{100} * number;
  return {.time = TimePoint(number * 100ms),
          .checkpoint = packets,
          .received = packets,
          .round_trip = round_trip};
}

bool ShowsQueue(Path& path, const Path::Report& report) {
  return path.Update(report, {}).value_or(Path::Interval{}).queue;
}

TEST(Path, ARaisedRoundTripIsAQueue) {
  Path path(Report(0, 40ms));
  EXPECT_FALSE(ShowsQueue(path, Report(1, 40ms)));
  EXPECT_TRUE(ShowsQueue(path, Report(2, 50ms)));
}

TEST(Path, AGuessedRoundTripIsNotTheBase) {
  Path path(Report(0, std::nullopt));
  EXPECT_EQ(path.round_trip(), kUnknownRoundTrip);
  EXPECT_FALSE(ShowsQueue(path, Report(1, 40ms)));
  EXPECT_EQ(path.round_trip(), 40ms);
  EXPECT_TRUE(ShowsQueue(path, Report(2, 50ms)));
}

TEST(RateControl, RecoversQuicklyFromALossThatCameWithAStall) {
  RateControl control;
  control.KeepUpWith(20'000);
  control.Judge(1, {.seconds = 4, .sent = 100, .received = 90, .loss = 0.1},
                100);
  EXPECT_LT(control.packets_per_second(), 100);
  for (int interval = 0; interval < 12; ++interval) {
    const double sent = control.packets_per_second() / 10;
    control.Judge(1, {.seconds = 0.1, .sent = sent, .received = sent}, 0);
  }
  EXPECT_GT(control.packets_per_second(), 20'000);
}

}  // namespace
}  // namespace nakwin::pgm
