#include "descriptors.h"

#include <array>
#include <bitset>
#include <fcntl.h>
#include <unistd.h>

namespace palm::descriptors {
namespace {

constexpr int FirstOwnDescriptor = 937;

std::bitset<FirstOwnDescriptor> libraryDescriptors;
std::bitset<FirstOwnDescriptor> handedOver;
std::array<int, 3> placeholders{};
std::size_t placeholderCount = 0;

// Whether it was open before.
bool mark(int descriptor, bool isOpen) {
  if (descriptor <= STDERR_FILENO || descriptor >= FirstOwnDescriptor)
    return false;
  const bool wasOpen = libraryDescriptors[descriptor];
  libraryDescriptors[descriptor] = isOpen;
  handedOver[descriptor] = false;
  return wasOpen;
}

} // namespace

void begin(int epoch) {
  for (; placeholderCount < epoch % (placeholders.size() + 1); ++placeholderCount)
    placeholders[placeholderCount] = dup(STDIN_FILENO);
}

void end() {
  for (; placeholderCount > 0; --placeholderCount)
    close(placeholders[placeholderCount - 1]);
}

int opened(int descriptor) {
  mark(descriptor, true);
  return descriptor;
}

bool closed(int descriptor) { return mark(descriptor, false); }

bool anyOpen() { return libraryDescriptors.any(); }

void handOver(const std::function<bool(int)> &test) {
  for (int descriptor = anyOpen() ? 0 : FirstOwnDescriptor; descriptor < FirstOwnDescriptor; ++descriptor) {
    if (libraryDescriptors[descriptor] && test(descriptor))
      handedOver[descriptor] = true;
  }
}

bool closeRest() {
  bool wasLost = false;
  for (int descriptor = 0; anyOpen(); ++descriptor) {
    const bool isOwn = !handedOver[descriptor];
    // The standard library may have closed one unseen.
    wasLost = (closed(descriptor) && close(descriptor) == 0 && isOwn) || wasLost;
  }
  return wasLost;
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
}

} // namespace palm::descriptors
