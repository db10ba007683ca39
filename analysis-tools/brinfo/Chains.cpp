#include "brinfo/Chains.h"

#include "brinfo/GraphBuilder.h"
#include "brinfo/Wording.h"
#include "common/Functions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace palm::brinfo {
namespace {

struct Mentions {
  llvm::SmallVector<const ValueDecl *, 4> variables;
  llvm::SmallVector<const CallExpr *, 2> calls;
};

// A function, and which of the path's calls to it this is.
using Call = std::pair<const FunctionDecl *, int>;

struct Definition {
  const Stmt *statement;
  llvm::SmallVector<Call, 2> calls;
};

const FunctionDecl *mockableCallee(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee || callee->isImplicit() || (callee->getIdentifier() && callee->getName().starts_with("__builtin_")))
    return nullptr;
  // Nobody mocks a smart pointer's `->` or a string's `==`.
  const bool isOperator = callee->isOverloadedOperator() || isa<CXXConversionDecl>(callee);
  if (isOperator && callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()))
    return nullptr;
  return callee->getCanonicalDecl();
}

Mock &mockOf(const FunctionDecl &callee, Chain &chain) {
  const auto known = llvm::find_if(chain.mocks, [&](const Mock &mock) { return mock.callee == &callee; });
  return known == chain.mocks.end() ? chain.mocks.emplace_back(Mock{&callee, 0, {}}) : *known;
}

class Describer {
public:
  Describer(const FunctionDecl &function, const Graph &graph)
      : function_(function), graph_(graph), wording_(function.getASTContext()), variants_(graph.decisions.size()) {}

  Chains describe(const Cover &cover) && {
    for (const Path &path : cover.paths)
      chains_.chains.push_back(describe(path));
    return std::move(chains_);
  }

private:
  Chain describe(const Path &path) {
    definitions_.clear();
    callCounts_.clear();
    latestCalls_.clear();
    choices_.clear();
    lastStatement_ = nullptr;
    Chain chain{&path};
    for (const EdgeId id : path.edges) {
      const Edge &edge = graph_.edges[id];
      for (const int decision : edge.decisions)
        addCondition(decision, chain);
      if (edge.choice.first)
        choices_[edge.choice.first] = edge.choice.second;
      chain.inCatch |= edge.catches;
      for (const Event &event : graph_.nodes[edge.to].events)
        follow(event, chain);
      llvm::append_range(chain.lines, graph_.nodes[edge.to].lines);
    }
    std::sort(chain.lines.begin(), chain.lines.end());
    chain.lines.erase(std::unique(chain.lines.begin(), chain.lines.end()), chain.lines.end());
    for (Mock &mock : chain.mocks)
      mock.calls = callCounts_[mock.callee];
    addEnding(graph_.edges[path.edges.back()].to, chain);
    return chain;
  }

  const Mentions &mentionsOf(const Stmt *root) {
    const auto [entry, isNew] = mentions_.try_emplace(root);
    Mentions &mentions = entry->second;
    if (isNew)
      forEachStatement(root, [&](const Stmt &statement) {
        const ValueDecl *variable = nullptr;
        if (const auto *reference = dyn_cast<DeclRefExpr>(&statement))
          variable = reference->getDecl();
        else if (const auto *member = dyn_cast<MemberExpr>(&statement))
          variable = member->getMemberDecl();
        else if (const auto *call = dyn_cast<CallExpr>(&statement))
          mentions.calls.push_back(call);
        if (isa_and_nonnull<VarDecl, FieldDecl>(variable) && !llvm::is_contained(mentions.variables, variable))
          mentions.variables.push_back(variable);
      });
    return mentions;
  }

  llvm::SmallVector<Call, 2> callsIn(const Stmt *root) {
    llvm::SmallVector<Call, 2> calls;
    for (const CallExpr *call : mentionsOf(root).calls)
      if (const auto made = latestCalls_.find(call); made != latestCalls_.end())
        calls.push_back(made->second);
    return calls;
  }

  void follow(const Event &event, Chain &chain) {
    lastStatement_ = event.statement;
    const auto *call = dyn_cast<CallExpr>(event.statement);
    if (event.defines) {
      definitions_[event.defines] = {event.statement, callsIn(event.statement)};
    } else if (const FunctionDecl *callee = call ? mockableCallee(*call) : nullptr) {
      latestCalls_[call] = {callee, ++callCounts_[callee]};
      // A mock object must expect this call, even if it decides nothing.
      if (const auto *method = dyn_cast<CXXMethodDecl>(callee); method && method->isVirtual())
        mockOf(*callee, chain);
    }
  }

  std::string textOfDefinition(const Stmt &statement) const {
    const auto *declaration = dyn_cast<DeclStmt>(&statement);
    return declaration ? wording_.definitionOf(*cast<VarDecl>(*declaration->decl_begin())) : wording_.of(statement);
  }

  void addCondition(int index, Chain &chain) {
    const Decision &decision = graph_.decisions[index];
    llvm::SmallVector<Call, 2> calls = callsIn(decision.expression);
    llvm::SmallVector<const Stmt *, 4> defining;
    for (const ValueDecl *variable : mentionsOf(decision.expression).variables) {
      const auto found = definitions_.find(variable);
      defining.push_back(found == definitions_.end() ? nullptr : found->second.statement);
      if (found != definitions_.end())
        calls.append(found->second.calls);
    }
    const auto [variant, isNew] = variants_[index].try_emplace(defining, chains_.conditions.size());
    if (isNew)
      chains_.conditions.push_back(conditionOf(decision, defining));
    chain.conditions.push_back(variant->second);
    for (const auto &[callee, number] : calls) {
      auto &effects = mockOf(*callee, chain).effects;
      if (const std::pair effect{number, variant->second}; effects.empty() || effects.back() != effect)
        effects.push_back(effect);
    }
  }

  Condition conditionOf(const Decision &decision, llvm::ArrayRef<const Stmt *> defining) {
    Condition condition{&decision, {}, {}};
    for (const auto [variable, statement] : llvm::zip(mentionsOf(decision.expression).variables, defining)) {
      if (!statement && isa<ParmVarDecl>(variable))
        condition.inputs.push_back(variable->getNameAsString());
      if (!statement)
        continue;
      const std::string text = textOfDefinition(*statement);
      if (!llvm::StringRef(decision.text).contains(text) && !llvm::is_contained(condition.lastDefinitions, text))
        condition.lastDefinitions.push_back(text);
    }
    return condition;
  }

  void addEnding(NodeId last, Chain &chain) const {
    if (last == Graph::thrown) {
      const Expr *thrown = cast<CXXThrowExpr>(lastStatement_)->getSubExpr();
      chain.ending = "throw";
      chain.result = thrown ? "throws " + wording_.of(*thrown) : "throws the current exception again";
    } else if (last == Graph::stopped) {
      const auto *call = dyn_cast_or_null<CallExpr>(lastStatement_);
      const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
      chain.ending = "no_return";
      chain.result = callee ? "calls " + qualifiedName(*callee) + ", which does not return" : "does not return";
    } else if (last == Graph::returned) {
      chain.ending = "return";
      const auto *exit = dyn_cast_or_null<ReturnStmt>(lastStatement_);
      if (exit && exit->getRetValue() && !function_.getReturnType()->isVoidType())
        chain.result = resultOf(*exit->getRetValue(), chain.path->result);
    } else {
      chain.ending = "endless";
      chain.result = "never ends";
    }
  }

  std::string resultOf(const Expr &returned, std::optional<int64_t> known) const {
    const Expr *value = &returned;
    while (const Expr *arm = choices_.lookup(value->IgnoreImplicit()->IgnoreParenImpCasts()))
      value = arm;
    const QualType type = function_.getReturnType();
    const std::string name = wording_.of(type);
    const std::string start = (llvm::StringRef("aeiou").contains(name.front()) ? "an " : "a ") + name + " value: ";
    if (known && type->isBooleanType())
      return start + (*known ? "true" : "false");
    const Expr *core = value->IgnoreUnlessSpelledInSource()->IgnoreParenImpCasts();
    if (known && asLogical(core))
      return start + std::to_string(*known);
    const auto definition = definitions_.find(namedVariable(*core));
    return start + wording_.of(*value) +
           (definition == definitions_.end() ? "" : ", after " + textOfDefinition(*definition->second.statement));
  }

  const FunctionDecl &function_;
  const Graph &graph_;
  Wording wording_;
  Chains chains_;
  llvm::DenseMap<const Stmt *, Mentions> mentions_;
  /// For each decision, its conditions by the statements that define their variables.
  std::vector<std::map<llvm::SmallVector<const Stmt *, 4>, unsigned>> variants_;

  // About the path so far.
  llvm::DenseMap<const ValueDecl *, Definition> definitions_;
  llvm::DenseMap<const FunctionDecl *, int> callCounts_;
  llvm::DenseMap<const CallExpr *, Call> latestCalls_;
  llvm::DenseMap<const Expr *, const Expr *> choices_;
  const Stmt *lastStatement_ = nullptr;
};

} // namespace

void analyse(const FunctionDecl &function, llvm::function_ref<void(const Analysis &)> receive) {
  const Survey survey(function);
  const Graph graph = buildGraph(survey).value_or(Graph{});
  const Cover cover = graph.nodes.empty() ? Cover{} : coverEdges(graph);
  receive({function, graph, cover, Describer(function, graph).describe(cover)});
  for (const FunctionDecl *nested : survey.nested)
    if (nested->getBody())
      analyse(*nested, receive);
}

} // namespace palm::brinfo
