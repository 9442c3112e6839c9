#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nakcast/console.h"
#include "nakcast/escape.h"
#include "nakcast/progress.h"
#include "nakcast/reporter.h"
#include "nakcast/roster.h"
#include "nakcast/scratch.h"
#include "nakcast/window_picture.h"

namespace nakwin::nakcast {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Kind = Event::Kind;

TEST(Printable, KeepsTextInAnyScript) {
  EXPECT_EQ(Printable("a\\b é 日本 🙂"), "a\\b é 日本 🙂");
}

TEST(Printable, EscapesControlsAndReordering) {
  EXPECT_EQ(Printable(std::string("\x1b\n\x7f\0", 4)), R"(\x1b\x0a\x7f\x00)");
  EXPECT_EQ(Printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(Printable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
}

TEST(Printable, EscapesInvalidUtf8) {
  EXPECT_EQ(Printable("\x9b\xff\xe6\x97"), R"(\x9b\xff\xe6\x97)");
  EXPECT_EQ(Printable("\xc1\x81"), R"(\xc1\x81)");
  EXPECT_EQ(Printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
  EXPECT_EQ(Printable("\xc3("), R"(\xc3()");
}

TEST(JsonString, CannotBeBrokenOutOf) {
  EXPECT_EQ(JsonString("\"\\\n\xff"), R"("\"\\\\x0a\\xff")");
}

TEST(ShortForms, HaveThreeFigures) {
  EXPECT_EQ(ShortSize(999), "999 B");
  EXPECT_EQ(ShortSize(1456), "1.46 kB");
  EXPECT_EQ(ShortSize(99'960), "100 kB");
  EXPECT_EQ(ShortSize(999'999), "1.00 MB");
  EXPECT_EQ(ShortTime(12'500us), "12.5 ms");
  EXPECT_EQ(ShortTime(200s), "3m20s");
  EXPECT_EQ(ShortTime(7260s), "2h01m");
}

TEST(RateMeter, ForgetsWhatIsLongPast) {
  RateMeter meter;
  EXPECT_EQ(meter.Sample(1s, 1000), 1000);
  meter.Sample(2s, 5000);
  EXPECT_EQ(meter.Sample(5s, 5030), 10);
}

constexpr Progress kHalfWay = {.bytes = 500'000'000,
                               .total = 1'000'000'000,
                               .elapsed = 5s,
                               .bytes_per_second = 1e8,
                               .repaired = 0.01,
                               .receivers = 3};

TEST(ProgressBar, ShowsEverythingOnAnOrdinaryTerminal) {
  EXPECT_EQ(ProgressBar(kHalfWay, 80),
            "[##---] 50%  500 MB of 1.00 GB  100 MB/s  5s left  "
            "1.0% repaired  3 receivers");
}

TEST(ProgressBar, FitsAnyWidth) {
  for (std::size_t columns = 0; columns < 200; ++columns) {
    EXPECT_LE(ProgressBar(kHalfWay, columns).size(), columns);
  }
  EXPECT_EQ(ProgressBar(kHalfWay, 35), "50%  500 MB of 1.00 GB  100 MB/s");
}

TEST(ProgressBar, GuessesNothingWithoutATotalThatHolds) {
  const std::string bare = "20 B  0 B/s  0.0% repaired";
  EXPECT_EQ(ProgressBar({.bytes = 20}, 80), bare);
  EXPECT_EQ(ProgressBar({.bytes = 20, .total = 10}, 80), bare);
}

TEST(WindowPicture, ShowsEachPacketsState) {
  const SenderStatus window = {
      .stable = 2, .delivered = 4, .highest = 10, .missing = {{5, 6}, {9, 9}}};
  EXPECT_EQ(DrawWindow(window, 1, 20, false), "==##!!oo!o");
  EXPECT_EQ(DrawWindow(window, 6, 3, false), "!oo");
  EXPECT_EQ(DrawWindow(window, 11, 3, false), "");
}

TEST(Roster, CountsThoseStillServedAndBlamesTheFirstThatFailed) {
  Roster roster;
  for (const MemberId id : {1U, 2U, 3U}) {
    roster.Apply({.kind = Kind::kReceiverJoined, .peer = id});
  }
  roster.Apply({.kind = Kind::kReceiverConfirmed, .peer = 1});
  roster.Apply({.kind = Kind::kReceiverFailed, .peer = 2, .detail = "full"});
  EXPECT_EQ(roster.active(), 1);
  roster.Apply({.kind = Kind::kReceiverLeft, .peer = 3});
  EXPECT_EQ(roster.active(), 0);
  EXPECT_THAT(roster.Blame().cause,
              testing::MatchesRegex("2 of 3 receivers did not confirm.*full"));
}

TEST(Console, NeitherBlocksNorGrowsWhileNobodyReads) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  File reader = File::Adopt(ends[0], "pipe").value();
  Console console(ends[1]);
  close(ends[1]);
  const std::string line(1000, 'x');
  for (int i = 0; i < 20'000; ++i) console.Print(line);
  console.Print("last");

  std::string printed;
  std::array<char, 65536> buffer{};
  while (!printed.ends_with("last\n")) {
    printed.append(buffer.data(), reader.ReadSome(buffer).value());
  }
  // The write that was blocked, and the backlog behind it.
  EXPECT_LT(printed.size(), 4 * Console::kMostBacklogBytes);
}

TEST(Console, BreaksLinesBetweenWordsOnANarrowTerminal) {
  setenv("TERM", "xterm", 1);
  Terminal terminal(12);
  const File file =
      File::Adopt(open(terminal.path().c_str(), O_WRONLY | O_NOCTTY), "tty")
          .value();
  Console(file.descriptor())
      .PrintWrapped("one two four five a-very-long-word end");
  EXPECT_EQ(terminal.ReadUntil("end\r\n"),
            "one two four\r\n  five\r\n  a-very-long-word\r\n  end\r\n");
}

std::string Reported(const Settings& settings,
                     const std::function<void(Reporter&)>& tell) {
  const ScratchDirectory directory;
  {
    const File log =
        File::Adopt(creat(directory.Path("log").c_str(), 0600), "log").value();
    Console console(log.descriptor());
    tell(*(settings.json ? MakeJsonReporter : MakeTextReporter)(settings,
                                                                console));
  }
  return directory.Read("log");
}

void TellOfFailure(Reporter& reporter) {
  reporter.OnWaiting();
  reporter.OnSummary(
      {.failure = Failure{ExitCode::kPeerFailed, "\x1b[2J\"oops\""},
       .progress = kHalfWay,
       .receivers = {{{.kind = Kind::kReceiverLeft, .peer = 0xab},
                      {.loss = 0.25, .round_trip = 500us}}}});
}

TEST(TextReporter, EndsWithALinePerReceiverAndTheEscapedCause) {
  EXPECT_THAT(
      Reported({}, TellOfFailure),
      testing::EndsWith("(00000000000000ab) left; 25.0% loss, RTT 500 us\n"
                        "nakcast: error: \\x1b[2J\"oops\"\n"));
}

TEST(TextReporter, SaysOnlyTheErrorWhenQuiet) {
  EXPECT_EQ(Reported({.quiet = true}, TellOfFailure),
            "nakcast: error: \\x1b[2J\"oops\"\n");
}

TEST(TextReporter, GivesAdviceOnceAfterAWhile) {
  const auto advice = [](Duration waited) {
    return Reported({}, [waited](Reporter& reporter) {
      reporter.OnStillWaiting(waited);
      reporter.OnStillWaiting(waited);
    });
  };
  EXPECT_EQ(advice(1s), "");
  EXPECT_THAT(advice(4s), testing::MatchesRegex("[^\n]*--group[^\n]*\n"));
}

TEST(TextReporter, PrintsPlainProgressNowAndThen) {
  const std::string log = Reported({.path = "file"}, [](Reporter& reporter) {
    for (int second = 1; second < 10; ++second) {
      Progress progress = kHalfWay;
      progress.elapsed = second * 1s;
      progress.bytes += static_cast<std::uint64_t>(second);
      reporter.OnProgress(progress);
    }
  });
  EXPECT_EQ(log, "nakcast: " + ProgressLine(kHalfWay) + "\n");
}

TEST(JsonReporter, WritesTheDocumentedSummary) {
  const std::string log =
      Reported({.json = true, .quiet = true}, TellOfFailure);
  EXPECT_THAT(log, testing::StartsWith(
                       R"({"event":"summary","bytes":500000000,)"
                       R"("total":1000000000,"seconds":5,)"
                       R"("bytes_per_second":100000000,"repaired":0.01,)"
                       R"("exit_status":6,"error":"\\x1b[2J\"oops\"",)"
                       R"("receivers":[{"event":"receiver_left",)"
                       R"("peer":"00000000000000ab","address":"0.0.0.0",)"));
  EXPECT_THAT(log, HasSubstr(R"("loss":0.25,"round_trip_seconds":0.0005}]})"));
}

}  // namespace
}  // namespace nakwin::nakcast
