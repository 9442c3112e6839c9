// Plays a script of packets, calls and times to a pgm::Member, and requires
// what must hold whatever its peers send.
//
// A script is one byte of settings and then steps, each an action (8 bits) and
// an argument (16 bits). For a packet that is its size, and its bytes follow.

#ifndef NAKWIN_TESTS_FUZZ_PLAYER_H_
#define NAKWIN_TESTS_FUZZ_PLAYER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "fuzz/harness.h"
#include "nakwin/pgm/member.h"

namespace nakwin::fuzz {

enum class Side : std::uint8_t { kSource, kReceiver };

enum Setting : std::uint8_t {
  kBothRoles = 0x01,
  kFewAttempts = 0x02,
  kNearTheWrap = 0x04,
  kEvicting = 0x08,
  kLiveEdge = 0x10,
  kManualVerdict = 0x20,
  kFewPeers = 0x40,
  kRateCap = 0x80,
};

enum class Action : std::uint8_t {
  kPacket,  // With its port, its source's id and its checksum mended.
  kRawPacket,
  kSharedPortPacket,
  kPoll,          // After that many microseconds.
  kSleep,         // For that many milliseconds, modulo 2,048.
  kSend,          // That many bytes.
  kSendRepeated,  // In two parts, with its own retransmission settings.
  kFlush,
  kFinish,
  kReceive,
  kConfirm,   // A failure if the argument is odd.
  kThrottle,  // The transport takes that many more packets until the next poll.
  kLeave,
  kAbort,
};

struct Step {
  Action action = Action::kPoll;
  std::uint16_t argument = 0;
  Bytes packet{};
};

void AppendStep(const Step& step, Buffer& script);

class Player : private pgm::Transport {
 public:
  Player(Side side, std::uint8_t settings);

  // Plays a whole script, after which the member must be able to leave.
  static void Run(Side side, Bytes script);

  void Play(const Step& step);
  std::vector<Buffer> TakeSent() { return std::exchange(sent_, {}); }

 private:
  std::size_t Multicast(std::span<const Bytes> packets) override;
  void Unicast(const Endpoint& to, Bytes packet) override;
  void Relay(const Address& group, Bytes packet) override;
  void CheckSent(Bytes bytes);

  void Handle(const Step& step);
  void Send(const Step& step);
  TimePoint Poll();
  void SleepUntil(TimePoint end);
  void Receive();
  void CheckStatistics() const;

  MemberOptions options_;
  TimePoint now_ = TimePoint(std::chrono::hours(1));
  pgm::Member member_;
  std::size_t transport_room_ = SIZE_MAX;
  std::vector<Buffer> sent_;
  std::vector<Buffer> payloads_;  // Of our stream, from its first packet.
  std::optional<pgm::FlushTicket> ticket_;
  Batch batch_;
  MemberId last_sender_ = 0;
  std::map<MemberId, int> open_streams_;
};

}  // namespace nakwin::fuzz

#endif  // NAKWIN_TESTS_FUZZ_PLAYER_H_
