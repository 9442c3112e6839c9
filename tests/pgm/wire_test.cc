// The packet codec and the message framing, byte by byte.

#include <boost/algorithm/hex.hpp>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "nakwin/backoff.h"
#include "pgm/receive/reassembler.h"
#include "pgm/send/packetizer.h"
#include "pgm/wire/checksum.h"
#include "pgm/wire/packet.h"

namespace nakwin::pgm {
namespace {

using Strings = std::vector<std::string>;

std::string Hex(const std::string& digits) {
  return boost::algorithm::unhex(digits);
}

std::string Write(const Packet& packet) {
  std::vector<std::byte> buffer(kMaxControlPacketSize + packet.payload.size());
  return std::string(AsText(WritePacket(packet, buffer.data())));
}

std::string WithoutChecksum(std::string packet) {
  return packet.replace(6, 2, 2, '\0');
}

TEST(Checksum, MatchesTheExampleOfRfc1071) {
  EXPECT_EQ(Checksum(AsBytes(Hex("0001f203f4f5f6f7"))), 0x220d);
}

TEST(Checksum, MatchesAPlainSumAtEveryLength) {
  BackoffRandom random(1);
  std::string bytes(65535, '\xff');
  for (std::size_t i = 0; i < 200; ++i) bytes[i] = static_cast<char>(random());
  std::uint32_t sum = 0;
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    sum += static_cast<std::uint32_t>(static_cast<std::uint8_t>(bytes[size - 1])
                                      << (size % 2 * 8));
    sum = (sum & 0xffff) + (sum >> 16);
    if (size < 300 || size > 65500) {
      ASSERT_EQ(Checksum(AsBytes(bytes).first(size)), 0xffff - sum) << size;
    }
  }
}

TEST(Packet, NakSwapsThePortsAndListsItsSeqnos) {
  const Packet nak{.type = PacketType::kNak,
                   .source = 0x010203040506aaaa,
                   .group_port = 0x1d4c,
                   .source_address = {{10, 0, 0, 1}},
                   .group_address = {{239, 1, 2, 3}},
                   .ranges = {{5, 6}, {9, 9}}};
  EXPECT_EQ(WithoutChecksum(Write(nak)),
            Hex("1d4caaaa080300000102030405060000"
                "00000005000100000a00000100010000ef010203"
                "00040010820c00000000000600000009"));
  EXPECT_EQ(ParsePacket(AsBytes(Write(nak)))->ranges, nak.ranges);
}

TEST(Packet, EveryPrivateOptionSurvivesTheWire) {
  const Packet spm{
      .source = 7,
      .seqno = 1,
      .trail = 2,
      .lead = 3,
      .end = true,
      .status = SourceStatus{true, false, true, 1, 2, 3, WireDuration(4),
                             WireDuration(5), 6, 7, 8, 9, 10},
      .notices = {{1, Notice::Kind::kEvicted},
                  {2, Notice::Kind::kVerdictHeard}},
      .acks = {{1, 2, Verdict::kFailed, true, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
      .reason = "disk full"};
  const std::string bytes = Write(spm);
  const Packet parsed = ParsePacket(AsBytes(bytes)).value();
  EXPECT_TRUE(parsed.end);
  EXPECT_EQ(parsed.status, spm.status);
  EXPECT_EQ(parsed.notices, spm.notices);
  EXPECT_EQ(parsed.acks, spm.acks);
  EXPECT_EQ(parsed.reason, spm.reason);
}

TEST(Packet, TheLargestSpmFitsTheSmallestMtu) {
  const std::string reason(1000, 'x');
  Packet spm{.end = true, .status = SourceStatus{}, .reason = reason};
  spm.notices.resize(kMaxNotices);
  EXPECT_LE(Write(spm).size(), kMaxControlPacketSize);
}

TEST(Packet, AnotherVersionsOptionIsSkipped) {
  std::string spm = WithoutChecksum(Write({.status = SourceStatus{}}));
  spm.replace(spm.find("NW\1"), 3, "NW\2");
  EXPECT_FALSE(ParsePacket(AsBytes(spm)).value().status);
}

TEST(Packet, EveryTruncationAndEveryFlippedBitIsRefused) {
  const std::string data = Write({.type = PacketType::kData,
                                  .payload = AsBytes(Hex("000003006869")),
                                  .acks = {Ack{}}});
  ASSERT_TRUE(ParsePacket(AsBytes(data)));
  for (std::size_t i = 0; i < data.size(); ++i) {
    EXPECT_FALSE(ParsePacket(AsBytes(data).first(i))) << i;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = data;
      damaged[i] = static_cast<char>(damaged[i] ^ 1 << bit);
      EXPECT_FALSE(ParsePacket(AsBytes(damaged))) << i;
    }
  }
  EXPECT_FALSE(ParsePacket(AsBytes(WithoutChecksum(data))));
}

TEST(Packet, OptionsWithoutALengthOrAnEndAreRefused) {
  const std::string spm = WithoutChecksum(Write({.end = true}));
  const std::string body = spm.substr(0, spm.size() - 4);
  EXPECT_TRUE(ParsePacket(AsBytes(body + Hex("8e040000"))));
  for (const char* option : {"8e000000", "0e040000", "8e080000"}) {
    EXPECT_FALSE(ParsePacket(AsBytes(body + Hex(option)))) << option;
  }
}

TEST(Packet, VeryManyGapsFitDatagramsOldestFirst) {
  for (const bool use_ranges : {false, true}) {
    std::vector<SeqRange> gaps;
    for (Seqno seqno = 0; seqno < 100'000; seqno += 2)
      gaps.push_back({seqno, seqno});
    gaps.push_back({100'000, 100'999});
    std::uint32_t next = 0;
    Packet nak{.type = PacketType::kNak, .acks = {Ack{}}};
    for (std::span<SeqRange> rest = gaps; !rest.empty();) {
      TakeRanges(rest, use_ranges, nak);
      const std::string bytes = Write(nak);
      ASSERT_LE(bytes.size(), kMaxControlPacketSize);
      const Packet parsed = ParsePacket(AsBytes(bytes)).value();
      for (const WireRange& range : parsed.ranges) {
        ASSERT_EQ(range.first, next);
        next = range.last + (range.last < 100'000 ? 2 : 1);
      }
    }
    EXPECT_EQ(next, 101'000);
  }
}

Strings Payloads(const std::vector<Strings>& messages,
                 std::size_t packet_size) {
  PacketArena arena;
  Packetizer packetizer(arena, packet_size);
  for (const Strings& message : messages) {
    std::vector<Bytes> parts;
    for (const std::string& part : message) parts.push_back(AsBytes(part));
    packetizer.Append(parts);
  }
  Strings payloads;
  while (packetizer.size() > 0)
    payloads.emplace_back(
        AsText(packetizer.Pop().bytes().subspan(kDataHeaderSize)));
  return payloads;
}

std::vector<Strings> Take(Reassembler& reassembler) {
  std::vector<Strings> messages;
  Batch batch;
  reassembler.Take(batch);
  for (const Message& message : batch) {
    messages.emplace_back();
    for (const Bytes part : message.parts())
      messages.back().emplace_back(AsText(part));
  }
  EXPECT_EQ(batch.size(), messages.size());
  return messages;
}

TEST(Framing, IsZeroMqs) {
  EXPECT_EQ(Payloads({{"hi"}}, 1472), Strings{Hex("000003006869")});
  EXPECT_EQ(Payloads({{"a", "", "bc"}}, 1472),
            Strings{Hex("0000020161010103006263")});
  EXPECT_EQ(Payloads({{std::string(254, 'x')}}, 1472).front().substr(0, 12),
            Hex("0000ff00000000000000ff00"));
}

TEST(Framing, FramesMayBeSplitAnywhere) {
  const std::vector<Strings> messages = {
      {""}, {std::string(253, 'a')}, {"b", std::string(254, 'c'), ""}, {"d"}};
  for (std::size_t room = 1; room < 40; ++room) {
    Reassembler reassembler(1, 1000);
    std::vector<Strings> received;
    for (const std::string& payload :
         Payloads(messages, kDataHeaderSize + kMessageOffsetSize + room)) {
      ASSERT_EQ(reassembler.Append(AsBytes(payload)), Event::Cause::kNone);
      for (const Strings& message : Take(reassembler))
        received.push_back(message);
    }
    ASSERT_EQ(received, messages) << room;
  }
}

TEST(Framing, AJoinerSkipsToTheNextWholeMessage) {
  const Strings payloads =
      Payloads({{std::string(150, 'a'), "later part"}, {"next"}}, 100);
  Reassembler reassembler(1, 1000);
  for (const std::string& payload : std::span(payloads).subspan(1))
    reassembler.Append(AsBytes(payload));
  EXPECT_EQ(Take(reassembler), std::vector<Strings>{{"next"}});
}

TEST(Framing, BadLengthsAndOffsetsAreNamed) {
  const auto append = [](const std::string& payload) {
    return Reassembler(1, 25).Append(AsBytes(Hex(payload)));
  };
  EXPECT_EQ(append("00000000"), Event::Cause::kMalformed);
  EXPECT_EQ(append("00090300"), Event::Cause::kMalformed);
  EXPECT_EQ(append("0000ffffffffffffffffff00"), Event::Cause::kTooLarge);
  EXPECT_EQ(append("00000101010101010101"), Event::Cause::kTooLarge);
}

}  // namespace
}  // namespace nakwin::pgm
