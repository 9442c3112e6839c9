// The time types of every nakwin interface. Passive classes never read the
// clock: they take a TimePoint, so any origin will do in tests.

#ifndef NAKWIN_TIME_H_
#define NAKWIN_TIME_H_

#include <chrono>

namespace nakwin {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using TimePoint = Clock::time_point;

}  // namespace nakwin

#endif  // NAKWIN_TIME_H_
