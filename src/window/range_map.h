// A value for each of some seqnos, kept as disjoint half-open ranges. Touching
// ranges with equal values are one. Calls take logarithmic time, amortised.

#ifndef NAKWIN_WINDOW_RANGE_MAP_H_
#define NAKWIN_WINDOW_RANGE_MAP_H_

#include <algorithm>
#include <optional>
#include <variant>

#include "absl/container/btree_map.h"
#include "nakwin/seqno.h"

namespace nakwin::internal {

template <typename Value>
class RangeMap {
 public:
  struct Range {
    Seqno from;
    Seqno end;
    Value value;
  };

  bool empty() const { return by_end_.empty(); }

  // The first range that overlaps [from, end), cut to fit it.
  std::optional<Range> FirstIn(Seqno from, Seqno end) const {
    if (empty() || from >= end) return std::nullopt;
    const auto found = by_end_.upper_bound(from);
    if (found == by_end_.end() || found->second.from >= end) {
      return std::nullopt;
    }
    return Range{std::max(from, found->second.from),
                 std::min(end, found->first), found->second.value};
  }

  void Assign(Seqno from, Seqno end, Value value = {}) {
    Erase(from, end);
    if (const auto before = by_end_.find(from);
        before != by_end_.end() && before->second.value == value) {
      from = before->second.from;
      by_end_.erase(before);
    }
    if (const auto after = by_end_.upper_bound(end);
        after != by_end_.end() && after->second.from == end &&
        after->second.value == value) {
      after->second.from = from;
    } else {
      by_end_.insert(after, {end, {from, value}});
    }
  }

  void Erase(Seqno from, Seqno end) {
    auto next = by_end_.upper_bound(from);
    if (next != by_end_.end() && next->second.from < from) {
      const Start before = next->second;
      next->second.from = from;
      next = std::next(by_end_.insert(next, {from, before}));
    }
    while (next != by_end_.end() && next->first <= end) {
      next = by_end_.erase(next);
    }
    if (next != by_end_.end()) {
      next->second.from = std::max(next->second.from, end);
    }
  }

  // Erases the ranges that end at or below `seqno`.
  void ForgetBelow(Seqno seqno) {
    while (!empty() && by_end_.begin()->first <= seqno) {
      by_end_.erase(by_end_.begin());
    }
  }

 private:
  struct Start {
    Seqno from;
    Value value;
  };

  absl::btree_map<Seqno, Start> by_end_;
};

using RangeSet = RangeMap<std::monostate>;

}  // namespace nakwin::internal

#endif  // NAKWIN_WINDOW_RANGE_MAP_H_
