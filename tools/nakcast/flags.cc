#include "nakcast/flags.h"

#include <chrono>
#include <cstdint>
#include <limits>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "nakwin/pgm/policy.h"
#include "nakwin/units.h"

namespace nakwin::nakcast {
namespace {

using Text = const std::string&;

constexpr std::chrono::seconds kLingerWithoutReceivers(2);

template <typename Value, typename Field>
absl::Status Store(const absl::StatusOr<Value>& parsed, Field& field) {
  if (parsed.ok()) field = static_cast<Field>(*parsed);
  return parsed.status();
}

absl::StatusOr<std::uint64_t> ParseCount(Text text, std::uint64_t least,
                                         std::uint64_t most) {
  std::uint64_t count = 0;
  if (absl::SimpleAtoi(text, &count) && least <= count && count <= most) {
    return count;
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "\"%s\" is not a whole number from %d to %d", text, least, most));
}

absl::StatusOr<std::string> NotEmpty(Text text) {
  if (!text.empty()) return text;
  return absl::InvalidArgumentError("the value must not be empty");
}

template <bool Settings::* kField>
absl::Status TurnOn(Text, Settings& settings) {
  settings.*kField = true;
  return absl::OkStatus();
}

absl::Status SetPath(Text text, Settings& settings) {
  return Store(NotEmpty(text), settings.path);
}

Flag Only(Command command, Flag flag) {
  flag.only = command;
  return flag;
}

std::vector<Flag> EverydayFlags() {
  const GroupOptions defaults;
  return {
      {"--interface", "IF", "Name or IPv4 address (default lo: this host only)",
       [](Text text, Settings& s) {
         return Store(NotEmpty(text), s.group.interface);
       }},
      {"--group", "ADDR:PORT",
       absl::StrCat("Multicast group (default ", defaults.group, ")"),
       [](Text text, Settings& s) {
         return Store(NotEmpty(text), s.group.group);
       }},
      Only(Command::kReceive,
           {"--output", "FILE", "Write to FILE, which appears only when whole",
            SetPath}),
      Only(Command::kSend,
           {"--receivers", "N", "Wait for N receivers (default 1; 0: none)",
            [](Text text, Settings& s) {
              return Store(ParseCount(text, 0, s.group.max_receivers), s.peers);
            }}),
      {"--max-wait", "TIME", "Give up if the others have not come by then",
       [](Text text, Settings& s) {
         return Store(ParseDuration(text), s.max_wait);
       }},
      Only(Command::kSend,
           {"--rate", "RATE", "Cap the rate, as in 100mbit or 20MB/s",
            [](Text text, Settings& s) {
              return Store(ParseRate(text), s.group.max_rate);
            }}),
      Only(Command::kSend,
           {"--evict-after", "TIME",
            "Drop a receiver that holds the others up this long\n"
            "(default: wait for it)",
            [](Text text, Settings& s) {
              return Store(ParseDuration(text), s.group.evict_after);
            }}),
      {"--json", "", "Report in JSON, an object a line",
       TurnOn<&Settings::json>},
      {"--quiet", "", "Report only what goes wrong", TurnOn<&Settings::quiet>},
  };
}

std::vector<Flag> LineFlags() {
  return {
      {"--lines", "", "Each line is one plain message, as for ZeroMQ",
       TurnOn<&Settings::lines>},
      Only(Command::kSend, {"--linger", "TIME",
                            "Keep repairing after the end, for ZeroMQ peers\n"
                            "(default 2s with --receivers 0, else 0)",
                            [](Text text, Settings& s) {
                              return Store(ParseDuration(text), s.group.linger);
                            }}),
      Only(Command::kReceive,
           {"--senders", "N", "Stay until N senders have ended (default 1)",
            [](Text text, Settings& s) {
              return Store(ParseCount(text, 1, 1'000'000), s.peers);
            }}),
  };
}

std::vector<Flag> PolicyFlags() {
  return {
      {"--policy", "FILE", "Read a TOML policy; the flags below override it",
       [](Text text, Settings& s) {
         return Store(LoadPolicy(text), s.group.policy);
       }},
      {"--retransmit-interval", "TIME",
       "First delay of a repeat (default auto)", nullptr,
       "retransmission.interval"},
      {"--backoff", "NAME",
       "constant, exponential, full-jitter, equal-jitter\n"
       "(default), decorrelated, slotted or list",
       nullptr, "retransmission.backoff"},
      {"--max-attempts", "N", "Give up after N repeats (default unlimited)",
       nullptr, "retransmission.max_attempts"},
      {"--ack-interval", "TIME", "Longest delay of an ack (default auto)",
       nullptr, "acknowledgement_interval"},
      {"--inactivity-timeout", "TIME",
       absl::StrCat("End a peer that is silent this long (default ",
                    FormatDuration(Policy().inactivity_timeout), ")"),
       nullptr, "inactivity_timeout"},
  };
}

std::vector<Flag> AdvancedFlags() {
  return {
      {"--ttl", "N", "Time to live (default 1: crosses no router)",
       [](Text text, Settings& s) {
         return Store(ParseCount(text, 0, 255), s.group.ttl);
       }},
      {"--window", "SIZE", "Memory for a stream's packets (default 32MiB)",
       [](Text text, Settings& s) {
         return Store(ParseSize(text), s.group.window_bytes);
       }},
      {"--socket-buffer", "SIZE", "Size to ask of the kernel (default 4MiB)",
       [](Text text, Settings& s) {
         return Store(ParseSize(text), s.group.socket_buffer_bytes);
       }},
      Only(Command::kSend, {"--packet-size", "SIZE",
                            "IP packet size (default: the MTU, up to 1500)",
                            [](Text text, Settings& s) {
                              return Store(ParseSize(text),
                                           s.group.packet_size);
                            }}),
      {"--busy-poll", "", "Spend a core to cut the latency",
       [](Text, Settings& s) {
         s.group.busy_poll = true;
         return absl::OkStatus();
       }},
      Only(Command::kSend,
           {"--first-seqno", "N", "Number the packets from N, to try the wrap",
            [](Text text, Settings& s) {
              constexpr auto kMost = std::numeric_limits<std::uint32_t>::max();
              return Store(ParseCount(text, 0, kMost), s.group.first_seqno);
            }}),
  };
}

Flag InputArgument(Command command) {
  return {"FILE", "FILE",
          command == Command::kDemo ? "What to send (default: random data)"
                                    : "What to send (default: standard input)",
          SetPath};
}

// Checks the options after every flag, so that an error can name that flag.
absl::Status Apply(const Flag& flag, Text value, Settings& settings) {
  absl::Status status = flag.apply(value, settings);
  if (status.ok()) status = Validate(settings.group);
  if (status.ok()) return status;
  return absl::InvalidArgumentError(
      absl::StrCat(flag.name, ": ", status.message()));
}

}  // namespace

std::vector<FlagSection> FlagsOf(Command command) {
  if (command == Command::kDemo) return {{"Options", {InputArgument(command)}}};
  std::vector<FlagSection> sections = {{"Options", EverydayFlags()},
                                       {"Messages", LineFlags()},
                                       {"Policy", PolicyFlags()},
                                       {"Advanced", AdvancedFlags()}};
  for (FlagSection& section : sections) {
    std::erase_if(section.flags, [command](const Flag& flag) {
      return flag.only.value_or(command) != command;
    });
  }
  if (command == Command::kSend) {
    sections.front().flags.push_back(InputArgument(command));
  }
  return sections;
}

absl::StatusOr<Settings> ApplyFlags(
    Command command, const std::map<std::string, std::string>& values) {
  Settings settings{.command = command};
  std::vector<PolicySetting> overrides;
  for (const FlagSection& section : FlagsOf(command)) {
    for (const Flag& flag : section.flags) {
      const auto given = values.find(flag.name);
      if (given == values.end()) continue;
      if (flag.apply == nullptr) {
        overrides.push_back({flag.policy_key, given->second, flag.name});
      } else if (auto status = Apply(flag, given->second, settings);
                 !status.ok()) {
        return status;
      }
    }
  }
  Policy& policy = settings.group.policy;
  if (auto status = Store(OverridePolicy(policy, overrides), policy);
      !status.ok()) {
    return status;
  }
  if (values.contains("--senders") && !settings.lines) {
    return absl::InvalidArgumentError(
        "--senders: needs --lines, as a file has one sender");
  }
  if (settings.peers == 0 && !values.contains("--linger")) {
    settings.group.linger = kLingerWithoutReceivers;
  }
  return settings;
}

}  // namespace nakwin::nakcast
