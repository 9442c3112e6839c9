// What the members do for each other while a source is silent. In rounds, each
// multicasts how far it knows the stream to go and what it lacks. A holder
// repairs after a random delay, unless it hears another do so first.

#ifndef NAKWIN_PGM_RECEIVE_MEMBER_REPAIR_H_
#define NAKWIN_PGM_RECEIVE_MEMBER_REPAIR_H_

#include "absl/container/btree_set.h"
#include "nakwin/nak_receiver_window.h"
#include "pgm/context.h"
#include "pgm/packet_arena.h"

namespace nakwin::pgm {

// One sender's payloads.
using PacketWindow = NakReceiverWindow<PacketArena::Buffer>;

class MemberRepair {
 public:
  MemberRepair(Context& context, SenderId source, const PacketWindow& window)
      : context_(context), source_(source), window_(window) {}

  // Multicasts our round if it is due. Returns the next deadline.
  TimePoint Ask(TimePoint now, const Ack& ack, const Address& source_address);

  void HandleRequest(SeqRange wanted, TimePoint now);
  void NoteRepair(Seqno seqno) { owed_.erase(seqno); }

  // Sends the repairs that are due. Returns the next deadline.
  TimePoint Serve(TimePoint now, Seqno trail);

 private:
  Duration Round() const;

  Context& context_;
  SenderId source_;
  const PacketWindow& window_;
  TimePoint next_round_ = kAtOnce;
  absl::btree_set<Seqno> owed_;
  TimePoint serve_at_ = kNever;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_RECEIVE_MEMBER_REPAIR_H_
