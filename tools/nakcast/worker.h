// A thread that runs jobs in order, so that the network loop never blocks on a
// file. Its destructor drops the jobs that wait and interrupts the one that
// runs: a blocked system call fails with EINTR, and the job must then return.
// Declare a Worker after everything that its jobs use.

#ifndef NAKWIN_TOOLS_NAKCAST_WORKER_H_
#define NAKWIN_TOOLS_NAKCAST_WORKER_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace nakwin::nakcast {

class Worker {
 public:
  Worker();
  ~Worker();

  void Run(std::function<void()> job);
  // Waits until every job has ended.
  void Drain();

 private:
  void Loop();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool busy_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace nakwin::nakcast

#endif  // NAKWIN_TOOLS_NAKCAST_WORKER_H_
