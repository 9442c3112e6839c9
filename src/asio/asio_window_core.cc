#include "nakwin/internal/asio_window_core.h"

#include <chrono>
#include <mutex>

#include "absl/cleanup/cleanup.h"

namespace nakwin::internal {

void PatientMutex::LockSlowly() {
  constexpr std::chrono::microseconds kTurn(5);
  // By then the holder is in a long call, or needs this core.
  constexpr std::chrono::microseconds kLongWait(50);
  const TimePoint start = Clock::now();
  for (;;) {
    const Duration waited = Clock::now() - start;
    if (waited < kTurn) continue;
    claimed_.store(true, std::memory_order_relaxed);
    if (TryLock()) break;
    if (waited > kLongWait) std::this_thread::sleep_for(kLongWait);
  }
  claimed_.store(false, std::memory_order_relaxed);
}

AsioWindowCore::AsioWindowCore(const boost::asio::any_io_executor& executor,
                               RetransmitCommand& command)
    : doorbell_(executor, 1), command_(command) {}

void AsioWindowCore::Close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  timer_.reset();
  doorbell_.close();
  call_ended_.wait(lock, [&] {
    return !calling_thread_ || calling_thread_ == std::this_thread::get_id();
  });
}

void AsioWindowCore::UpdateTimer() {
  // OnTimer comes here after the command, so that its calls never overlap.
  if (closed_ || calling_thread_) return;
  const std::optional<TimePoint> deadline = NextDeadline();
  if (!deadline) {
    if (armed_for_) timer_->cancel();
    armed_for_.reset();
    return;
  }
  if (armed_for_ && *armed_for_ <= *deadline) return;
  if (!timer_) timer_.emplace(doorbell_.get_executor());
  timer_->expires_at(*deadline);
  timer_->async_wait(
      [weak = weak_from_this()](boost::system::error_code error) {
        if (error) return;
        if (const auto core = weak.lock()) core->OnTimer();
      });
  armed_for_ = deadline;
}

// A cancelled timer may still fire, which costs one idle Poll.
void AsioWindowCore::OnTimer() {
  std::unique_lock lock(mutex_);
  if (closed_ || calling_thread_) return;
  armed_for_.reset();
  const absl::Cleanup even_after_a_throw = [&] {
    if (!lock) lock.lock();
    naks_.clear();
    calling_thread_.reset();
    call_ended_.notify_all();
    UpdateTimer();
  };
  Poll(Clock::now());
  WakeReceiver();  // Poll may have given up a gap.
  if (naks_.empty()) return;
  calling_thread_ = std::this_thread::get_id();
  lock.unlock();
  command_.Retransmit(sender_, naks_);
}

void AsioWindowCore::Retransmit(SenderId sender,
                                std::span<const SeqRange> missing) {
  sender_ = sender;
  naks_.assign(missing.begin(), missing.end());
}

void AsioWindowCore::RingIfDeliverable() {
  if (!Deliverable()) return;
  doorbell_.try_send(boost::system::error_code());
  rung_ = true;
}

}  // namespace nakwin::internal
