// Making, checking and naming policies. The formulas are in delays.cc.

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nakwin/backoff.h"
#include "nakwin/units.h"

namespace nakwin {
namespace {

using enum BackoffStrategy;
using namespace std::chrono_literals;

// In the order of BackoffStrategy.
constexpr std::array kStrategyNames = {
    "constant",     "exponential", "full-jitter", "equal-jitter",
    "decorrelated", "slotted",     "list"};

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status CheckDelay(const char* name, Duration delay, Duration least) {
  if (delay >= least && delay <= kLongestBackoff) return absl::OkStatus();
  return Invalid(name, " must be from ", FormatDuration(least), " to ",
                 FormatDuration(kLongestBackoff), ", not ",
                 FormatDuration(delay));
}

absl::Status CheckList(const std::vector<Duration>& delays) {
  if (delays.empty()) return Invalid("the list strategy needs delays");
  absl::Status status;
  for (const Duration delay : delays) {
    status.Update(CheckDelay("each of the delays", delay, 1ns));
  }
  return status;
}

absl::Status CheckMinAndMax(const BackoffOptions& options) {
  const bool constant = options.strategy == kConstant;
  const Duration least = constant ? 0ns : 1ns;
  absl::Status status = CheckDelay("min", options.min, least);
  status.Update(CheckDelay("max", options.max, least));
  const bool grows_from_min = !constant && options.strategy != kSlotted;
  if (grows_from_min && options.max < options.min) {
    status.Update(Invalid("max (", FormatDuration(options.max),
                          ") must not be below min (",
                          FormatDuration(options.min), ")"));
  }
  return status;
}

absl::Status Check(const BackoffOptions& options) {
  if (options.strategy > kList) return Invalid("unknown back-off strategy");
  if (!std::isfinite(options.factor) || options.factor < 1) {
    return Invalid("factor must be finite and at least 1, not ",
                   options.factor);
  }
  if (std::isnan(options.jitter) || options.jitter < 0 || options.jitter > 1) {
    return Invalid("jitter must be from 0 to 1, not ", options.jitter);
  }
  if (options.jitter != 0 && options.strategy != kExponential) {
    return Invalid("jitter applies only to the exponential strategy");
  }
  if (!options.delays.empty() && options.strategy != kList) {
    return Invalid("delays apply only to the list strategy");
  }
  if (options.max_delays && *options.max_delays < 0) {
    return Invalid("max_delays must not be negative");
  }
  if (options.max_total && *options.max_total < 0ns) {
    return Invalid("max_total must not be negative");
  }
  return options.strategy == kList ? CheckList(options.delays)
                                   : CheckMinAndMax(options);
}

}  // namespace

std::string_view BackoffStrategyName(BackoffStrategy strategy) {
  return kStrategyNames.at(static_cast<std::size_t>(strategy));
}

absl::StatusOr<BackoffStrategy> ParseBackoffStrategy(std::string_view name) {
  const auto* const found = std::ranges::find(kStrategyNames, name);
  if (found == kStrategyNames.end()) {
    return Invalid("\"", absl::Utf8SafeCEscape(std::string(name)),
                   "\" is not a back-off strategy: expected one of ",
                   absl::StrJoin(kStrategyNames, ", "));
  }
  return static_cast<BackoffStrategy>(found - kStrategyNames.begin());
}

BackoffPolicy::BackoffPolicy(const BackoffOptions& valid)
    : min_(valid.min),
      max_(valid.max),
      max_total_(valid.max_total.value_or(kNoMaxTotal)),
      factor_(valid.factor),
      jitter_(valid.jitter),
      max_delays_(valid.max_delays.value_or(kNoMaxDelays)),
      strategy_(valid.strategy) {
  if (strategy_ == kConstant) max_ = std::max(max_, min_);
  if (strategy_ == kList) {
    list_ = std::make_shared<const std::vector<Duration>>(valid.delays);
    min_ = list_->front();
    max_ = std::ranges::max(*list_);
  }
}

absl::StatusOr<BackoffPolicy> BackoffPolicy::Create(
    const BackoffOptions& options) {
  if (absl::Status status = Check(options); !status.ok()) return status;
  return BackoffPolicy(options);
}

BackoffPolicy BackoffPolicy::Constant(Duration delay) {
  delay = std::clamp(delay, Duration::zero(), kLongestBackoff);
  return BackoffPolicy({.strategy = kConstant, .min = delay, .max = delay});
}

BackoffPolicy BackoffPolicy::BookKeeperDefault() {
  return BackoffPolicy(
      {.strategy = kFullJitter, .min = 200ms, .max = 2s, .max_delays = 3});
}

BackoffPolicy BackoffPolicy::WithMin(Duration min) const {
  BackoffPolicy rebased = *this;
  rebased.min_ = std::clamp(min, Duration(1), kLongestBackoff);
  rebased.max_ = list_ ? rebased.ScaleListed(std::ranges::max(*list_))
                       : std::max(max_, rebased.min_);
  return rebased;
}

std::optional<int> BackoffPolicy::max_delays() const {
  if (max_delays_ == kNoMaxDelays) return std::nullopt;
  return max_delays_;
}

std::optional<Duration> BackoffPolicy::max_total() const {
  if (max_total_ == kNoMaxTotal) return std::nullopt;
  return max_total_;
}

BackoffOptions BackoffPolicy::options() const {
  BackoffOptions options{.strategy = strategy_,
                         .min = min_,
                         .max = max_,
                         .factor = factor_,
                         .jitter = jitter_,
                         .max_delays = max_delays(),
                         .max_total = max_total()};
  if (list_) {
    for (const Duration listed : *list_) {
      options.delays.push_back(ScaleListed(listed));
    }
  }
  return options;
}

BackoffIterator BackoffPolicy::begin() const {
  return BackoffIterator(BackoffTimer(*this));
}

}  // namespace nakwin
