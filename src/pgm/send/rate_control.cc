#include "pgm/send/rate_control.h"

#include <algorithm>
#include <cmath>

namespace nakwin::pgm {
namespace {

constexpr double kSlowestRate = 32;
constexpr double kCutTo = 0.85;
constexpr double kWorstRandomLoss = 0.5;

// As multiples of what the path has carried.
constexpr double kMostExcess = 1.05;
constexpr double kMostUnproved = 1.5;

// For each interval.
constexpr double kLeastGrowth = 0.01;
constexpr double kLeastPacketsGained = 0.25;

// Fewer than this may be chance, whatever share of the packets they are.
constexpr double kTellingLosses = 8;

}  // namespace

void RateControl::KeepUpWith(double starting_rate) {
  if (pace_.starting)
    pace_.rate = std::max({pace_.rate, starting_rate, kSlowestRate});
}

// What left before a cut says nothing about the rate after it. So the many
// receivers behind one bottleneck cut once between them.
Path::Evidence RateControl::evidence_needed() const {
  const double loss = trial_ ? trial_->accused.loss : 1;
  return {.from = transmissions_at_cut_,
          .packets = static_cast<std::int64_t>(kTellingLosses / loss)};
}

void RateControl::Judge(MemberId receiver, const Path::Interval& interval,
                        std::int64_t transmissions) {
  const bool leads = receiver == leader_;
  if (trial_ && (leads ? Acquit(interval) : !interval.queue)) return;

  if (HasUnusualLoss(interval) || OverflowsQueue(interval)) {
    Cut(interval);
    leader_ = receiver;
    transmissions_at_cut_ = transmissions;
  } else if (leads) {
    LearnRandomLoss(interval);
    Grow(interval);
  }
}

// Four standard deviations, as any one of a thousand receivers can cut.
bool RateControl::HasUnusualLoss(const Path::Interval& interval) const {
  const double chance =
      0.02 + 4 * std::sqrt(std::max(random_loss_, 0.01) / interval.sent);
  return interval.loss > random_loss_ + chance &&
         interval.loss * interval.sent >= kTellingLosses;
}

// On a path without random loss, one loss is enough, as it is for TCP.
bool RateControl::OverflowsQueue(const Path::Interval& interval) const {
  return interval.queue &&
         interval.loss >
             random_loss_ + 3 * std::sqrt(random_loss_ / interval.sent);
}

// It rises only at a rate that the path is known to carry, or a creeping
// overload would come to look normal.
void RateControl::LearnRandomLoss(const Path::Interval& interval) {
  const bool path_has_room = !interval.queue && pace_.rate < pace_.ceiling;
  if (interval.loss > random_loss_ && !path_has_room) return;
  const double weight =
      std::min(interval.sent / (path_has_room ? 512 : 4096), 0.25);
  random_loss_ +=
      (std::min(interval.loss, kWorstRandomLoss) - random_loss_) * weight;
}

bool RateControl::Acquit(const Path::Interval& interval) {
  const Trial trial = *trial_;
  trial_.reset();
  if (interval.queue || interval.loss > kWorstRandomLoss) return false;
  random_loss_ = std::max(random_loss_, interval.loss);
  if (HasUnusualLoss(trial.accused)) return false;
  pace_ = trial.before;
  return true;
}

double RateControl::Carried(const Path::Interval& interval) const {
  return interval.received / interval.seconds / (1 - random_loss_);
}

void RateControl::Cut(const Path::Interval& interval) {
  trial_ =
      interval.queue ? std::nullopt : std::optional(Trial{pace_, interval});
  const double carried = Carried(interval);
  const double at_most = std::min(pace_.rate, kMostUnproved * carried);
  // Only heavy loss proves that what arrived is all that the path can carry.
  const double capacity =
      HasUnusualLoss(interval) ? std::min(at_most, carried) : at_most;
  // An outage must not set the rate, and after a stall the path is unknown.
  const double offered = interval.sent / interval.seconds;
  const double floor = std::min(offered, pace_.rate) / 8;
  const bool stalled = offered < pace_.rate / 8;
  pace_ = {
      .rate = std::max({kCutTo * capacity, floor, kSlowestRate}),
      .growth = stalled ? 1 : kLeastGrowth,
      // A start sends in bursts, so the path was idle for part of the time.
      .ceiling = pace_.starting ? at_most : capacity,
      .starting = false};
}

// Slowly beside a queue or near the ceiling, and ever faster beyond it.
void RateControl::Grow(const Path::Interval& interval) {
  const bool careful = interval.queue && !pace_.starting;
  if (careful) pace_.growth = kLeastGrowth;
  const double to_ceiling =
      interval.queue ? 0 : (pace_.ceiling - pace_.rate) / 3;
  const double grown =
      pace_.rate + std::max({pace_.rate * pace_.growth, to_ceiling,
                             kLeastPacketsGained / interval.seconds});
  // An application that sends less has proved nothing. Nor has a deep queue
  // that swallows the excess, which would all be lost once it is full.
  const double proved = careful ? kMostExcess * Carried(interval)
                                : 3 * interval.sent / interval.seconds;
  pace_.rate = std::max(pace_.rate, std::min(grown, proved));
  if (to_ceiling <= 0) pace_.growth = std::min(pace_.growth * 1.4, 1.0);
}

}  // namespace nakwin::pgm
