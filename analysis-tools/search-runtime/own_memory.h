// The runtime's own memory. The sanitizer's allocator is for the library: it would take half of the search's time.
#pragma once

#include <cstddef>

namespace palm::own_memory {

// Null where the block is too large, or another thread is asking.
void *allocate(std::size_t size);
// False where the block is not from here.
bool release(void *block);

// While a library is loading, `new` is its doing, and has to be checked by the sanitizer.
void setEnabled(bool enabled);

} // namespace palm::own_memory
