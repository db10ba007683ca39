#include "waits.h"

#include "faults.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

namespace palm::waits {
namespace {

std::array<std::atomic<const void *>, 64> lockedInThisRun;
std::atomic<std::size_t> lockCount = 0;

bool wasLockedInThisRun(const void *mutex) {
  const auto *end = lockedInThisRun.cbegin() + std::min(lockCount.load(), lockedInThisRun.size());
  return std::find(lockedInThisRun.cbegin(), end, mutex) != end;
}

// The watchdog's tick ends these waits with an error that no test would see.
int uninterrupted(int result) {
  if (result < 0 && errno == EINTR)
    fail(Fault::Refused);
  return result;
}

} // namespace

void forgetLocks() { lockCount = 0; }

extern "C" {

// A thread that waits for a plain mutex which it holds itself will never go on.
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  const bool isKnown = wasLockedInThisRun(mutex);
  if (mutex->__data.__owner != 0 && mutex->__data.__kind == PTHREAD_MUTEX_NORMAL && mutex->__data.__owner == gettid()) {
    if (isKnown || lockCount >= lockedInThisRun.size())
      fail(isKnown ? Fault::Hang : Fault::Refused);
    // An earlier run was cut off under it, in memory that is not restored.
    pthread_mutex_unlock(mutex);
  }
  if (const std::size_t place = isKnown ? lockedInThisRun.size() : lockCount++; place < lockedInThisRun.size())
    lockedInThisRun[place] = mutex;
  return pthread_mutex_lock(mutex);
}

int __wrap_poll(pollfd *watched, nfds_t count, int limit) { return uninterrupted(poll(watched, count, limit)); }

int __wrap_select(int count, fd_set *reading, fd_set *writing, fd_set *failing, timeval *limit) {
  return uninterrupted(select(count, reading, writing, failing, limit));
}

int __wrap_epoll_wait(int set, epoll_event *events, int count, int limit) {
  return uninterrupted(epoll_wait(set, events, count, limit));
}

int __wrap_sem_timedwait(sem_t *semaphore, const timespec *limit) {
  return uninterrupted(sem_timedwait(semaphore, limit));
}
}

} // namespace palm::waits
