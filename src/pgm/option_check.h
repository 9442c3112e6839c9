// The one wording of "this option is out of range".

#ifndef NAKWIN_PGM_OPTION_CHECK_H_
#define NAKWIN_PGM_OPTION_CHECK_H_

#include <cstddef>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace nakwin::pgm {

// What every IPv4 host must accept (RFC 791).
inline constexpr std::size_t kSmallestMtu = 576;

template <typename T>
absl::Status CheckOption(const char* name, T value,
                         std::type_identity_t<T> lowest,
                         std::type_identity_t<T> highest) {
  if (value >= lowest && value <= highest) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      name, " is ", value, "; it must be from ", lowest, " to ", highest));
}

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_OPTION_CHECK_H_
