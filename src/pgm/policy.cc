#include "nakwin/pgm/policy.h"

#include "absl/strings/str_cat.h"
#include "nakwin/units.h"

namespace nakwin {
namespace {

absl::Status CheckInterval(const char* name, std::optional<Duration> interval) {
  if (!interval || (*interval >= kShortestPolicyInterval &&
                    *interval <= kLongestPolicyInterval)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      name, " must be from ", FormatDuration(kShortestPolicyInterval), " to ",
      FormatDuration(kLongestPolicyInterval), ", not ",
      FormatDuration(*interval)));
}

}  // namespace

BackoffPolicy Retransmission::DefaultBackoff() {
  // Loss is rarely a sign of overload, so a gap that has lost a few repairs
  // should not wait as long as doubling would have it.
  return *BackoffPolicy::Create({.factor = 1.25});
}

absl::Status Validate(const Retransmission& retransmission) {
  const BackoffPolicy& backoff = retransmission.backoff;
  if (backoff.max_delays() == 0 || backoff.max_total() == Duration::zero()) {
    return absl::InvalidArgumentError(
        "the retransmission limits must allow at least one attempt");
  }
  absl::Status status =
      CheckInterval("the retransmission interval", retransmission.interval);
  status.Update(CheckInterval("the back-off's min", backoff.min()));
  return status;
}

absl::Status Validate(const Policy& policy) {
  absl::Status status = Validate(policy.retransmission);
  status.Update(CheckInterval("the acknowledgement interval",
                              policy.acknowledgement_interval));
  status.Update(
      CheckInterval("the inactivity timeout", policy.inactivity_timeout));
  const Duration ack_interval =
      policy.acknowledgement_interval.value_or(kBaseAcknowledgementInterval);
  if (ack_interval >= policy.inactivity_timeout) {
    status.Update(absl::InvalidArgumentError(absl::StrCat(
        "the acknowledgement interval (", FormatDuration(ack_interval),
        ") must be below the inactivity timeout (",
        FormatDuration(policy.inactivity_timeout), ")")));
  }
  return status;
}

}  // namespace nakwin
