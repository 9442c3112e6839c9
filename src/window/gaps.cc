#include "window/gaps.h"

namespace nakwin::internal {

Seqno Gaps::SkipGone(Seqno absent, Seqno end) const {
  for (auto gone = gone_->FirstIn(absent, end); gone && gone->from == absent;
       gone = gone_->FirstIn(absent, end)) {
    absent = index_.NextAbsent(gone->end, end);
  }
  return absent;
}

Seqno Gaps::EndOf(Seqno from, Seqno end) const {
  if (gone_ != nullptr) {
    if (const auto gone = gone_->FirstIn(from, end)) end = gone->from;
  }
  return index_.NextHeld(from, end);
}

std::size_t Gaps::Count(Seqno from, Seqno end) const {
  std::size_t count = 0;
  for (from = Next(from, end); from < end; from = Next(EndOf(from, end), end)) {
    ++count;
  }
  return count;
}

void Gaps::Append(Seqno from, Seqno end, std::vector<SeqRange>& ranges) const {
  for (from = Next(from, end); from < end; from = Next(from, end)) {
    const Seqno gap_end = EndOf(from, end);
    if (!ranges.empty() && ranges.back().last + 1 == from) {
      ranges.back().last = gap_end - 1;
    } else {
      ranges.push_back({from, gap_end - 1});
    }
    from = gap_end;
  }
}

}  // namespace nakwin::internal
