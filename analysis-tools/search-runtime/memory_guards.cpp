// Stand-ins, through the linker's --wrap, for the calls in which AddressSanitizer would report and end the process.
#include "memory_guards.h"

#include "faults.h"
#include "heap.h"
#include "large_blocks.h"
#include "own_memory.h"
#include "surroundings.h"
#include "trace.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string>
#include <strings.h>

namespace palm {
namespace {

using heap::Allocator;

constexpr std::size_t LargestBlock = 16U << 20U;
constexpr std::size_t MostBytes = 32U << 20U;
constexpr std::size_t MostBlocks = 4096;
constexpr std::size_t FilledBytes = 4096;
constexpr std::array<unsigned char, 3> Fillings{0xbe, 0x41, 0};
constexpr unsigned char FreedShadow = 0xfd;

[[noreturn]] void failAccess(const void *address, Fault otherwise) {
  std::size_t scale = 0;
  std::size_t offset = 0;
  __asan_get_shadow_mapping(&scale, &offset);
  const std::uintptr_t shadow = (reinterpret_cast<std::uintptr_t>(address) >> scale) + offset;
  const bool freed = *reinterpret_cast<const unsigned char *>(shadow) == FreedShadow;
  fail(freed || large_blocks::wasReleased(address) ? Fault::UseAfterFree : otherwise);
}

// Reading on past the end of what a test passed may only mean that the test should have ended it with a zero.
Fault faultOfReadingPast(const void *inside) {
  const heap::Block *block = heap::blockAround(inside);
  return block != nullptr && block->allocator == Allocator::Test ? Fault::Unterminated : Fault::BadRead;
}

std::size_t checkedLength(const char *text, std::size_t limit = SIZE_MAX) {
  std::size_t length = 0;
  for (; length < limit; ++length) {
    if (__asan_address_is_poisoned(text + length) != 0)
      failAccess(text + length, faultOfReadingPast(text));
    if (text[length] == '\0')
      break;
  }
  return length;
}

void checkSize(std::size_t size) {
  if (size > LargestBlock || heap::bytesAllocated() > MostBytes || heap::liveBlocks().size() > MostBlocks)
    fail(Fault::Refused);
}

// The filling differs between epochs, so a value read from uninitialised memory shows up as unstable.
void *allocate(std::size_t size, Allocator allocator) {
  checkSize(size);
  void *large = heap::isTracking() ? large_blocks::allocate(size) : nullptr;
  if (large != nullptr)
    heap::noteAllocation(large, size);
  void *block = large != nullptr ? large : std::malloc(size);
  std::memset(block, Fillings[surroundings::epoch() % Fillings.size()],
              large != nullptr ? size : std::min(size, FilledBytes));
  heap::label(block, allocator);
  return block;
}

bool isFromEarlier(const void *pointer) {
  return large_blocks::holds(pointer) ? __asan_address_is_poisoned(pointer) == 0
                                      : __sanitizer_get_ownership(pointer) != 0;
}

void checkRelease(const void *pointer, Allocator allocator) {
  if (pointer == nullptr)
    return;
  const heap::Block *block = heap::blockAt(pointer);
  if (block != nullptr ? block->allocator != Allocator::Unknown && block->allocator != allocator
                       : !isFromEarlier(pointer))
    fail(Fault::BadFree);
}

std::size_t sizeOf(const void *pointer) {
  if (const heap::Block *block = heap::blockAt(pointer))
    return block->size;
  if (large_blocks::holds(pointer))
    fail(Fault::Refused);
  return __sanitizer_get_allocated_size(pointer);
}

// A block from before the sequence belongs to a global, which will be restored and must not dangle.
void release(void *pointer, Allocator allocator) {
  if (own_memory::release(pointer))
    return;
  checkRelease(pointer, allocator);
  const heap::Block *block = heap::blockAt(pointer);
  if (block != nullptr && large_blocks::holds(pointer)) {
    large_blocks::release(pointer, block->size);
    heap::noteRelease(pointer);
  } else if (block != nullptr) {
    std::free(pointer);
  }
}

void *copy(void *to, const void *from, std::size_t size) {
  checkRange(from, size, Fault::BadRead);
  checkRange(to, size, Fault::BadWrite);
  return std::memmove(to, from, size);
}

void *fill(void *to, int byte, std::size_t size) {
  checkRange(to, size, Fault::BadWrite);
  return std::memset(to, byte, size);
}

// Reads only as far as the two texts agree, as the real functions may.
template <typename Fold>
int compareText(const void *site, const char *left, const char *right, std::size_t limit, Fold fold) {
  const auto readable = [limit](const char *text) {
    std::size_t length = 0;
    while (length < limit && __asan_address_is_poisoned(text + length) == 0 && text[length] != '\0')
      ++length;
    return length;
  };
  trace::noteTextComparison(site, left, readable(left), right, readable(right));
  for (std::size_t i = 0; i < limit; ++i) {
    checkedLength(left + i, 1);
    checkedLength(right + i, 1);
    const int difference = fold(static_cast<unsigned char>(left[i])) - fold(static_cast<unsigned char>(right[i]));
    if (difference != 0 || left[i] == '\0')
      return difference;
  }
  return 0;
}

Fault reportedFault() {
  const std::string_view kind = __asan_get_report_description();
  const auto *address = static_cast<const char *>(__asan_get_report_address());
  if (kind == "heap-use-after-free" || large_blocks::wasReleased(address))
    return Fault::UseAfterFree;
  if (kind.find("-buffer-") == std::string_view::npos && kind != "use-after-poison")
    return Fault::Undefined;
  if (__asan_get_report_access_type() != 0)
    return Fault::BadWrite;
  return faultOfReadingPast(address - 1);
}

int same(int character) { return character; }

} // namespace

void checkRange(const void *start, std::size_t size, Fault fault) {
  if (size > MostBytes)
    fail(fault);
  if (const void *bad = __asan_region_is_poisoned(const_cast<void *>(start), size))
    failAccess(bad, fault);
}

extern "C" {

// For the C library's other functions, such as `sprintf` and `strchr`, which the sanitizer itself checks.
void __asan_on_error() { failSoon(reportedFault(), __asan_get_report_bp()); }

#define PALM_REPORT_ACCESS(size)                                                                                       \
  void __wrap___asan_report_load##size(const void *address) { failAccess(address, Fault::BadRead); }                   \
  void __wrap___asan_report_store##size(const void *address) { failAccess(address, Fault::BadWrite); }
PALM_REPORT_ACCESS(1)
PALM_REPORT_ACCESS(2)
PALM_REPORT_ACCESS(4)
PALM_REPORT_ACCESS(8)
PALM_REPORT_ACCESS(16)
PALM_REPORT_ACCESS(_n)

void __wrap___ubsan_handle_divrem_overflow_abort() { fail(Fault::DivisionByZero); }
void __wrap___ubsan_handle_out_of_bounds_abort() { fail(Fault::BadRead); }
void __wrap___ubsan_handle_nonnull_arg_abort() { fail(Fault::NullAccess); }

// In C even `null[0]` starts as pointer arithmetic, and the access that follows is the crash to report.
void __wrap___ubsan_handle_pointer_overflow(const void * /*site*/, const void *base) {
  if (base != nullptr)
    fail(Fault::Undefined);
  failLater(Fault::Undefined);
}

void *__wrap_malloc(std::size_t size) { return allocate(size, Allocator::Malloc); }
void *__wrap__Znwm(std::size_t size) { return allocate(size, Allocator::New); }
void *__wrap__Znam(std::size_t size) { return allocate(size, Allocator::NewArray); }
void __wrap_free(void *pointer) { release(pointer, Allocator::Malloc); }
void __wrap__ZdlPv(void *pointer) { release(pointer, Allocator::New); }
void __wrap__ZdlPvm(void *pointer) { release(pointer, Allocator::New); }
void __wrap__ZdaPv(void *pointer) { release(pointer, Allocator::NewArray); }
void __wrap__ZdaPvm(void *pointer) { release(pointer, Allocator::NewArray); }

void *__wrap_calloc(std::size_t count, std::size_t size) {
  checkSize(std::max(count, size));
  return std::memset(allocate(count * size, Allocator::Malloc), 0, count * size);
}

void *__wrap_realloc(void *pointer, std::size_t size) {
  checkRelease(pointer, Allocator::Malloc);
  void *block = size == 0 && pointer != nullptr ? nullptr : allocate(size, Allocator::Malloc);
  if (pointer != nullptr && block != nullptr)
    std::memcpy(block, pointer, std::min(size, sizeOf(pointer)));
  release(pointer, Allocator::Malloc);
  return block;
}

void *__wrap___asan_memcpy(void *to, const void *from, std::size_t size) { return copy(to, from, size); }
void *__wrap___asan_memmove(void *to, const void *from, std::size_t size) { return copy(to, from, size); }
void *__wrap___asan_memset(void *to, int byte, std::size_t size) { return fill(to, byte, size); }
void *__wrap_memcpy(void *to, const void *from, std::size_t size) { return copy(to, from, size); }
void *__wrap_memmove(void *to, const void *from, std::size_t size) { return copy(to, from, size); }
void *__wrap_memset(void *to, int byte, std::size_t size) { return fill(to, byte, size); }

int __wrap_memcmp(const char *left, const char *right, std::size_t size) {
  checkRange(left, size, Fault::BadRead);
  checkRange(right, size, Fault::BadRead);
  trace::noteTextComparison(__builtin_return_address(0), left, size, right, size);
  return std::memcmp(left, right, size);
}

std::size_t __wrap_strlen(const char *text) { return checkedLength(text); }
void *__wrap_strcpy(char *to, const char *from) { return copy(to, from, checkedLength(from) + 1); }

char *__wrap_strcat(char *to, const char *from) {
  __wrap_strcpy(to + checkedLength(to), from);
  return to;
}

char *__wrap_strncpy(char *to, const char *from, std::size_t size) {
  const std::size_t length = checkedLength(from, size);
  copy(fill(to, 0, size), from, length);
  return to;
}

int __wrap_strcmp(const char *left, const char *right) {
  return compareText(__builtin_return_address(0), left, right, SIZE_MAX, same);
}
int __wrap_strncmp(const char *left, const char *right, std::size_t limit) {
  return compareText(__builtin_return_address(0), left, right, limit, same);
}
int __wrap_strcasecmp(const char *left, const char *right) {
  return compareText(__builtin_return_address(0), left, right, SIZE_MAX, ::tolower);
}
int __wrap_strncasecmp(const char *left, const char *right, std::size_t limit) {
  return compareText(__builtin_return_address(0), left, right, limit, ::tolower);
}

const char *__wrap_strstr(const char *text, const char *part) {
  trace::noteTextComparison(__builtin_return_address(0), text, checkedLength(text), part, checkedLength(part));
  return std::strstr(text, part);
}

// std::string::compare(const char *), which lives in the standard library and so reports nothing itself.
int __wrap__ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc(const std::string *left,
                                                                              const char *right) {
  trace::noteTextComparison(__builtin_return_address(0), left->data(), left->size(), right, checkedLength(right));
  return left->compare(right);
}
}

} // namespace palm

// The standard library's own code calls these, for the runtime and for the library alike.
void *operator new(std::size_t size) {
  if (palm::heap::isTracking())
    return palm::allocate(size, palm::heap::Allocator::Unknown);
  void *block = palm::own_memory::allocate(size);
  return block != nullptr ? block : std::malloc(size);
}

void operator delete(void *block) noexcept {
  if (palm::heap::isTracking())
    palm::release(block, palm::heap::Allocator::New);
  else if (!palm::own_memory::release(block) && !palm::large_blocks::holds(block))
    std::free(block);
}

void operator delete(void *block, std::size_t /*size*/) noexcept { operator delete(block); }
