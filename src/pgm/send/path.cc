#include "pgm/send/path.h"

#include <chrono>

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kFirstFlight = 32;

// Longer than a busy host's time slices, which would look like a queue.
constexpr Duration kShortestInterval = 10ms;
constexpr Duration kShortestQueue = 500us;

double Seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

double LossBetween(const Path::Report& from, const Path::Report& to) {
  const auto sent = std::max<std::int64_t>(to.checkpoint - from.checkpoint, 1);
  return std::clamp(
      static_cast<double>(to.missed - from.missed) / static_cast<double>(sent),
      0.0, 1.0);
}

}  // namespace

Path::Path(const Report& first) : first_(first), start_(first), last_(first) {
  NoteRoundTrip(first);
}

std::optional<Path::Interval> Path::Update(const Report& report,
                                           const Evidence& needed) {
  NoteRoundTrip(report);
  const bool paused =
      last_.idle && report.time - last_.time > 2 * kShortestInterval;
  const bool rejoined = report.received < last_.received;
  last_ = report;
  if (paused || rejoined || start_.checkpoint < needed.from) {
    BeginInterval();
    return std::nullopt;
  }
  const std::optional<Interval> interval = Measure(needed.packets);
  if (interval) {
    delivery_rate_ = interval->received / interval->seconds;
    BeginInterval();
  }
  return interval;
}

// A guess must not pass for a sample: if low, all later ones look like a queue.
void Path::NoteRoundTrip(const Report& report) {
  if (!report.round_trip) return;
  const Duration sample = *report.round_trip;
  const Duration before = round_trip_.value_or(sample);
  round_trip_ = before + (sample - before) / 8;  // The gain of RFC 6298.
  if (report.time >= period_end_) {              // The route may have changed.
    least_of_last_period_ = least_of_period_;
    least_of_period_ = sample;
    period_end_ = report.time + 15s;
  }
  least_of_period_ = std::min(least_of_period_, sample);
  least_of_interval_ = std::min(least_of_interval_, sample);
}

std::optional<Path::Interval> Path::Measure(std::int64_t packets_needed) const {
  const Duration elapsed = last_.time - start_.time;
  const Duration shortest = std::max(kShortestInterval, round_trip());
  const std::int64_t sent = last_.checkpoint - start_.checkpoint;
  // It takes many packets to tell one share of loss from another.
  const bool lossy = last_.missed > start_.missed && elapsed < 10 * shortest;
  if (elapsed < shortest ||
      sent < std::max<std::int64_t>(packets_needed, lossy ? 64 : 4))
    return std::nullopt;
  const Duration base = BaseRoundTrip();
  return Interval{
      .seconds = Seconds(elapsed),
      .sent = static_cast<double>(sent),
      .received = static_cast<double>(last_.received - start_.received),
      .loss = LossBetween(start_, last_),
      .queue = least_of_interval_ - base > std::max(kShortestQueue, base / 8)};
}

void Path::BeginInterval() {
  start_ = last_;
  least_of_interval_ = Duration::max();
}

std::int64_t Path::FlightLimit(std::int64_t buffer) const {
  const auto on_the_wire =
      static_cast<std::int64_t>(delivery_rate_ * Seconds(BaseRoundTrip()));
  const std::int64_t arrived =
      std::max<std::int64_t>(last_.received - first_.received, 0);
  return std::min(kFirstFlight + arrived, buffer + 2 * on_the_wire);
}

double Path::StartingRate() const {
  // Beyond this, only measured intervals raise the rate.
  constexpr std::int64_t kLargestFlight = 1024;
  return 2 * static_cast<double>(FlightLimit(kLargestFlight)) /
         Seconds(round_trip());
}

double Path::loss() const { return LossBetween(first_, last_); }

}  // namespace nakwin::pgm
