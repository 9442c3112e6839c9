// nakcast between hosts. Each suite runs inside tools/lab, with the hosts and
// the loss that CMakeLists.txt gives it.

#include <csignal>
#include <string>
#include <vector>

#include "end_to_end/nakcast_fixture.h"
#include "gtest/gtest.h"

namespace nakwin {
namespace {

std::string CopyOn(int host) { return "copy" + std::to_string(host); }

class NakcastLab : public NakcastFixture {
 protected:
  // From h0 to a receiver on each of `hosts`, which start before or after it.
  void ExpectCopies(const std::string& data, const std::vector<int>& hosts,
                    const std::string& flags = "", bool sender_first = false) {
    SCOPED_TRACE(std::to_string(data.size()) + " bytes");
    Write("data", data);
    const std::string send =
        "send data --receivers " + std::to_string(hosts.size()) + " " + flags;
    std::vector<Process*> processes;
    const auto start = [&](int host, const std::string& script) {
      processes.push_back(&StartOn(host, script));
      EXPECT_TRUE(processes.back()->Says("waiting"));
    };
    if (sender_first) start(0, send);
    for (int i = 0; i < std::ssize(hosts); ++i) {
      std::filesystem::remove(Path(CopyOn(i)));
      start(hosts[static_cast<std::size_t>(i)], "recv --output " + CopyOn(i));
    }
    if (!sender_first) start(0, send);
    for (Process* process : processes) ASSERT_TRUE(process->Exits(0));
    for (int i = 0; i < std::ssize(hosts); ++i) {
      EXPECT_TRUE(Holds(CopyOn(i), data));
    }
  }
};

using NakcastLabFiles = NakcastLab;
using NakcastLabCrowd = NakcastLab;

TEST_F(NakcastLabFiles, OfEverySizeReachThreeHosts) {
  // A packet carries 1,446 bytes, of which a message's framing takes 10.
  for (const std::size_t size :
       {0U, 1U, 1436U, 1437U, 1446U, 1447U, 12'000'000U}) {
    ExpectCopies(RandomBytes(size), {1, 2, 3});
  }
}

TEST_F(NakcastLabFiles, CrossTheWrapOfPacketNumbers) {
  ExpectCopies(RandomBytes(2'000'000), {1, 2, 3}, "--first-seqno 4294967000");
}

TEST_F(NakcastLabFiles, ReachTheSendersOwnHostInEitherStartOrder) {
  for (const bool sender_first : {false, true}) {
    ExpectCopies(RandomBytes(2'000'000), {0, 0, 1}, "", sender_first);
  }
}

TEST_F(NakcastLabFiles, OfLinesArriveInOrder) {
  const std::string lines = NumberedLines("line ", 300'000);
  Write("data", lines);
  Process& receiver = StartOn(1, "recv --lines > copy");
  EXPECT_TRUE(StartOn(0, "send --lines data").Exits(0));
  EXPECT_TRUE(receiver.Exits(0));
  EXPECT_TRUE(Holds("copy", lines));
}

TEST_F(NakcastLabCrowd, ThirtyTwoHostsGetAFileWhole) {
  std::vector<int> hosts;
  for (int host = 1; host <= 32; ++host) hosts.push_back(host);
  ExpectCopies(RandomBytes(3'000'000), hosts);
}

// Hosts 1 to 3 have begun to receive a file that takes a second or more.
class NakcastLabFaults : public NakcastLab {
 protected:
  void Begin(const std::string& flags = "") {
    Write("data", data_);
    processes_ = {&StartOn(0, "send --receivers 3 --rate 5MB/s data" + flags),
                  &StartOn(1, "recv > copy1" + flags),
                  &StartOn(2, "recv --output copy2" + flags),
                  &StartOn(3, "recv --output small/copy3" + flags)};
    ASSERT_TRUE(Eventually([this] { return !Read("copy1").empty(); }));
  }

  void ExpectTheFirstTwoToFinish() {
    for (const int host : {1, 2}) {
      EXPECT_TRUE(On(host).Exits(0));
      EXPECT_TRUE(Holds(CopyOn(host), data_));
    }
  }

  void SetUp() override { std::filesystem::create_directory(Path("small")); }
  Process& On(int host) { return *processes_[static_cast<std::size_t>(host)]; }

 private:
  std::string data_ = RandomBytes(5'000'000);
  std::vector<Process*> processes_;
};

TEST_F(NakcastLabFaults, AKilledReceiverIsNamedByItsAddress) {
  Begin(kShortTimeout);
  On(3).Signal(SIGKILL);
  ExpectTheFirstTwoToFinish();
  EXPECT_TRUE(On(0).Exits(6, "error: 1 of 3 .*10.77.0.4"));
  EXPECT_TRUE(std::filesystem::is_empty(Path("small")));
}

TEST_F(NakcastLabFaults, AKilledSenderFailsEveryReceiver) {
  Begin(kShortTimeout);
  On(0).Signal(SIGKILL);
  for (const int host : {1, 2, 3}) {
    EXPECT_TRUE(On(host).Exits(6, "10.77.0.1 .*fell silent"));
  }
  EXPECT_FALSE(Names().contains("copy2"));
}

TEST_F(NakcastLabFaults, AnInterruptedSenderSaysWhyDespiteItsBacklog) {
  Begin(" --window 32MiB");
  On(0).Signal(SIGINT);
  for (const int host : {1, 2, 3})
    EXPECT_TRUE(On(host).Exits(6, "interrupted"));
}

TEST_F(NakcastLabFaults, AFullDiskIsNamedAtBothEnds) {
  ASSERT_TRUE(Start("mount -t tmpfs -o size=1m small small").Exits(0));
  Begin();
  EXPECT_TRUE(On(3).Exits(3, "No space left"));
  ExpectTheFirstTwoToFinish();
  EXPECT_TRUE(On(0).Exits(6, "error: .*10.77.0.4.*No space left"));
  EXPECT_TRUE(std::filesystem::is_empty(Path("small")));
  EXPECT_TRUE(Start("umount small").Exits(0));
}

TEST_F(NakcastLabFaults, TheDefaultInterfacePointsToTheOthers) {
  EXPECT_TRUE(
      StartOn(1, "nakcast recv --max-wait 0")
          .Exits(5, "this host only.*--interface eth0 \\(10.77.0.2\\)"));
}

TEST_F(NakcastLabFaults, AnInterfaceThatGoesDownIsNamed) {
  Begin(std::string(kShortTimeout));
  ASSERT_TRUE(Start("ip -netns h0 link set eth0 down").Exits(0));
  EXPECT_TRUE(On(0).Exits(4, "eth0.*usable.*lo"));
  EXPECT_TRUE(StartOn(0, "send data").Exits(2, "eth0.*down.*usable.*lo"));
  EXPECT_TRUE(Start("ip -netns h0 link set eth0 up").Exits(0));
}

}  // namespace
}  // namespace nakwin
