#include "common/Json.h"
#include "common/Tool.h"
#include "focxt/Context.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

using namespace palm;
using namespace palm::focxt;
using llvm::StringRef;
namespace cl = llvm::cl;

namespace {

cl::opt<std::string> fileFlag("file", cl::desc("Only the functions that this file defines"), cl::value_desc("source"),
                              cl::cat(toolCategory()));
cl::opt<std::string> classFlag("class", cl::desc("Only the methods of this class"), cl::value_desc("class"),
                               cl::cat(toolCategory()));
cl::opt<std::string> functionFlag("function", cl::desc("Only the functions of this name"), cl::value_desc("function"),
                                  cl::cat(toolCategory()));
cl::opt<bool> mayTestFlag("may-test", cl::desc("Add the existing tests that call each function"),
                          cl::cat(toolCategory()));
cl::list<std::string> mustTestFlag("must-test", cl::desc("Add this test (Name or Suite.Name) to each function"),
                                   cl::value_desc("test"), cl::cat(toolCategory()));
cl::opt<std::string> outputFlag("o", cl::desc("Where to write (default: project_cxt.json in the project)"),
                                cl::value_desc("file"), cl::cat(toolCategory()));

constexpr size_t mostExamples = 5;

class Gatherer : public ContextCollector {
public:
  explicit Gatherer(std::vector<UnitContext> &units) : units_(units) {}

  json::Value report(const ParsedUnit &unit) override {
    units_.push_back(collect(unit));
    return nullptr;
  }

private:
  std::vector<UnitContext> &units_;
};

bool isNamed(const std::string &qualified, const std::string &name) {
  return name.empty() || StringRef("::" + qualified).ends_with("::" + name);
}

// `TEST(Box, Grows)` answers to `Box.Grows` and `Grows`, `TEST_CASE("it grows")` to `it grows`.
bool isTestNamed(const FunctionContext &function, const Piece &piece, const std::string &name) {
  if (function.testHeading.empty())
    return isNamed(piece.name, name);
  const StringRef arguments = StringRef(function.testHeading).split('(').second.rsplit(')').first;
  const auto [suite, test] = arguments.split(',');
  return arguments.contains('"' + name + '"') || test.trim() == name ||
         (suite.trim() + "." + test.trim()).str() == name;
}

json::Value exampleJson(const Example &example) {
  return json::Object{{"file", example.path}, {"line", example.line}, {"text", example.text}};
}

using PiecesByName = std::map<std::string, json::Array>;

/// Joins the units, so that a function gets callees' bodies and examples from all of them.
class ProjectContext {
public:
  explicit ProjectContext(const std::vector<UnitContext> &units) : units_(units) {
    for (const UnitContext &unit : units)
      for (const FunctionContext &function : unit.functions) {
        const Piece &piece = unit.pieces[function.piece];
        definitions_.emplace(piece.id, &piece);
        specialisations_[piece.id].insert(function.specialisations.begin(), function.specialisations.end());
      }
  }

  std::optional<Example> test(const std::string &name) const {
    for (const UnitContext &unit : units_)
      for (const FunctionContext &function : unit.functions)
        if (const Piece &piece = unit.pieces[function.piece]; isTestNamed(function, piece, name))
          return Example{true, piece.path, piece.line, piece.excerpt.text};
    return std::nullopt;
  }

  /// A header's function is reported from the first unit that has it.
  bool isFirstDefinition(const Piece &piece) const { return definitions_.at(piece.id) == &piece; }

  json::Value focal(const UnitContext &unit, const FunctionContext &function, std::vector<Example> tests) const {
    const Piece &own = unit.pieces[function.piece];
    const auto includes = unit.includes.find(own.path);
    json::Object entry{{"version", formatVersion},
                       {"function_body", own.excerpt.text},
                       {"in_namespace", own.space},
                       {"declared_in", function.declaredIn},
                       {"includes", includes == unit.includes.end() ? json::Value(json::Array()) : includes->second},
                       {"template_parameters", function.templateParameters},
                       {"specializations", specialisations_.at(own.id)},
                       {"call_sites", examplesJson(own.id, /*wantTests=*/false, {})}};
    if (mayTestFlag || !tests.empty())
      entry["tests"] = examplesJson(mayTestFlag ? own.id : "", /*wantTests=*/true, std::move(tests));
    PiecesByName defines;
    std::map<std::string, PiecesByName> groups;
    for (const char *kind : {"class", "struct", "union", "enum", "alias", "global", "function", "factory"})
      groups.try_emplace(kind);
    for (const auto &[rank, ranked] : llvm::enumerate(function.ranking)) {
      const Piece &seen = unit.pieces[ranked.piece];
      const auto definition = definitions_.find(seen.id);
      const Piece &piece = definition == definitions_.end() ? seen : *definition->second;
      PiecesByName &group = piece.kind == "macro" ? defines : groups[ranked.isFactory ? "factory" : piece.kind.str()];
      group[piece.name].push_back(json::Object{{"rank", rank},
                                               {"distance", ranked.distance},
                                               {"file", piece.path},
                                               {"line", piece.line},
                                               {"text", piece.excerpt.text},
                                               {"brief", piece.excerpt.brief}});
    }
    entry["defines"] = defines;
    entry["namespace"] = groups;
    return entry;
  }

private:
  json::Value examplesJson(const std::string &id, bool wantTests, std::vector<Example> chosen) const {
    std::vector<const Example *> found;
    for (const UnitContext &unit : units_)
      if (const auto calls = unit.examples.find(id); calls != unit.examples.end())
        llvm::append_range(found, llvm::make_pointer_range(calls->second));
    llvm::stable_sort(found,
                      [](const Example *left, const Example *right) { return left->text.size() < right->text.size(); });
    for (const Example *example : found)
      if (example->isTest == wantTests && chosen.size() < mostExamples &&
          llvm::none_of(chosen, [&](const Example &known) { return StringRef(known.text).contains(example->text); }))
        chosen.push_back(*example);
    return llvm::map_range(chosen, exampleJson);
  }

  const std::vector<UnitContext> &units_;
  std::map<std::string, const Piece *> definitions_;
  std::map<std::string, std::set<std::string>> specialisations_;
};

int refuse(const llvm::Twine &problem) {
  llvm::errs() << "error: " << problem << '\n';
  return exitBadInput;
}

} // namespace

int main(int argc, const char **argv) {
  const auto invocation = parseCommandLine(argc, argv, "Writes what a test of each function needs to see.\n");
  if (!invocation)
    return exitBadInput;
  const std::string &root = invocation->folders.root;
  llvm::SmallString<256> chosenFile;
  if (!fileFlag.empty() && llvm::sys::fs::real_path(fileFlag, chosenFile))
    return refuse("cannot open " + fileFlag + ". Check the path after --file.");

  std::vector<UnitContext> units;
  bool failed = false;
  const SectionFactory make = [&] { return std::make_unique<Gatherer>(units); };
  for (const std::string &source : invocation->sources)
    failed |= printErrors(scanUnit(*invocation->database, source, invocation->folders, {{"context", make}}));
  const ProjectContext project(units);
  std::vector<Example> tests;
  for (const std::string &name : mustTestFlag) {
    const std::optional<Example> test = project.test(name);
    if (!test)
      return refuse("these sources have no test " + name + ". Check the name after --must-test.");
    tests.push_back(*test);
  }

  // By file, by `Class::method`, by the one word "focal", and by signature.
  std::map<std::string, std::map<std::string, std::map<std::string, json::Map>>> document;
  for (const UnitContext &unit : units)
    for (const FunctionContext &function : unit.functions) {
      const Piece &own = unit.pieces[function.piece];
      const std::string file = llvm::sys::path::is_absolute(own.path) ? own.path : root + "/" + own.path;
      if (!function.testHeading.empty() || !project.isFirstDefinition(own) || !isNamed(own.name, functionFlag) ||
          !isNamed(function.owner, classFlag) || (!chosenFile.empty() && chosenFile != file))
        continue;
      const StringRef group = StringRef(own.name).drop_front(own.space.empty() ? 0 : own.space.size() + 2);
      json::Map &focal = document[file][group.str()]["focal"];
      const std::string suffix = focal.count(function.signature) ? " at line " + std::to_string(own.line) : "";
      focal[function.signature + suffix] = project.focal(unit, function, tests);
    }
  if (document.empty() && !failed && !(fileFlag + classFlag + functionFlag).empty())
    return refuse("these sources define no function that matches --file, --class and --function. Check the names.");
  if (!writeJson(outputFlag.empty() ? root + "/project_cxt.json" : outputFlag, document))
    return exitBadInput;
  return failed ? exitParseError : 0;
}
