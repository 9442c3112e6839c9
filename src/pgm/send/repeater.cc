#include "pgm/send/repeater.h"

#include <algorithm>
#include <chrono>

namespace nakwin::pgm {
namespace {

// Jitter and slots may give a delay of zero.
constexpr Duration kShortestDelay = std::chrono::microseconds(100);

}  // namespace

SeqRange& Repeater::WatchMessage(const Retransmission& retransmission) {
  messages_.push_back(
      {.packets = {kNoSeqno, kNoSeqno}, .retransmission = retransmission});
  return messages_.back().packets;
}

TimePoint Repeater::Poll(TimePoint now, const Progress& progress,
                         Action action) {
  while (!messages_.empty() &&
         messages_.front().packets.last <= progress.held) {
    messages_.pop_front();
    if (started_ > 0) --started_;
  }
  if (now >= messages_due_) {
    started_ = 0;
    messages_due_ = kNever;
  }
  for (; started_ < messages_.size() &&
         messages_[started_].packets.last <= progress.lead;
       ++started_) {
    Fire(messages_[started_], now, progress, action);
    messages_due_ = std::min(messages_due_, messages_[started_].due);
  }

  WatchOldest(progress);
  if (!oldest_) return messages_due_;
  Fire(*oldest_, now, progress, action);
  return std::min(messages_due_, oldest_->due);
}

void Repeater::WatchOldest(const Progress& progress) {
  const Seqno oldest = progress.held + 1;
  if (oldest > progress.lead ||
      (started_ > 0 && messages_.front().packets.first <= oldest)) {
    oldest_.reset();
  } else if (!oldest_ || oldest_->packets.first != oldest) {
    oldest_ = Watch{.packets = {oldest, oldest},
                    .retransmission = context_.policy().retransmission};
  }
}

// With a limit of k attempts there are k repeats, and the last gets as long to
// be answered as the delay before it.
void Repeater::Fire(Watch& watch, TimePoint now, const Progress& progress,
                    Action action) {
  if (now < watch.due) return;
  const SeqRange lacking{std::max(watch.packets.first, progress.held + 1),
                         watch.packets.last};
  if (watch.exhausted) {
    watch.due = kNever;
    action(Step::kGiveUp, lacking);
    return;
  }
  if (watch.cursor.count() > 0) {
    action(watch.cursor.count() == 1 ? Step::kHeartbeat : Step::kData, lacking);
  }
  const Retransmission& retransmission = watch.retransmission;
  const BackoffPolicy policy = retransmission.backoff.WithMin(
      retransmission.interval.value_or(progress.default_interval));
  const std::optional<Duration> delay =
      watch.cursor.Next(policy, context_.random(), progress.round_trip);
  watch.exhausted = !delay;
  watch.delay = std::max(delay.value_or(watch.delay), kShortestDelay);
  watch.due = now + watch.delay;
}

}  // namespace nakwin::pgm
