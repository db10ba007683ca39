#include "descriptors.h"

#include <bitset>
#include <fcntl.h>
#include <unistd.h>

namespace palm::descriptors {
namespace {

constexpr int FirstOwnDescriptor = 937;

std::bitset<FirstOwnDescriptor> libraryDescriptors;

// Whether it was open before.
bool mark(int descriptor, bool isOpen) {
  if (descriptor <= STDERR_FILENO || descriptor >= FirstOwnDescriptor)
    return false;
  const bool wasOpen = libraryDescriptors[descriptor];
  libraryDescriptors[descriptor] = isOpen;
  return wasOpen;
}

} // namespace

int opened(int descriptor) {
  mark(descriptor, true);
  return descriptor;
}

bool closed(int descriptor) { return mark(descriptor, false); }

bool closeRest() {
  bool wasOpen = false;
  for (int descriptor = 0; libraryDescriptors.any(); ++descriptor) {
    // The standard library may have closed one unseen.
    wasOpen = (libraryDescriptors[descriptor] && close(descriptor) == 0) || wasOpen;
    libraryDescriptors[descriptor] = false;
  }
  return wasOpen;
}

int outOfReach(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD, FirstOwnDescriptor);
  return copy >= 0 ? copy : dup(descriptor);
}

extern "C" {

int __wrap_dup(int descriptor) { return opened(dup(descriptor)); }

int __wrap_pipe(int *ends) {
  const int status = pipe(ends);
  if (status == 0) {
    opened(ends[0]);
    opened(ends[1]);
  }
  return status;
}

int __wrap_close(int descriptor) {
  closed(descriptor);
  return close(descriptor);
}
}

} // namespace palm::descriptors
