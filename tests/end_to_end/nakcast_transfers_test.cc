// What nakcast does when all goes well, on loopback.

#include <string>

#include "end_to_end/nakcast_fixture.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace nakwin {
namespace {

using testing::HasSubstr;
using Nakcast = NakcastFixture;

TEST_F(Nakcast, TheReceiverMayStartFirst) {
  const std::string data = RandomBytes(3'000'000);
  Write("data", data);
  Process& receiver = StartWaiting("recv --output copy");
  EXPECT_TRUE(
      Start("send data").Exits(0, "sent 3.00 MB.*receiver .* confirmed"));
  EXPECT_TRUE(Holds("copy", data));
  EXPECT_TRUE(receiver.Exits(0, "this host only.*received 3.00 MB"));
}

TEST_F(Nakcast, TheSenderMayStartFirstAndWaitsForAll) {
  Write("data", "x");
  Process& sender = StartWaiting("send --receivers 2 data");
  Process& first = Start("recv --output first");
  ASSERT_TRUE(sender.Says("joined"));
  EXPECT_TRUE(Start("recv > second").Exits(0));
  EXPECT_TRUE(first.Exits(0));
  EXPECT_TRUE(sender.Exits(0, "confirmed.*confirmed"));
  EXPECT_TRUE(Holds("first", "x"));
  EXPECT_TRUE(Holds("second", "x"));
}

TEST_F(Nakcast, AnEmptyInputMakesAnEmptyFile) {
  Process& receiver = Start("recv --output copy");
  EXPECT_TRUE(Start("send /dev/null").Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", ""));
}

TEST_F(Nakcast, NamedPipesWorkAtBothEnds) {
  const std::string data = RandomBytes(3'000'000);
  Write("data", data);
  ASSERT_TRUE(Start("mkfifo in out").Exits(0));
  Process& pipes = Start("cat data > in & cat out > copy");
  Process& receiver = Start("recv --output out");
  EXPECT_TRUE(Start("send in").Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(pipes.Exits(0));
  EXPECT_TRUE(Holds("copy", data));
  EXPECT_TRUE(std::filesystem::is_fifo(Path("out")));
}

TEST_F(Nakcast, SlowInputLeavesAsItComes) {
  Process& receiver = Start("recv > copy");
  Process& sender = Start("send");
  sender.Feed("a");
  EXPECT_TRUE(ComesToHold("copy", "a"));
  sender.Feed("b");
  EXPECT_TRUE(ComesToHold("copy", "ab"));
  sender.EndInput();
  EXPECT_TRUE(sender.Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
}

TEST_F(Nakcast, CrossesTheWrapOfPacketNumbers) {
  const std::string data = RandomBytes(2'000'000);
  Write("data", data);
  Process& receiver = Start("recv --output copy");
  EXPECT_TRUE(Start("send --first-seqno 4294967000 data").Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", data));
}

TEST_F(Nakcast, TheSendersMemoryDoesNotGrowWithTheFile) {
  const auto peak_kilobytes = [this](const std::string& size) {
    EXPECT_TRUE(Start("truncate -s " + size + " data").Exits(0));
    Process& receiver = Start("recv > /dev/null");
    Process& sender = Start("send --window 1MB data");
    EXPECT_TRUE(sender.Exits(0));
    EXPECT_TRUE(receiver.Exits(0));
    return sender.peak_kilobytes();
  };
  const std::int64_t small = peak_kilobytes("4M");
  EXPECT_LT(peak_kilobytes("128M"), small + 32'000);
}

TEST_F(Nakcast, AReceiverOfAFileFollowsOneSender) {
  Process& receiver = Start("recv > copy");
  Process& first = Start("send");
  first.Feed("first");
  ASSERT_TRUE(ComesToHold("copy", "first"));
  EXPECT_TRUE(Start("send --max-wait 300ms <<< second").Exits(5));
  first.EndInput();
  EXPECT_TRUE(first.Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", "first"));
}

TEST_F(Nakcast, LinesArriveWholeWhateverTheirLength) {
  const std::string lines = NumberedLines("", 100'000) + "\n\r\n" +
                            std::string(1'000'000, 'x') + "\nunended";
  Write("data", lines);
  Process& receiver = Start("recv --lines --window 256kB --output copy");
  EXPECT_TRUE(Start("send --lines --window 256kB data").Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", lines + "\n"));
}

TEST_F(Nakcast, LinesOfEverySenderArePrintedUntilAllHaveEnded) {
  Process& receiver = Start("recv --lines > copy");
  Process& slow = Start("send --lines");
  slow.Feed("one\n");
  ASSERT_TRUE(ComesToHold("copy", "one\n"));
  EXPECT_TRUE(Start("send --lines <<< two").Exits(0));
  slow.Feed("three\n");
  slow.EndInput();
  EXPECT_TRUE(slow.Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", "one\ntwo\nthree\n"));
}

TEST_F(Nakcast, AReceiverOfLinesCanStayForSendersToCome) {
  Process& receiver = Start("recv --lines --senders 2 > copy");
  EXPECT_TRUE(Start("send --lines <<< one").Exits(0));
  EXPECT_TRUE(Start("send --lines <<< two").Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", "one\ntwo\n"));
}

TEST_F(Nakcast, ALingeringSenderServesAReceiverThatComesAfterTheEnd) {
  Process& sender = Start("send --lines --receivers 0 --linger 1h <<< late");
  ASSERT_TRUE(sender.Says("sending"));
  EXPECT_TRUE(Start("recv --lines > copy").Exits(0));
  EXPECT_TRUE(Holds("copy", "late\n"));
  EXPECT_TRUE(sender.IsRunning());
}

TEST_F(Nakcast, JsonIsAllThatScriptsSee) {
  Process& receiver = Start("recv --json > copy");
  Process& sender = Start("send --json < /dev/null");
  const std::string summary =
      R"("event":"summary".*"exit_status":0,"xxh3":"2d06800538d394c2")";
  EXPECT_TRUE(sender.Exits(0, "receiver_joined.*" + summary + ".*confirmed"));
  EXPECT_TRUE(receiver.Exits(0, "waiting.*sender_finished.*" + summary));
  EXPECT_THAT(sender.log() + receiver.log(),
              testing::MatchesRegex("(\\{\"event\":[^\n]*\\}\n)+"));
}

TEST_F(Nakcast, ATerminalGetsABarAndALogDoesNot) {
  nakcast::Terminal terminal;
  Write("data", RandomBytes(500'000));
  Process& receiver = Start("recv > copy");
  Process& sender =
      Start("TERM=xterm send --rate 1MB/s data 2<> " + terminal.path());
  EXPECT_THAT(terminal.ReadUntil("confirmed"),
              testing::ContainsRegex("\\[[#-]+\\] +[0-9]+%.* of 500 kB"));
  EXPECT_TRUE(sender.Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_THAT(receiver.log(), testing::Not(HasSubstr("\x1b")));
}

TEST_F(Nakcast, ClosedStandardErrorDoesNotLeakIntoTheFile) {
  Process& receiver = Start("recv --output copy <&- >&- 2>&-");
  EXPECT_TRUE(Start("send <<< data").Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", "data\n"));
}

TEST_F(Nakcast, TheDemoRepairsAndVerifiesAtEveryReceiver) {
  Write("data", RandomBytes(3'000'000));
  EXPECT_TRUE(Start("nakcast demo data")
                  .Exits(0,
                         "3.00 MB in .*/s.*\n(receiver .: [1-9][0-9]* gaps, "
                         "[1-9][^\n]* verified\n){3}"));
}

}  // namespace
}  // namespace nakwin
