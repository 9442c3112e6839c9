#include <ostream>

#include "nakwin/seqno.h"
#include "nakwin/window_types.h"

namespace nakwin {

std::ostream& operator<<(std::ostream& out, const SeqRange& range) {
  out << range.first;
  return range.last == range.first ? out : out << '-' << range.last;
}

std::ostream& operator<<(std::ostream& out, AddResult result) {
  switch (result) {
    case AddResult::kAdded:
      return out << "added";
    case AddResult::kDuplicate:
      return out << "duplicate";
    case AddResult::kWindowFull:
      return out << "window full";
  }
  return out;
}

}  // namespace nakwin
