// Holds a simulated group to its promise: each message is delivered once, whole
// and in order, or its loss is reported. A breach throws std::logic_error.

#ifndef NAKWIN_TESTS_FAULTS_LEDGER_H_
#define NAKWIN_TESTS_FAULTS_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "nakwin/pgm/batch.h"

namespace nakwin::sim {

void Require(bool holds, const char* promise);

class Ledger {
 public:
  // What one receiver has had of one sender.
  struct Account {
    std::size_t next = 0;   // The index of the message that it expects.
    bool open = false;      // Between the stream's first and last events.
    bool may_skip = false;  // A report has come since the last message.
    bool lost = false;      // It skipped some after it had joined.
    bool evicted = false;
  };

  // The sender's next message, of at least `size` bytes.
  std::string Compose(MemberId sender, std::size_t size);
  void Record(MemberId receiver, const Batch& batch);

  std::size_t sent(MemberId sender) { return sizes_[sender].size(); }
  Account& account(MemberId receiver, MemberId sender) {
    return accounts_[{receiver, sender}];
  }

 private:
  void RecordEvent(MemberId member, const Event& event);

  std::map<MemberId, std::vector<std::size_t>> sizes_;
  std::map<std::pair<MemberId, MemberId>, Account> accounts_;
};

}  // namespace nakwin::sim

#endif  // NAKWIN_TESTS_FAULTS_LEDGER_H_
