// Wireshark's PGM dissector as an outside judge of our packets.

#include <chrono>
#include <csignal>
#include <set>
#include <string>

#include "absl/strings/str_split.h"
#include "end_to_end/process.h"
#include "gtest/gtest.h"
#include "lab/lab.h"

namespace nakwin::test {
namespace {

using namespace std::chrono_literals;
using Values = std::set<std::string>;

// A run in which every type of packet and every option is needed.
void Converse(Loop& loop) {
  for (int host = 0; host < 3; ++host) SetLoss(host, 10);
  GroupOptions options;
  options.min_receivers = 1;
  Peer sender = JoinOn(0, loop, options), other = JoinOn(1, loop, options);
  for (std::size_t count = 1; count <= 50; ++count) {
    for (Peer* member : {&sender, &other}) member->Send({{"room for an ack"}});
    for (Peer* member : {&sender, &other}) member->AwaitMessages(count);
  }
  sender.Send(MixedMessages(300));
  EXPECT_EQ(loop.Await(sender.Flush()), ErrorCode());

  // It asks for a long range.
  Peer late = JoinOn(2, loop, options);
  late.AwaitMessages(400);
  sender.AwaitReceivers(2);
  late->Confirm(sender->id(), absl::DataLossError("an odd length"));
  EXPECT_EQ(loop.Await(sender.Finish()), GroupError::kUnconfirmed);
  EXPECT_EQ(loop.Await(other.Leave()), ErrorCode());
  sender->Abort(absl::AbortedError("enough"));
}

// Of all that passes host 0. The lab's /run is its own.
void CaptureConversation() {
  Process dumpcap(
      "exec ip netns exec h0 dumpcap -q -i eth0 -f udp -B 16 -w /run/capture");
  ASSERT_TRUE(dumpcap.Says("File: "));
  Loop loop;
  Converse(loop);
  loop.RunFor(500ms);  // The kernel hands packets over in timed blocks.
  dumpcap.Signal(SIGINT);
  ASSERT_TRUE(dumpcap.Exits(0));
}

// The distinct lines of output.
Values Tshark(const std::string& arguments) {
  return absl::StrSplit(
      Shell("tshark -n -r /run/capture -d udp.port==1-65535,pgm " + arguments),
      '\n', absl::SkipWhitespace());
}

TEST(Wireshark, DecodesEveryPacketTypeAndOptionAndFindsNoFault) {
  if (RanInLab(3)) return;
  ASSERT_NO_FATAL_FAILURE(CaptureConversation());

  // Each packet's type, whether its checksum is good, and any complaint. An
  // SPMR is a bare header, which Wireshark does not take for PGM.
  EXPECT_EQ(Tshark("-Y 'pgm || udp.length != 24 || udp.payload[4] != 0c' "
                   "-T fields -E occurrence=l -E separator=: -e pgm.hdr.type "
                   "-e pgm.hdr.cksum.status -e _ws.malformed "
                   "-e _ws.expert.message"),
            (Values{"0x00:1::", "0x04:1::", "0x05:1::", "0x08:1::", "0x0a:1::",
                    "0x0d:1::"}));
  EXPECT_EQ(Tshark("-Y '!pgm' -T fields -e udp.length"), Values{"24"});
  // Options that it does not know have no field.
  EXPECT_EQ(Tshark("-O pgm | sed -n 's/^ *Option: \\([^,]*\\),.*/\\1/p'"),
            (Values{"NakList", "Fin", "Unknown (0x60)", "Unknown (0x61)",
                    "Unknown (0x62)", "Unknown (0x63)", "Unknown (0x64)"}));
}

}  // namespace
}  // namespace nakwin::test
