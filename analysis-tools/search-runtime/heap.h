// The blocks that one sequence allocates, and which of them point to which.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace palm::heap {

enum class Allocator : std::uint8_t { Unknown, Malloc, New, NewArray, Test };

struct Block {
  std::uintptr_t start = 0;
  std::size_t size = 0;
  std::size_t serial = 0;
  Allocator allocator = Allocator::Unknown;
};

struct Region {
  const void *start;
  std::size_t size;
};

void install();
void reset();

// The sanitizer calls these for its own blocks.
void noteAllocation(const volatile void *pointer, std::size_t size);
void noteRelease(const volatile void *pointer);

// Only the library's and the thunks' allocations count, so the runtime switches tracking off for its own.
bool setTracking(bool tracking);
bool isTracking();

class Untracked {
public:
  Untracked() : previous(setTracking(false)) {}
  Untracked(const Untracked &) = delete;
  Untracked &operator=(const Untracked &) = delete;
  ~Untracked() { setTracking(previous); }

private:
  bool previous;
};

// Stops counting the blocks from this serial on.
void forgetSince(std::size_t firstSerial);
void label(const void *start, Allocator allocator);
const Block *blockAt(const void *start);
const Block *blockAround(const void *address);
const std::vector<Block> &liveBlocks();
std::size_t nextSerial();
std::size_t bytesAllocated();

// The serials of the blocks that pointers in these regions lead to, directly or not, in ascending order.
std::vector<std::size_t> reachableFrom(const std::vector<Region> &regions);

// A hash of all live blocks and these regions that does not depend on where the blocks lie. Pointers into `image`
// all count as one value.
std::uint64_t fingerprint(const std::vector<Region> &regions, Region image);

} // namespace palm::heap
