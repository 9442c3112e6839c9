#include "nakcast/roster.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "nakcast/progress.h"

namespace nakwin::nakcast {
namespace {

bool IsActive(const Event& last) {
  return last.kind == Event::Kind::kReceiverJoined;
}

bool IsUnconfirmed(const ReceiverRecord& record) {
  return record.last_event.kind != Event::Kind::kReceiverConfirmed;
}

}  // namespace

void Roster::Apply(const Event& event) {
  const auto [entry, is_new] = index_.try_emplace(event.peer, records_.size());
  if (is_new) records_.emplace_back();
  Event& last = records_[entry->second].last_event;
  if (!is_new && IsActive(last)) --active_;
  last = event;
  if (IsActive(last)) ++active_;
}

void Roster::Update(std::span<const ReceiverStatus> statuses) {
  for (const ReceiverStatus& status : statuses) {
    const auto entry = index_.find(status.id);
    if (entry != index_.end()) records_[entry->second].status = status;
  }
}

Failure Roster::Blame() const {
  const auto first = std::ranges::find_if(records_, IsUnconfirmed);
  std::string cause =
      absl::StrFormat("%d of %s did not confirm",
                      std::ranges::count_if(records_, IsUnconfirmed),
                      Count(records_.size(), "receiver"));
  if (first != records_.end()) cause += ": " + ToString(first->last_event);
  return {ExitCode::kPeerFailed, cause};
}

}  // namespace nakwin::nakcast
