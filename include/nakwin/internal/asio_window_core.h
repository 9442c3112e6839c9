// All of AsioReceiverWindow that does not depend on the message type: the lock,
// the NAK timer, the waking of receivers, and closing.

#ifndef NAKWIN_INTERNAL_ASIO_WINDOW_CORE_H_
#define NAKWIN_INTERNAL_ASIO_WINDOW_CORE_H_

#include <atomic>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/experimental/concurrent_channel.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/system/error_code.hpp>
#include <condition_variable>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "nakwin/retransmit_command.h"
#include "nakwin/seqno.h"
#include "nakwin/time.h"

namespace nakwin::internal {

// A mutex for very short calls, at which busy threads take turns. A waiter
// stands back for five microseconds and then claims the next turn. So the
// holder gets through many calls in a row with the data in its own cache, and
// cannot starve the others. Nobody is woken, which lets unlock be a plain
// store.
class PatientMutex {
 public:
  void lock() {
    if (claimed_.load(std::memory_order_relaxed) || !TryLock()) LockSlowly();
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  bool TryLock() { return !locked_.exchange(true, std::memory_order_acquire); }
  void LockSlowly();

  std::atomic<bool> locked_ = false;
  std::atomic<bool> claimed_ = false;
};

// It is the passive window's command, and passes NAKs on once it has unlocked.
class AsioWindowCore : public RetransmitCommand,
                       public std::enable_shared_from_this<AsioWindowCore> {
 public:
  // Holds at most one wake-up, for a receiver that is about to wait.
  using Doorbell = boost::asio::experimental::concurrent_channel<void(
      boost::system::error_code)>;

  AsioWindowCore(const boost::asio::any_io_executor& executor,
                 RetransmitCommand& command);

  PatientMutex& mutex() { return mutex_; }
  Doorbell& doorbell() { return doorbell_; }

  // Takes the lock itself. Every call below requires it.
  void Close();

  bool closed() const { return closed_; }
  bool has_timer() const { return timer_.has_value(); }

  // Call after anything that may have opened a gap or closed the last one.
  void UpdateTimer();

  // Call after anything that may have given a receiver something to deliver.
  void WakeReceiver() {
    if (waiting_ > 0 && !rung_) RingIfDeliverable();
  }

  // A receiver calls these before and after it waits at the doorbell.
  void BeginWait() { ++waiting_; }
  void EndWait() {
    --waiting_;
    rung_ = false;
  }

 private:
  virtual void Poll(TimePoint now) = 0;
  virtual std::optional<TimePoint> NextDeadline() const = 0;
  virtual bool Deliverable() const = 0;

  void Retransmit(SenderId sender, std::span<const SeqRange> missing) final;
  void OnTimer();
  void RingIfDeliverable();

  PatientMutex mutex_;
  int waiting_ = 0;
  bool rung_ = false;
  bool closed_ = false;
  Doorbell doorbell_;

  std::optional<boost::asio::steady_timer> timer_;
  std::optional<TimePoint> armed_for_;

  RetransmitCommand& command_;
  SenderId sender_ = 0;
  std::vector<SeqRange> naks_;
  std::optional<std::thread::id> calling_thread_;  // While the command runs.
  std::condition_variable_any call_ended_;
};

}  // namespace nakwin::internal

#endif  // NAKWIN_INTERNAL_ASIO_WINDOW_CORE_H_
