#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nakcast/message_cutter.h"
#include "nakcast/stream_format.h"

namespace nakwin::nakcast {
namespace {

using Strings = std::vector<std::string>;
using testing::HasSubstr;

Strings Cut(bool lines, const Strings& chunks) {
  MessageCutter cutter(lines);
  Strings messages;
  for (const std::string& chunk : chunks) {
    cutter.Feed(chunk);
    while (const auto message = cutter.Next()) messages.emplace_back(*message);
  }
  return messages;
}

TEST(MessageCutter, CutsAFileIntoPiecesAndHoldsNothingBack) {
  const std::string piece(MessageCutter::kPieceSize, '\n');
  EXPECT_EQ(Cut(false, {piece + "a", "b", ""}), (Strings{piece, "a", "b"}));
}

TEST(MessageCutter, KeepsEmptyLinesAndCarriageReturns) {
  EXPECT_EQ(Cut(true, {"a\n\nb\r\n", ""}), (Strings{"a", "", "b\r"}));
}

TEST(MessageCutter, JoinsLinesAcrossChunks) {
  EXPECT_EQ(Cut(true, {"a", "b", "c\nd", "\ne", "f\n"}),
            (Strings{"abc", "d", "ef"}));
}

TEST(MessageCutter, EndsTheLastLineWithTheInput) {
  EXPECT_EQ(Cut(true, {"a\nb"}), Strings{"a"});
  EXPECT_EQ(Cut(true, {"a\nb", ""}), (Strings{"a", "b"}));
  EXPECT_EQ(Cut(true, {""}), Strings{});
}

Strings TextOf(ControlMessage message) {
  Strings parts;
  for (const Bytes part : message.Parts()) parts.emplace_back(AsText(part));
  return parts;
}

ControlMessage EndOf(std::string_view data) {
  Digest digest;
  digest.Add(AsBytes(data));
  return ControlMessage::End(digest);
}

void ExpectBadStream(const MaybeFailure& failure, const std::string& cause) {
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->code, ExitCode::kBadStream);
  EXPECT_THAT(failure->cause, HasSubstr(cause));
}

TEST(ControlMessage, HasTheDocumentedParts) {
  EXPECT_EQ(TextOf(ControlMessage::Begin(5'000'000'000)),
            (Strings{"nakcast/1", "begin", "5000000000"}));
  EXPECT_EQ(TextOf(ControlMessage::Begin({})),
            (Strings{"nakcast/1", "begin", ""}));
  // XXH3's published value for no input.
  EXPECT_EQ(TextOf(EndOf("")),
            (Strings{"nakcast/1", "end", "0 2d06800538d394c2"}));
}

class BegunFile : public testing::Test {
 protected:
  BegunFile() {
    EXPECT_FALSE(checker_.Control(ControlMessage::Begin(7).Parts()));
    EXPECT_FALSE(checker_.Data(AsBytes("ab")));
    EXPECT_FALSE(checker_.Data(AsBytes("c")));
  }

  MaybeFailure Control(ControlMessage message) {
    return checker_.Control(message.Parts());
  }
  FileChecker& checker() { return checker_; }

 private:
  FileChecker checker_;
};

TEST_F(BegunFile, IsJudgedByItsEndAndNotItsAnnouncedSize) {
  EXPECT_EQ(checker().announced_size(), 7);
  EXPECT_FALSE(Control(EndOf("abc")));
  EXPECT_FALSE(checker().Finish());
}

TEST_F(BegunFile, FailsOnOneWrongByte) {
  ExpectBadStream(Control(EndOf("abd")), "damaged");
}

TEST_F(BegunFile, FailsWithoutItsEnd) {
  ExpectBadStream(checker().Finish(), "ended before");
}

TEST_F(BegunFile, FailsOnAnythingAfterItsEnd) {
  EXPECT_FALSE(Control(EndOf("abc")));
  EXPECT_TRUE(checker().Data(AsBytes("d")));
  EXPECT_TRUE(Control(ControlMessage::Begin(1)));
}

TEST(FileChecker, RefusesPlainMessagesAndAnEmptyStream) {
  ExpectBadStream(FileChecker().Data(AsBytes("hello")), "--lines");
  ExpectBadStream(FileChecker().Finish(), "--lines");
}

TEST(FileChecker, NamesAnotherVersion) {
  ExpectBadStream(FileChecker().Control({{AsBytes("nakcast/2"), AsBytes("x")}}),
                  "nakcast/2");
}

TEST(PartsAmongLines, FailOnlyIfTheyAreOurOwn) {
  EXPECT_FALSE(CheckPartsAmongLines({{AsBytes("topic"), AsBytes("begin")}}));
  ExpectBadStream(CheckPartsAmongLines(ControlMessage::Begin(1).Parts()),
                  "without --lines");
}

}  // namespace
}  // namespace nakwin::nakcast
