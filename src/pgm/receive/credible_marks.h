// The source's leading and trailing edges, as far as we believe them. Either
// can open gaps or give up data, so a leap counts only once a second packet has
// claimed as much: one stray packet does no harm. RFC 3550, A.1 has the idea.

#ifndef NAKWIN_PGM_RECEIVE_CREDIBLE_MARKS_H_
#define NAKWIN_PGM_RECEIVE_CREDIBLE_MARKS_H_

#include <algorithm>
#include <utility>

#include "nakwin/seqno.h"

namespace nakwin::pgm {

class CredibleMarks {
 public:
  explicit CredibleMarks(Seqno start)
      : lead_(start - 1),
        claimed_lead_(lead_),
        trail_(start),
        claimed_trail_(start) {}

  // False if `seqno` is not yet believed to have been sent.
  bool ClaimLead(Seqno seqno) {
    if (seqno <= lead_) return true;
    lead_ =
        std::max(lead_, std::min(seqno, std::exchange(claimed_lead_, seqno)));
    if (seqno > lead_ + kLongestStep) return false;
    lead_ = seqno;
    return true;
  }

  void ClaimTrail(Seqno seqno) {
    trail_ =
        std::max(trail_, std::min(seqno, std::exchange(claimed_trail_, seqno)));
  }

  Seqno lead() const { return lead_; }
  Seqno trail() const { return trail_; }

 private:
  // A batch of packets may be lost as one.
  static constexpr Seqno kLongestStep = 64;

  Seqno lead_;
  Seqno claimed_lead_;
  Seqno trail_;
  Seqno claimed_trail_;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_RECEIVE_CREDIBLE_MARKS_H_
