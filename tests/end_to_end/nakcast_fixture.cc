#include "end_to_end/nakcast_fixture.h"

#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <random>

#include "absl/strings/str_format.h"

namespace nakwin {

std::string RandomBytes(std::size_t size) {
  std::mt19937_64 random(size);
  std::string bytes(size + sizeof(std::uint64_t), ' ');
  for (std::size_t at = 0; at < size; at += sizeof(std::uint64_t)) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, sizeof(word));
  }
  bytes.resize(size);
  return bytes;
}

std::string NumberedLines(const std::string& prefix, int count) {
  std::string lines;
  for (int i = 1; i <= count; ++i) lines += prefix + std::to_string(i) + "\n";
  return lines;
}

Process& NakcastFixture::Start(const std::string& script) {
  return processes_.emplace_back(Prelude("", "lo") + script);
}

Process& NakcastFixture::StartOn(int host, const std::string& script) {
  return processes_.emplace_back(
      Prelude(absl::StrFormat("ip netns exec h%d", host), "eth0") + script);
}

Process& NakcastFixture::StartWaiting(const std::string& script) {
  Process& process = Start(script);
  EXPECT_TRUE(process.Says("waiting"));
  return process;
}

testing::AssertionResult NakcastFixture::Holds(
    const std::string& name, const std::string& contents) const {
  if (!std::filesystem::exists(Path(name))) {
    return testing::AssertionFailure() << name << " does not exist";
  }
  const std::string actual = Read(name);
  if (actual == contents) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << name << " has " << actual.size() << " bytes, which are not the "
         << contents.size() << " expected";
}

testing::AssertionResult NakcastFixture::ComesToHold(
    const std::string& name, const std::string& contents) const {
  Eventually([&] { return Read(name) == contents; });
  return Holds(name, contents);
}

// Tests run side by side, each in a process. The ports are below those that
// the kernel hands out.
std::string NakcastFixture::NewGroup() {
  static int count = 0;
  const int id = getpid() + count++;
  return absl::StrFormat("239.194.%d.%d:%d", id / 256 % 256, id % 256,
                         20000 + id % 10000);
}

std::string NakcastFixture::Prelude(const std::string& launcher,
                                    const std::string& interface) const {
  return absl::StrFormat(
      "cd '%1$s'\n"
      "nakcast() { exec %2$s '%3$s' \"$@\"; }\n"
      "send() { nakcast send --interface %4$s --group %5$s \"$@\"; }\n"
      "recv() { nakcast recv --interface %4$s --group %5$s \"$@\"; }\n",
      Path(""), launcher, NAKCAST_PATH, interface, group_);
}

}  // namespace nakwin
