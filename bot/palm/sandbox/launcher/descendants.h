#pragma once

#include <sys/types.h>

#include <vector>

namespace palm {

struct Process {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t group = 0;
  long residentBytes = 0;
};

/// Every process under this one. As a subreaper it also has those whose parents have gone.
std::vector<Process> descendants();

/// Returns once this process has no children left.
void killDescendants();

} // namespace palm
