// What became of each receiver of our stream, in the order that they joined.

#ifndef NAKWIN_TOOLS_NAKCAST_ROSTER_H_
#define NAKWIN_TOOLS_NAKCAST_ROSTER_H_

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "nakcast/failure.h"
#include "nakwin/pgm/event.h"
#include "nakwin/pgm/statistics.h"

namespace nakwin::nakcast {

struct ReceiverRecord {
  Event last_event;
  ReceiverStatus status{};
};

class Roster {
 public:
  void Apply(const Event& event);
  // A receiver that has gone keeps its last figures.
  void Update(std::span<const ReceiverStatus> statuses);

  // Receivers that have joined and are still served.
  std::size_t active() const { return active_; }
  const std::vector<ReceiverRecord>& records() const { return records_; }

  // Counts the receivers that have not confirmed, and names the first.
  Failure Blame() const;

 private:
  std::vector<ReceiverRecord> records_;
  std::unordered_map<MemberId, std::size_t> index_;
  std::size_t active_ = 0;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_ROSTER_H_
