// Denies what Landlock does not: sockets, and on older kernels signals to the processes that supervise the command.

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "confine.h"

namespace palm {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif
constexpr std::uint32_t kFirstX32Call = 0x40000000;
constexpr int kPidfdSendSignal = 424;
constexpr int kIoUringSetup = 425;
constexpr std::uint32_t kSocketTypeMask = 0xf;
constexpr std::uint32_t kAllow = SECCOMP_RET_ALLOW;
constexpr std::uint32_t kDeny = SECCOMP_RET_ERRNO | EPERM;
constexpr std::uint32_t kUnknown = SECCOMP_RET_ERRNO | ENOSYS;

class Filter {
public:
  Filter() {
    // Other architectures number their calls differently.
    load(offsetof(seccomp_data, arch));
    jump(BPF_JEQ, kArchitecture, 1, 0);
    answer(kUnknown);
    load(offsetof(seccomp_data, nr));
    jump(BPF_JGE, kFirstX32Call, 0, 1);
    answer(kUnknown);
  }

  void always(int call, std::uint32_t verdict) {
    jump(BPF_JEQ, call, 0, 1);
    answer(verdict);
  }

  /// Gives `verdict` where the masked argument is among `values`, and the opposite elsewhere.
  void byArgument(int call, std::size_t argument, const std::vector<int> &values, std::uint32_t verdict,
                  std::uint32_t mask = ~0U) {
    jump(BPF_JEQ, call, 0, static_cast<std::uint8_t>(3 + 2 * values.size()));
    load(offsetof(seccomp_data, args) + argument * sizeof(std::uint64_t));
    program_.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, mask});
    for (const int value : values) {
      always(value, verdict);
    }
    answer(verdict == kAllow ? kDeny : kAllow);
  }

  void install() {
    answer(kAllow);
    const sock_fprog program{static_cast<unsigned short>(program_.size()), program_.data()};
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) == 0, "install seccomp filter");
  }

private:
  void load(std::size_t offset) {
    program_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)});
  }
  void jump(std::uint16_t test, std::int64_t value, std::uint8_t ifTrue, std::uint8_t ifFalse) {
    program_.push_back(
        {static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), ifTrue, ifFalse, static_cast<std::uint32_t>(value)});
  }
  void answer(std::uint32_t verdict) { program_.push_back({BPF_RET | BPF_K, 0, 0, verdict}); }

  std::vector<sock_filter> program_;
};

} // namespace

bool hasSeccomp() { return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr, 0, 0) != 0 && errno == EFAULT; }

void filterSystemCalls(const Options &options, pid_t supervisor, pid_t palm) {
  if (!options.seccomp) {
    return;
  }
  Filter filter;
  // Never AF_UNIX: a container engine's socket is as good as root on the host.
  filter.byArgument(SYS_socket, 0,
                    options.network ? std::vector<int>{AF_INET, AF_INET6, AF_NETLINK} : std::vector<int>{}, kAllow);
  // One end of a datagram pair could be pointed at another socket.
  filter.byArgument(SYS_socketpair, 1, {SOCK_STREAM, SOCK_SEQPACKET}, kAllow, kSocketTypeMask);
  for (const int call : {SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo}) {
    filter.byArgument(call, 0, {-1, supervisor, -supervisor, palm, -palm}, kDeny);
  }
  // io_uring opens sockets unseen by this filter, and the keyrings hold the user's secrets.
  for (const int call :
       {kIoUringSetup, kPidfdSendSignal, SYS_keyctl, SYS_add_key, SYS_request_key, SYS_open_by_handle_at}) {
    filter.always(call, kUnknown);
  }
  filter.install();
}

} // namespace palm
