#include "own_memory.h"

#include <array>
#include <cstdint>
#include <sys/mman.h>

namespace palm::own_memory {
namespace {

constexpr std::size_t SmallestBlock = 16;
constexpr std::size_t SizeClasses = 14;
constexpr std::size_t RegionSize = std::size_t{1} << 30U;

struct FreeBlock {
  FreeBlock *next;
};

struct SizeClass {
  FreeBlock *free = nullptr;
  std::size_t used = 0;
};

// One region for each power of two, so an address tells its block's size.
char *regions = nullptr;
std::array<SizeClass, SizeClasses> sizeClasses;
thread_local bool enabledHere = false;

} // namespace

void setEnabled(bool enabled) {
  if (regions == nullptr) {
    void *memory = mmap(nullptr, SizeClasses * RegionSize, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    regions = memory == MAP_FAILED ? nullptr : static_cast<char *>(memory);
  }
  enabledHere = enabled && regions != nullptr;
}

void *allocate(std::size_t size) {
  std::size_t index = 0;
  while (index < SizeClasses && SmallestBlock << index < size)
    ++index;
  if (!enabledHere || index == SizeClasses)
    return nullptr;
  SizeClass &sizeClass = sizeClasses[index];
  if (FreeBlock *block = sizeClass.free) {
    sizeClass.free = block->next;
    return block;
  }
  if (sizeClass.used == RegionSize)
    return nullptr;
  char *block = regions + index * RegionSize + sizeClass.used;
  sizeClass.used += SmallestBlock << index;
  return block;
}

bool release(void *block) {
  const std::uintptr_t index =
      (reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(regions)) / RegionSize;
  if (regions == nullptr || index >= SizeClasses)
    return false;
  sizeClasses[index].free = &(*static_cast<FreeBlock *>(block) = {sizeClasses[index].free});
  return true;
}

} // namespace palm::own_memory
