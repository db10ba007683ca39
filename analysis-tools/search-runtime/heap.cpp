#include "heap.h"

#include <sanitizer/allocator_interface.h>

#include <algorithm>
#include <atomic>

namespace palm::heap {
namespace {

constexpr std::size_t MostBlocks = 1U << 16U;
// Pointers sit near the start of an object. What follows is nearly always a table or a buffer.
constexpr std::size_t ScannedBytes = 16U << 10U;

std::vector<Block> blocks;
std::size_t serial = 0;
std::size_t allocated = 0;
bool tracking = false;
std::atomic_flag busy = ATOMIC_FLAG_INIT;

struct Lock {
  Lock() {
    while (busy.test_and_set(std::memory_order_acquire)) {
    }
  }
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;
  ~Lock() { busy.clear(std::memory_order_release); }
};

std::vector<Block>::iterator firstAfter(std::uintptr_t address) {
  return std::upper_bound(blocks.begin(), blocks.end(), address,
                          [](std::uintptr_t value, const Block &block) { return value < block.start; });
}

Block *find(std::uintptr_t address) {
  const auto after = firstAfter(address);
  if (after == blocks.begin())
    return nullptr;
  Block &block = *(after - 1);
  return address < block.start + std::max<std::size_t>(block.size, 1) ? &block : nullptr;
}

void onAllocate(const volatile void *pointer, std::size_t size) {
  if (!tracking)
    return;
  const Lock lock;
  const auto start = reinterpret_cast<std::uintptr_t>(pointer);
  allocated += size;
  // The vector never grows here, since that would allocate inside the allocator.
  if (blocks.size() < MostBlocks)
    blocks.insert(firstAfter(start), {start, size, serial++, Allocator::Unknown});
}

void onFree(const volatile void *pointer) {
  if (!tracking)
    return;
  const Lock lock;
  if (const Block *block = find(reinterpret_cast<std::uintptr_t>(pointer)))
    blocks.erase(blocks.begin() + (block - blocks.data()));
}

} // namespace

void install() {
  blocks.reserve(MostBlocks);
  __sanitizer_install_malloc_and_free_hooks(onAllocate, onFree);
}

void reset() {
  blocks.clear();
  serial = allocated = 0;
  busy.clear();
}

bool setTracking(bool enabled) {
  const bool previous = tracking;
  tracking = enabled;
  return previous;
}

void label(const void *start, Allocator allocator) {
  const Lock lock;
  if (Block *block = find(reinterpret_cast<std::uintptr_t>(start)))
    block->allocator = allocator;
}

const Block *blockAround(const void *address) {
  const Lock lock;
  return find(reinterpret_cast<std::uintptr_t>(address));
}

const Block *blockAt(const void *start) {
  const Block *block = blockAround(start);
  return block != nullptr && block->start == reinterpret_cast<std::uintptr_t>(start) ? block : nullptr;
}

const std::vector<Block> &liveBlocks() { return blocks; }
std::size_t nextSerial() { return serial; }
std::size_t bytesAllocated() { return allocated; }

std::vector<std::size_t> reachableFrom(const std::vector<Region> &regions) {
  std::vector<std::size_t> reached;
  if (blocks.empty())
    return reached;
  std::vector<bool> seen(blocks.size());
  std::vector<Region> pending = regions;
  while (!pending.empty()) {
    const Region region = pending.back();
    pending.pop_back();
    const auto *words = static_cast<const std::uintptr_t *>(region.start);
    for (std::size_t i = 0; i < std::min(region.size, ScannedBytes) / sizeof(void *); ++i) {
      const Block *block = words[i] >= blocks.front().start ? find(words[i]) : nullptr;
      if (block == nullptr || seen[block - blocks.data()])
        continue;
      seen[block - blocks.data()] = true;
      reached.push_back(block->serial);
      pending.push_back({reinterpret_cast<const void *>(block->start), block->size});
    }
  }
  std::sort(reached.begin(), reached.end());
  return reached;
}

} // namespace palm::heap
