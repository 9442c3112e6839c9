// How a run fails: the exit code for scripts and the cause for people.

#ifndef NAKWIN_TOOLS_NAKCAST_FAILURE_H_
#define NAKWIN_TOOLS_NAKCAST_FAILURE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"

namespace nakwin::nakcast {

// Scripts rely on these numbers: --help and the manual list them.
enum class ExitCode : std::uint8_t {
  kUsage = 2,
  kFile = 3,
  kNetwork = 4,
  kNobodyCame = 5,
  kPeerFailed = 6,
  kBadStream = 7,
  kSignal = 128,
};

struct Failure {
  ExitCode code = ExitCode::kUsage;
  // May hold a peer's bytes, so it is escaped where it is shown.
  std::string cause;
  int signal = 0;
};

// Empty on success.
using MaybeFailure = std::optional<Failure>;

inline int ExitStatus(const MaybeFailure& failure) {
  return failure ? static_cast<int>(failure->code) + failure->signal : 0;
}

inline MaybeFailure AsFailure(ExitCode code, const absl::Status& status) {
  if (status.ok()) return std::nullopt;
  return Failure{code, std::string(status.message())};
}

// What a peer is told.
inline absl::Status AsStatus(const MaybeFailure& failure) {
  return failure ? absl::UnknownError(failure->cause) : absl::OkStatus();
}

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_FAILURE_H_
