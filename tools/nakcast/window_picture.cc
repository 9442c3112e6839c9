#include "nakcast/window_picture.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace nakwin::nakcast {
namespace {

struct Look {
  const char* name;
  char symbol;
  const char* color;
};

constexpr Look kStable = {"stable", '=', "\x1b[0;34m"};
constexpr Look kDelivered = {"delivered", '#', "\x1b[0;32m"};
constexpr Look kWaiting = {"waiting", 'o', "\x1b[0;33m"};
constexpr Look kMissing = {"missing", '!', "\x1b[0;97;41m"};
constexpr char kPlain[] = "\x1b[0m";

const Look& LookOf(const SenderStatus& window, Seqno seqno) {
  if (seqno <= window.stable) return kStable;
  if (seqno <= window.delivered) return kDelivered;
  const auto gap =
      std::ranges::lower_bound(window.missing, seqno, {}, &SeqRange::last);
  return gap != window.missing.end() && gap->first <= seqno ? kMissing
                                                            : kWaiting;
}

}  // namespace

std::string DrawWindow(const SenderStatus& window, Seqno first,
                       std::size_t cells, bool color) {
  const Seqno last =
      std::min(window.highest, first + static_cast<Seqno>(cells) - 1);
  std::string row;
  const Look* previous = nullptr;
  for (Seqno seqno = first; seqno <= last; ++seqno) {
    const Look& look = LookOf(window, seqno);
    if (color && &look != previous) row += look.color;
    row += look.symbol;
    previous = &look;
  }
  return color ? row + kPlain : row;
}

std::string WindowLegend(bool color) {
  return absl::StrJoin(std::array{kStable, kDelivered, kWaiting, kMissing}, " ",
                       [color](std::string* out, const Look& look) {
                         absl::StrAppend(out, color ? look.color : "",
                                         std::string(1, look.symbol),
                                         color ? kPlain : "", " ", look.name,
                                         " ");
                       });
}

}  // namespace nakwin::nakcast
