// The receiving half of a member: which senders it follows, and from where.
// Only an SPM starts a stream, so stray data costs no memory.

#ifndef NAKWIN_PGM_RECEIVE_RECEIVER_H_
#define NAKWIN_PGM_RECEIVE_RECEIVER_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "pgm/context.h"
#include "pgm/receive/stream.h"
#include "pgm/recent_peers.h"

namespace nakwin::pgm {

// An SPM request to this id is for every source.
inline constexpr SenderId kAnySource = 0;

class Receiver {
 public:
  explicit Receiver(Context& context);

  void Handle(const Packet& packet, const Address& from, TimePoint now);
  // Returns the next deadline.
  TimePoint Poll(TimePoint now);
  void AddAcks(Packet& packet, std::size_t most, TimePoint now);

  // Senders take turns.
  bool Receive(Batch& batch);
  void Confirm(MemberId sender, const absl::Status& verdict);
  void Leave(Verdict verdict, std::string_view reason);
  bool has_left() const;

  std::vector<SenderStatus> senders() const;

 private:
  struct Stranger {
    std::uint32_t first_seqno = 0;
    TimePoint ask_again_at = kAtOnce;
  };

  void HandleStranger(const Packet& data, const Address& from, TimePoint now);
  void Admit(const Packet& spm, TimePoint now);
  Stream::Start ChooseStart(const Packet& spm) const;
  TimePoint SayHello(TimePoint now);

  Context& context_;
  absl::btree_map<SenderId, std::unique_ptr<Stream>> streams_;
  RecentPeers<Stranger> strangers_;
  // With where to resume, for those that may.
  RecentPeers<std::optional<Stream::Start>> ended_;
  SenderId last_served_ = 0;
  BackoffTimer hellos_;
  TimePoint next_hello_ = kAtOnce;
  bool leaving_ = false;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_RECEIVE_RECEIVER_H_
