// The receivers that acknowledge our stream: where each is, when each must be
// given up, and what they allow together.

#ifndef NAKWIN_PGM_SEND_ROSTER_H_
#define NAKWIN_PGM_SEND_ROSTER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "pgm/context.h"
#include "pgm/recent_peers.h"
#include "pgm/send/path.h"
#include "pgm/send/rate_control.h"
#include "pgm/send/transmitter.h"

namespace nakwin::pgm {

// SourceStatus::timestamp.
inline std::uint32_t Timestamp(TimePoint now) {
  return static_cast<std::uint32_t>(now.time_since_epoch() /
                                    std::chrono::microseconds(1));
}

class Roster {
 public:
  // With no receivers, all that was sent is stable.
  struct Summary {
    Seqno stable = 0;  // All have acknowledged up to here.
    Seqno held = 0;    // None has a gap up to here.
    bool all_saw_end = true;
    Duration round_trip{};  // The longest.
    Allowance allowance{};
    std::int64_t ack_stride = 0;
    MemberId leader = 0;
    TimePoint first_timeout = kNever;
  };

  Roster(Context& context, const Transmitter& transmitter);

  // True if there is something new to announce.
  bool Handle(const Ack& ack, const Address& from, std::string_view reason,
              TimePoint now);

  // Evicts the silent, and brings summary() up to date.
  void Refresh(TimePoint now);
  const Summary& summary() const { return summary_; }

  // Evicts those with a gap at or below `seqno`.
  void EvictLacking(Seqno seqno);
  // Evicts those whose next packet has waited for `patience`. Returns when the
  // next of the others will have.
  TimePoint EvictSlow(Duration patience, TimePoint now);

  void TakeNotices(Packet& spm);
  bool has_notices() const { return !notices_.empty(); }

  std::size_t size() const { return receivers_.size(); }
  // min_receivers were here together.
  bool gathered() const { return gathered_; }
  // Times that a receiver lost data or went away without it.
  std::uint64_t losses() const { return losses_; }
  // Some receiver went away without calling the stream complete.
  bool unconfirmed() const { return unconfirmed_; }
  std::vector<ReceiverStatus> Describe() const;

 private:
  struct Receiver {
    Address address;
    TimePoint joined_at;
    Path path;
    TimePoint heard_at{};
    Seqno acknowledged = 0;
    Seqno held = 0;
    std::int64_t passed = 0;
    std::int64_t missed = 0;
    std::int64_t window = 0;
    std::int64_t buffer = 0;
    std::uint32_t losses = 0;
    bool saw_end = false;
  };
  // Ordered, so that a seeded run repeats.
  using Receivers = absl::btree_map<MemberId, Receiver>;

  Path::Report MakeReport(const Ack& ack, std::int64_t missed_before,
                          TimePoint now) const;
  Receivers::iterator Admit(const Ack& ack, const Address& from, TimePoint now);
  void Update(Receiver& receiver, const Ack& ack, TimePoint now);
  void HandleVerdict(Receivers::iterator receiver, Verdict verdict,
                     std::string_view reason);
  void Evict(Event::Cause cause,
             absl::FunctionRef<bool(const Receiver&)> condition);
  Receivers::iterator Remove(Receivers::iterator receiver, Event event);
  void Dismiss(MemberId id, Notice::Kind kind);
  void Summarize(TimePoint now);
  double ChooseRate(double starting_rate);

  Context& context_;
  const Transmitter& transmitter_;
  Receivers receivers_;
  RecentPeers<Notice::Kind> dismissed_;
  std::deque<Notice> notices_;
  RateControl rate_;
  Summary summary_;
  bool stale_ = true;
  bool gathered_;
  std::uint64_t losses_ = 0;
  bool unconfirmed_ = false;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_ROSTER_H_
