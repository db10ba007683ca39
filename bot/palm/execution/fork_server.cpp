// The main() of the gate's test programs. It forks once per request, so that a run costs a fork and
// not a new sandbox, and no run sees what another left in memory.
//
// request: mutant, CPU ms, wall ms, most steps, report path, coverage folder, framework arguments (by tabs)
// reply:   ending, status, CPU us, wall us, steps, mutants reached, report, output (by spaces)
//
// A step is one passing of a place that holds a seeded fault. A limit of 0 steps is no limit.
// A request without a report path is a quick one: it skips exit handlers and returns no text.
// The project's flags choose the language standard, so this file keeps to C++11.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <vector>

int palmRunTests(int argc, char **argv);

namespace {

constexpr int kMostMutants = 1 << 18;
constexpr size_t kMostOutput = 1 << 15;
constexpr size_t kMostReport = 1 << 24;
constexpr rlim_t kLargestFile = 1 << 26;
constexpr long kThousand = 1000;
constexpr long kPollNanoseconds = 20L * kThousand * kThousand;
// On a busy machine a healthy test may wait for a core for many times its limit on wall time.
constexpr long kPatienceWhileRunnable = 20;

enum Field { kMutant, kCpuLimit, kWallLimit, kStepLimit, kReport, kCoverage, kArguments };
using Request = std::vector<std::string>;

// What a child tells its parent, however it ends.
struct Shared {
  bool finished;
  long steps;
  std::array<bool, kMostMutants> reached;
};

struct Ending {
  int status = 0;
  bool blocked = false;
  rusage usage{};
};

Shared *shared = nullptr;
int activeMutant = 0;
long stepLimit = 0;
int replies = -1;

// Static initialisers may print, so the replies get a descriptor of their own before any runs.
__attribute__((constructor(101))) void reserveReplies() {
  replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

long number(const std::string &text) { return std::strtol(text.c_str(), nullptr, 0); }

long microseconds(timeval time) { return time.tv_sec * kThousand * kThousand + time.tv_usec; }

long now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kThousand * kThousand + time.tv_nsec / kThousand;
}

std::string readStart(int file, size_t most) {
  std::string text;
  std::array<char, BUFSIZ> block{};
  while (text.size() < most) {
    const ssize_t size = pread(file, block.data(), block.size(), static_cast<off_t>(text.size()));
    if (size <= 0) {
      break;
    }
    text.append(block.data(), static_cast<size_t>(size));
  }
  return text;
}

std::string readStart(const std::string &path, size_t most) {
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  std::string text = readStart(file, most);
  close(file);
  return text;
}

std::string hexadecimal(const std::string &text) {
  const char *const digits = "0123456789abcdef";
  std::string result;
  for (const char character : text) {
    result += digits[static_cast<unsigned char>(character) / 16];
    result += digits[static_cast<unsigned char>(character) % 16];
  }
  return result;
}

sigset_t childSignal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return signals;
}

void isolate(const Request &request, int output) {
  const sigset_t signals = childSignal();
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  close(replies);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  const rlimit largestFile{kLargestFile, kLargestFile};
  setrlimit(RLIMIT_FSIZE, &largestFile);
  itimerval timer{};
  timer.it_value.tv_sec = number(request[kCpuLimit]) / kThousand;
  timer.it_value.tv_usec = number(request[kCpuLimit]) % kThousand * kThousand;
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// What a framework does at exit, in the middle of a test, would hide that the test ended early.
void leaveIfUnfinished(int status, void * /*unused*/) {
  if (!shared->finished) {
    _exit(status);
  }
}

[[noreturn]] void runTests(Request &request, char *program) {
  activeMutant = static_cast<int>(number(request[kMutant]));
  stepLimit = number(request[kStepLimit]);
  if (!request[kCoverage].empty()) {
    setenv("GCOV_PREFIX", request[kCoverage].c_str(), 1);
    // Making and removing each object's whole path would cost more than most tests do.
    setenv("GCOV_PREFIX_STRIP", "1000", 1);
  }
  std::vector<char *> arguments{program};
  for (size_t index = kArguments; index < request.size(); ++index) {
    arguments.push_back(&request[index].front());
  }
  arguments.push_back(nullptr);
  on_exit(leaveIfUnfinished, nullptr);
  const int status = palmRunTests(static_cast<int>(arguments.size()) - 1, arguments.data());
  shared->finished = true;
  if (request[kReport].empty()) {
    _exit(status);
  }
  std::exit(status);
}

bool isRunnable(pid_t child) {
  const std::string state = readStart("/proc/" + std::to_string(child) + "/stat", kMostOutput);
  return state.find(") R ") != std::string::npos || state.find(") D ") != std::string::npos;
}

Ending waitFor(pid_t child, long limit) {
  const sigset_t signals = childSignal();
  const timespec poll{0, kPollNanoseconds};
  const long start = now();
  Ending ending;
  while (wait4(child, &ending.status, WNOHANG, &ending.usage) == 0) {
    const long waited = now() - start;
    if (waited > limit && (waited > limit * kPatienceWhileRunnable || !isRunnable(child))) {
      ending.blocked = true;
      kill(child, SIGKILL);
    }
    sigtimedwait(&signals, nullptr, &poll);
  }
  return ending;
}

std::string describe(const Ending &ending) {
  if (ending.blocked) {
    return "blocked 0";
  }
  if (WIFSIGNALED(ending.status)) {
    const int signal = WTERMSIG(ending.status);
    return (signal == SIGPROF ? "spinning " : "signal ") + std::to_string(signal);
  }
  return (shared->finished ? "finished " : "exited ") + std::to_string(WEXITSTATUS(ending.status));
}

std::string takeReached() {
  std::string numbers;
  bool *const first = shared->reached.data();
  size_t next = 0;
  while (auto *flag = static_cast<bool *>(std::memchr(first + next, 1, kMostMutants - next))) {
    *flag = false;
    next = static_cast<size_t>(flag - first);
    numbers += std::to_string(next) + ",";
  }
  return numbers;
}

std::string serve(Request &request, char *program) {
  const bool quick = request[kReport].empty();
  const int output = memfd_create("output", 0);
  unlink(request[kReport].c_str());
  shared->finished = false;
  shared->steps = 0;
  const long start = now();
  const pid_t child = fork();
  if (child == 0) {
    isolate(request, output);
    runTests(request, program);
  }
  if (child < 0) {
    std::perror("fork");
    _exit(EXIT_FAILURE);
  }
  const Ending ending = waitFor(child, number(request[kWallLimit]) * kThousand);
  const long cpu = microseconds(ending.usage.ru_utime) + microseconds(ending.usage.ru_stime);
  std::string reply = describe(ending) + " " + std::to_string(cpu) + " ";
  reply += std::to_string(now() - start) + " " + std::to_string(shared->steps) + " ";
  reply += (number(request[kMutant]) == 0 ? takeReached() : "") + " ";
  reply += (quick ? "" : hexadecimal(readStart(request[kReport], kMostReport))) + " ";
  reply += quick ? "" : hexadecimal(readStart(output, kMostOutput));
  close(output);
  return reply;
}

bool readRequest(Request &request) {
  request.assign(1, "");
  for (int character = std::getchar(); character != EOF; character = std::getchar()) {
    if (character == '\n') {
      return true;
    }
    if (character == '\t') {
      request.emplace_back();
    } else {
      request.back() += static_cast<char>(character);
    }
  }
  return false;
}

// How often one thread polls for another is up to the scheduler, so their steps say nothing.
bool hasOneThread() {
  const nlink_t linksWithOneThread = 3;
  struct stat threads {};
  return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == linksWithOneThread;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the name that every seeded fault calls.
extern "C" __attribute__((visibility("default"))) bool palm_mutant(int mutant) {
  if (shared == nullptr) {
    return false;
  }
  if (activeMutant == 0 && mutant < kMostMutants) {
    shared->reached[static_cast<size_t>(mutant)] = true;
  }
  if (++shared->steps == stepLimit && hasOneThread()) {
    std::raise(SIGPROF);
  }
  return mutant == activeMutant;
}

int main(int /*argc*/, char **argv) {
  const int sharing = MAP_SHARED | MAP_ANONYMOUS;
  shared = static_cast<Shared *>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, sharing, -1, 0));
  const sigset_t signals = childSignal();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::fflush(stdout);
  Request request;
  while (readRequest(request)) {
    dprintf(replies, "%s\n", request.size() < kArguments ? "ready" : serve(request, argv[0]).c_str());
  }
  _exit(EXIT_SUCCESS);
}
