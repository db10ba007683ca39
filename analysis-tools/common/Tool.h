#pragma once

#include "common/Section.h"

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/CommandLine.h>

#include <optional>

namespace palm {

constexpr int exitParseError = 1;
constexpr int exitBadInput = 2;

struct UnitReport {
  /// The real path of the main file.
  std::string source;
  std::map<std::string, json::Value> sections;
  /// As a compiler prints them. Sections still report on what could be parsed.
  std::vector<std::string> errors;
  /// The real path of every file that was read.
  std::vector<std::string> inputs;
};

/// Parses a source once, with the first command that the database has for it, less the flags that Clang rejects.
UnitReport scanUnit(const clang::tooling::CompilationDatabase &database, const std::string &source,
                    const ProjectFolders &folders, const SectionFactories &sections);

/// Holds `--project`, `-p` (or `--build`), `--extra-arg` and the sources. A tool adds its own flags to it.
llvm::cl::OptionCategory &toolCategory();

/// What every tool takes from its command line.
struct Invocation {
  ProjectFolders folders;
  /// From the flags after `--`, or else from the build folder's compile_commands.json, which also lends flags to
  /// headers.
  std::unique_ptr<clang::tooling::CompilationDatabase> database;
  /// Real paths of the sources that were named, or else of all the project's sources in the database.
  std::vector<std::string> sources;
};

/// Prints the cause and the next step if it returns nothing.
std::optional<Invocation> parseCommandLine(int argc, const char **argv, llvm::StringRef overview);

/// Prints a unit's errors, and says whether it had any.
bool printErrors(const UnitReport &report);

} // namespace palm
