#include "thread_keys.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <pthread.h>
#include <threads.h>

namespace palm::thread_keys {
namespace {

enum class Origin : std::uint8_t { None, Loading, Run };

std::array<Origin, PTHREAD_KEYS_MAX> origins;
std::array<const void *, PTHREAD_KEYS_MAX> values;
std::atomic<pthread_key_t> keyLimit = 0;

void note(pthread_key_t key) {
  origins[key] = heap::isTracking() ? Origin::Run : Origin::Loading;
  keyLimit = std::max(keyLimit.load(), key + 1);
}

} // namespace

void reset() {
  for (pthread_key_t key = 0; key < keyLimit; ++key) {
    if (origins[key] == Origin::Loading) {
      pthread_setspecific(key, nullptr);
    } else if (origins[key] == Origin::Run) {
      pthread_key_delete(key);
      origins[key] = Origin::None;
    }
  }
}

void addValues(std::vector<heap::Region> &regions) {
  for (pthread_key_t key = 0; key < keyLimit; ++key) {
    values[key] = origins[key] == Origin::None ? nullptr : pthread_getspecific(key);
    if (values[key] != nullptr)
      regions.push_back({&values[key], sizeof values[key]});
  }
}

extern "C" {

int __wrap_pthread_key_create(pthread_key_t *key, void (*destroy)(void *)) {
  const int error = pthread_key_create(key, destroy);
  if (error == 0)
    note(*key);
  return error;
}

int __wrap_pthread_key_delete(pthread_key_t key) {
  const bool isOwn = key < keyLimit && origins[key] == Origin::Run;
  if (isOwn)
    origins[key] = Origin::None;
  // Any other key outlives the run, or is not the library's.
  return isOwn ? pthread_key_delete(key) : 0;
}

int __wrap_tss_create(tss_t *key, tss_dtor_t destroy) {
  return __wrap_pthread_key_create(key, destroy) == 0 ? thrd_success : thrd_error;
}

void __wrap_tss_delete(tss_t key) { __wrap_pthread_key_delete(key); }
}

} // namespace palm::thread_keys
