#include "surroundings.h"

#include "descriptors.h"
#include "faults.h"
#include "memory_guards.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <fcntl.h>
#include <iostream>
#include <map>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace palm::surroundings {
namespace {

constexpr std::int64_t Billion = 1'000'000'000;
constexpr std::size_t LongestContent = 4096;

int currentEpoch = 0;
std::int64_t nanoseconds = 0;
std::uint64_t dice = 0;
bool rolled = false;
bool keepsErrors = false;
std::deque<std::string> paths;
std::vector<std::FILE *> givenFiles;
std::vector<std::FILE *> libraryFiles;
std::map<std::string_view, const char *> variables;

std::int64_t startOf(std::int64_t epoch) {
  return (1'700'000'000 + epoch * 123'456'789) * Billion + epoch * 321'654'987;
}

std::int64_t now() { return nanoseconds += currentEpoch == 0 ? 1000 : 7'654'321; }

std::uint32_t roll() {
  rolled = true;
  dice = dice * 6364136223846793005U + 1442695040888963407U;
  return static_cast<std::uint32_t>(dice >> 33U);
}

// A test may pause for a moment, but not for long.
int pause(std::int64_t duration) {
  if (duration > Billion / 100)
    fail(Fault::Refused);
  nanoseconds += duration;
  return 0;
}

void fillByChance(void *buffer, std::size_t size) {
  checkRange(buffer, size, Fault::BadWrite);
  std::generate_n(static_cast<unsigned char *>(buffer), size, roll);
}

bool isRandomDevice(std::string_view path) { return path == "/dev/urandom" || path == "/dev/random"; }

// A file in its place gives the same bytes whenever the same epoch is run.
int openRandomDevice() {
  std::array<unsigned char, LongestContent> bytes{};
  fillByChance(bytes.data(), bytes.size());
  const int descriptor = memfd_create("random", 0);
  if (pwrite(descriptor, bytes.data(), bytes.size(), 0) < 0)
    fail(Fault::Refused);
  return descriptor;
}

// A test must not touch files that it did not make, whatever they are on this machine.
void checkPath(const char *path, bool reading) {
  const std::string_view name(path);
  if (std::find(paths.begin(), paths.end(), name) != paths.end() || (reading && isRandomDevice(name)))
    return;
  if (!reading || name.find_first_of("/.") == 0 || access(path, F_OK) == 0)
    fail(Fault::Refused);
}

std::string contentOf(int descriptor) {
  std::string content(LongestContent, '\0');
  content.resize(std::max<ssize_t>(pread(descriptor, content.data(), content.size(), 0), 0));
  return content;
}

void move(int from, int to) {
  dup2(from, to);
  close(from);
}

} // namespace

void begin(int epoch) {
  currentEpoch = epoch;
  nanoseconds = startOf(epoch);
  dice = epoch;
  rolled = false;
  // Reserved here, where the heap does not take it for an allocation of the library.
  libraryFiles.reserve(FOPEN_MAX);
}

int epoch() { return currentEpoch; }

bool usedChance() { return rolled; }

void end() {
  for (std::vector<std::FILE *> *files : {&givenFiles, &libraryFiles}) {
    for (std::FILE *file : *files)
      std::fclose(file);
    files->clear();
  }
  for (const std::string &path : paths)
    unlink(path.c_str());
  paths.clear();
  variables.clear();
  hasReadStandardInput();
  if (keepsErrors)
    captureStandardError();
}

void setVariable(const char *name, const char *value) { variables[name] = value; }

const char *createFile(std::string_view content) {
  const std::string &path = paths.emplace_back("input" + std::to_string(currentEpoch * 100 + paths.size()));
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  const bool written = write(descriptor, content.data(), content.size()) >= 0;
  close(descriptor);
  if (!written)
    fail(Fault::Refused);
  return path.c_str();
}

std::FILE *openFile(std::string_view content) {
  std::FILE *file = fdopen(memfd_create("input", 0), "w+");
  if (file == nullptr)
    fail(Fault::Refused);
  std::fwrite(content.data(), 1, content.size(), file);
  std::fseek(file, 0, SEEK_SET);
  return givenFiles.emplace_back(file);
}

std::FILE *givenFile(int descriptor) {
  const auto found =
      std::find_if(givenFiles.begin(), givenFiles.end(), [&](std::FILE *file) { return fileno(file) == descriptor; });
  return found == givenFiles.end() ? nullptr : *found;
}

std::string contentOf(std::FILE *file) {
  std::fflush(file);
  return contentOf(fileno(file));
}

std::string contentOf(const char *path) {
  const int descriptor = open(path, O_RDONLY);
  std::string content = contentOf(descriptor);
  close(descriptor);
  return content;
}

void detachStandardStreams() {
  move(open("/dev/null", O_RDONLY), STDIN_FILENO);
  move(open("/dev/null", O_WRONLY), STDERR_FILENO);
  move(memfd_create("output", 0), STDOUT_FILENO);
  static char buffer[BUFSIZ];
  std::setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
}

std::string takeStandardOutput() {
  std::cout.flush();
  std::fflush(stdout);
  if (lseek(STDOUT_FILENO, 0, SEEK_CUR) == 0)
    return {};
  std::string output = contentOf(STDOUT_FILENO);
  if (ftruncate(STDOUT_FILENO, 0) == 0)
    lseek(STDOUT_FILENO, 0, SEEK_SET);
  return output;
}

bool namesASource(std::string_view text) {
  for (std::size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
    const std::string_view rest = text.substr(dot + 1);
    const std::string_view suffix = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    if (suffix == "c" || suffix == "cc" || suffix == "cpp" || suffix == "cxx" || suffix == "h" || suffix == "hpp")
      return true;
  }
  return false;
}

void captureStandardError() {
  if (!std::exchange(keepsErrors, true))
    move(memfd_create("errors", 0), STDERR_FILENO);
  if (ftruncate(STDERR_FILENO, 0) == 0)
    lseek(STDERR_FILENO, 0, SEEK_SET);
}

bool hasReadStandardInput() {
  if (std::feof(stdin) == 0)
    return false;
  std::clearerr(stdin);
  std::cin.clear();
  return true;
}

extern "C" {

#define PALM_FAIL_ON(function, fault)                                                                                  \
  void __wrap_##function() { fail(Fault::fault); }
PALM_FAIL_ON(abort, Abort)
PALM_FAIL_ON(__assert_fail, Assertion)
PALM_FAIL_ON(exit, Exit)
PALM_FAIL_ON(_exit, Exit)
PALM_FAIL_ON(_Exit, Exit)
PALM_FAIL_ON(quick_exit, Exit)
PALM_FAIL_ON(pthread_exit, Exit)
PALM_FAIL_ON(raise, Exit)
PALM_FAIL_ON(kill, Refused)
PALM_FAIL_ON(fork, Refused)
PALM_FAIL_ON(vfork, Refused)
PALM_FAIL_ON(system, Refused)
PALM_FAIL_ON(popen, Refused)
PALM_FAIL_ON(execv, Refused)
PALM_FAIL_ON(execvp, Refused)
PALM_FAIL_ON(posix_spawn, Refused)
PALM_FAIL_ON(socket, Refused)
PALM_FAIL_ON(pause, Refused)
PALM_FAIL_ON(chdir, Refused)
PALM_FAIL_ON(mkdir, Refused)
PALM_FAIL_ON(rmdir, Refused)
PALM_FAIL_ON(rename, Refused)
PALM_FAIL_ON(signal, Refused)
PALM_FAIL_ON(sigaction, Refused)

// Any descriptor that it could replace may be the runtime's own.
int __wrap_dup2(int from, int to) {
  if (to >= 0)
    fail(Fault::Refused);
  return dup2(from, to);
}

// The library's statics are reset for every run, so these lists would only grow, and look like a leak.
int __wrap___cxa_atexit() { return 0; }
int __wrap___cxa_thread_atexit() { return 0; }

int __wrap_sleep(unsigned seconds) { return pause(seconds * Billion); }
int __wrap_usleep(unsigned microseconds) { return pause(microseconds * std::int64_t{1000}); }
int __wrap_nanosleep(const timespec *wait) {
  return pause(std::min<std::int64_t>(wait->tv_sec, 1) * Billion + wait->tv_nsec);
}

int __wrap_clock_gettime(clockid_t /*clock*/, timespec *time) {
  const std::int64_t instant = now();
  *time = {instant / Billion, instant % Billion};
  return 0;
}

int __wrap_timespec_get(timespec *time, int base) { return __wrap_clock_gettime(0, time) + base; }

int __wrap_gettimeofday(timeval *time) {
  const std::int64_t instant = now();
  *time = {instant / Billion, instant % Billion / 1000};
  return 0;
}

std::time_t __wrap_time(std::time_t *time) {
  const std::time_t seconds = now() / Billion;
  return time != nullptr ? *time = seconds : seconds;
}

std::clock_t __wrap_clock() { return now() / 1000 % Billion; }
std::int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv() { return now(); }
// What depends on how long the machine has been up is as good as chance, and each epoch doubles that time.
std::int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  rolled = true;
  return now() - (currentEpoch == 0 ? 0 : startOf(currentEpoch) - (Billion / 2 << currentEpoch));
}
int __wrap_rand() { return static_cast<int>(roll()); }
long __wrap_random() { return roll(); }
unsigned __wrap__ZNSt13random_device9_M_getvalEv() { return roll(); }
std::uint32_t __wrap_arc4random() {
  const std::uint32_t high = roll();
  return high << 1U | roll() % 2;
}
std::uint32_t __wrap_arc4random_uniform(std::uint32_t bound) { return bound == 0 ? 0 : roll() % bound; }
void __wrap_arc4random_buf(void *buffer, std::size_t size) { fillByChance(buffer, size); }

int __wrap_getentropy(void *buffer, std::size_t size) {
  fillByChance(buffer, size);
  return 0;
}

ssize_t __wrap_getrandom(void *buffer, std::size_t size) {
  fillByChance(buffer, size);
  return static_cast<ssize_t>(size);
}

int __wrap_getpid() { return 1000 + currentEpoch; }

const char *__wrap_getenv(const char *name) {
  const auto found = variables.find(name);
  return found == variables.end() ? std::getenv(name) : found->second;
}

std::FILE *__wrap_fopen(const char *path, const char *mode) {
  checkPath(path, mode[0] == 'r');
  std::FILE *file = isRandomDevice(path) ? fdopen(openRandomDevice(), mode) : std::fopen(path, mode);
  if (file != nullptr && libraryFiles.size() < libraryFiles.capacity())
    libraryFiles.push_back(file);
  return file;
}

// The stream owns the descriptor from here on.
std::FILE *__wrap_fdopen(int descriptor, const char *mode) {
  if (givenFile(descriptor) != nullptr)
    fail(Fault::Refused);
  std::FILE *file = fdopen(descriptor, mode);
  if (file != nullptr && descriptors::closed(descriptor) && libraryFiles.size() < libraryFiles.capacity())
    libraryFiles.push_back(file);
  return file;
}

std::FILE *__wrap_fopen64(const char *path, const char *mode) { return __wrap_fopen(path, mode); }

int __wrap_fclose(std::FILE *file) {
  // The C library has freed a stream that was closed before.
  if (__asan_address_is_poisoned(file) != 0)
    fail(Fault::BadFree);
  if (std::find(givenFiles.begin(), givenFiles.end(), file) != givenFiles.end() || fileno(file) <= STDERR_FILENO)
    fail(Fault::Refused);
  libraryFiles.erase(std::remove(libraryFiles.begin(), libraryFiles.end(), file), libraryFiles.end());
  return std::fclose(file);
}

ssize_t __wrap_read(int descriptor, void *buffer, std::size_t size) {
  if (descriptor == STDIN_FILENO)
    fail(Fault::Refused);
  return read(descriptor, buffer, size);
}

int __wrap_close(int descriptor) {
  if ((descriptor >= 0 && descriptor <= STDERR_FILENO) || givenFile(descriptor) != nullptr)
    fail(Fault::Refused);
  descriptors::closed(descriptor);
  return close(descriptor);
}

int __wrap_open(const char *path, int flags, mode_t mode) {
  checkPath(path, (flags & (O_ACCMODE | O_CREAT)) == O_RDONLY);
  return descriptors::opened(isRandomDevice(path) ? openRandomDevice() : open(path, flags, mode));
}

int __wrap_open64(const char *path, int flags, mode_t mode) { return __wrap_open(path, flags, mode); }

int __wrap_unlink(const char *path) {
  checkPath(path, false);
  return unlink(path);
}

int __wrap_remove(const char *path) { return __wrap_unlink(path); }
}

} // namespace palm::surroundings
