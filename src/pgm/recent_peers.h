// What is remembered of peers that are gone or not yet admitted. Anyone can
// invent an id, so at the limit the oldest is forgotten.

#ifndef NAKWIN_PGM_RECENT_PEERS_H_
#define NAKWIN_PGM_RECENT_PEERS_H_

#include <cstddef>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "nakwin/pgm/event.h"

namespace nakwin::pgm {

template <typename Memory>
class RecentPeers {
 public:
  explicit RecentPeers(std::size_t limit) : limit_(limit) {}

  // The result lasts until the next call of this operator.
  Memory& operator[](MemberId id) {
    if (!memories_.contains(id)) {
      if (order_.size() == limit_) {
        memories_.erase(order_.front());
        order_.pop_front();
      }
      order_.push_back(id);
    }
    return memories_[id];
  }

  const Memory* Find(MemberId id) const {
    const auto found = memories_.find(id);
    return found == memories_.end() ? nullptr : &found->second;
  }

 private:
  std::size_t limit_;
  absl::flat_hash_map<MemberId, Memory> memories_;
  std::deque<MemberId> order_;
};

}  // namespace nakwin::pgm

#endif  // NAKWIN_PGM_RECENT_PEERS_H_
