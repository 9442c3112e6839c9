// The group's one sending rate. Any receiver's path can cut it. That receiver
// then leads: it acks briskly, and only its path raises the rate again.
//
// Loss alone does not say why packets are lost, so there are two tests. Loss
// beside a standing queue is congestion. Loss with no queue in sight is put on
// trial: the rate drops below what arrives, and what is still lost then is
// random. If that explains the loss, the cut is undone.

#ifndef NAKWIN_PGM_SEND_RATE_CONTROL_H_
#define NAKWIN_PGM_SEND_RATE_CONTROL_H_

#include <cstdint>
#include <optional>

#include "nakwin/pgm/event.h"
#include "pgm/send/path.h"

namespace nakwin::pgm {

class RateControl {
 public:
  // Until the first cut, the rate is at least this.
  void KeepUpWith(double starting_rate);

  Path::Evidence evidence_needed() const;
  // The source has made `transmissions` so far.
  void Judge(MemberId receiver, const Path::Interval& interval,
             std::int64_t transmissions);

  double packets_per_second() const { return pace_.rate; }
  MemberId leader() const { return leader_; }
  void set_leader(MemberId receiver) { leader_ = receiver; }

 private:
  struct Pace {
    double rate = 0;
    double growth = 1;   // For each interval.
    double ceiling = 0;  // What the path carried at the last cut.
    bool starting = true;
  };

  struct Trial {
    Pace before;
    Path::Interval accused;
  };

  bool HasUnusualLoss(const Path::Interval& interval) const;
  bool OverflowsQueue(const Path::Interval& interval) const;
  void LearnRandomLoss(const Path::Interval& interval);
  // True if the cut was undone.
  bool Acquit(const Path::Interval& interval);
  // In packets a second, counting those that were lost at random.
  double Carried(const Path::Interval& interval) const;
  void Cut(const Path::Interval& interval);
  void Grow(const Path::Interval& interval);

  Pace pace_;
  MemberId leader_ = 0;
  double random_loss_ = 0;
  std::optional<Trial> trial_;
  std::int64_t transmissions_at_cut_ = 0;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_RATE_CONTROL_H_
