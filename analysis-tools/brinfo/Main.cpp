#include "brinfo/Drawing.h"
#include "brinfo/Output.h"
#include "common/Functions.h"
#include "common/Json.h"
#include "common/Tool.h"

#include <llvm/Support/Path.h>

using namespace clang;
using namespace palm;
using namespace palm::brinfo;
namespace cl = llvm::cl;

namespace {

cl::opt<std::string> functionFlag("f", cl::desc("Only the functions of this name"), cl::value_desc("function"),
                                  cl::cat(toolCategory()));
cl::opt<std::string> classFlag("c", cl::desc("Only the methods of this class"), cl::value_desc("class"),
                               cl::cat(toolCategory()));
cl::opt<bool> graphFlag("cfg", cl::desc("Also write each function's graph as a .dot file"), cl::cat(toolCategory()));
cl::opt<std::string> outputFlag("o", cl::desc("Where to write (default: llm_reqs in the project)"),
                                cl::value_desc("folder"), cl::cat(toolCategory()));

struct Results {
  /// By the name of the output file, and then by signature.
  std::map<std::string, json::Map> requirements;
  /// Where the function that took each key is written.
  std::map<std::string, std::string> places;
  /// By the name of the output file.
  std::map<std::string, std::string> graphs;
};

std::string asFileName(llvm::StringRef text) {
  std::string name = text.take_back(150).str();
  for (char &character : name)
    if (llvm::StringRef("/\\:*?\"<>| ").contains(character))
      character = '_';
  return name;
}

bool isNamed(const NamedDecl &declaration, const std::string &name) {
  return llvm::StringRef("::" + qualifiedName(declaration)).ends_with("::" + name);
}

bool isChosen(const FunctionDecl &function, const SourceManager &sources) {
  if (functionFlag.empty() && classFlag.empty())
    return sources.getFileID(sources.getExpansionLoc(function.getLocation())) == sources.getMainFileID();
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return (functionFlag.empty() || isNamed(function, functionFlag)) &&
         (classFlag.empty() || (method && isNamed(*method->getParent(), classFlag)));
}

class Requirements : public Section {
public:
  Requirements(std::string name, Results &results) : name_(std::move(name)), results_(results) {}

  json::Value report(const ParsedUnit &unit) override {
    json::Map &entries = results_.requirements[name_];
    for (const FunctionDecl *function : unit.functions)
      if (isChosen(*function, unit.context.getSourceManager()))
        analyse(*function, [&](const Analysis &analysis) { add(analysis, *function, unit.files, entries); });
    return nullptr;
  }

private:
  void add(const Analysis &analysis, const FunctionDecl &outer, const ProjectFiles &files, json::Map &entries) {
    const FunctionDecl &function = analysis.function;
    const SourceManager &sources = function.getASTContext().getSourceManager();
    const std::string place = std::to_string(files.line(function.getLocation())) + ":" +
                              std::to_string(sources.getExpansionColumnNumber(function.getLocation()));
    std::string key = isLambda(function) ? signatureOf(outer) + " lambda at " + place : signatureOf(function);
    json::Object entry = requirementsJson(analysis, files);
    const llvm::StringRef path = files.path(function.getLocation());
    // Templates and static functions can share a signature. A header's function, met again, keeps its key.
    if (const std::string where = path.str() + ":" + place;
        results_.places.emplace(name_ + key, where).first->second != where)
      key += " at " + where;
    if (graphFlag) {
      const Drawing drawing(analysis);
      const std::string name = isLambda(function) ? "lambda" : qualifiedName(function);
      const std::string file = asFileName(path.str() + "_" + name) + "_" + asFileName(place) + ".dot";
      results_.graphs[file] = drawing.dot(key);
      entry["cfg"] = drawing.json();
      entry["dot_file"] = file;
    }
    entries.try_emplace(key, entry);
  }

  std::string name_;
  Results &results_;
};

std::string outputName(llvm::StringRef source) {
  std::string name = classFlag + (classFlag.empty() || functionFlag.empty() ? "" : "_") + functionFlag;
  return asFileName(name.empty() ? llvm::sys::path::filename(source) : name) + "_req.json";
}

} // namespace

int main(int argc, const char **argv) {
  const auto invocation = parseCommandLine(argc, argv, "Writes the condition chains that cover each function.\n");
  if (!invocation)
    return exitBadInput;
  Results results;
  bool failed = false;
  for (const std::string &source : invocation->sources) {
    const SectionFactory make = [&] { return std::make_unique<Requirements>(outputName(source), results); };
    failed |= printErrors(scanUnit(*invocation->database, source, invocation->folders, {{"requirements", make}}));
  }
  const bool filtered = !functionFlag.empty() || !classFlag.empty();
  if (filtered && results.requirements[outputName("")].empty()) {
    llvm::errs() << "error: these sources define no function that matches -f and -c. Check the names.\n";
    return failed ? exitParseError : exitBadInput;
  }
  const std::string folder = (outputFlag.empty() ? invocation->folders.root + "/llm_reqs" : outputFlag) + "/";
  for (auto &[name, entries] : results.requirements)
    if (!writeJson(folder + name, entries))
      return exitBadInput;
  for (const auto &[name, graph] : results.graphs)
    if (!writeFile(folder + name, graph))
      return exitBadInput;
  return failed ? exitParseError : 0;
}
