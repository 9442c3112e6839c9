// The sending half of a member: one stream from its first SPM to its farewell.
// Transmitter moves the data and Roster knows the receivers; this decides what
// to tell them, and when the stream is flushed or finished.

#ifndef NAKWIN_PGM_SEND_SOURCE_H_
#define NAKWIN_PGM_SEND_SOURCE_H_

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "nakwin/pgm/outcome.h"
#include "pgm/context.h"
#include "pgm/send/heartbeat.h"
#include "pgm/send/repeater.h"
#include "pgm/send/roster.h"
#include "pgm/send/transmitter.h"

namespace nakwin::pgm {

class Source {
 public:
  Source(Context& context, TimePoint now);

  SendResult Send(std::span<const Bytes> parts,
                  const Retransmission* retransmission);
  FlushTicket Flush();
  Outcome Flushed(const FlushTicket& ticket);
  void Finish() { finishing_ = true; }
  Outcome Finished() const;
  void Leave() { finishing_ = leaving_ = true; }
  void Abort(std::string reason) {
    finishing_ = true;
    abort_reason_ = std::move(reason);
  }
  bool has_left() const { return has_left_; }

  void HandleAck(const Ack& ack, const Address& from, std::string_view reason,
                 TimePoint now);
  void HandleNak(const Packet& nak, TimePoint now);
  void HandleSpmRequest() { heartbeat_.Hurry(); }

  // Returns the next deadline.
  TimePoint Poll(TimePoint now, AckRider rider);

  std::vector<ReceiverStatus> receivers() const { return roster_.Describe(); }

 private:
  const Roster::Summary& group() const { return roster_.summary(); }
  bool Reached(Seqno seqno) const;
  bool AllHaveTheEnd() const;

  [[gnu::noinline]] SendResult SendWatched(
      std::span<const Bytes> parts, const Retransmission& retransmission);
  void SendSpm(TimePoint now);
  void SayFarewell(TimePoint now);
  void SendConfirmations();
  TimePoint Repeat(TimePoint now);
  TimePoint WaitForReceivers(TimePoint now, bool stalled);
  TimePoint WindDown(TimePoint now);

  Context& context_;
  Transmitter transmitter_;
  Roster roster_;
  Heartbeat heartbeat_;
  Repeater repeater_;
  std::uint32_t spm_count_ = 0;
  std::vector<SeqRange> to_confirm_;
  TimePoint data_sent_at_;

  TimePoint introduced_at_;  // By then those that were listening have joined.
  bool introduced_ = false;
  Seqno flush_through_;
  Seqno asked_through_;
  std::uint64_t losses_reported_ = 0;

  bool finishing_ = false;
  bool ended_ = false;  // SPMs carry the end mark.
  TimePoint linger_until_ = kNever;
  bool lingered_ = false;
  bool leaving_ = false;
  std::string abort_reason_;
  bool has_left_ = false;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_SOURCE_H_
