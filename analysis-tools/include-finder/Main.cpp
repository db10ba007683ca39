#include "common/Json.h"
#include "common/Tool.h"

#include <llvm/Support/Path.h>

namespace cl = llvm::cl;
namespace json = llvm::json;
using namespace palm;

namespace {

cl::opt<std::string> outputFlag("o", cl::desc("Where to write (default: includes.json in the project)"),
                                cl::value_desc("file"), cl::cat(toolCategory()));

using Includers = std::map<std::string, std::set<std::string>>;

void addHeaders(const UnitReport &report, const std::string &root, Includers &includers) {
  const auto section = report.sections.find("includes");
  if (section == report.sections.end())
    return;
  for (const json::Value &directive : *section->second.getAsArray()) {
    const llvm::StringRef header = *directive.getAsObject()->getString("header");
    if (!header.empty() && llvm::sys::path::is_relative(header))
      includers[root + "/" + header.str()].insert(report.source);
  }
}

} // namespace

int main(int argc, const char **argv) {
  const auto invocation =
      parseCommandLine(argc, argv, "Lists the project's headers and the sources that include them.\n");
  if (!invocation)
    return exitBadInput;
  const std::string &root = invocation->folders.root;
  Includers includers;
  bool failed = false;
  for (const std::string &source : invocation->sources) {
    const UnitReport report = scanUnit(*invocation->database, source, invocation->folders, registeredSections());
    failed |= printErrors(report);
    addHeaders(report, root, includers);
  }
  json::Object includedBy;
  for (const auto &[header, sources] : includers)
    includedBy[jsonText(header).getAsString()->str()] = jsonTexts(sources);
  json::Object document{{"version", formatVersion},
                        {"includes", jsonTexts(llvm::make_first_range(includers))},
                        {"included_by", std::move(includedBy)}};
  if (!writeJson(outputFlag.empty() ? root + "/includes.json" : outputFlag, std::move(document)))
    return exitBadInput;
  return failed ? exitParseError : 0;
}
