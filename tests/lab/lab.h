// The hosts and links of tools/lab, for a program that runs inside it. Sockets
// and threads stay on the host where they were made, so one process can have
// members on all of them. What fails here throws.

#ifndef NAKWIN_TESTS_LAB_LAB_H_
#define NAKWIN_TESTS_LAB_LAB_H_

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "net/peer.h"

namespace nakwin::test {

// Nothing if this process is in a lab. Otherwise runs this program again with
// `arguments`, in a new lab of hosts 0 to `hosts` - 1, and returns its status.
std::optional<int> RunSelfInLab(int hosts, const std::string& arguments);

// Gives the running test a lab of its own: `if (RanInLab(3)) return;`.
bool RanInLab(int hosts);

// Returns the standard output of a command that must succeed.
std::string Shell(const std::string& command);

// The share of the UDP datagrams for `host` that it drops from now on.
void SetLoss(int host, int percent);

// While it lives, the calling thread is on `host`.
class OnHost {
 public:
  explicit OnHost(int host);
  OnHost(const OnHost&) = delete;
  ~OnHost();

 private:
  int home_;
};

// Joins on the host's eth0.
Peer JoinOn(int host, Loop& loop, GroupOptions options = {});

// A fork of this process on a host, which is killed if it outlives this object.
class Child {
 public:
  Child(int host, const std::function<int()>& main);
  Child(const Child&) = delete;
  ~Child();

  pid_t id() const { return id_; }
  void Signal(int signal) const;
  // As a shell gives it; nothing while the child runs.
  std::optional<int> Status();

 private:
  pid_t id_;
  std::optional<int> status_;
};

}  // namespace nakwin::test

#endif  // NAKWIN_TESTS_LAB_LAB_H_
