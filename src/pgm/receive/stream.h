// One sender's stream at this member, from the SPM that introduced it to its
// end. Packets go into the window, from there in order into the reassembler,
// and from there to the application.
//
// A source is native if its SPMs carry nakwin's status. Others, such as ZeroMQ,
// get NAKs but no acks, and their members do not repair each other.

#ifndef NAKWIN_PGM_RECEIVE_STREAM_H_
#define NAKWIN_PGM_RECEIVE_STREAM_H_

#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "pgm/context.h"
#include "pgm/packet_arena.h"
#include "pgm/receive/credible_marks.h"
#include "pgm/receive/member_repair.h"
#include "pgm/receive/reassembler.h"
#include "pgm/receive/reporter.h"

namespace nakwin::pgm {

class Stream : private RetransmitCommand {
 public:
  struct Start {
    Seqno seqno = 0;
    bool late = false;
    std::uint32_t losses = 0;  // From an earlier part in the same stream.
  };

  Stream(Context& context, const Packet& spm, const Start& start,
         TimePoint now);

  void Handle(const Packet& packet, TimePoint now);
  // Returns the next deadline. `sharers` streams are filling the socket.
  TimePoint Poll(TimePoint now, std::size_t sharers);
  std::optional<Ack> TakeRidingAck(TimePoint now);

  bool Receive(Batch& batch);
  void Confirm(const absl::Status& verdict);
  // Delivers nothing more, and tells the source.
  void Abandon(Verdict verdict, std::string_view reason);

  bool HasDataSince(TimePoint time) const { return data_at_ >= time; }
  // The source needs nothing more from us.
  bool settled() const { return reporter_.stopped(); }
  // Nor does anyone else.
  bool done() const;
  // Where to take the stream up again, if it ended only because of silence.
  std::optional<Start> Resumption() const;
  SenderStatus Describe() const;

 private:
  enum class Phase : std::uint8_t {
    kReceiving,
    kEnding,  // The event that ends the stream waits for the application.
    kEnded,
  };

  void HandleSpm(const Packet& spm, TimePoint now);
  void HandleStatus(const Packet& spm, TimePoint now);
  void HandleData(const Packet& data, TimePoint now);
  void HandleMember(const Packet& packet, TimePoint now);
  void Retransmit(SenderId sender, std::span<const SeqRange> missing) override;

  void Deliver();
  void CutOff(Event::Kind why, std::string_view detail = {});
  void ReportLoss(SeqRange packets, Event::Cause cause);
  void EndIfOver();
  void NotePosition(TimePoint now);
  TimePoint WatchSource(TimePoint now);
  void PromptForeignSource();
  Event NewEvent(Event::Kind kind) const;

  Context& context_;
  SenderId id_;
  bool native_;
  Endpoint source_;  // Where feedback goes.
  std::size_t packet_size_;
  std::int64_t capacity_;
  Start start_;

  PacketArena arena_;
  PacketWindow window_;
  CredibleMarks marks_;
  Reassembler reassembler_;
  Reporter reporter_;
  MemberRepair member_repair_;

  Phase phase_ = Phase::kReceiving;
  Seqno stable_;
  std::optional<Seqno> last_;  // The end mark.
  // Why the source will send us no more.
  std::optional<Event> cut_off_;
  bool abandoned_ = false;
  bool source_gone_ = false;
  std::uint32_t losses_;
  int prompts_owed_ = 0;

  TimePoint now_;  // Of the current Poll, for Retransmit.
  TimePoint heard_at_;
  TimePoint data_at_ = kAtOnce;
  TimePoint next_spm_request_ = kAtOnce;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_RECEIVE_STREAM_H_
