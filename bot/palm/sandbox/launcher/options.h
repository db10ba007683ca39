#pragma once

#include <string>
#include <vector>

namespace palm {

constexpr long kMegabyte = 1L << 20U;

/// The launcher's command line, as sandbox/confined.py writes it.
struct Options {
  int lifeline = -1;
  unsigned user = 0; ///< 0 keeps the current one.
  bool passClosedFolders = false;
  int landlockAbi = 0;
  bool seccomp = false;
  bool network = false;
  long memoryMb = 0;
  long fileMb = 0;
  long processes = 0;
  std::string cwd;
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  std::vector<std::string> environment;
  char **command = nullptr;
};

Options parseOptions(char **arguments);

/// Ends the process with the reason in errno unless `succeeded`: a command never runs half confined.
void require(bool succeeded, const char *step);

} // namespace palm
