// nakcast sends one stream to many hosts: see docs/nakcast.md.

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <variant>

#include "nakcast/command_line.h"
#include "nakcast/commands.h"
#include "nakcast/escape.h"

namespace nakwin::nakcast {
namespace {

// A file or socket would otherwise take the number of a closed standard stream
// and be mistaken for it. Opened the wrong way round, the stream still fails.
void OccupyClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

MaybeFailure Run(const Settings& settings) {
  OccupyClosedStreams();
  // A write then fails with a cause that the sender can be told.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  Console console(STDERR_FILENO);
  return settings.command == Command::kDemo ? RunDemo(settings, console)
                                            : RunTransfer(settings, console);
}

int Main(std::span<const char* const> arguments) {
  const auto parsed = ParseCommandLine(arguments);
  if (const auto* answer = std::get_if<Answer>(&parsed)) {
    std::fputs(answer->text.c_str(), stdout);
    return 0;
  }
  if (const auto* failure = std::get_if<Failure>(&parsed)) {
    std::fprintf(stderr, "nakcast: error: %s\n",
                 Printable(failure->cause).c_str());
    return ExitStatus(*failure);
  }
  const MaybeFailure failure = Run(std::get<Settings>(parsed));
  // A shell stops its script only for a child that the signal itself ended.
  if (failure && failure->signal != 0) std::raise(failure->signal);
  return ExitStatus(failure);
}

}  // namespace
}  // namespace nakwin::nakcast

int main(int argc, char** argv) {
  return nakwin::nakcast::Main({argv, argv + argc});
}
