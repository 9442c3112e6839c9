// A bash command line, run as a person would: on a terminal of its own, in an
// empty directory, with nakretry on the PATH.

#ifndef NAKWIN_TESTS_NAKRETRY_SHELL_H_
#define NAKWIN_TESTS_NAKRETRY_SHELL_H_

#include <sys/types.h>

#include <string>

namespace nakretry {

inline constexpr const char* kCtrlC = "\x03";

class Shell {
 public:
  explicit Shell(const std::string& script);
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell();

  // Reads until the terminal has shown `text`; false if it never does.
  bool Await(const std::string& text);
  void Type(const std::string& keys) const;
  // Signals the shell alone, or the program that it has become by `exec`.
  void Signal(int signal) const;

  // Waits for the end. Returns all that was shown, then "[exit N]" or
  // "[signal N]".
  std::string Finish();

 private:
  bool ReadMore();

  std::string directory_;
  int terminal_ = -1;
  pid_t pid_ = -1;
  std::string shown_;
};

}  // namespace nakretry

#endif  // NAKWIN_TESTS_NAKRETRY_SHELL_H_
