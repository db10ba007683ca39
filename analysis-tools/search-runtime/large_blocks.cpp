#include "large_blocks.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <sys/mman.h>

namespace palm::large_blocks {
namespace {

constexpr std::size_t LeastSize = 32U << 10U;
constexpr std::size_t ArenaSize = 64U << 20U;
// Blocks start on a page, with a closed page between them.
constexpr std::size_t Page = 4096;

std::atomic<std::size_t> taken = Page;
std::array<bool, ArenaSize / Page> releasedPages;

char *arena() {
  static char *const start = [] {
    void *memory = mmap(nullptr, ArenaSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
      return static_cast<char *>(nullptr);
    __asan_poison_memory_region(memory, ArenaSize);
    return static_cast<char *>(memory);
  }();
  return start;
}

std::size_t offsetOf(const void *address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(arena());
}

std::size_t pagesFor(std::size_t size) { return (size + Page - 1) / Page; }

} // namespace

void reset() {
  const std::size_t used = std::min(taken.exchange(Page), ArenaSize);
  if (used == Page)
    return;
  __asan_poison_memory_region(arena(), used);
  std::fill_n(releasedPages.begin(), pagesFor(used), false);
}

void *allocate(std::size_t size) {
  if (size < LeastSize || arena() == nullptr)
    return nullptr;
  const std::size_t span = (pagesFor(size) + 1) * Page;
  const std::size_t offset = taken.fetch_add(span);
  if (offset + span > ArenaSize)
    return nullptr;
  __asan_unpoison_memory_region(arena() + offset, size);
  return arena() + offset;
}

void release(void *block, std::size_t size) {
  __asan_poison_memory_region(block, pagesFor(size) * Page);
  std::fill_n(releasedPages.begin() + offsetOf(block) / Page, pagesFor(size), true);
}

bool holds(const void *address) { return arena() != nullptr && offsetOf(address) < ArenaSize; }
bool wasReleased(const void *address) { return holds(address) && releasedPages[offsetOf(address) / Page]; }

} // namespace palm::large_blocks
