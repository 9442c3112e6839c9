// One member of a group, as a passive state machine: no socket, thread, lock or
// clock. Group drives it with Asio; drive it yourself to use another loop.
//
// Call in this order:
//   1. Handle for each datagram that arrived; Send, Receive and the others as
//      the application wishes.
//   2. Poll, which sends all that is due. Nothing else touches the transport.
//   3. Sleep until a datagram arrives or the time that Poll returned.
//
// Not thread-safe. Time never goes back. group.h says what the calls promise.

#ifndef NAKWIN_PGM_MEMBER_H_
#define NAKWIN_PGM_MEMBER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nakwin/pgm/batch.h"
#include "nakwin/pgm/member_options.h"
#include "nakwin/pgm/outcome.h"
#include "nakwin/pgm/statistics.h"
#include "nakwin/pgm/transport.h"
#include "nakwin/time.h"

namespace nakwin::pgm {

class Member {
 public:
  // The transport outlives the member.
  static absl::StatusOr<Member> Create(const MemberOptions& options,
                                       const Link& link, Transport& transport,
                                       TimePoint now);
  Member(Member&& other) noexcept;
  Member& operator=(Member&& other) noexcept;
  ~Member();

  void Handle(const Datagram& datagram, TimePoint now);
  // Returns the next deadline, or TimePoint::max() if there is none.
  TimePoint Poll(TimePoint now);

  // Queues the whole message or, also if it throws, nothing.
  [[nodiscard]] SendResult Send(std::span<const Bytes> parts,
                                const Retransmission* retransmission = nullptr);
  // Covers what was sent before it. Pass the ticket to Flushed until that
  // gives an outcome.
  FlushTicket Flush();
  Outcome Flushed(const FlushTicket& ticket);
  void Finish();
  Outcome Finished() const;

  // False, with the batch untouched, when nothing waits.
  bool Receive(Batch& batch);
  void Confirm(MemberId sender, const absl::Status& verdict);

  void Leave();
  // The next Poll says why, and the member can then be dropped.
  void Abort(const absl::Status& cause);
  // Everything has been said: the member may be destroyed.
  bool HasLeft() const;

  MemberId id() const;
  const Counters& counters() const;
  std::vector<ReceiverStatus> receivers() const;
  std::vector<SenderStatus> senders() const;

 private:
  struct State;

  explicit Member(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_MEMBER_H_
