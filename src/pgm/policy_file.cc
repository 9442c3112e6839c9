// Turns a TOML document into settings, each of which knows its line.

#include <toml++/toml.h>

#include <cerrno>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "nakwin/pgm/policy.h"
#include "pgm/policy_keys.h"

namespace nakwin {
namespace {

using internal::PolicyValueType;

constexpr std::streamsize kLargestFile = 1 << 20;
constexpr std::string_view kSection = "retransmission";

absl::Status WrongType(const std::string& key, const char* expected,
                       const toml::node& found) {
  std::ostringstream message;
  message << key << ": expected " << expected << ", but found a TOML "
          << found.type();
  return absl::InvalidArgumentError(message.str());
}

std::string JoinStrings(const toml::array& strings) {
  return absl::StrJoin(strings, ",", [](std::string* out, const toml::node& n) {
    out->append(n.ref<std::string>());
  });
}

// The value as a flag would give it, if it has the type that its key takes.
absl::StatusOr<std::string> ValueText(const std::string& key,
                                      const toml::node& node) {
  if (key == kSection) return WrongType(key, "a table", node);
  const absl::StatusOr<PolicyValueType> type = internal::TypeOfPolicyKey(key);
  if (!type.ok()) return type.status();
  switch (*type) {
    case PolicyValueType::kDuration:
      if (node.is_string()) break;
      return WrongType(key, R"(a duration in quotes, such as "10ms")", node);
    case PolicyValueType::kName:
      if (node.is_string()) break;
      return WrongType(key, R"(a name in quotes, such as "constant")", node);
    case PolicyValueType::kCount:
      if (node.value<std::string>() == "unlimited") break;
      if (node.is_integer()) return absl::StrCat(node.ref<std::int64_t>());
      return WrongType(key, R"(a whole number or "unlimited")", node);
    case PolicyValueType::kNumber:
      if (const std::optional<double> number = node.value<double>()) {
        return absl::StrFormat("%.17g", *number);
      }
      return WrongType(key, "a number, such as 1.5", node);
    case PolicyValueType::kDurations:
      if (node.is_array() && node.is_homogeneous<std::string>()) {
        return JoinStrings(*node.as_array());
      }
      return WrongType(key, R"(durations in quotes, such as ["10ms", "1s"])",
                       node);
  }
  return node.ref<std::string>();
}

// The document's values under their dotted keys, in the order of their lines.
auto Flatten(const toml::table& document) {
  std::multimap<toml::source_index, std::pair<std::string, const toml::node*>>
      values;
  const auto add = [&](const std::string& key, const toml::node& node) {
    values.emplace(node.source().begin.line, std::pair(key, &node));
  };
  for (const auto& [key, node] : document) {
    if (key != kSection || !node.is_table()) {
      add(std::string(key.str()), node);
      continue;
    }
    for (const auto& [inner_key, inner_node] : *node.as_table()) {
      add(std::string(kSection).append(".").append(inner_key), inner_node);
    }
  }
  return values;
}

}  // namespace

absl::StatusOr<Policy> ParsePolicy(std::string_view toml,
                                   const std::string& name,
                                   const Policy& defaults) {
  toml::table document;
  try {
    document = toml::parse(toml);
  } catch (const toml::parse_error& error) {
    return absl::InvalidArgumentError(absl::StrCat(
        name, ":", error.source().begin.line, ": ", error.what(),
        R"( (expected TOML such as: inactivity_timeout = "10s"))"));
  }
  std::vector<PolicySetting> settings;
  for (const auto& [line, value] : Flatten(document)) {
    const auto& [key, node] = value;
    const std::string origin = absl::StrCat(name, ":", line);
    const absl::StatusOr<std::string> text = ValueText(key, *node);
    if (!text.ok()) return internal::ErrorAt(origin, text.status());
    settings.push_back({.key = key, .value = *text, .origin = origin});
  }
  return OverridePolicy(defaults, settings);
}

absl::StatusOr<Policy> LoadPolicy(const std::string& path,
                                  const Policy& defaults) {
  std::string text(kLargestFile + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  if (file.read(text.data(), kLargestFile + 1)) {
    return absl::InvalidArgumentError(path + ": a policy is at most 1 MiB");
  }
  if (!file.eof()) return absl::ErrnoToStatus(errno, path);
  text.resize(static_cast<std::size_t>(file.gcount()));
  return ParsePolicy(text, path, defaults);
}

}  // namespace nakwin
