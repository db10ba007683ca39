#include "focxt/Context.h"

#include "common/Functions.h"
#include "focxt/Catalogue.h"
#include "focxt/Uses.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Regex.h>

using namespace clang;

namespace palm::focxt {
namespace {

constexpr size_t mostSpecialisations = 8;
constexpr size_t mostExamples = 3;
constexpr unsigned mostTestLines = 60;
constexpr unsigned mostCallSiteLines = 15;

void addSpecialisation(llvm::ArrayRef<TemplateArgument> arguments, const ASTContext &ast, FunctionContext &context) {
  if (context.specialisations.size() >= mostSpecialisations ||
      llvm::any_of(arguments, [](const TemplateArgument &argument) { return argument.isDependent(); }))
    return;
  std::string text;
  llvm::raw_string_ostream out(text);
  printTemplateArgumentList(out, arguments, printingPolicy(ast));
  if (!llvm::is_contained(context.specialisations, text))
    context.specialisations.push_back(text);
}

void addParameters(const TemplateParameterList &parameters, FunctionContext &context) {
  for (const NamedDecl *parameter : parameters) {
    llvm::raw_string_ostream out(context.templateParameters.emplace_back());
    parameter->print(out, printingPolicy(parameter->getASTContext()));
  }
}

void addTemplates(const FunctionDecl &function, FunctionContext &context) {
  const ASTContext &ast = function.getASTContext();
  const auto *owner = dyn_cast<CXXRecordDecl>(function.getDeclContext());
  if (const TemplateParameterList *parameters = owner ? owner->getDescribedTemplateParams() : nullptr)
    addParameters(*parameters, context);
  if (const FunctionTemplateDecl *generic = function.getDescribedFunctionTemplate()) {
    addParameters(*generic->getTemplateParameters(), context);
    for (const FunctionDecl *instance : generic->specializations())
      addSpecialisation(instance->getTemplateSpecializationArgs()->asArray(), ast, context);
  }
  if (const ClassTemplateDecl *generic = owner ? owner->getDescribedClassTemplate() : nullptr)
    for (const ClassTemplateSpecializationDecl *instance : generic->specializations())
      addSpecialisation(instance->getTemplateArgs().asArray(), ast, context);
}

// GoogleTest, Catch2 and doctest all write a test's head with a macro and leave its body to the file.
std::string testHeadingOf(const FunctionDecl &function) {
  if (!function.getLocation().isMacroID() || function.getBody()->getBeginLoc().isMacroID())
    return "";
  const ASTContext &ast = function.getASTContext();
  const StringRef heading = Lexer::getSourceText(ast.getSourceManager().getExpansionRange(function.getLocation()),
                                                 ast.getSourceManager(), ast.getLangOpts());
  const StringRef macro = heading.split('(').first;
  return macro.contains("TEST") || macro.contains("SCENARIO") ? heading.str() : "";
}

bool isTestFile(StringRef path) {
  static const llvm::Regex word("(^|[^A-Za-z])(unit)?tests?([^a-z]|$)|Tests?([^a-z]|$)");
  return path.contains_insensitive("test") && word.match(path);
}

struct CallSite {
  bool isTest;
  unsigned callerLines;
  const FunctionDecl *caller;
  SourceLocation place;
};

using CallSites = llvm::MapVector<const FunctionDecl *, std::vector<CallSite>>;

void noteCalls(const FunctionDecl &caller, bool isTest, const ProjectFiles &files, CallSites &sites) {
  const unsigned lines = files.line(caller.getEndLoc()) - files.line(caller.getBeginLoc());
  for (const Stmt *root : statementsOf(caller))
    forEachStatement(root, [&](const Stmt &statement) {
      const FunctionDecl *callee = calleeOf(statement);
      if (!callee || callee->isImplicit() || !files.contains(*callee))
        return;
      callee = patternOf(*callee).getCanonicalDecl();
      std::vector<CallSite> &known = sites[callee];
      if (callee != caller.getCanonicalDecl() && (known.empty() || known.back().caller != &caller))
        known.push_back({isTest, lines, &caller, statement.getBeginLoc()});
    });
}

std::vector<Example> bestExamples(std::vector<CallSite> sites, const ProjectFiles &files) {
  llvm::stable_sort(sites, [](const CallSite &left, const CallSite &right) {
    return std::pair(!left.isTest, left.callerLines) < std::pair(!right.isTest, right.callerLines);
  });
  std::vector<Example> examples;
  for (const CallSite &site : llvm::ArrayRef(sites).take_front(mostExamples)) {
    auto [line, text] = linesAround(site.place, *site.caller, site.isTest ? mostTestLines : mostCallSiteLines);
    examples.push_back({site.isTest, files.path(site.caller->getLocation()).str(), line, std::move(text)});
  }
  return examples;
}

} // namespace

UnitContext ContextCollector::collect(const ParsedUnit &unit) {
  UnitContext result;
  Catalogue catalogue(unit, directives_);
  CallSites sites;
  for (const FunctionDecl *function : unit.functions) {
    FunctionContext &context = result.functions.emplace_back();
    context.piece = catalogue.add(*function);
    context.signature = signatureOf(*function);
    if (const auto *method = dyn_cast<CXXMethodDecl>(function))
      context.owner = qualifiedName(*method->getParent());
    context.declaredIn = unit.files.path(function->getCanonicalDecl()->getLocation());
    context.testHeading = testHeadingOf(*function);
    context.ranking = catalogue.rankFor(*function);
    addTemplates(*function, context);
    const bool isTest = !context.testHeading.empty() || isTestFile(unit.files.path(function->getLocation()));
    noteCalls(*function, isTest, unit.files, sites);
  }
  for (auto &[callee, calls] : sites)
    if (!calls.empty())
      result.examples[unit.ids.of(*callee)] = bestExamples(std::move(calls), unit.files);
  result.pieces = catalogue.takePieces();
  result.includes = std::move(directives_.includes);
  return result;
}

} // namespace palm::focxt
