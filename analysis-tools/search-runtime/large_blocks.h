// The library's large blocks. The sanitizer maps each afresh, and the page faults would take most of the search's time.
#pragma once

#include <cstddef>

namespace palm::large_blocks {

// Takes back every block, for the next sequence to use the same pages.
void reset();

// Null where the block is small, or there is no room.
void *allocate(std::size_t size);
void release(void *block, std::size_t size);

bool holds(const void *address);
bool wasReleased(const void *address);

} // namespace palm::large_blocks
