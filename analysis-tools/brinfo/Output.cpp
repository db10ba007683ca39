#include "brinfo/Output.h"

#include "common/Functions.h"
#include "common/Json.h"
#include "common/JsonRow.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

using namespace clang;
namespace json = llvm::json;

namespace palm::brinfo {
namespace {

// An array that grows copies all that it holds, so those that palm-scan fills are reserved first.
json::Array numbers(llvm::ArrayRef<unsigned> values) {
  json::Array array;
  array.reserve(values.size());
  for (const unsigned value : values)
    array.emplace_back(value);
  return array;
}

json::Value classOf(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return jsonText(method && !isLambda(function) ? qualifiedName(*method->getParent()) : "");
}

json::Value fileOf(const Decl &declaration, const ProjectFiles &files) {
  const SourceManager &sources = declaration.getASTContext().getSourceManager();
  const auto file = sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(declaration.getLocation())));
  return jsonText(file ? files.realPath(*file) : "");
}

json::Object calleeJson(const FunctionDecl &callee, const ProjectFiles &files) {
  const auto *method = dyn_cast<CXXMethodDecl>(&callee);
  const QualType result = callee.getReturnType();
  return json::Object{
      {"function", jsonText(callee.getNameAsString())},
      {"class", classOf(callee)},
      {"file", jsonText(files.path(callee.getLocation()))},
      {"return", jsonText(result->isVoidType() ? "" : result.getAsString(printingPolicy(callee.getASTContext())))},
      {"return_ref", result->isReferenceType()},
      {"static", callee.isStatic()},
      {"virtual", method && method->isVirtual()},
      {"user", files.contains(callee)}};
}

json::Object mockJson(const Mock &mock, const Chains &chains, const ProjectFiles &files) {
  json::Array actions;
  for (const auto &[call, condition] : mock.effects) {
    const Decision &decision = *chains.conditions[condition].decision;
    actions.push_back(json::Object{{"call", call}, {"condition", jsonText(decision.text)}, {"value", decision.value}});
  }
  json::Object object = calleeJson(*mock.callee, files);
  object["calls"] = mock.calls;
  object["actions"] = std::move(actions);
  return object;
}

json::Object chainJson(const Chain &chain, const Chains &chains, const ProjectFiles &files) {
  json::Array conditions;
  for (const unsigned index : chain.conditions) {
    const Condition &condition = chains.conditions[index];
    conditions.push_back(json::Object{{"condition", jsonText(condition.decision->text)},
                                      {"value", condition.decision->value},
                                      {"line", condition.decision->line},
                                      {"last_def", jsonTexts(condition.lastDefinitions)},
                                      {"inputs", jsonTexts(condition.inputs)}});
  }
  json::Array mocks;
  for (const Mock &mock : chain.mocks)
    mocks.push_back(mockJson(mock, chains, files));
  return json::Object{{"preconditions", std::move(conditions)},
                      {"mock", std::move(mocks)},
                      {"result", jsonText(chain.result)},
                      {"ending", chain.ending},
                      {"lines", numbers(chain.lines)},
                      {"mincover", chain.path->inMinimalCover},
                      {"incatch", chain.inCatch},
                      {"doubtful", chain.path->doubtful}};
}

json::Array infeasibleJson(const Analysis &analysis) {
  json::Array conditions;
  for (const EdgeId edge : analysis.cover.infeasible)
    if (const auto &decisions = analysis.graph.edges[edge].decisions; decisions.size() == 1) {
      const Decision &decision = analysis.graph.decisions[decisions[0]];
      conditions.push_back(
          json::Object{{"condition", jsonText(decision.text)}, {"value", decision.value}, {"line", decision.line}});
    }
  return conditions;
}

} // namespace

json::Value requirementsJson(const Analysis &analysis, const ProjectFiles &files) {
  const FunctionDecl &function = analysis.function;
  json::Array inputs;
  for (const ParmVarDecl *parameter : function.parameters())
    inputs.push_back(
        json::Object{{"name", jsonText(parameter->getName())},
                     {"type", jsonText(parameter->getType().getAsString(printingPolicy(function.getASTContext())))}});
  json::Array chains;
  for (const Chain &chain : analysis.chains.chains)
    chains.push_back(chainJson(chain, analysis.chains, files));
  const auto *space = dyn_cast<NamespaceDecl>(function.getEnclosingNamespaceContext());
  const bool lambda = isLambda(function);
  const CharSourceRange range = writtenRange(function);
  return json::Object{{"version", formatVersion},
                      {"name", jsonText(lambda ? "lambda" : function.getNameAsString())},
                      {"namespace", jsonText(space ? llvm::StringRef(qualifiedName(*space)).rtrim(':') : "")},
                      {"class", classOf(function)},
                      {"operator", function.isOverloadedOperator() && !lambda},
                      {"decl_file", fileOf(*function.getCanonicalDecl(), files)},
                      {"loc", jsonRow(files.line(range.getBegin()), files.line(range.getEnd()))},
                      {"input", std::move(inputs)},
                      {"chains", std::move(chains)},
                      {"infeasible", infeasibleJson(analysis)}};
}

json::Value compactJson(const Analysis &analysis, const ProjectFiles &files) {
  json::Array conditions;
  conditions.reserve(analysis.chains.conditions.size());
  for (const auto &[decision, lastDefinitions, inputs] : analysis.chains.conditions)
    conditions.push_back(
        jsonRow(jsonText(decision->text), decision->value, decision->line, jsonTexts(lastDefinitions)));
  json::Array callees;
  llvm::SmallDenseMap<const FunctionDecl *, size_t> calleeIndices;
  json::Array chains;
  chains.reserve(analysis.chains.chains.size());
  for (const Chain &chain : analysis.chains.chains) {
    json::Array mocks;
    mocks.reserve(chain.mocks.size());
    for (const Mock &mock : chain.mocks) {
      const auto [callee, isNew] = calleeIndices.try_emplace(mock.callee, callees.size());
      if (isNew)
        callees.push_back(calleeJson(*mock.callee, files));
      json::Array effects;
      effects.reserve(mock.effects.size());
      for (const auto &[call, condition] : mock.effects)
        effects.push_back(jsonRow(call, condition));
      mocks.push_back(jsonRow(callee->second, mock.calls, std::move(effects)));
    }
    chains.push_back(jsonRow(numbers(chain.conditions), chain.ending, jsonText(chain.result), std::move(mocks),
                             numbers(chain.lines), chain.inCatch, chain.path->inMinimalCover, chain.path->doubtful));
  }
  return jsonRow(files.line(analysis.function.getBeginLoc()), std::move(conditions), std::move(callees),
                 std::move(chains));
}

bool isLambda(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return method && method->getParent()->isLambda();
}

} // namespace palm::brinfo
