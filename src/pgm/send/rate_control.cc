#include "pgm/send/rate_control.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace nakwin::pgm {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kFirstFlight = 32;
constexpr double kSlowestRate = 32;
// For each interval.
constexpr double kLeastGrowth = 0.01;
constexpr double kLeastPacketsGained = 0.25;

constexpr double kCutTo = 0.85;
constexpr double kWorstRandomLoss = 0.5;

// Longer than a busy host's time slices, which would look like a queue.
constexpr Duration kShortestInterval = 10ms;
constexpr Duration kShortestQueue = 500us;

double Seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

double LossBetween(const RateControl::Report& from,
                   const RateControl::Report& to) {
  const auto sent = std::max<std::int64_t>(to.checkpoint - from.checkpoint, 1);
  return std::clamp(
      static_cast<double>(to.missed - from.missed) / static_cast<double>(sent),
      0.0, 1.0);
}

}  // namespace

void RoundTrip::Add(Duration sample, TimePoint now) {
  // The gain of RFC 6298.
  smoothed_ +=
      smoothed_ == Duration::zero() ? sample : (sample - smoothed_) / 8;
  if (now >= period_end_) {  // The route may have changed.
    earlier_least_ = least_;
    least_ = sample;
    period_end_ = now + 15s;
  }
  least_ = std::min(least_, sample);
}

RateControl::RateControl(const Report& first) : first_(first), last_(first) {
  round_trip_.Add(first.round_trip, first.time);
  BeginInterval();
  KeepUpWithSlowStart();
}

void RateControl::Update(const Report& report) {
  round_trip_.Add(report.round_trip, report.time);
  least_round_trip_ = std::min(least_round_trip_, report.round_trip);
  const bool paused =
      last_.idle && report.time - last_.time > 2 * kShortestInterval;
  const bool restarted = report.received < last_.received;
  last_ = report;
  KeepUpWithSlowStart();

  // What left before a cut says nothing about the rate after it.
  if (paused || restarted || start_.checkpoint < sent_before_cut_) {
    BeginInterval();
  } else if (const std::optional<Interval> interval = Measure()) {
    Judge(*interval);
    BeginInterval();
  }
}

void RateControl::BeginInterval() {
  start_ = last_;
  least_round_trip_ = Duration::max();
}

// Until the first cut the flight limit, which doubles each round trip, leads.
void RateControl::KeepUpWithSlowStart() {
  if (!pace_.starting) return;
  constexpr std::int64_t kLargestFlight = 1024;
  const auto flight = static_cast<double>(FlightLimit(kLargestFlight));
  pace_.rate =
      std::max({pace_.rate, 2 * flight / Seconds(round_trip()), kSlowestRate});
}

std::int64_t RateControl::FlightLimit(std::int64_t buffer) const {
  const auto on_the_wire =
      static_cast<std::int64_t>(delivered_ * Seconds(round_trip_.base()));
  const std::int64_t arrived =
      std::max<std::int64_t>(last_.received - first_.received, 0);
  return std::min(kFirstFlight + arrived, buffer + 2 * on_the_wire);
}

std::optional<RateControl::Interval> RateControl::Measure() {
  const Duration elapsed = last_.time - start_.time;
  const Duration shortest = std::max(kShortestInterval, round_trip());
  const std::int64_t sent = last_.checkpoint - start_.checkpoint;
  // It takes many packets to tell one share of loss from another.
  const bool telling =
      (trial_ || random_loss_ > 0.01 || last_.missed > start_.missed) &&
      elapsed < 10 * shortest;
  if (elapsed < shortest || sent < (telling ? 64 : 4)) {
    return std::nullopt;
  }
  delivered_ =
      static_cast<double>(last_.received - start_.received) / Seconds(elapsed);
  // Four standard deviations, as any one of a thousand receivers sets the rate.
  const double chance = 0.02 + 4 * std::sqrt(std::max(random_loss_, 0.01) /
                                             static_cast<double>(sent));
  const double loss = LossBetween(start_, last_);
  const Duration base = round_trip_.base();
  return Interval{
      .seconds = Seconds(elapsed),
      .sending = static_cast<double>(sent) / Seconds(elapsed),
      .loss = loss,
      .unusual_loss = loss > random_loss_ + chance,
      .queue = least_round_trip_ - base > std::max(kShortestQueue, base / 8)};
}

void RateControl::Judge(const Interval& interval) {
  const std::optional<Trial> trial = std::exchange(trial_, std::nullopt);
  if (trial && !interval.queue && interval.loss > 0.6 * trial->loss &&
      interval.loss < kWorstRandomLoss) {
    random_loss_ =
        std::min((interval.loss + trial->loss) / 2, kWorstRandomLoss);
    pace_ = trial->before;
  } else if (interval.unusual_loss || (interval.queue && interval.loss > 0)) {
    Cut(interval);
  } else {
    // It rises only by trial, or a creeping overload would come to look normal.
    random_loss_ -= std::max(random_loss_ - interval.loss, 0.0) / 16;
    Grow(interval);
  }
}

void RateControl::Cut(const Interval& interval) {
  if (!interval.queue) trial_ = Trial{.before = pace_, .loss = interval.loss};
  // The floors keep an outage, or a slow application, from setting the rate.
  const double floor =
      interval.unusual_loss ? interval.sending / 4 : pace_.rate / 2;
  const double fitting = delivered_ / (1 - random_loss_);
  const double rate =
      std::min(std::max(kCutTo * fitting, floor), kCutTo * pace_.rate);
  pace_ = {.rate = std::max(rate, kSlowestRate),
           .growth = kLeastGrowth,
           .ceiling = fitting,
           .starting = false};
  sent_before_cut_ = last_.sent;
}

// Slowly beside a queue or near the ceiling, and ever faster beyond it.
void RateControl::Grow(const Interval& interval) {
  if (interval.queue && !pace_.starting) pace_.growth = kLeastGrowth;
  const double to_ceiling =
      interval.queue ? 0 : (pace_.ceiling - pace_.rate) / 3;
  const double grown =
      pace_.rate + std::max({pace_.rate * pace_.growth, to_ceiling,
                             kLeastPacketsGained / interval.seconds});
  // An application that sends less has proved nothing.
  pace_.rate = std::max(pace_.rate, std::min(grown, 3 * interval.sending));
  if (to_ceiling <= 0) pace_.growth = std::min(pace_.growth * 1.4, 1.0);
}

double RateControl::loss() const { return LossBetween(first_, last_); }

}  // namespace nakwin::pgm
