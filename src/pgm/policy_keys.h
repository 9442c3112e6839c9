// The keys of a policy, for the file reader to check TOML's types against.

#ifndef NAKWIN_PGM_POLICY_KEYS_H_
#define NAKWIN_PGM_POLICY_KEYS_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace nakwin::internal {

enum class PolicyValueType : std::uint8_t {
  kDuration,
  kDurations,
  kName,
  kNumber,
  kCount,
};

// For an unknown key, the error lists the known ones.
absl::StatusOr<PolicyValueType> TypeOfPolicyKey(const std::string& key);

// Puts `origin` before the message.
absl::Status ErrorAt(const std::string& origin, const absl::Status& error);

}  // namespace nakwin::internal

#endif  // NAKWIN_PGM_POLICY_KEYS_H_
