#include "common/Heap.h"
#include "common/Json.h"
#include "common/Tool.h"

#include <cstdlib>

namespace cl = llvm::cl;
using namespace palm;

namespace {

cl::list<std::string> sectionFlag("section", cl::desc("The sections to report (default: all)"), cl::CommaSeparated,
                                  cl::cat(toolCategory()));
cl::opt<std::string> outputFlag("o", cl::desc("Where to write (default: standard output)"), cl::value_desc("file"),
                                cl::init("-"), cl::cat(toolCategory()));

std::optional<SectionFactories> chosenSections() {
  const SectionFactories &known = registeredSections();
  SectionFactories chosen;
  for (const std::string &name : sectionFlag) {
    const auto section = known.find(name);
    if (section == known.end()) {
      llvm::errs() << "error: there is no section " << name << ". Choose from "
                   << llvm::join(llvm::make_first_range(known), ", ") << ".\n";
      return std::nullopt;
    }
    chosen.insert(*section);
  }
  return chosen.empty() ? known : chosen;
}

// One line for each section, so that a reader decodes only those that it needs.
void appendLines(const UnitReport &report, std::string &lines) {
  const json::Value summary = json::Object{{"version", formatVersion},
                                           {"source", report.source},
                                           {"errors", report.errors},
                                           {"inputs", report.inputs},
                                           {"sections", llvm::make_first_range(report.sections)}};
  (lines += summary.text()) += '\n';
  for (const auto &[name, section] : report.sections)
    (lines += section.text()) += '\n';
}

} // namespace

int main(int argc, const char **argv) {
  useHugePages();
  const auto invocation = parseCommandLine(
      argc, argv, "Parses each source once. Writes JSON lines: a summary, then each section that the summary names.\n");
  const auto sections = chosenSections();
  if (!invocation || !sections)
    return exitBadInput;
  std::string lines;
  bool failed = false;
  for (const std::string &source : invocation->sources) {
    const UnitReport report = scanUnit(*invocation->database, source, invocation->folders, *sections);
    failed |= printErrors(report);
    appendLines(report, lines);
  }
  if (!writeFile(outputFlag, lines))
    return exitBadInput;
  llvm::outs().flush();
  if (llvm::outs().has_error())
    return exitBadInput;
  // Destroying LLVM's thousands of globals would take longer than some sections do.
  std::_Exit(failed ? exitParseError : 0);
}
