// Draws a stretch of a receive window as one row of text.

#ifndef NAKWIN_TOOLS_NAKCAST_WINDOW_PICTURE_H_
#define NAKWIN_TOOLS_NAKCAST_WINDOW_PICTURE_H_

#include <cstddef>
#include <string>

#include "nakwin/pgm/statistics.h"
#include "nakwin/seqno.h"

namespace nakwin::nakcast {

// A cell for each of `cells` packets from `first`; blank past the highest.
std::string DrawWindow(const SenderStatus& window, Seqno first,
                       std::size_t cells, bool color);

// What the cells mean.
std::string WindowLegend(bool color);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_WINDOW_PICTURE_H_
