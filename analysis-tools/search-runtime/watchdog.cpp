#include "watchdog.h"

#include <atomic>
#include <ctime>
#include <sys/resource.h>
#include <sys/time.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace palm::watchdog {
namespace {

// All in milliseconds. Code that has blocked once will do so in thousands of sequences, so the ticks then come faster.
constexpr int SlowTick = 50;
constexpr int FastTick = 1;
constexpr int LongestCall = 2000;
// Another thread may only be waiting for a core.
constexpr int FirstSleepBesideThreads = 500;
constexpr int LaterSleepBesideThreads = 50;
constexpr int TicksAsleepAlone = 2;

std::atomic<int> tick = SlowTick;
std::atomic<int> elapsed = 0;
std::atomic<int> asleep = 0;
std::atomic<int> lost = 0;
long lastWaits = 0;
std::int64_t lastBusyNanoseconds = 0;

void setTick(int milliseconds) {
  tick = milliseconds;
  const timeval interval{0, 1000L * milliseconds};
  const itimerval timer{interval, interval};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// On a busy machine a process also gets no time, but it has then not given its core up.
bool sleptSinceLastTick() {
  rusage usage{};
  timespec busy{};
  getrusage(RUSAGE_SELF, &usage);
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &busy);
  const std::int64_t busyNanoseconds = busy.tv_sec * std::int64_t{1'000'000'000} + busy.tv_nsec;
  const bool slept = usage.ru_nvcsw > lastWaits && busyNanoseconds - lastBusyNanoseconds < tick * 1'000'000 / 2;
  lastWaits = usage.ru_nvcsw;
  lastBusyNanoseconds = busyNanoseconds;
  return slept;
}

int longestSleep() {
#if __has_include(<sys/single_threaded.h>)
  if (__libc_single_threaded != 0)
    return TicksAsleepAlone * tick;
#endif
  return tick == SlowTick ? FirstSleepBesideThreads : LaterSleepBesideThreads;
}

} // namespace

void start() { setTick(SlowTick); }

void demandProgress() {
  const itimerval once{{0, 0}, {LongestStallSeconds, 0}};
  setitimer(ITIMER_PROF, &once, nullptr);
}

void reset() {
  elapsed.store(0, std::memory_order_relaxed);
  asleep.store(0, std::memory_order_relaxed);
}

bool isOverdueAtTick(bool isInCall) {
  // The time before a call's first tick is partly not its own.
  const bool slept = sleptSinceLastTick() && elapsed > 0;
  elapsed += tick;
  asleep = slept ? asleep + tick : 0;
  if (!isInCall)
    return elapsed >= 2 * LongestCall;
  if (asleep >= longestSleep()) {
    lost += asleep;
    setTick(FastTick);
    return true;
  }
  lost += elapsed >= LongestCall ? LongestCall : 0;
  return elapsed >= LongestCall;
}

std::uint64_t takeMillisecondsLost() { return lost.exchange(0); }

} // namespace palm::watchdog
