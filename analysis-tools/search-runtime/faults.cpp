#include "faults.h"

#include "watchdog.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <exception>
#include <ucontext.h>
#include <unistd.h>

namespace palm {
namespace {

constexpr std::uintptr_t StackLimit = 4U << 20U;
constexpr std::uintptr_t UninstrumentedStackMargin = 64U << 10U;
constexpr std::uintptr_t NullPageSize = 4096;
constexpr int DiedOnFault = 3;

std::array<void *, 5> recoveryPoint;
thread_local bool guarding = false;
Fault lastFault = Fault::None;
bool isFaultSettled = false;
std::uintptr_t stackBase = 0;
std::uintptr_t deepestFrame = 0;
std::array<std::uintptr_t, 32> returnAddresses;
std::size_t returnAddressCount = 0;
volatile std::sig_atomic_t watching = 0;

void recordStack(std::uintptr_t instruction, std::uintptr_t frame) {
  if (isFaultSettled)
    return;
  returnAddressCount = 0;
  if (instruction != 0)
    returnAddresses[returnAddressCount++] = instruction + 1;
  while (returnAddressCount < returnAddresses.size() && frame < stackBase && stackBase - frame < 2 * StackLimit &&
         frame % sizeof(void *) == 0) {
    const auto *saved = reinterpret_cast<const std::uintptr_t *>(frame);
    returnAddresses[returnAddressCount++] = saved[1];
    frame = saved[0] > frame ? saved[0] : stackBase;
  }
}

// The builtin is not intercepted, and unlike siglongjmp it also gets out of the C library.
[[noreturn]] void recover(Fault fault) {
  if (!guarding)
    _exit(DiedOnFault);
  failLater(fault);
  __builtin_longjmp(recoveryPoint.data(), 1);
}

Fault faultOf(int signal, const siginfo_t &details) {
  switch (signal) {
  case SIGSEGV:
  case SIGBUS:
    return details.si_code != SI_KERNEL && reinterpret_cast<std::uintptr_t>(details.si_addr) < NullPageSize
               ? Fault::NullAccess
               : Fault::WildAccess;
  case SIGFPE:
    return Fault::DivisionByZero;
  case SIGABRT:
    return Fault::Abort;
  case SIGALRM:
    return Fault::Refused;
  default:
    return Fault::Undefined;
  }
}

void onSignal(int signal, siginfo_t *details, void *context) {
  if (signal == SIGALRM && ((!guarding && watching == 0) || !watchdog::isOverdueAtTick(guarding)))
    return;
  const mcontext_t &machine = static_cast<ucontext_t *>(context)->uc_mcontext;
#if defined(__x86_64__)
  recordStack(machine.gregs[REG_RIP], machine.gregs[REG_RBP]);
#else
  recordStack(machine.pc, machine.regs[29]);
#endif
  recover(faultOf(signal, *details));
}

} // namespace

void installFaultHandlers() {
  static std::array<char, 256U << 10U> signalStack;
  const stack_t alternate{signalStack.data(), 0, signalStack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM})
    sigaction(signal, &action, nullptr);
  std::set_terminate([] { fail(Fault::Abort); });
  watchdog::start();
}

__attribute__((noinline)) Fault runGuarded(void (*action)(void *), void *context) {
  stackBase = deepestFrame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  watchdog::reset();
  lastFault = Fault::None;
  isFaultSettled = false;
  if (__builtin_setjmp(recoveryPoint.data()) == 0) {
    guarding = true;
    action(context);
    guarding = false;
    return lastFault;
  }
  guarding = false;
  const std::uintptr_t bottom = (deepestFrame - UninstrumentedStackMargin) & ~std::uintptr_t{7};
  __asan_unpoison_memory_region(reinterpret_cast<void *>(bottom), stackBase - bottom);
  return lastFault;
}

void watchBetweenCalls(bool isOn) {
  watchdog::reset();
  watching = isOn ? 1 : 0;
}

void fail(Fault fault) {
  recordStack(0, reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
  recover(fault);
}

void failLater(Fault fault) { lastFault = isFaultSettled ? lastFault : fault; }

void failSoon(Fault fault, const void *frame) {
  if (!guarding)
    _exit(DiedOnFault);
  recordStack(0, reinterpret_cast<std::uintptr_t>(frame));
  failLater(fault);
  isFaultSettled = true;
}

std::vector<std::uintptr_t> faultStack() {
  return {returnAddresses.begin(), returnAddresses.begin() + returnAddressCount};
}

void noteStackDepth(const void *frame) {
  if (isFaultSettled && guarding)
    recover(lastFault);
  const auto address = reinterpret_cast<std::uintptr_t>(frame);
  if (address >= deepestFrame || !guarding)
    return;
  deepestFrame = address;
  if (stackBase - address > StackLimit)
    fail(Fault::Hang);
}

} // namespace palm

extern "C" const char *__asan_default_options() {
  return "detect_leaks=0:symbolize=0:malloc_context_size=0:quarantine_size_mb=4:thread_local_quarantine_size_kb=256:"
         "allocator_may_return_null=1:halt_on_error=0:suppress_equal_pcs=0:print_summary=0:"
         "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:detect_odr_violation=0:"
         "alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:detect_stack_use_after_return=0:"
         "detect_container_overflow=0:print_legend=0:allocator_release_to_os_interval_ms=-1";
}
