// Back-off: how long to wait before trying again.
//
//   BackoffPolicy  what the delays are: a value of 64 bytes, validated once.
//   BackoffCursor  how far one walk through them has come: 24 bytes, passive.
//   BackoffTimer   a policy, a cursor and a random source, which can sleep.
//
//   BackoffTimer timer(BackoffPolicy::BookKeeperDefault());
//   while (!Connect()) {
//     if (!timer.Pause()) return GaveUp();
//   }
//
// Taking a delay never allocates or overflows, however many came before. No
// limit applies unless one is set. A const policy may be shared by threads; a
// cursor or a timer belongs to one thread at a time.

#ifndef NAKWIN_BACKOFF_H_
#define NAKWIN_BACKOFF_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "nakwin/time.h"

namespace nakwin {

// With k delays already taken, e = min(max, min * factor^k).
enum class BackoffStrategy : std::uint8_t {
  kConstant,      // min
  kExponential,   // e * (1 + U[-jitter, +jitter])
  kFullJitter,    // U[0, e]
  kEqualJitter,   // e/2 + U[0, e/2]
  kDecorrelated,  // min(max, U[min, 3 * previous]); previous starts at min
  kSlotted,       // slot * U{0, ..., 2^min(k + 1, 10) - 1}, of those <= max
  kList,          // the given delays, the last repeating
};

// The names that people type: "constant", "full-jitter" and so on.
std::string_view BackoffStrategyName(BackoffStrategy strategy);
absl::StatusOr<BackoffStrategy> ParseBackoffStrategy(std::string_view name);

// The bound on min, max and listed delays; as max, it means "no cap". Up to
// here a double holds every nanosecond exactly.
inline constexpr Duration kLongestBackoff = std::chrono::days(100);

struct BackoffOptions {
  BackoffStrategy strategy = BackoffStrategy::kEqualJitter;
  // Positive, or zero for kConstant. For kSlotted, the slot until one is known.
  Duration min = std::chrono::milliseconds(10);
  // Not below min, where delays grow from min.
  Duration max = std::chrono::seconds(1);
  // At least 1.
  double factor = 2;
  // From 0 to 1, for kExponential only. It is applied after the cap.
  double jitter = 0;
  // Positive, for kList only. They take the place of min and max.
  std::vector<Duration> delays = {};
  // How many delays there are.
  std::optional<int> max_delays = std::nullopt;
  // What the delays add up to; the last is cut short to fit.
  std::optional<Duration> max_total = std::nullopt;

  friend bool operator==(const BackoffOptions&,
                         const BackoffOptions&) = default;
};

// A random source of eight bytes (SplitMix64), not fit for secrets. A seed
// gives the same numbers on every platform, and works with <random> too.
class BackoffRandom {
 public:
  using result_type = std::uint64_t;

  // Differs from one object and process to the next.
  BackoffRandom();
  explicit BackoffRandom(std::uint64_t seed) : state_(seed) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }

  result_type operator()() {
    result_type bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

 private:
  std::uint64_t state_;
};

class BackoffIterator;

class BackoffPolicy {
 public:
  // Equal jitter from 10 ms to 1 s, without limit.
  BackoffPolicy() : BackoffPolicy(BackoffOptions{}) {}

  // Fails with InvalidArgument, naming the option at fault.
  static absl::StatusOr<BackoffPolicy> Create(const BackoffOptions& options);

  // Always `delay`, which is clamped to [0, kLongestBackoff].
  static BackoffPolicy Constant(Duration delay);

  // Apache BookKeeper's default: full jitter, 200 ms to 2 s, three delays.
  static BackoffPolicy BookKeeperDefault();

  // The same shape from another base delay, which is clamped to
  // [1 ns, kLongestBackoff]. Max is raised to it if need be, and a list is
  // scaled so as to start with it. Allocates nothing.
  [[nodiscard]] BackoffPolicy WithMin(Duration min) const;

  BackoffStrategy strategy() const { return strategy_; }
  // For a list, min is its first delay and max its longest.
  Duration min() const { return min_; }
  Duration max() const { return max_; }
  double factor() const { return factor_; }
  double jitter() const { return jitter_; }
  std::optional<int> max_delays() const;
  std::optional<Duration> max_total() const;

  // Options from which Create makes this policy, for deriving another.
  BackoffOptions options() const;

  // A policy is an input range of its delays, endless unless it has a limit.
  // Each pass draws fresh jitter.
  BackoffIterator begin() const;
  static std::default_sentinel_t end() { return {}; }

  friend bool operator==(const BackoffPolicy& a, const BackoffPolicy& b) {
    return a.options() == b.options();
  }

 private:
  friend class BackoffCursor;

  // In place of std::optional, which would add 16 bytes.
  static constexpr int kNoMaxDelays = -1;
  static constexpr Duration kNoMaxTotal = Duration::max();

  explicit BackoffPolicy(const BackoffOptions& valid);

  // The strategy's delay after `taken` others, whatever the limits.
  Duration Delay(int taken, Duration previous, Duration slot,
                 BackoffRandom& random) const;
  double Envelope(int taken) const;
  Duration ScaleListed(Duration listed) const;

  Duration min_;
  Duration max_;
  Duration max_total_;
  double factor_;
  double jitter_;
  std::shared_ptr<const std::vector<Duration>> list_;  // Before scaling.
  int max_delays_;
  BackoffStrategy strategy_;
};

// A place in a sequence of delays, for those who keep many. Assign {} to start
// again.
class BackoffCursor {
 public:
  // Takes the next delay, or returns nothing once a limit has run out. `policy`
  // may differ from call to call. Only kSlotted reads `slot`, and uses the
  // policy's min unless it is positive.
  std::optional<Duration> Next(const BackoffPolicy& policy,
                               BackoffRandom& random, Duration slot = {});

  // The number of delays taken, and their sum. Both saturate.
  int count() const { return count_; }
  Duration total() const { return total_; }

 private:
  Duration previous_{};
  Duration total_{};
  int count_ = 0;
};

class BackoffTimer {
 public:
  explicit BackoffTimer(BackoffPolicy policy = {}, BackoffRandom random = {})
      : policy_(std::move(policy)), random_(random) {}
  // The same seed gives the same delays.
  BackoffTimer(BackoffPolicy policy, std::uint64_t seed)
      : BackoffTimer(std::move(policy), BackoffRandom(seed)) {}

  // The next delay, exactly, without taking it; nothing once a limit has run
  // out.
  std::optional<Duration> Get() const;

  // Takes that delay, for the caller to wait out.
  std::optional<Duration> Take() {
    return cursor_.Next(policy_, random_, mean_failure_);
  }

  // Takes that delay and sleeps for it. False, at once, if there is none.
  bool Pause();

  // Like Pause, but also returns false as soon as `stop` is requested.
  bool AlertPause(const std::stop_token& stop);

  // Says how long a failed attempt took. The mean is the slot of kSlotted.
  void RecordFailure(Duration took);

  // Starts again from the first delay, with fresh jitter, and forgets the
  // recorded failures.
  void Reset();

  const BackoffPolicy& policy() const { return policy_; }
  // The number of delays taken since the last Reset.
  int count() const { return cursor_.count(); }

 private:
  BackoffPolicy policy_;
  BackoffCursor cursor_;
  BackoffRandom random_;
  Duration mean_failure_{};
  std::int64_t failures_ = 0;
};

// Holds its own copy of the policy, so it never dangles.
class BackoffIterator {
 public:
  using value_type = Duration;
  using difference_type = std::ptrdiff_t;

  explicit BackoffIterator(BackoffTimer timer)
      : timer_(std::move(timer)), delay_(timer_.Take()) {}

  Duration operator*() const { return delay_.value_or(Duration::zero()); }
  BackoffIterator& operator++() {
    delay_ = timer_.Take();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t) const { return !delay_; }

 private:
  BackoffTimer timer_;
  std::optional<Duration> delay_;
};

// Inline, as returning an optional through memory costs more than the rest.
inline std::optional<Duration> BackoffCursor::Next(const BackoffPolicy& policy,
                                                   BackoffRandom& random,
                                                   Duration slot) {
  const Duration left = policy.max_total_ - total_;
  const bool counted = policy.max_delays_ != BackoffPolicy::kNoMaxDelays;
  const bool timed = policy.max_total_ != BackoffPolicy::kNoMaxTotal;
  if (counted && count_ >= policy.max_delays_) return std::nullopt;
  if (timed && left <= Duration::zero()) return std::nullopt;

  Duration delay = policy.Delay(count_, previous_, slot, random);
  if (timed) delay = std::min(delay, left);
  previous_ = delay;
  total_ += std::min(delay, left);
  if (count_ < std::numeric_limits<int>::max()) ++count_;
  return delay;
}

}  // namespace nakwin

#endif  // NAKWIN_BACKOFF_H_
