// Standard error: lines that stay and, on a terminal, a live area below them
// that is redrawn in place. No call blocks, so a stopped terminal or an unread
// pipe cannot make this member look dead. The destructor waits for the lines.

#ifndef NAKWIN_TOOLS_NAKCAST_CONSOLE_H_
#define NAKWIN_TOOLS_NAKCAST_CONSOLE_H_

#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include "nakcast/file.h"
#include "nakcast/worker.h"

namespace nakwin::nakcast {

class Console {
 public:
  // Past this backlog the oldest lines are dropped.
  static constexpr std::size_t kMostBacklogBytes = std::size_t{1} << 20;

  // Writes to a copy of `descriptor`, which must be open.
  explicit Console(int descriptor);
  ~Console();

  void Print(const std::string& line);
  // The same, but a terminal gets it broken between words.
  void PrintWrapped(std::string line);
  // Replaces the live area. Call it only while live(), or with no rows.
  void Show(std::vector<std::string> rows);

  // This is a terminal that can redraw, and we are in its foreground.
  bool live() const;
  std::size_t columns() const;

 private:
  void ScheduleLocked();
  void Write();

  File file_;
  bool redraws_;
  std::size_t rows_drawn_ = 0;  // The worker's.

  std::mutex mutex_;
  std::string backlog_;
  std::vector<std::string> rows_;
  bool scheduled_ = false;

  Worker worker_;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_CONSOLE_H_
