#include "nakcast/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <array>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "nakcast/flags.h"

namespace nakwin::nakcast {
namespace {

struct Subcommand {
  Command command;
  const char* name;
  const char* description;
  const char* examples;
};

constexpr std::array<Subcommand, 3> kSubcommands = {{
    {Command::kSend, "send", "Send a file, a pipe or lines to the group", R"(
  nakcast send --interface eth0 --receivers 3 disk.img
  tar c photos | nakcast send --interface eth0 --rate 200mbit --max-wait 1m
  tail -f app.log | nakcast send --interface eth0 --lines --receivers 0)"},
    {Command::kReceive, "recv", "Receive what is sent to the group", R"(
  nakcast recv --interface eth0 --output disk.img
  nakcast recv --interface eth0 | tar x
  nakcast recv --interface eth0 --lines | grep ERROR)"},
    {Command::kDemo, "demo", "Watch three receivers repair a lossy stream", R"(
  nakcast demo
  nakcast demo holiday.mp4)"},
}};

constexpr char kFooter[] = R"(Examples:
  nakcast demo                                          on any host
  nakcast recv --interface eth0 --output disk.img       on each of three hosts
  nakcast send --interface eth0 --receivers 3 disk.img  on a fourth
  nakcast send --help                                   for every option

Exit status:
  0      all was written (recv), or every receiver confirmed this (send)
  2      a bad option, interface or policy file
  3      the input or the output failed
  4      the network failed
  5      the others did not come within --max-wait
  6      a peer failed, gave up or fell silent, or evicted us
  7      part of the stream was missed, or it is damaged or of another kind
  128+N  signal N ended the run)";

void AddFlag(CLI::App& app, const std::string& section, const Flag& flag,
             std::map<std::string, std::string>& values) {
  const auto store = [&values, name = flag.name](const std::string& value) {
    values[name] = value;
  };
  CLI::Option* option =
      flag.value_name.empty()
          ? app.add_flag_callback(
                   flag.name, [store] { store(""); }, flag.help)
                ->disable_flag_override()
          : app.add_option_function<std::string>(flag.name, store, flag.help)
                ->type_name(flag.value_name == flag.name ? ""
                                                         : flag.value_name);
  option->group(section)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

// Not given to CLI11, whose later versions reflow it.
std::string Footer(const CLI::App& app) {
  for (const Subcommand& entry : kSubcommands) {
    if (app.got_subcommand(entry.name))
      return absl::StrCat("Examples:", entry.examples);
  }
  return kFooter;
}

Failure UsageError(const CLI::App& app, const std::string& what) {
  const auto chosen = app.get_subcommands();
  if (chosen.empty()) {
    return {
        ExitCode::kUsage,
        "the first argument must be send, recv or demo; see nakcast --help"};
  }
  return {ExitCode::kUsage,
          absl::StrCat(what, "; see nakcast ", chosen.front()->get_name(),
                       " --help")};
}

}  // namespace

std::variant<Settings, Answer, Failure> ParseCommandLine(
    std::span<const char* const> arguments) {
  CLI::App app("Sends one stream to many hosts at once, by reliable multicast.",
               "nakcast");
  app.require_subcommand(1);
  app.set_version_flag("--version", "nakcast " NAKWIN_VERSION);

  std::map<std::string, std::string> values;
  Command command{};
  for (const Subcommand& entry : kSubcommands) {
    CLI::App& sub = *app.add_subcommand(entry.name, entry.description);
    sub.callback([&command, &entry] { command = entry.command; });
    for (const FlagSection& section : FlagsOf(entry.command)) {
      for (const Flag& flag : section.flags) {
        AddFlag(sub, section.title, flag, values);
      }
    }
  }

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForVersion& version) {
    return Answer{absl::StrCat(version.what(), "\n")};
  } catch (const CLI::CallForHelp&) {
    return Answer{absl::StrCat(app.help(), Footer(app), "\n")};
  } catch (const CLI::ParseError& error) {
    return UsageError(app, error.what());
  }
  absl::StatusOr<Settings> settings = ApplyFlags(command, values);
  if (!settings.ok()) return *AsFailure(ExitCode::kUsage, settings.status());
  return *std::move(settings);
}

}  // namespace nakwin::nakcast
