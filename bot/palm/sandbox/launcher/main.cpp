// Runs one command confined, and stays outside the confinement to watch its memory and processes and to kill
// whatever it leaves behind. It is native so that starting a command costs milliseconds.

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>

#include "confine.h"
#include "descendants.h"
#include "options.h"

namespace palm {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{100};

struct Ending {
  int status = -SIGKILL;
  const char *limit = "none";
};

[[noreturn]] void runConfined(Options &options, pid_t supervisor, pid_t palm) {
  sigset_t none;
  sigemptyset(&none);
  require(sigprocmask(SIG_SETMASK, &none, nullptr) == 0 && setsid() >= 0, "new session");
  umask(S_IWGRP | S_IWOTH);
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no new privileges");
  limitResources(options);
  changeUser(options);
  require(prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) == 0, "parent death signal");
  require(chdir(options.cwd.c_str()) == 0, options.cwd.c_str());
  confineFiles(options);
  filterSystemCalls(options, supervisor, palm);
  for (std::string &variable : options.environment) {
    require(putenv(variable.data()) == 0, "environment");
  }
  execvp(options.command[0], options.command);
  require(false, options.command[0]);
  __builtin_unreachable();
}

const char *exceededLimit(const Options &options) {
  const std::vector<Process> processes = descendants();
  long resident = 0;
  for (const Process &process : processes) {
    resident += process.residentBytes;
  }
  if (static_cast<long>(processes.size()) > options.processes) {
    return "processes";
  }
  return resident > options.memoryMb * kMegabyte ? "memory" : nullptr;
}

/// Reaps every child that has ended, and gives the command's status if it is among them.
std::optional<int> reap(pid_t command) {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == command) {
      return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    }
  }
  return std::nullopt;
}

Ending supervise(const Options &options, pid_t command, int signals) {
  auto nextCheck = std::chrono::steady_clock::now() + kCheckInterval;
  while (true) {
    std::array<pollfd, 2> events{{{options.lifeline, POLLIN, 0}, {signals, POLLIN, 0}}};
    poll(events.data(), events.size(), static_cast<int>(kCheckInterval.count()));
    signalfd_siginfo received{};
    const bool askedToEnd = read(signals, &received, sizeof received) > 0 && received.ssi_signo != SIGCHLD;
    if (const auto status = reap(command)) {
      return {*status};
    }
    if (askedToEnd || events[0].revents != 0) {
      return {};
    }
    if (std::chrono::steady_clock::now() >= nextCheck) {
      if (const char *limit = exceededLimit(options)) {
        return {-SIGKILL, limit};
      }
      nextCheck = std::chrono::steady_clock::now() + kCheckInterval;
    }
  }
}

int launch(Options options) {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE}) {
    sigaddset(&watched, signal);
  }
  require(sigprocmask(SIG_BLOCK, &watched, nullptr) == 0, "block signals");
  const int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
  require(signals >= 0 && fcntl(options.lifeline, F_SETFD, FD_CLOEXEC) == 0, "lifeline");
  require(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0 && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0, "supervise");
  const pid_t supervisor = getpid();
  const pid_t palm = getppid();
  const pid_t command = fork();
  require(command >= 0, "fork");
  if (command == 0) {
    runConfined(options, supervisor, palm);
  }
  close(STDIN_FILENO);
  const Ending ending = supervise(options, command, signals);
  killDescendants();
  dprintf(options.lifeline, "%d %s", ending.status, ending.limit);
  return 0;
}

} // namespace
} // namespace palm

int main(int count, char **arguments) {
  if (count == 2 && std::strcmp(arguments[1], "--probe") == 0) {
    dprintf(STDOUT_FILENO, "%d %d\n", palm::landlockAbi(), palm::hasSeccomp() ? 1 : 0);
    return 0;
  }
  return palm::launch(palm::parseOptions(arguments + 1));
}
