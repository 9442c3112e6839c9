// How fast one receiver's path can take packets, judged from its acks.
//
// Loss alone does not say why packets are lost, so there are two tests. Loss
// beside a standing queue, seen as a raised round trip, is congestion. Loss
// with no queue in sight is put on trial: the rate drops below what arrives,
// and if the same share is still lost, the loss is random. The rate then
// returns, and that share is expected from then on.
//
// Counts are the source's transmissions: data and repairs alike.

#ifndef NAKWIN_PGM_SEND_RATE_CONTROL_H_
#define NAKWIN_PGM_SEND_RATE_CONTROL_H_

#include <algorithm>
#include <cstdint>
#include <optional>

#include "nakwin/time.h"

namespace nakwin::pgm {

class RoundTrip {
 public:
  void Add(Duration sample, TimePoint now);

  Duration smoothed() const { return smoothed_; }
  // The least of late: the path with empty queues.
  Duration base() const { return std::min(least_, earlier_least_); }

 private:
  Duration smoothed_{};
  Duration least_ = Duration::max();
  Duration earlier_least_ = Duration::max();
  TimePoint period_end_ = TimePoint::min();
};

class RateControl {
 public:
  struct Report {
    TimePoint time{};
    std::int64_t checkpoint = 0;  // Of this many transmissions,
    std::int64_t missed = 0;      // so many never arrived.
    std::int64_t received = 0;    // Those after the checkpoint too.
    Duration round_trip{};
    std::int64_t sent = 0;  // By the source, when the ack came.
    bool idle = false;      // It had nothing to send.
  };

  explicit RateControl(const Report& first);

  void Update(const Report& report);

  double packets_per_second() const { return pace_.rate; }
  // How many transmissions may be unreported, if its host can queue `buffer`.
  std::int64_t FlightLimit(std::int64_t buffer) const;

  Duration round_trip() const { return round_trip_.smoothed(); }
  double loss() const;

 private:
  struct Pace {
    double rate = 0;
    double growth = 1;   // For each interval.
    double ceiling = 0;  // What the path carried at the last cut.
    bool starting = true;
  };

  struct Trial {
    Pace before;
    double loss = 0;
  };

  struct Interval {
    double seconds = 0;
    double sending = 0;  // Packets a second.
    double loss = 0;
    bool unusual_loss = false;
    bool queue = false;
  };

  void BeginInterval();
  void KeepUpWithSlowStart();
  std::optional<Interval> Measure();
  void Judge(const Interval& interval);
  void Cut(const Interval& interval);
  void Grow(const Interval& interval);

  Report first_;
  Report start_;  // Of the interval.
  Report last_;
  RoundTrip round_trip_;
  Duration least_round_trip_{};  // In the interval.
  Pace pace_;
  double delivered_ = 0;  // Packets a second in the last interval.
  double random_loss_ = 0;
  std::optional<Trial> trial_;
  std::int64_t sent_before_cut_ = 0;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_RATE_CONTROL_H_
