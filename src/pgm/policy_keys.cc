// What each key of a policy means. Files and flags both end up here, as text.

#include "pgm/policy_keys.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nakwin/pgm/policy.h"
#include "nakwin/units.h"

namespace nakwin {
namespace {

using internal::PolicyValueType;
using enum internal::PolicyValueType;
using Text = const std::string&;

// A policy while it is edited, when its parts need not agree yet.
struct Draft {
  Policy policy;
  BackoffOptions backoff;
};

absl::Status Refuse(Text text, Text why) {
  return absl::InvalidArgumentError(
      absl::StrCat("\"", absl::Utf8SafeCEscape(text), "\" ", why));
}

absl::StatusOr<double> ParseNumber(Text text) {
  double number = 0;
  if (absl::SimpleAtod(text, &number)) return number;
  return Refuse(text, "is not a number: expected one such as 0.5 or 2");
}

absl::StatusOr<int> ParseCount(Text text) {
  int count = 0;
  if (absl::SimpleAtoi(text, &count) && count > 0) return count;
  return Refuse(text,
                "is not a count: expected a whole number from 1 to 2147483647");
}

template <typename T>
absl::Status Assign(T& field, absl::StatusOr<T> parsed) {
  if (!parsed.ok()) return parsed.status();
  field = *std::move(parsed);
  return absl::OkStatus();
}

// For a field that the word `unset` clears.
template <typename T, typename Parser>
absl::Status AssignOptional(std::optional<T>& field, Text text, Parser parse,
                            const char* unset) {
  field.reset();
  if (text == unset) return absl::OkStatus();
  const absl::Status status = Assign(field.emplace(), parse(text));
  if (status.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(status.message(), ", or \"", unset, "\""));
}

struct Key {
  const char* name;
  PolicyValueType type;
  absl::Status (*set)(Draft& draft, Text text);
};

constexpr auto kKeys = std::to_array<Key>({
    {"acknowledgement_interval", kDuration,
     [](Draft& draft, Text text) {
       return AssignOptional(draft.policy.acknowledgement_interval, text,
                             ParseDuration, "auto");
     }},
    {"inactivity_timeout", kDuration,
     [](Draft& draft, Text text) {
       return Assign(draft.policy.inactivity_timeout, ParseDuration(text));
     }},
    {"retransmission.interval", kDuration,
     [](Draft& draft, Text text) {
       return AssignOptional(draft.policy.retransmission.interval, text,
                             ParseDuration, "auto");
     }},
    {"retransmission.backoff", kName,
     [](Draft& draft, Text text) {
       return Assign(draft.backoff.strategy, ParseBackoffStrategy(text));
     }},
    {"retransmission.min", kDuration,
     [](Draft& draft, Text text) {
       return Assign(draft.backoff.min, ParseDuration(text));
     }},
    {"retransmission.max", kDuration,
     [](Draft& draft, Text text) {
       return Assign(draft.backoff.max, ParseDuration(text));
     }},
    {"retransmission.factor", kNumber,
     [](Draft& draft, Text text) {
       return Assign(draft.backoff.factor, ParseNumber(text));
     }},
    {"retransmission.jitter", kNumber,
     [](Draft& draft, Text text) {
       return Assign(draft.backoff.jitter, ParseNumber(text));
     }},
    {"retransmission.delays", kDurations,
     [](Draft& draft, Text text) {
       return Assign(draft.backoff.delays, ParseDurations(text));
     }},
    {"retransmission.max_attempts", kCount,
     [](Draft& draft, Text text) {
       return AssignOptional(draft.backoff.max_delays, text, ParseCount,
                             "unlimited");
     }},
    {"retransmission.max_total", kDuration,
     [](Draft& draft, Text text) {
       return AssignOptional(draft.backoff.max_total, text, ParseDuration,
                             "unlimited");
     }},
});

absl::StatusOr<Key> FindKey(Text name) {
  const auto* const found = std::ranges::find(kKeys, name, &Key::name);
  if (found != kKeys.end()) return *found;
  const auto append_name = [](std::string* out, const Key& key) {
    out->append(key.name);
  };
  return Refuse(name, "is not a policy key: expected one of " +
                          absl::StrJoin(kKeys, ", ", append_name));
}

absl::Status Set(Draft& draft, const PolicySetting& setting) {
  const absl::StatusOr<Key> key = FindKey(setting.key);
  return key.ok() ? key->set(draft, setting.value) : key.status();
}

absl::StatusOr<Policy> Finish(Draft draft) {
  BackoffPolicy& backoff = draft.policy.retransmission.backoff;
  // A new strategy does not inherit what only the old one could use.
  if (const BackoffOptions old = backoff.options();
      draft.backoff.strategy != old.strategy) {
    if (draft.backoff.jitter == old.jitter) draft.backoff.jitter = 0;
    if (draft.backoff.delays == old.delays) draft.backoff.delays.clear();
  }
  absl::Status status = Assign(backoff, BackoffPolicy::Create(draft.backoff));
  status.Update(Validate(draft.policy));
  if (!status.ok()) return status;
  return draft.policy;
}

}  // namespace

absl::StatusOr<PolicyValueType> internal::TypeOfPolicyKey(Text key) {
  const absl::StatusOr<Key> found = FindKey(key);
  if (!found.ok()) return found.status();
  return found->type;
}

absl::Status internal::ErrorAt(Text origin, const absl::Status& error) {
  return {error.code(), absl::StrCat(origin, ": ", error.message())};
}

absl::StatusOr<Policy> OverridePolicy(const Policy& policy,
                                      std::span<const PolicySetting> settings) {
  Draft draft{policy, policy.retransmission.backoff.options()};
  absl::StatusOr<Policy> result = Finish(draft);
  // Settings that disagree are blamed on the one that brought the error about.
  std::string culprit = "the defaults";
  for (const PolicySetting& setting : settings) {
    if (const absl::Status status = Set(draft, setting); !status.ok()) {
      return internal::ErrorAt(setting.origin, status);
    }
    const absl::Status before = result.status();
    result = Finish(draft);
    if (result.status() != before) culprit = setting.origin;
  }
  if (!result.ok()) return internal::ErrorAt(culprit, result.status());
  return result;
}

}  // namespace nakwin
