#include "descendants.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"

namespace nakretry {
namespace {

// Zero if the process has gone.
pid_t ReadParent(const std::filesystem::path& process) {
  std::ifstream status(process / "status");
  pid_t parent = 0;
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:") &&
        absl::SimpleAtoi(line.substr(line.find(':') + 1), &parent)) {
      break;
    }
  }
  return parent;
}

std::map<pid_t, std::vector<pid_t>> ChildrenByParent() {
  std::map<pid_t, std::vector<pid_t>> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (pid_t pid = 0;
        absl::SimpleAtoi(entry.path().filename().string(), &pid)) {
      children[ReadParent(entry.path())].push_back(pid);
    }
  }
  return children;
}

}  // namespace

void AdoptOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1L); }

std::set<pid_t> Descendants(const std::set<pid_t>& spared) {
  std::map<pid_t, std::vector<pid_t>> children = ChildrenByParent();
  std::set<pid_t> found;
  for (std::vector<pid_t> parents = {getpid()}; !parents.empty();) {
    const pid_t parent = parents.back();
    parents.pop_back();
    for (const pid_t child : children[parent]) {
      if (!spared.contains(child) && found.insert(child).second) {
        parents.push_back(child);
      }
    }
  }
  return found;
}

}  // namespace nakretry
