// The formulas of the strategies.
//
// The arithmetic is in double nanoseconds, where growth ends at infinity
// instead of wrapping. Each result is capped before it becomes a Duration.

#include <algorithm>
#include <array>
#include <random>

#include "nakwin/backoff.h"

namespace nakwin {
namespace {

// Ethernet stops doubling the number of slots after ten collisions.
constexpr int kMostSlotDoublings = 10;

double Ticks(Duration duration) {
  return static_cast<double>(duration.count());
}

Duration FromTicks(double ticks) {
  return Duration(static_cast<Duration::rep>(ticks));
}

// The standard's and abseil's distributions may change their output between
// releases, and a seed here has to replay the same delays anywhere.
double Uniform(BackoffRandom& random, double low, double high) {
  const double unit = static_cast<double>(random() >> 11) * 0x1p-53;
  return low + (unit * (high - low));
}

std::uint64_t FreshSeed() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>()(entropy);
}

}  // namespace

BackoffRandom::BackoffRandom() : state_(FreshSeed()) {}

// Squares its way to factor^taken, and stops as soon as the cap is certain.
double BackoffPolicy::Envelope(int taken) const {
  const double cap = Ticks(max_);
  double envelope = Ticks(min_);
  for (double power = factor_; taken != 0; taken >>= 1, power *= power) {
    if (envelope * power >= cap) return cap;
    // A lookup, as a branch on these bits would often be mispredicted.
    envelope *= std::array{1.0, power}[taken & 1];
  }
  return envelope;
}

Duration BackoffPolicy::ScaleListed(Duration listed) const {
  const double scaled = Ticks(listed) * (Ticks(min_) / Ticks(list_->front()));
  return std::chrono::round<Duration>(
      std::chrono::duration<double, Duration::period>(
          std::clamp(scaled, 1.0, Ticks(kLongestBackoff))));
}

Duration BackoffPolicy::Delay(int taken, Duration previous, Duration slot,
                              BackoffRandom& random) const {
  switch (strategy_) {
    case BackoffStrategy::kConstant:
      break;
    case BackoffStrategy::kExponential:
      return FromTicks(Envelope(taken) *
                       Uniform(random, 1 - jitter_, 1 + jitter_));
    case BackoffStrategy::kFullJitter:
      return FromTicks(Envelope(taken) * Uniform(random, 0, 1));
    case BackoffStrategy::kEqualJitter:
      return FromTicks(Envelope(taken) * Uniform(random, 0.5, 1));
    case BackoffStrategy::kDecorrelated: {
      const double high = 3 * Ticks(std::max(previous, min_));
      return std::min(max_, FromTicks(Uniform(random, Ticks(min_), high)));
    }
    case BackoffStrategy::kSlotted: {
      const int doublings = std::min(taken, kMostSlotDoublings - 1) + 1;
      const Duration each =
          std::min(slot > Duration::zero() ? slot : min_, max_);
      // Capping the choices, not the result, keeps clients apart at the cap.
      const Duration::rep choices =
          std::min(Duration::rep{1} << doublings, (max_ / each) + 1);
      return each * static_cast<Duration::rep>(
                        Uniform(random, 0, static_cast<double>(choices)));
    }
    case BackoffStrategy::kList:
      return ScaleListed((*list_)[std::min(static_cast<std::size_t>(taken),
                                           list_->size() - 1)]);
  }
  return min_;
}

}  // namespace nakwin
