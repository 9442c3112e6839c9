#include "nakcast/worker.h"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <utility>

namespace nakwin::nakcast {
namespace {

// Nothing else uses it, and by default it is ignored.
constexpr int kInterruptSignal = SIGURG;

// Of the signals that have handlers, only ours may cut a job's call short.
void LeaveOtherSignalsToTheLoop() {
  sigset_t blocked;
  sigfillset(&blocked);
  // The last two stop a background process that uses the terminal.
  for (const int signal : {kInterruptSignal, SIGTTIN, SIGTTOU}) {
    sigdelset(&blocked, signal);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

}  // namespace

Worker::Worker() : thread_([this] { Loop(); }) {
  struct sigaction without_restart{};
  without_restart.sa_handler = [](int) {};
  sigaction(kInterruptSignal, &without_restart, nullptr);
}

Worker::~Worker() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  // One signal could land just before the call that blocks.
  while (busy_) {
    pthread_kill(thread_.native_handle(), kInterruptSignal);
    changed_.wait_for(lock, std::chrono::milliseconds(1));
  }
  lock.unlock();
  thread_.join();
}

void Worker::Run(std::function<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  changed_.notify_all();
}

void Worker::Drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return jobs_.empty() && !busy_; });
}

void Worker::Loop() {
  LeaveOtherSignalsToTheLoop();
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    busy_ = true;
    lock.unlock();
    job();
    lock.lock();
    busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace nakwin::nakcast
