#include "nakcast/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace nakwin::nakcast {
namespace {

constexpr char kRowUp[] = "\x1b[A";
constexpr char kEraseFromThisRow[] = "\r\x1b[J";
// A row that wrapped would upset the count of rows to erase.
constexpr char kWrapOff[] = "\x1b[?7l";
constexpr char kWrapOn[] = "\x1b[?7h";

bool CanRedraw(const File& file) {
  const char* term = std::getenv("TERM");
  return file.IsTerminal() && term != nullptr &&
         std::string_view(term) != "dumb";
}

winsize SizeOf(const File& terminal) {
  winsize size{};
  ioctl(terminal.descriptor(), TIOCGWINSZ, &size);
  return size.ws_row > 0 && size.ws_col > 0 ? size : winsize{24, 80, 0, 0};
}

}  // namespace

Console::Console(int descriptor)
    : file_(File::Adopt(dup(descriptor), "the console").value()),
      redraws_(CanRedraw(file_)) {}

Console::~Console() { worker_.Drain(); }

void Console::Print(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (backlog_.size() > kMostBacklogBytes) {
    backlog_.erase(0, backlog_.find('\n', kMostBacklogBytes / 2) + 1);
  }
  absl::StrAppend(&backlog_, line, "\n");
  ScheduleLocked();
}

void Console::PrintWrapped(std::string line) {
  const std::size_t width = columns();
  for (std::size_t row = 0; redraws_ && line.size() - row > width;) {
    std::size_t blank = line.rfind(' ', row + width);
    if (blank == std::string::npos || blank <= row + 1) {
      blank = line.find(' ', row + width);  // The word is wider than a row.
      if (blank == std::string::npos) break;
    }
    line.replace(blank, 1, "\n  ");
    row = blank + 1;
  }
  Print(line);
}

void Console::Show(std::vector<std::string> rows) {
  // What scrolls off the top cannot be erased.
  rows.resize(std::min<std::size_t>(rows.size(), SizeOf(file_).ws_row));
  const std::lock_guard lock(mutex_);
  if (rows == rows_) return;
  rows_ = std::move(rows);
  ScheduleLocked();
}

bool Console::live() const {
  return redraws_ && tcgetpgrp(file_.descriptor()) == getpgrp();
}

std::size_t Console::columns() const { return SizeOf(file_).ws_col; }

void Console::ScheduleLocked() {
  if (!std::exchange(scheduled_, true)) worker_.Run([this] { Write(); });
}

void Console::Write() {
  std::string text;
  for (std::size_t row = 1; row < rows_drawn_; ++row) text += kRowUp;
  if (rows_drawn_ > 0) text += kEraseFromThisRow;
  {
    const std::lock_guard lock(mutex_);
    scheduled_ = false;
    text += std::exchange(backlog_, {});
    if (!rows_.empty()) {
      absl::StrAppend(&text, kWrapOff, absl::StrJoin(rows_, "\n"), kWrapOn);
    }
    rows_drawn_ = rows_.size();
  }
  // There is nowhere left to report that this failed.
  file_.Write({{AsBytes(text)}}).IgnoreError();
}

}  // namespace nakwin::nakcast
