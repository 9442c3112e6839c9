// The error codes that are particular to Group.

#ifndef NAKWIN_GROUP_ERROR_H_
#define NAKWIN_GROUP_ERROR_H_

#include <boost/system/error_code.hpp>
#include <cstdint>
#include <type_traits>

namespace nakwin {

// The events name the receivers concerned.
enum class GroupError : std::uint8_t {
  kNotDelivered = 1,  // A receiver lost data, or went away without it.
  kUnconfirmed,       // A receiver's verdict is a failure, or never came.
};

// NOLINTNEXTLINE(readability-identifier-naming): Boost.System looks it up.
boost::system::error_code make_error_code(GroupError error);

}  // namespace nakwin

template <>
struct boost::system::is_error_code_enum<nakwin::GroupError> : std::true_type {
};

#endif  // NAKWIN_GROUP_ERROR_H_
