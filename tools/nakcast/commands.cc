#include "nakcast/commands.h"

#include <memory>
#include <utility>

#include "nakcast/receiver.h"
#include "nakcast/reporter.h"
#include "nakcast/sender.h"

namespace nakwin::nakcast {
namespace {

// The file is opened before the group is joined, so a bad path troubles no
// peer, and nor does a named pipe that waits for its other end.
template <typename End, typename Stream>
Summary Run(absl::StatusOr<Stream> stream, const Settings& settings,
            Reporter& reporter) {
  if (!stream.ok()) return {AsFailure(ExitCode::kFile, stream.status())};
  boost::asio::io_context context(1);
  absl::StatusOr<Group> group =
      Group::Join(context.get_executor(), End::OptionsFor(settings));
  if (!group.ok()) return {JoinFailure(group.status())};
  End end(context.get_executor(), *std::move(group), *std::move(stream),
          settings, reporter);
  RunTransfers(context, {{&end}});
  return end.summary();
}

}  // namespace

MaybeFailure RunTransfer(const Settings& settings, Console& console) {
  const std::unique_ptr<Reporter> reporter =
      settings.json ? MakeJsonReporter(settings, console)
                    : MakeTextReporter(settings, console);
  const std::string path = settings.path.value_or(kStandardStream);
  const Summary summary =
      settings.command == Command::kSend
          ? Run<Sender>(File::OpenInput(path), settings, *reporter)
          : Run<Receiver>(Output::Open(path), settings, *reporter);
  reporter->OnSummary(summary);
  return summary.failure;
}

}  // namespace nakwin::nakcast
