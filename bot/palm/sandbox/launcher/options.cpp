#include "options.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace palm {
namespace {

constexpr int kCannotStart = 127;

void setOption(Options &options, std::string_view name, const std::string &value) {
  if (name == "--read") {
    options.readable.push_back(value);
  } else if (name == "--write") {
    options.writable.push_back(value);
  } else if (name == "--env") {
    options.environment.push_back(value);
  } else if (name == "--cwd") {
    options.cwd = value;
  } else if (name == "--lifeline") {
    options.lifeline = std::stoi(value);
  } else if (name == "--user") {
    options.user = static_cast<unsigned>(std::stoul(value));
  } else if (name == "--pass-closed-folders") {
    options.passClosedFolders = value == "1";
  } else if (name == "--landlock") {
    options.landlockAbi = std::stoi(value);
  } else if (name == "--seccomp") {
    options.seccomp = value == "1";
  } else if (name == "--network") {
    options.network = value == "1";
  } else if (name == "--memory-mb") {
    options.memoryMb = std::stol(value);
  } else if (name == "--file-mb") {
    options.fileMb = std::stol(value);
  } else {
    errno = EINVAL;
    require(name == "--processes", "unknown option");
    options.processes = std::stol(value);
  }
}

} // namespace

Options parseOptions(char **arguments) {
  Options options;
  for (; *arguments != nullptr && std::strcmp(*arguments, "--") != 0; ++arguments) {
    const std::string_view argument = *arguments;
    const auto equals = argument.find('=');
    setOption(options, argument.substr(0, equals), std::string(argument.substr(equals + 1)));
  }
  errno = EINVAL;
  require(arguments[0] != nullptr && arguments[1] != nullptr, "no command");
  options.command = arguments + 1;
  return options;
}

void require(bool succeeded, const char *step) {
  if (!succeeded) {
    dprintf(STDERR_FILENO, "palm sandbox: %s: %s\n", step, std::strerror(errno));
    _exit(kCannotStart);
  }
}

} // namespace palm
