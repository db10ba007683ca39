// Resource limits and the change of user.

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "confine.h"

namespace palm {
namespace {

constexpr rlim_t kThreadsPerProcess = 4;
constexpr rlim_t kSpareThreads = 512;

template <typename Resource> void lowerLimit(Resource resource, rlim_t value) {
  rlimit limit{};
  require(getrlimit(resource, &limit) == 0, "getrlimit");
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_max);
  require(setrlimit(resource, &limit) == 0, "setrlimit");
}

/// For palm's own Python where it lies in root's home. Landlock still decides what can be opened.
void keepAccessToClosedFolders() {
  // Containers usually lack the narrower capability.
  const unsigned capability =
      prctl(PR_CAPBSET_READ, CAP_DAC_READ_SEARCH, 0, 0, 0) == 1 ? CAP_DAC_READ_SEARCH : CAP_DAC_OVERRIDE;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> sets{};
  sets[0].effective = sets[0].permitted = sets[0].inheritable = 1U << capability;
  require(syscall(SYS_capset, &header, sets.data()) == 0, "capset");
  require(prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0, "ambient capability");
}

} // namespace

void limitResources(const Options &options) {
  lowerLimit(RLIMIT_CORE, 0);
  lowerLimit(RLIMIT_FSIZE, static_cast<rlim_t>(options.fileMb * kMegabyte));
  // The supervisor enforces the real limit. This one counts all of the user's threads, and only holds a fork bomb
  // until the supervisor next looks.
  struct sysinfo machine {};
  require(sysinfo(&machine) == 0, "sysinfo");
  lowerLimit(RLIMIT_NPROC, machine.procs + kSpareThreads + static_cast<rlim_t>(options.processes) * kThreadsPerProcess);
}

void changeUser(const Options &options) {
  const unsigned user = options.user;
  if (user == 0) {
    return;
  }
  // Scripts reopen these pipes as /dev/stdout and /dev/stderr.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    require(fchown(stream, user, user) == 0, "fchown");
  }
  require(prctl(PR_SET_KEEPCAPS, options.passClosedFolders ? 1 : 0, 0, 0, 0) == 0, "keep capabilities");
  require(setgroups(0, nullptr) == 0 && setresgid(user, user, user) == 0 && setresuid(user, user, user) == 0,
          "change user");
  if (options.passClosedFolders) {
    keepAccessToClosedFolders();
  }
}

} // namespace palm
