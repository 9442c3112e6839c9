#include "lab/soak_member.h"

#include <malloc.h>

#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <cstring>
#include <iostream>
#include <map>
#include <string>

#include "net/peer.h"

namespace nakwin::test {
namespace {

namespace asio = boost::asio;
using Kind = Event::Kind;

enum class Place : std::uint64_t { kInside, kBeforeLeaving, kFinal };

struct Header {
  std::uint64_t number;
  Place place;
};

// Every byte follows from the sender and the header.
std::string MakeMessage(MemberId sender, const Header& header) {
  const std::uint64_t seed = BackoffRandom(sender + header.number)();
  const std::size_t size = seed % (header.number % 256 == 255 ? 300'000 : 2000);
  std::string message = RandomText(sizeof header + size, seed);
  std::memcpy(message.data(), &header, sizeof header);
  return message;
}

// Holds the group to its promise: once, whole and in order, or reported.
class Auditor {
 public:
  explicit Auditor(SoakTotals& totals) : totals_(totals) {}

  void Check(const Batch& batch) {
    for (const Message message : batch) Check(batch.sender(), message.text());
    if (batch.event()) Check(*batch.event());
  }

  int final_messages() const { return final_messages_; }

 private:
  struct Stream {
    std::uint64_t next = 0;
    bool gap_reported = false;
    bool has_last = false;
  };

  void Check(MemberId sender, std::string_view message) {
    Header header{};
    message.copy(reinterpret_cast<char*>(&header), sizeof header);
    Require(message == MakeMessage(sender, header), sender, "wrong bytes");
    Stream& stream = streams_[sender];
    Require(header.number >= stream.next, sender, "a repeated message");
    if (header.number > stream.next) {
      Require(stream.gap_reported, sender, "a gap that was not reported");
      if (stream.next > 0) totals_.skipped += header.number - stream.next;
    }
    stream = {.next = header.number + 1,
              .has_last = header.place != Place::kInside};
    if (header.place == Place::kFinal) ++final_messages_;
    ++totals_.messages;
    totals_.bytes += message.size();
  }

  void Check(const Event& event) {
    if (event.kind == Kind::kLoss || event.late) {
      streams_[event.peer].gap_reported = true;
    } else if (event.kind == Kind::kSenderFinished) {
      const Stream& stream = streams_[event.peer];
      Require(stream.has_last || stream.gap_reported, event.peer,
              "an end that came too soon");
    } else if (event.kind == Kind::kSenderTimedOut) {
      ++totals_.timeouts;
    }
    Require(event.cause != Event::Cause::kMalformed, event.peer, "bad frames");
  }

  void Require(bool holds, MemberId sender, const char* fault) {
    if (holds) return;
    ++totals_.violations;
    std::cerr << fault << " from " << std::hex << sender << std::dec
              << ", expecting message " << streams_[sender].next << '\n';
  }

  SoakTotals& totals_;
  std::map<MemberId, Stream> streams_;
  int final_messages_ = 0;
};

GroupOptions Options() {
  GroupOptions options;
  options.interface = "eth0";
  options.policy.inactivity_timeout = kSoakTimeout;
  // Soon full, so that memory levels off and a long partition loses data.
  options.window_bytes = 512 << 10;
  return options;
}

class SoakMember {
 public:
  SoakMember(std::size_t host, TimePoint end, SoakTotals& totals)
      : end_(end), auditor_(totals), heap_bytes_(totals.heap_bytes.at(host)) {}

  void Run() {
    signals_.async_wait([this](ErrorCode, int) { told_to_leave_ = true; });
    Send();
    Receive();
    context_.run();
  }

 private:
  void Send() {
    constexpr int kBurst = 6;
    constexpr auto kPause = std::chrono::milliseconds(80);
    const Place place = Clock::now() >= end_ ? Place::kFinal
                        : told_to_leave_     ? Place::kBeforeLeaving
                                             : Place::kInside;
    const struct mallinfo2 heap = mallinfo2();
    heap_bytes_ = heap.uordblks + heap.hblkhd;
    message_ = MakeMessage(group_.id(), {sent_++, place});
    group_.AsyncSend(message_, [=, this](ErrorCode error) {
      if (error) throw boost::system::system_error(error, "sending");
      if (place == Place::kBeforeLeaving) return Leave();
      if (place == Place::kFinal) return NoteEnd(sent_final_);
      timer_.expires_after(sent_ % kBurst == 0 ? kPause : Duration::zero());
      timer_.async_wait([this](ErrorCode) { Send(); });
    });
  }

  void Receive() {
    group_.AsyncReceive(batch_, [this](ErrorCode error) {
      if (error) return;
      auditor_.Check(batch_);
      if (auditor_.final_messages() == kSoakMembers - 1) NoteEnd(heard_all_);
      Receive();
    });
  }

  void NoteEnd(bool& flag) {
    if (!std::exchange(flag, true) && sent_final_ && heard_all_) Leave();
  }

  // After these faults it is no surprise if a receiver has lost data.
  void Leave() {
    group_.AsyncLeave([this](ErrorCode) { signals_.cancel(); });
  }

  TimePoint end_;
  Auditor auditor_;
  std::atomic<std::size_t>& heap_bytes_;
  asio::io_context context_;
  asio::signal_set signals_{context_, SIGTERM};
  asio::steady_timer timer_{context_};
  Group group_ = Group::Join(context_.get_executor(), Options()).value();
  std::string message_;
  Batch batch_;
  std::uint64_t sent_ = 0;
  bool told_to_leave_ = false;
  bool sent_final_ = false;
  bool heard_all_ = false;
};

}  // namespace

void RunSoakMember(std::size_t host, TimePoint end, SoakTotals& totals) {
  SoakMember(host, end, totals).Run();
}

}  // namespace nakwin::test
