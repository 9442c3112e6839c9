// The timers of a stream: when to repeat, when to acknowledge, and when to
// give a silent peer up. A Policy is a plain value whose defaults need no
// tuning. A TOML file replaces them, and code or flags override the file:
//
//   absl::StatusOr<Policy> policy = LoadPolicy("policy.toml");
//   if (policy.ok()) policy->inactivity_timeout = std::chrono::seconds(30);
//
// What the functions here return has passed Validate. Bad input gets an
// InvalidArgument that says where it is and what was expected.
// examples/policy.toml describes every key.

#ifndef NAKWIN_PGM_POLICY_H_
#define NAKWIN_PGM_POLICY_H_

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nakwin/backoff.h"
#include "nakwin/time.h"

namespace nakwin {

// The bounds on a policy's intervals and timeout. With them, adding any of its
// durations to a time point cannot overflow.
inline constexpr Duration kShortestPolicyInterval =
    std::chrono::microseconds(1);
inline constexpr Duration kLongestPolicyInterval = std::chrono::hours(24);

// The acknowledgement interval of a small group, unless one is set.
inline constexpr Duration kBaseAcknowledgementInterval =
    std::chrono::milliseconds(10);

// Times a receiver's NAKs, and a source's repeats of unacknowledged data.
struct Retransmission {
  // Equal jitter from 10 ms to 1 s with a factor of 1.25, without limit.
  static BackoffPolicy DefaultBackoff();

  // Replaces the back-off's min, through WithMin. Unset, that follows the
  // measured round trip.
  std::optional<Duration> interval = std::nullopt;
  // Its limit on the number of delays is the most attempts.
  BackoffPolicy backoff = DefaultBackoff();

  friend bool operator==(const Retransmission&,
                         const Retransmission&) = default;
};

struct Policy {
  Retransmission retransmission = {};
  // How long an ack may wait for a packet to ride on. Unset, it starts at
  // kBaseAcknowledgementInterval and grows with the group.
  std::optional<Duration> acknowledgement_interval = std::nullopt;
  // A peer that is silent for this long is ended.
  Duration inactivity_timeout = std::chrono::seconds(10);

  friend bool operator==(const Policy&, const Policy&) = default;
};

// Checks the bounds above, that there is at least one attempt, and that the
// acknowledgement interval is below the inactivity timeout.
absl::Status Validate(const Retransmission& retransmission);
absl::Status Validate(const Policy& policy);

// One setting as text, such as a command-line flag gives.
struct PolicySetting {
  std::string key;     // As in the file: "retransmission.max_attempts".
  std::string value;   // Unquoted: "5". A list has commas.
  std::string origin;  // What an error starts with: "--max-attempts".
};

// Returns `policy` with the settings changed. They need only be valid together,
// so their order does not matter, except that a repeated key's last value wins.
absl::StatusOr<Policy> OverridePolicy(const Policy& policy,
                                      std::span<const PolicySetting> settings);

// Reads TOML; what it leaves out stays as in `defaults`. Errors start with
// "NAME:LINE: ".
absl::StatusOr<Policy> ParsePolicy(std::string_view toml,
                                   const std::string& name,
                                   const Policy& defaults = {});

// The same for a file or pipe of up to 1 MiB.
absl::StatusOr<Policy> LoadPolicy(const std::string& path,
                                  const Policy& defaults = {});

}  // namespace nakwin

#endif  // NAKWIN_PGM_POLICY_H_
