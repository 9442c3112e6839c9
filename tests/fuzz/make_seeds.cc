// Usage: make_seeds DIRECTORY
//
// Lets a source and a receiver talk over a lossy link, and writes what each was
// given, and every packet, as the first inputs of the four fuzzers.

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>

#include "fuzz/player.h"
#include "pgm/wire/packet.h"

namespace nakwin::fuzz {
namespace {

void WriteSeed(const std::filesystem::path& directory, Bytes seed) {
  std::filesystem::create_directories(directory);
  const std::string_view text = AsText(seed);
  std::ofstream file(directory /
                     std::to_string(std::hash<std::string_view>()(text)));
  Require(static_cast<bool>(file << text << std::flush), "a seed is written");
}

// Who the receiver hears besides a nakwin source.
enum class Company : std::uint8_t {
  kNone,
  kForeignSource,  // In its place: our options are taken off.
  kOtherMember,    // Which asks for what the receiver asks for.
};

class Conversation {
 public:
  Conversation(std::filesystem::path corpus, std::uint8_t settings,
               Company company)
      : corpus_(std::move(corpus)),
        company_(company),
        source_{{Side::kSource, settings}, {std::byte{settings}}},
        receiver_{{Side::kReceiver, settings}, {std::byte{settings}}} {}

  void Hold(const Step& ending) {
    Exchange(2, 100);
    for (const Step& step : std::array<Step, 4>{{{Action::kSend, 0},
                                                 {Action::kSend, 1200},
                                                 {Action::kSendRepeated, 5},
                                                 {Action::kFlush}}}) {
      source_.Play(step);
      if (step.argument < 100) receiver_.Play(step);
    }
    Exchange(4, 8000);
    source_.Play(ending);
    receiver_.Play(ending);
    Exchange(2, 20000);
    receiver_.Play({Action::kConfirm, ending.argument});
    Exchange(2, 20000);
    WriteSeed(corpus_ / "source", source_.script);
    WriteSeed(corpus_ / "receiver", receiver_.script);
    WriteSeed(corpus_ / "framing", payloads_);
  }

 private:
  struct Party {
    void Play(const Step& step) {
      AppendStep(step, script);
      player.Play(step);
    }

    Player player;
    Buffer script;
  };

  void Exchange(int rounds, std::uint16_t microseconds) {
    for (int i = 0; i < rounds; ++i) {
      for (auto [from, to] :
           {std::pair(&source_, &receiver_), std::pair(&receiver_, &source_)}) {
        from->Play({Action::kReceive});
        from->Play({Action::kPoll, microseconds});
        for (const Buffer& sent : from->player.TakeSent()) {
          Carry(*pgm::ParsePacket(sent), *to);
        }
      }
    }
  }

  void Carry(pgm::Packet packet, Party& to) {
    if (packet.type == pgm::PacketType::kData) {
      // A chunk of the framing fuzzer has the layout of a step.
      AppendStep({.action = Action::kPacket, .packet = packet.payload},
                 payloads_);
      if (++data_packets_ % 3 == 2) return;
    }
    if (company_ == Company::kForeignSource) {
      packet.status.reset();
      packet.acks.clear();
    }
    Deliver(packet, to);
    if (company_ == Company::kOtherMember && !packet.acks.empty()) {
      ++packet.acks.front().receiver;
      if (!packet.ranges.empty()) packet.ranges.back().last += 100;
      Deliver(packet, source_);
      Deliver(packet, receiver_);
    }
  }

  void Deliver(const pgm::Packet& packet, Party& to) {
    Buffer buffer(pgm::kMaxControlPacketSize + packet.payload.size());
    const Bytes bytes = pgm::WritePacket(packet, buffer.data());
    WriteSeed(corpus_ / "packet", bytes);
    to.Play({.action = Action::kPacket, .packet = bytes});
  }

  std::filesystem::path corpus_;
  Company company_;
  Party source_;
  Party receiver_;
  Buffer payloads_ = {std::byte{0xff}, std::byte{0xff}};
  int data_packets_ = 0;
};

void MakeSeeds(const std::filesystem::path& corpus) {
  for (const int settings :
       {0, kBothRoles | kNearTheWrap, kFewAttempts | kEvicting | kRateCap,
        kLiveEdge | kManualVerdict | kFewPeers}) {
    for (const Company company :
         {Company::kNone, Company::kForeignSource, Company::kOtherMember}) {
      for (const Step& ending : std::array<Step, 5>{{{Action::kFinish, 0},
                                                     {Action::kFinish, 1},
                                                     {Action::kLeave},
                                                     {Action::kAbort},
                                                     {Action::kSleep, 600}}}) {
        Conversation(corpus, static_cast<std::uint8_t>(settings), company)
            .Hold(ending);
      }
    }
  }
}

}  // namespace
}  // namespace nakwin::fuzz

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: make_seeds DIRECTORY\n";
    return 2;
  }
  nakwin::fuzz::MakeSeeds(argv[1]);
}
