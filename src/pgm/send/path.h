// What one receiver's acks show of the path to it. Counts are the source's
// transmissions: data and repairs alike.

#ifndef NAKWIN_PGM_SEND_PATH_H_
#define NAKWIN_PGM_SEND_PATH_H_

#include <algorithm>
#include <cstdint>
#include <optional>

#include "nakwin/time.h"
#include "pgm/group_timing.h"

namespace nakwin::pgm {

class Path {
 public:
  struct Report {
    TimePoint time{};
    std::int64_t checkpoint = 0;         // Of this many transmissions,
    std::int64_t missed = 0;             // so many never arrived.
    std::int64_t received = 0;           // Those after the checkpoint too.
    std::optional<Duration> round_trip;  // If the echo was credible.
    bool idle = false;                   // The source had nothing to send.
  };

  // The time between two reports, at least a round trip apart.
  struct Interval {
    double seconds = 0;
    double sent = 0;
    double received = 0;
    double loss = 0;
    bool queue = false;  // The round trip was raised throughout.
  };

  // What makes an interval worth judging.
  struct Evidence {
    std::int64_t from = 0;  // No earlier transmission is in it.
    std::int64_t packets = 0;
  };

  explicit Path(const Report& first);

  // Returns the interval that the report completes.
  std::optional<Interval> Update(const Report& report, const Evidence& needed);

  // How many transmissions may be unreported, if its host can queue `buffer`.
  // It starts small and doubles each round trip.
  std::int64_t FlightLimit(std::int64_t buffer) const;
  // A pace, in packets a second, that keeps up with that doubling.
  double StartingRate() const;

  Duration round_trip() const {
    return round_trip_.value_or(kUnknownRoundTrip);
  }
  double loss() const;

 private:
  void NoteRoundTrip(const Report& report);
  // With empty queues.
  Duration BaseRoundTrip() const {
    return std::min({least_of_period_, least_of_last_period_, round_trip()});
  }
  std::optional<Interval> Measure(std::int64_t packets_needed) const;
  void BeginInterval();

  Report first_;
  Report start_;  // Of the interval.
  Report last_;
  double delivery_rate_ = 0;  // In the last interval.

  std::optional<Duration> round_trip_;
  Duration least_of_interval_ = Duration::max();
  Duration least_of_period_ = Duration::max();
  Duration least_of_last_period_ = Duration::max();
  TimePoint period_end_ = TimePoint::min();
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_SEND_PATH_H_
