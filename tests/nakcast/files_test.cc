#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <future>
#include <set>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nakcast/file.h"
#include "nakcast/output.h"
#include "nakcast/scratch.h"
#include "nakcast/worker.h"

namespace nakwin::nakcast {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;
using testing::HasSubstr;

void Write(Output& output, std::string_view text) {
  EXPECT_EQ(output.Write({{AsBytes(text)}}), absl::OkStatus());
  EXPECT_EQ(output.Sync(), absl::OkStatus());
}

std::string ErrorOf(const absl::Status& status) {
  return std::string(status.message());
}

class StagedOutput : public testing::TestWithParam<Output::Staging>,
                     public ScratchDirectory {
 protected:
  Output Stage(const std::string& name, std::string_view text) {
    Output output = Output::Open(Path(name), GetParam()).value();
    nakcast::Write(output, text);
    return output;
  }
};

INSTANTIATE_TEST_SUITE_P(Both, StagedOutput,
                         testing::Values(Output::Staging::kNameless,
                                         Output::Staging::kHidden),
                         [](const auto& test) {
                           return test.index == 0 ? "Nameless" : "Hidden";
                         });

TEST_P(StagedOutput, AppearsOnlyWhenPublished) {
  const std::string longest_name(255, 'n');
  Output output = Stage(longest_name, "new");
  EXPECT_FALSE(Names().contains(longest_name));
  EXPECT_EQ(output.Publish(), absl::OkStatus());
  EXPECT_EQ(Names(), std::set{longest_name});
  EXPECT_EQ(Read(longest_name), "new");
}

TEST_P(StagedOutput, LeavesNoTraceIfItIsDropped) {
  Write("file", "old");
  Stage("file", "new");
  EXPECT_EQ(Names(), nakcast::Names{"file"});
  EXPECT_EQ(Read("file"), "old");
}

TEST_P(StagedOutput, LeavesNoTraceIfItCannotBePublished) {
  {
    Output output = Stage("file", "new");
    fs::create_directory(Path("file"));
    EXPECT_THAT(ErrorOf(output.Publish()), HasSubstr("Is a directory"));
  }
  EXPECT_EQ(Names(), nakcast::Names{"file"});
}

TEST_P(StagedOutput, KeepsTheModeOfWhatItReplaces) {
  Write("file", "old");
  fs::permissions(Path("file"), fs::perms::owner_all);
  EXPECT_EQ(Stage("file", "new").Publish(), absl::OkStatus());
  EXPECT_EQ(fs::status(Path("file")).permissions(), fs::perms::owner_all);
}

TEST_P(StagedOutput, ReplacesTheTargetOfALinkAndNotTheLink) {
  fs::create_symlink("inner", Path("outer"));
  fs::create_symlink("missing", Path("inner"));
  EXPECT_EQ(Stage("outer", "new").Publish(), absl::OkStatus());
  EXPECT_TRUE(fs::is_symlink(Path("outer")));
  EXPECT_EQ(Read("missing"), "new");
}

TEST(Output, RefusesABadPathAtOnce) {
  const ScratchDirectory directory;
  fs::create_symlink("loop", directory.Path("loop"));
  const auto error = [&](const std::string& name) {
    return ErrorOf(Output::Open(directory.Path(name)).status());
  };
  EXPECT_THAT(error(""), HasSubstr("Is a directory"));
  EXPECT_THAT(error("missing/"), HasSubstr("No such file"));
  EXPECT_THAT(error("missing/file"), HasSubstr("missing/file"));
  EXPECT_THAT(error("loop"), HasSubstr("symbolic links"));
}

TEST(Output, AppendsToAnOpenFileThatIsNamedByItsDescriptor) {
  const ScratchDirectory directory;
  directory.Write("log", "old ");
  const File log =
      File::Adopt(open(directory.Path("log").c_str(), O_WRONLY), "log").value();
  Output output =
      Output::Open("/dev/fd/" + std::to_string(log.descriptor())).value();
  EXPECT_FALSE(output.staged());
  Write(output, "new");
  EXPECT_EQ(directory.Read("log"), "old new");
}

TEST(Output, EscapesWhatGoesToATerminal) {
  Terminal terminal;
  Output output = Output::Open(terminal.path()).value();
  Write(output, "\x1b[2J\tend\n");
  EXPECT_EQ(terminal.ReadUntil("\n"), "\\x1b[2J\tend\r\n");
}

TEST(File, KnowsWhatRemainsOfARegularFile) {
  const ScratchDirectory directory;
  directory.Write("file", "12345");
  File file = File::OpenInput(directory.Path("file")).value();
  std::array<char, 2> buffer{};
  EXPECT_EQ(file.ReadSome(buffer).value(), 2);
  EXPECT_EQ(file.Remaining(), 3);
  EXPECT_EQ(file.ReadSome(buffer).value(), 2);
  EXPECT_EQ(buffer[0], '3');
  EXPECT_EQ(File::OpenInput("/dev/zero")->Remaining(), std::nullopt);
}

std::pair<File, File> Pipe(int flags) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe2(ends.data(), flags), 0);
  return {File::Adopt(ends[0], "out").value(),
          File::Adopt(ends[1], "in").value()};
}

TEST(File, WritesAnyNumberOfPiecesThroughANonBlockingPipe) {
  std::pair<File, File> pipe = Pipe(O_NONBLOCK);
  std::string sent;
  while (sent.size() < 3'000'000) sent += std::to_string(sent.size());
  std::vector<Bytes> pieces;
  for (std::size_t at = 0; at < sent.size(); at += 999) {
    pieces.push_back(AsBytes(std::string_view(sent).substr(at, 999)));
  }
  Worker worker;
  worker.Run([&] { EXPECT_EQ(pipe.second.Write(pieces), absl::OkStatus()); });
  std::string received(sent.size(), ' ');
  for (std::span<char> rest = received; !rest.empty();) {
    rest = rest.subspan(pipe.first.ReadSome(rest).value());
  }
  worker.Drain();
  EXPECT_TRUE(received == sent);
}

TEST(Worker, InterruptsABlockedJobAndDropsTheRest) {
  std::pair<File, File> pipe = Pipe(0);
  absl::Status status;
  std::promise<void> started;
  {
    Worker worker;
    worker.Run([&] {
      started.set_value();
      std::array<char, 1> buffer{};
      status = pipe.first.ReadSome(buffer).status();
    });
    worker.Run([] { ADD_FAILURE(); });
    started.get_future().wait();
  }
  EXPECT_THAT(ErrorOf(status), HasSubstr("Interrupted"));
}

}  // namespace
}  // namespace nakwin::nakcast
