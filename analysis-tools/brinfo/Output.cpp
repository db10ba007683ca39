#include "brinfo/Output.h"

#include "common/Functions.h"
#include "common/Json.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

using namespace clang;

namespace palm::brinfo {
namespace {

json::Value classOf(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return method && !isLambda(function) ? qualifiedName(*method->getParent()) : "";
}

json::Value fileOf(const Decl &declaration, const ProjectFiles &files) {
  const SourceManager &sources = declaration.getASTContext().getSourceManager();
  const auto file = sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(declaration.getLocation())));
  return file ? files.realPath(*file) : "";
}

json::Object calleeJson(const FunctionDecl &callee, const ProjectFiles &files) {
  const auto *method = dyn_cast<CXXMethodDecl>(&callee);
  const QualType result = callee.getReturnType();
  return json::Object{
      {"function", callee.getNameAsString()},
      {"class", classOf(callee)},
      {"file", files.path(callee.getLocation())},
      {"return", result->isVoidType() ? "" : result.getAsString(printingPolicy(callee.getASTContext()))},
      {"return_ref", result->isReferenceType()},
      {"static", callee.isStatic()},
      {"virtual", method && method->isVirtual()},
      {"user", files.contains(callee)}};
}

json::Object mockJson(const Mock &mock, const Chains &chains, const ProjectFiles &files) {
  json::Array actions;
  for (const auto &[call, condition] : mock.effects) {
    const Decision &decision = *chains.conditions[condition].decision;
    actions.push_back(json::Object{{"call", call}, {"condition", decision.text}, {"value", decision.value}});
  }
  json::Object object = calleeJson(*mock.callee, files);
  object["calls"] = mock.calls;
  object["actions"] = actions;
  return object;
}

json::Object chainJson(const Chain &chain, const Chains &chains, const ProjectFiles &files) {
  json::Array conditions;
  for (const unsigned index : chain.conditions) {
    const Condition &condition = chains.conditions[index];
    conditions.push_back(json::Object{{"condition", condition.decision->text},
                                      {"value", condition.decision->value},
                                      {"line", condition.decision->line},
                                      {"last_def", condition.lastDefinitions},
                                      {"inputs", condition.inputs}});
  }
  json::Array mocks;
  for (const Mock &mock : chain.mocks)
    mocks.push_back(mockJson(mock, chains, files));
  return json::Object{{"preconditions", conditions}, {"mock", mocks},
                      {"result", chain.result},      {"ending", chain.ending},
                      {"lines", chain.lines},        {"mincover", chain.path->inMinimalCover},
                      {"incatch", chain.inCatch},    {"doubtful", chain.path->doubtful}};
}

json::Array infeasibleJson(const Analysis &analysis) {
  json::Array conditions;
  for (const EdgeId edge : analysis.cover.infeasible)
    if (const auto &decisions = analysis.graph.edges[edge].decisions; decisions.size() == 1) {
      const Decision &decision = analysis.graph.decisions[decisions[0]];
      conditions.push_back(
          json::Object{{"condition", decision.text}, {"value", decision.value}, {"line", decision.line}});
    }
  return conditions;
}

} // namespace

json::Object requirementsJson(const Analysis &analysis, const ProjectFiles &files) {
  const FunctionDecl &function = analysis.function;
  json::Array inputs;
  for (const ParmVarDecl *parameter : function.parameters())
    inputs.push_back(
        json::Object{{"name", parameter->getName()},
                     {"type", parameter->getType().getAsString(printingPolicy(function.getASTContext()))}});
  json::Array chains;
  for (const Chain &chain : analysis.chains.chains)
    chains.push_back(chainJson(chain, analysis.chains, files));
  const auto *space = dyn_cast<NamespaceDecl>(function.getEnclosingNamespaceContext());
  const bool lambda = isLambda(function);
  const CharSourceRange range = writtenRange(function);
  return json::Object{{"version", formatVersion},
                      {"name", lambda ? "lambda" : function.getNameAsString()},
                      {"namespace", space ? llvm::StringRef(qualifiedName(*space)).rtrim(':') : ""},
                      {"class", classOf(function)},
                      {"operator", function.isOverloadedOperator() && !lambda},
                      {"decl_file", fileOf(*function.getCanonicalDecl(), files)},
                      {"loc", json::Array{files.line(range.getBegin()), files.line(range.getEnd())}},
                      {"input", inputs},
                      {"chains", chains},
                      {"infeasible", infeasibleJson(analysis)}};
}

json::Value compactJson(const Analysis &analysis, const ProjectFiles &files) {
  json::Array conditions;
  for (const auto &[decision, lastDefinitions, inputs] : analysis.chains.conditions)
    conditions.push_back(json::Array{decision->text, decision->value, decision->line, lastDefinitions});
  json::Array callees;
  llvm::SmallDenseMap<const FunctionDecl *, size_t> calleeIndices;
  json::Array chains;
  for (const Chain &chain : analysis.chains.chains) {
    json::Array mocks;
    for (const Mock &mock : chain.mocks) {
      const auto [callee, isNew] = calleeIndices.try_emplace(mock.callee, callees.size());
      if (isNew)
        callees.push_back(calleeJson(*mock.callee, files));
      json::Array effects;
      for (const auto &[call, condition] : mock.effects)
        effects.push_back(json::Array{call, condition});
      mocks.push_back(json::Array{callee->second, mock.calls, effects});
    }
    chains.push_back(json::Array{chain.conditions, chain.ending, chain.result, mocks, chain.lines, chain.inCatch,
                                 chain.path->inMinimalCover, chain.path->doubtful});
  }
  return json::Array{files.line(analysis.function.getBeginLoc()), conditions, callees, chains};
}

bool isLambda(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return method && method->getParent()->isLambda();
}

} // namespace palm::brinfo
