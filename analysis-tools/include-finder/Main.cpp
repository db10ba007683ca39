#include "common/Json.h"
#include "common/Tool.h"
#include "include-finder/Includes.h"

#include <llvm/Support/Path.h>

#include <set>

namespace cl = llvm::cl;
using namespace palm;

namespace {

cl::opt<std::string> outputFlag("o", cl::desc("Where to write (default: includes.json in the project)"),
                                cl::value_desc("file"), cl::cat(toolCategory()));

/// By the real path of each header.
struct Includers {
  std::map<std::string, std::set<std::string>> sources;
  std::map<std::string, std::set<std::string>> direct;
};

class Finder : public IncludeCollector {
public:
  Finder(std::string source, Includers &includers) : source_(std::move(source)), includers_(includers) {}

  json::Value report(const ParsedUnit &unit) override {
    const auto inProject = [&](const std::string &path) {
      return path.empty() || llvm::sys::path::is_absolute(path) ? "" : unit.files.root() + "/" + path;
    };
    for (const Include &include : includes_) {
      const std::string header = inProject(include.header);
      if (header.empty())
        continue;
      includers_.sources[header].insert(source_);
      std::set<std::string> &direct = includers_.direct[header];
      if (const std::string includer = inProject(include.includer); !includer.empty())
        direct.insert(includer);
    }
    return nullptr;
  }

private:
  std::string source_;
  Includers &includers_;
};

} // namespace

int main(int argc, const char **argv) {
  const auto invocation =
      parseCommandLine(argc, argv, "Lists the project's headers and the files that include them.\n");
  if (!invocation)
    return exitBadInput;
  Includers includers;
  bool failed = false;
  for (const std::string &source : invocation->sources) {
    const SectionFactory make = [&] { return std::make_unique<Finder>(source, includers); };
    failed |= printErrors(scanUnit(*invocation->database, source, invocation->folders, {{"includes", make}}));
  }
  const json::Object document{{"version", formatVersion},
                              {"includes", llvm::make_first_range(includers.sources)},
                              {"included_by", includers.sources},
                              {"directly_included_by", includers.direct}};
  if (!writeJson(outputFlag.empty() ? invocation->folders.root + "/includes.json" : outputFlag, document))
    return exitBadInput;
  return failed ? exitParseError : 0;
}
