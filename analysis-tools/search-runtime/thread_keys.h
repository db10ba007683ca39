// What a library keeps under `pthread_key_create`. It is as much a global as the key is.
#pragma once

#include "heap.h"

namespace palm::thread_keys {

// Forgets the keys that runs have made, since the variables that held them are being restored.
void reset();

// Adds the values that the running thread has under them.
void addValues(std::vector<heap::Region> &regions);

} // namespace palm::thread_keys
