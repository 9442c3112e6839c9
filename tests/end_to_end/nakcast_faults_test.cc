// What nakcast does when peers, files or people fail it, on loopback.

#include <chrono>
#include <csignal>
#include <set>
#include <string>
#include <thread>

#include "end_to_end/nakcast_fixture.h"
#include "gtest/gtest.h"

namespace nakwin {
namespace {

using NakcastFaults = NakcastFixture;

// Reads nothing until the file `open` exists.
constexpr char kGate[] = " | { until [ -e open ]; do sleep 0.02; done; cat; } ";

TEST_F(NakcastFaults, BadArgumentsFailBeforeAnyWait) {
  EXPECT_TRUE(Start("send --ttl 300").Exits(2, "--ttl.*0 to 255"));
  EXPECT_TRUE(Start("recv --interface nowhere0").Exits(2, "nowhere0.*lo \\("));
  EXPECT_TRUE(Start("recv --group nonsense").Exits(2, "group.*224.0.0.0"));
  EXPECT_TRUE(Start("send missing").Exits(3, "No such file.*missing"));
  EXPECT_TRUE(Start("send .").Exits(3, "Is a directory"));
  EXPECT_TRUE(Start("recv --json --output a/b").Exits(3, R"("error":.*a/b)"));
}

TEST_F(NakcastFaults, AWaitInVainEndsAndTakesNothingFromThePipe) {
  EXPECT_TRUE(Start("recv --max-wait 50ms --output copy").Exits(5, "a sender"));
  EXPECT_TRUE(Names().empty());
  EXPECT_TRUE(Start("echo kept | { (send --max-wait 50ms); status=$?;"
                    " cat > rest; exit $status; }")
                  .Exits(5, "1 receiver"));
  EXPECT_TRUE(Holds("rest", "kept\n"));
}

TEST_F(NakcastFaults, ThoseWhoCameAreToldThatTheOthersDidNot) {
  Process& receiver = StartWaiting("recv --output copy");
  EXPECT_TRUE(Start("send --receivers 2 --max-wait 500ms").Exits(5));
  EXPECT_TRUE(receiver.Exits(6, "in vain for 2 receivers"));
}

TEST_F(NakcastFaults, AFullDiskStopsEvenAnEndlessSender) {
  Process& receiver = Start("recv --output /dev/full");
  EXPECT_TRUE(Start("send /dev/zero").Exits(6, "error: .*No space left"));
  EXPECT_TRUE(receiver.Exits(3, "No space left.*/dev/full"));
}

TEST_F(NakcastFaults, AFailedWriteSparesTheOldFileAndTheOtherReceivers) {
  const std::string data = RandomBytes(3'000'000);
  Write("data", data);
  Write("old", "precious");
  Process& limited = Start("ulimit -f 100; recv --output old");
  Process& healthy = Start("recv --output copy");
  EXPECT_TRUE(Start("send --receivers 2 data").Exits(6, "1 of 2 .*too large"));
  EXPECT_TRUE(limited.Exits(3, "File too large"));
  EXPECT_TRUE(healthy.Exits(0));
  EXPECT_TRUE(Holds("copy", data));
  EXPECT_TRUE(Holds("old", "precious"));
  EXPECT_EQ(Names(), (std::set<std::string>{"copy", "data", "old"}));
}

TEST_F(NakcastFaults, TheSenderHearsOfSuccessOnlyOnceTheFileHasItsName) {
  Process& receiver = StartWaiting("recv --output copy");
  std::filesystem::create_directory(Path("copy"));
  EXPECT_TRUE(Start("send <<< data").Exits(6, "Is a directory"));
  EXPECT_TRUE(receiver.Exits(3, "Is a directory"));
}

TEST_F(NakcastFaults, AClosedPipeIsNamedAtBothEnds) {
  Process& receiver = Start("recv | head -c 1 > copy");
  EXPECT_TRUE(Start("send /dev/zero").Exits(6, "Broken pipe"));
  EXPECT_TRUE(receiver.Exits(3, "Broken pipe"));
}

TEST_F(NakcastFaults, AReadErrorIsNamedAtBothEndsWithItsTextEscaped) {
  // A process's memory is not mapped at offset zero.
  std::filesystem::create_symlink("/proc/self/mem", Path("bad\x1b[2J"));
  const std::string cause = R"(Input/output error \(reading bad\\x1b\[2J\))";
  Process& receiver = Start("recv --output copy");
  EXPECT_TRUE(Start("send bad*").Exits(3, cause));
  EXPECT_TRUE(receiver.Exits(6, cause));
  EXPECT_FALSE(Names().contains("copy"));
}

TEST_F(NakcastFaults, AnEndlessLineIsRefused) {
  Process& receiver = Start("recv --lines");
  EXPECT_TRUE(Start("send --lines /dev/zero").Exits(3, "line is longer"));
  EXPECT_TRUE(receiver.Exits(6, "line is longer"));
}

TEST_F(NakcastFaults, MixingUpFilesAndLinesIsExplained) {
  Process& wants_file = Start("recv > copy");
  EXPECT_TRUE(Start("send --lines <<< data").Exits(6, "use --lines"));
  EXPECT_TRUE(wants_file.Exits(7, "use --lines"));
  Process& wants_lines = Start("recv --lines >> copy");
  EXPECT_TRUE(Start("send <<< data").Exits(6, "without --lines"));
  EXPECT_TRUE(wants_lines.Exits(7, "without --lines"));
  EXPECT_TRUE(Holds("copy", ""));
}

TEST_F(NakcastFaults, OutputThatBlocksBeyondTheTimeoutLosesNothing) {
  const std::string data = RandomBytes(8'000'000);
  Write("data", data);
  const std::string flags = std::string(kShortTimeout) + "--window 256kB ";
  Process& receiver = Start("recv" + flags + kGate + "> copy");
  Process& sender = Start("send" + flags + "data");
  ASSERT_TRUE(sender.Says("joined"));
  std::this_thread::sleep_for(std::chrono::seconds(2));
  EXPECT_TRUE(sender.IsRunning());
  Write("open", "");
  EXPECT_TRUE(sender.Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", data));
}

TEST_F(NakcastFaults, AnEvictionIsToldAtBothEnds) {
  const std::string data = RandomBytes(8'000'000);
  Write("data", data);
  Process& slow = Start(std::string("recv --window 256kB") + kGate + "> part");
  Process& fast = Start("recv --output copy");
  EXPECT_TRUE(Start("send --receivers 2 --window 256kB --evict-after 1s data")
                  .Exits(6, "1 of 2 .*too slow"));
  EXPECT_TRUE(fast.Exits(0));
  EXPECT_TRUE(Holds("copy", data));
  Write("open", "");
  EXPECT_TRUE(slow.Exits(6, "evicted us"));
}

TEST_F(NakcastFaults, ASignalEndsAReceiverWhoseOutputIsBlocked) {
  ASSERT_TRUE(Start("mkfifo unread").Exits(0));
  Process& receiver = Start("recv 1<> unread");
  Process& sender = Start("send --json /dev/zero");
  ASSERT_TRUE(sender.Says("progress"));
  receiver.Signal(SIGINT);
  EXPECT_TRUE(receiver.Exits(128 + SIGINT));
  EXPECT_TRUE(sender.Exits(6, "interrupted"));
}

// Two receivers that have the start of a stream. The sender's input is open.
class NakcastMidStream : public NakcastFixture {
 protected:
  void Begin(const std::string& flags = "") {
    Write("old", "precious");
    to_file_ = &Start("recv --output old " + flags);
    to_pipe_ = &Start("recv > copy " + flags);
    sender_ = &Start("send --receivers 2 --window 256kB " + flags);
    Send(NumberedLines("early ", 200'000));
    ASSERT_TRUE(ComesToHold("copy", sent_));
  }

  void Send(const std::string& data) {
    sender_->Feed(data);
    sent_ += data;
  }

  void ExpectNoTraceOfTheFile() {
    EXPECT_TRUE(Holds("old", "precious"));
    EXPECT_EQ(Names(), (std::set<std::string>{"copy", "old"}));
  }

  void ExpectThePipeToFinish() {
    Send("last\n");
    sender_->EndInput();
    EXPECT_TRUE(to_pipe_->Exits(0));
    EXPECT_TRUE(Holds("copy", sent_));
  }

  Process& to_file() { return *to_file_; }
  Process& to_pipe() { return *to_pipe_; }
  Process& sender() { return *sender_; }

 private:
  Process* to_file_ = nullptr;
  Process* to_pipe_ = nullptr;
  Process* sender_ = nullptr;
  std::string sent_;
};

TEST_F(NakcastMidStream, APausedReceiverLosesNothing) {
  Begin();
  to_file().Signal(SIGSTOP);
  const std::jthread resume([this] {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    to_file().Signal(SIGCONT);
  });
  Send(RandomBytes(8'000'000));
  ExpectThePipeToFinish();
  EXPECT_TRUE(sender().Exits(0));
  EXPECT_TRUE(Holds("old", Read("copy")));
}

TEST_F(NakcastMidStream, AKilledReceiverIsNamedAndTheOtherFinishes) {
  Begin(kShortTimeout);
  to_file().Signal(SIGKILL);
  ExpectThePipeToFinish();
  EXPECT_TRUE(sender().Exits(6, "error: 1 of 2 .*127.0.0.1.*silent"));
  ExpectNoTraceOfTheFile();
}

TEST_F(NakcastMidStream, AKilledSenderFailsEveryReceiver) {
  Begin(kShortTimeout);
  sender().Signal(SIGKILL);
  EXPECT_TRUE(to_file().Exits(6, "fell silent"));
  EXPECT_TRUE(to_pipe().Exits(6, "fell silent"));
  ExpectNoTraceOfTheFile();
}

TEST_F(NakcastMidStream, AnInterruptedReceiverSaysSo) {
  Begin();
  to_file().Signal(SIGHUP);
  EXPECT_TRUE(to_file().Exits(128 + SIGHUP));
  ExpectThePipeToFinish();
  EXPECT_TRUE(sender().Exits(6, "interrupted by signal 1 "));
  ExpectNoTraceOfTheFile();
}

TEST_F(NakcastMidStream, AnInterruptedSenderSaysSo) {
  Begin();
  sender().Signal(SIGTERM);
  EXPECT_TRUE(sender().Exits(128 + SIGTERM));
  EXPECT_TRUE(to_file().Exits(6, "interrupted by signal 15"));
  EXPECT_TRUE(to_pipe().Exits(6, "interrupted by signal 15"));
  ExpectNoTraceOfTheFile();
}

TEST_F(NakcastMidStream, AnInterruptedSenderOfLinesSaysSo) {
  Begin("--lines");
  sender().Signal(SIGINT);
  EXPECT_TRUE(to_file().Exits(6, "interrupted"));
  EXPECT_TRUE(to_pipe().Exits(6, "interrupted"));
  ExpectNoTraceOfTheFile();
}

TEST_F(NakcastMidStream, ALateReceiverOfAFileSaysSoAndFails) {
  Begin();
  EXPECT_TRUE(Start("recv --output late").Exits(7, "too late"));
  EXPECT_FALSE(Names().contains("late"));
  ExpectThePipeToFinish();
  EXPECT_TRUE(sender().Exits(6, "1 of 3 .*too late"));
}

TEST_F(NakcastMidStream, ALateReceiverOfLinesPrintsTheRestAndThenFails) {
  Begin("--lines");
  Process& late = Start("recv --lines > late");
  ASSERT_TRUE(late.Says("warning: joined too late"));
  ExpectThePipeToFinish();
  EXPECT_TRUE(late.Exits(7));
  const std::string rest = Read("late");
  EXPECT_TRUE(rest.ends_with("last\n") && Read("copy").ends_with("\n" + rest));
}

}  // namespace
}  // namespace nakwin
