// One random story of a group: settings, traffic and faults, and then calm.

#ifndef NAKWIN_TESTS_FAULTS_SCHEDULE_H_
#define NAKWIN_TESTS_FAULTS_SCHEDULE_H_

#include <cstdint>
#include <string>

namespace nakwin::sim {

// Returns the promise that was broken, or nothing. The seed fixes it all.
std::string RunSchedule(std::uint64_t seed);

}  // namespace nakwin::sim

#endif  // NAKWIN_TESTS_FAULTS_SCHEDULE_H_
