// How far a transfer has come, and the words for it.

#ifndef NAKWIN_TOOLS_NAKCAST_PROGRESS_H_
#define NAKWIN_TOOLS_NAKCAST_PROGRESS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "nakwin/time.h"

namespace nakwin::nakcast {

struct Progress {
  // What every receiver has (send), or what is written (recv).
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> total{};
  // Since the first message.
  Duration elapsed{};
  double bytes_per_second = 0;
  // Repairs as a share of the data packets.
  double repaired = 0;
  // Those that the sender still serves.
  std::optional<std::size_t> receivers{};
};

// The rate over the last few seconds.
class RateMeter {
 public:
  double Sample(Duration elapsed, std::uint64_t bytes);

 private:
  struct Point {
    Duration elapsed{};
    std::uint64_t bytes = 0;
  };

  std::deque<Point> points_{Point{}};
};

// Zero if `whole` is.
double Share(std::uint64_t part, std::uint64_t whole);
double Seconds(Duration duration);
double PerSecond(std::uint64_t bytes, Duration elapsed);

// To three figures: "1.46 MB", "12.5 ms", "3m20s".
std::string ShortSize(double bytes);
std::string ShortTime(Duration duration);
// "1 receiver", "3 receivers".
std::string Count(std::size_t count, const char* noun);

// "46%  460 MB of 1.00 GB  212 MB/s  3s left  1.0% repaired  3 receivers"
std::string ProgressLine(const Progress& progress);
// The same after a bar, in at most `columns`: the last fields give way first.
std::string ProgressBar(const Progress& progress, std::size_t columns);

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_PROGRESS_H_
