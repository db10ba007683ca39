// The kernel's interface is spelled out here, so that this builds against headers older than the running kernel.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "confine.h"

namespace palm {
namespace {

constexpr long kCreateRuleset = 444;
constexpr long kAddRule = 445;
constexpr long kRestrictSelf = 446;
constexpr unsigned kQueryVersion = 1;
constexpr int kRulePathBeneath = 1;

constexpr std::uint64_t kExecute = 1U << 0U;
constexpr std::uint64_t kWriteFile = 1U << 1U;
constexpr std::uint64_t kReadFile = 1U << 2U;
constexpr std::uint64_t kReadFolder = 1U << 3U;
constexpr std::uint64_t kFirstAbiRights = (1U << 13U) - 1;
constexpr std::uint64_t kMoveBetweenFolders = 1U << 13U;
constexpr std::uint64_t kTruncate = 1U << 14U;
constexpr std::uint64_t kFileRights = kExecute | kWriteFile | kReadFile | kTruncate;
constexpr std::uint64_t kScopeSocketsAndSignals = 3;
constexpr int kAbiWithScopes = 6;

struct Ruleset {
  std::uint64_t files;
  std::uint64_t network;
  std::uint64_t scopes;
};

struct __attribute__((packed)) PathRule {
  std::uint64_t rights;
  std::int32_t descriptor;
};

void allow(int ruleset, const std::string &path, std::uint64_t rights) {
  const int descriptor = open(path.c_str(), O_PATH | O_CLOEXEC);
  if (descriptor < 0) {
    return;
  }
  struct stat status {};
  require(fstat(descriptor, &status) == 0, path.c_str());
  const PathRule rule{S_ISDIR(status.st_mode) ? rights : rights & kFileRights, descriptor};
  // A rule that the kernel refuses leaves its path closed, which is safe.
  syscall(kAddRule, ruleset, kRulePathBeneath, &rule, 0);
  close(descriptor);
}

} // namespace

int landlockAbi() { return std::max(0, static_cast<int>(syscall(kCreateRuleset, nullptr, 0, kQueryVersion))); }

void confineFiles(const Options &options) {
  const int abi = options.landlockAbi;
  if (abi == 0) {
    return;
  }
  const std::uint64_t everything = kFirstAbiRights | (abi >= 2 ? kMoveBetweenFolders : 0) | (abi >= 3 ? kTruncate : 0);
  const Ruleset handled{everything, 0, abi >= kAbiWithScopes ? kScopeSocketsAndSignals : 0};
  const int ruleset = static_cast<int>(syscall(kCreateRuleset, &handled, sizeof handled, 0));
  require(ruleset >= 0, "create Landlock rules");
  for (const std::string &path : options.readable) {
    allow(ruleset, path, kExecute | kReadFile | kReadFolder);
  }
  for (const std::string &path : options.writable) {
    allow(ruleset, path, everything);
  }
  require(syscall(kRestrictSelf, ruleset, 0) == 0, "apply Landlock rules");
  close(ruleset);
}

} // namespace palm
