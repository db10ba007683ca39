#include "common/Heap.h"

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace palm {

void useHugePages() {
#ifdef __GLIBC__
  constexpr int megabyte = 1 << 20;
  // Only address space: a page counts as memory once it is touched.
  constexpr int reserved = 256 * megabyte;
  mallopt(M_TOP_PAD, reserved);
  mallopt(M_MMAP_THRESHOLD, 32 * megabyte);
  const auto start = reinterpret_cast<uintptr_t>(sbrk(0));
  // The heap grows only when a request does not fit.
  void *volatile request = std::malloc(megabyte);
  std::free(request);
  madvise(reinterpret_cast<void *>(start), reinterpret_cast<uintptr_t>(sbrk(0)) - start, MADV_HUGEPAGE);
#endif
}

} // namespace palm
