#include "heap.h"

#include "random.h"

#include <sanitizer/allocator_interface.h>

#include <algorithm>
#include <atomic>
#include <cstring>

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

bool isNearBlocks(std::uintptr_t word) {
  return !blocks.empty() && word >= blocks.front().start && word <= blocks.back().start + blocks.back().size;
}

std::uintptr_t wordAt(const unsigned char *bytes) {
  std::uintptr_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// By hand, because the sanitizer replaces memmove with one that goes byte by byte.
__attribute__((no_builtin)) void insert(const Block &block) {
  std::size_t position = blocks.size();
  blocks.push_back(block);
  for (; position > 0 && blocks[position - 1].start > block.start; --position)
    blocks[position] = blocks[position - 1];
  blocks[position] = block;
}

__attribute__((no_builtin)) void erase(std::size_t position) {
  for (; position + 1 < blocks.size(); ++position)
    blocks[position] = blocks[position + 1];
  blocks.pop_back();
}

} // namespace

void noteAllocation(const volatile void *pointer, std::size_t size) {
  if (!tracking)
    return;
  const Lock lock;
  const auto start = reinterpret_cast<std::uintptr_t>(pointer);
  allocated += size;
  // The vector never grows here, since that would allocate inside the allocator.
  if (blocks.size() < MostBlocks)
    insert({start, size, serial++, Allocator::Unknown});
}

void noteRelease(const volatile void *pointer) {
  if (!tracking)
    return;
  const Lock lock;
  if (const Block *block = find(reinterpret_cast<std::uintptr_t>(pointer)))
    erase(block - blocks.data());
}

void install() {
  blocks.reserve(MostBlocks);
  __sanitizer_install_malloc_and_free_hooks(noteAllocation, noteRelease);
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

bool isTracking() { return tracking; }

void forgetSince(std::size_t firstSerial) {
  const Lock lock;
  for (std::size_t position = blocks.size(); position-- > 0;)
    if (blocks[position].serial >= firstSerial)
      erase(position);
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
      const Block *block = isNearBlocks(words[i]) ? find(words[i]) : nullptr;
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

std::uint64_t fingerprint(const std::vector<Region> &regions, Region image) {
  std::vector<const Block *> byAge;
  byAge.reserve(blocks.size());
  for (const Block &block : blocks)
    byAge.push_back(&block);
  std::sort(byAge.begin(), byAge.end(),
            [](const Block *left, const Block *right) { return left->serial < right->serial; });
  std::vector<std::size_t> ages(blocks.size());
  for (std::size_t age = 0; age < byAge.size(); ++age)
    ages[byAge[age] - blocks.data()] = age;

  std::uint64_t hash = 0;
  const auto add = [&](const void *start, std::size_t size) {
    const auto *bytes = static_cast<const unsigned char *>(start);
    std::size_t at = 0;
    while (at + sizeof(std::uintptr_t) <= size) {
      std::uintptr_t word = wordAt(bytes + at);
      // Large tables are mostly runs of one value.
      do
        at += sizeof word;
      while (at + sizeof word <= size && wordAt(bytes + at) == word);
      // Less one, for a pointer to the end of a block.
      if (const Block *block = isNearBlocks(word) ? find(word) != nullptr ? find(word) : find(word - 1) : nullptr)
        word = mix(ages[block - blocks.data()], word - block->start);
      else if (word - reinterpret_cast<std::uintptr_t>(image.start) < image.size)
        word = 1;
      hash = (hash ^ word ^ (hash >> 29U)) * 0x9e3779b97f4a7c15U + at;
    }
    for (; at < size; ++at)
      hash = mix(hash + bytes[at]);
  };
  for (const Block *block : byAge)
    add(reinterpret_cast<const void *>(block->start), block->size);
  for (const Region &region : regions)
    add(region.start, region.size);
  return hash;
}

} // namespace palm::heap
