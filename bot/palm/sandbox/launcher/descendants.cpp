#include "descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <string>

namespace palm {
namespace {

// Positions in /proc/PID/stat, counted from the field after the state.
constexpr std::size_t kParentField = 0;
constexpr std::size_t kGroupField = 1;
constexpr std::size_t kResidentField = 20;
constexpr std::size_t kStatBytes = 1024;
constexpr int kDecimal = 10;
constexpr useconds_t kPauseMicroseconds = 1000;

std::optional<Process> readProcess(const std::string &id) {
  const int file = open(("/proc/" + id + "/stat").c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return std::nullopt;
  }
  std::array<char, kStatBytes> text{};
  const ssize_t size = read(file, text.data(), text.size() - 1);
  close(file);
  // The name before it is the process's own choice, and may hold parentheses.
  char *cursor = size > 0 ? std::strrchr(text.data(), ')') : nullptr;
  if (cursor == nullptr) {
    return std::nullopt;
  }
  cursor += std::strlen(") S");
  std::array<long, kResidentField + 1> fields{};
  for (long &field : fields) {
    field = std::strtol(cursor, &cursor, kDecimal);
  }
  return Process{std::stoi(id), static_cast<pid_t>(fields[kParentField]), static_cast<pid_t>(fields[kGroupField]),
                 fields[kResidentField] * getpagesize()};
}

std::multimap<pid_t, Process> processesByParent() {
  std::multimap<pid_t, Process> processes;
  DIR *folder = opendir("/proc");
  if (folder == nullptr) {
    return processes;
  }
  while (const dirent *entry = readdir(folder)) {
    const auto process = std::isdigit(entry->d_name[0]) != 0 ? readProcess(entry->d_name) : std::nullopt;
    if (process) {
      processes.emplace(process->parent, *process);
    }
  }
  closedir(folder);
  return processes;
}

bool hasLiveChildren() {
  pid_t reaped = 0;
  do {
    reaped = waitpid(-1, nullptr, WNOHANG | __WALL);
  } while (reaped > 0);
  return reaped == 0;
}

} // namespace

std::vector<Process> descendants() {
  auto processes = processesByParent();
  std::vector<Process> found{Process{getpid()}};
  for (std::size_t next = 0; next < found.size(); ++next) {
    while (auto child = processes.extract(found[next].id)) {
      found.push_back(child.mapped());
    }
  }
  found.erase(found.begin());
  return found;
}

void killDescendants() {
  while (hasLiveChildren()) {
    for (const Process &process : descendants()) {
      // A group dies at once, so its members cannot fork faster than they are found.
      if (process.group > 1 && process.group != getpgrp()) {
        kill(-process.group, SIGKILL);
      }
      kill(process.id, SIGKILL);
    }
    usleep(kPauseMicroseconds);
  }
}

} // namespace palm
