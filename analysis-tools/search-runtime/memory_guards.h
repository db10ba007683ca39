// For the stand-ins that touch a library's memory on its behalf.
#pragma once

#include "faults.h"

#include <cstddef>

namespace palm {

// Fails unless all of these bytes may be touched. `fault` is for memory that was never the library's.
void checkRange(const void *start, std::size_t size, Fault fault);

} // namespace palm
