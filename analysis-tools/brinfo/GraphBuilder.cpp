#include "brinfo/GraphBuilder.h"

#include "brinfo/Exceptions.h"
#include "brinfo/Terms.h"
#include "brinfo/Wording.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Analysis/CFG.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace palm::brinfo {
namespace {

// Clang refuses a range-based loop whose hidden parts are missing, so they get stand-ins while it builds the graph.
void setHiddenParts(const Survey &survey, bool present) {
  ASTContext &context = survey.function.getASTContext();
  for (const CXXForRangeStmt *written : survey.dependentLoops) {
    auto *loop = const_cast<CXXForRangeStmt *>(written);
    Expr *value = nullptr;
    Stmt *declaration = nullptr;
    if (present) {
      value = new (context) CXXBoolLiteralExpr(true, context.BoolTy, loop->getForLoc());
      Decl *empty = EmptyDecl::Create(context, context.getTranslationUnitDecl(), loop->getForLoc());
      declaration = new (context) DeclStmt(DeclGroupRef(empty), loop->getForLoc(), loop->getForLoc());
    }
    loop->setCond(value);
    loop->setInc(value);
    loop->setBeginStmt(declaration);
    loop->setEndStmt(declaration);
  }
}

std::unique_ptr<CFG> clangGraph(const Survey &survey) {
  CFG::BuildOptions options;
  // Constant conditions are pruned here instead, together with those that a type decides.
  options.PruneTriviallyFalseEdges = false;
  options.AddInitializers = true;
  for (const auto kind : {Stmt::BinaryOperatorClass, Stmt::CompoundAssignOperatorClass, Stmt::UnaryOperatorClass,
                          Stmt::AtomicExprClass, Stmt::VAArgExprClass, Stmt::CompoundLiteralExprClass})
    options.setAlwaysAdd(kind);
  if (!survey.enclosingTry.empty() || isa<CXXConstructorDecl>(survey.function))
    options.setAllAlwaysAdd();
  setHiddenParts(survey, true);
  auto graph = CFG::buildCFG(&survey.function, survey.function.getBody(), &survey.function.getASTContext(), options);
  setHiddenParts(survey, false);
  return graph;
}

const Stmt *statementOf(const CFGElement &element) {
  const auto statement = element.getAs<CFGStmt>();
  return statement ? statement->getStmt() : nullptr;
}

// The `&&` or `||` whose value this block goes on with.
const BinaryOperator *joinedAt(const CFGBlock &block) {
  return block.empty() ? nullptr : asLogical(statementOf(block.front()));
}

const ValueDecl *variableOrField(const Expr &expression) {
  const Expr *core = expression.IgnoreParenImpCasts();
  if (const auto *member = dyn_cast<MemberExpr>(core))
    return dyn_cast<FieldDecl>(member->getMemberDecl());
  return namedVariable(*core);
}

// What a call can set through an argument: `&size`, or `size` for a reference.
const ValueDecl *outputOf(const Expr &argument) {
  const auto *unary = dyn_cast<UnaryOperator>(argument.IgnoreParenImpCasts());
  if (unary && unary->getOpcode() == UO_AddrOf)
    return variableOrField(*unary->getSubExpr());
  const bool writable = argument.isLValue() && !argument.isTypeDependent() && !argument.getType().isConstQualified();
  return writable ? variableOrField(argument) : nullptr;
}

class Builder {
public:
  Builder(const Survey &survey, const CFG &cfg)
      : survey_(survey), cfg_(cfg), sources_(survey.function.getASTContext().getSourceManager()),
        file_(sources_.getFileID(sources_.getExpansionLoc(survey.function.getBody()->getBeginLoc()))),
        wording_(survey.function.getASTContext()), terms_(survey, graph_.terms) {}

  Graph build() && {
    graph_.nodes.resize(Graph::entry + 1 + cfg_.getNumBlockIDs());
    graph_.edges.reserve(2 * cfg_.getNumBlockIDs());
    add({Graph::entry, nodeOf(cfg_.getEntry())}).isGoal = true;
    for (const CFGBlock *block : cfg_)
      if (const auto *handler = dyn_cast_or_null<CXXCatchStmt>(block->getLabel()))
        addHandler(*handler, *block);
    for (const CFGBlock *block : llvm::reverse(cfg_))
      if (block != &cfg_.getExit() && !isa_and_nonnull<CXXTryStmt>(block->getTerminatorStmt()))
        addBlock(*block);
    for (Edge &edge : graph_.edges)
      edge.isGoal |= !edge.throws && (graph_.nodes[edge.from].out.size() > 1 || !edge.decisions.empty());
    return std::move(graph_);
  }

private:
  NodeId nodeOf(const CFGBlock &block) const {
    return &block == &cfg_.getExit() ? Graph::returned : Graph::entry + 1 + static_cast<int>(block.getBlockID());
  }

  NodeId newNode() {
    graph_.nodes.emplace_back();
    return static_cast<NodeId>(graph_.nodes.size() - 1);
  }

  Edge &add(Edge edge) {
    const auto id = static_cast<EdgeId>(graph_.edges.size());
    graph_.nodes[edge.from].out.push_back(id);
    graph_.nodes[edge.to].in.push_back(id);
    return graph_.edges.emplace_back(std::move(edge));
  }

  int decide(std::string text, bool value, const Stmt &place, const Expr *expression) {
    graph_.decisions.push_back(
        {std::move(text), value, sources_.getExpansionLineNumber(place.getBeginLoc()), expression});
    return static_cast<int>(graph_.decisions.size() - 1);
  }

  void addLine(NodeId node, const Stmt &statement) {
    const auto [file, offset] = sources_.getDecomposedExpansionLoc(statement.getBeginLoc());
    if (file != file_)
      return;
    auto &lines = graph_.nodes[node].lines;
    if (const unsigned line = sources_.getLineNumber(file, offset); lines.empty() || lines.back() != line)
      lines.push_back(line);
  }

  void addHandler(const CXXCatchStmt &handler, const CFGBlock &block) {
    const NodeId node = handlers_[&handler] = newNode();
    const std::string text = handler.getExceptionDecl()
                                 ? "the exception is caught as " + wording_.of(handler.getCaughtType())
                                 : "the exception is caught by catch (...)";
    Edge &edge = add({node, nodeOf(block)});
    edge.decisions = {decide(text, true, handler, nullptr)};
    edge.catches = true;
  }

  void addBlock(const CFGBlock &block) {
    NodeId node = nodeOf(block);
    for (const CFGElement &element : block) {
      const Stmt *statement = statementOf(element);
      if (!statement) {
        graph_.nodes[node].writes.emplace_back();
        continue;
      }
      addStatement(node, *statement);
      if (isa<CXXThrowExpr>(statement)) {
        for (const CXXCatchStmt *handler : catchersOf(*statement, survey_))
          add({node, handler ? handlers_.lookup(handler) : Graph::thrown}).throws = handler != nullptr;
        return;
      }
      if (survey_.enclosingTry.count(statement) && mayThrow(*statement))
        node = splitAtThrower(node, cast<Expr>(*statement));
    }
    if (block.hasNoReturnElement())
      add({node, Graph::stopped});
    else
      addSuccessors(node, block);
  }

  void addStatement(NodeId id, const Stmt &statement) {
    Node &node = graph_.nodes[id];
    if (const std::optional<Write> write = terms_.writeOf(statement))
      node.writes.push_back(*write);
    const size_t eventsBefore = node.events.size();
    if (const Expr *operand = writtenOperand(statement)) {
      node.events.push_back({&statement, variableOrField(*operand)});
    } else if (const auto *declaration = dyn_cast<DeclStmt>(&statement)) {
      const auto *variable = dyn_cast<VarDecl>(*declaration->decl_begin());
      if (variable && variable->hasInit() && variable->hasLocalStorage() && !variable->isImplicit() &&
          !variable->isCXXForRangeDecl() && variable->getInit()->getSourceRange() != variable->getLocation())
        node.events.push_back({&statement, variable});
    } else if (isa<CallExpr, ReturnStmt, CoreturnStmt, CXXThrowExpr>(statement)) {
      node.events.push_back({&statement});
      if (const auto *call = dyn_cast<CallExpr>(&statement))
        for (const Expr *argument : call->arguments())
          if (const ValueDecl *output = outputOf(*argument))
            node.events.push_back({&statement, output});
    }
    if (node.events.size() > eventsBefore)
      addLine(id, statement);
  }

  NodeId splitAtThrower(NodeId node, const Expr &thrower) {
    const NodeId next = newNode();
    add({node, next});
    const int decision = decide(wording_.of(thrower) + " throws", true, thrower, &thrower);
    for (const CXXCatchStmt *handler : catchersOf(thrower, survey_))
      if (handler) {
        Edge &edge = add({node, handlers_.lookup(handler)});
        edge.decisions = {decision};
        edge.throws = true;
      }
    return next;
  }

  void addSuccessors(NodeId node, const CFGBlock &block) {
    const Stmt *terminator = block.getTerminatorStmt();
    const auto *condition = dyn_cast_or_null<Expr>(block.getTerminatorCondition(/*StripParens=*/false));
    const CFGBlock *first = block.succ_empty() ? nullptr : block.succ_begin()->getReachableBlock();
    const CFGBlock *last = block.succ_empty() ? nullptr : block.succ_rbegin()->getReachableBlock();
    if (isa_and_nonnull<BreakStmt, ContinueStmt, GotoStmt>(terminator))
      addLine(node, *terminator);

    if (const auto *selection = dyn_cast_or_null<SwitchStmt>(terminator)) {
      addCases(node, block, *selection);
    } else if (const auto *loop = dyn_cast_or_null<CXXForRangeStmt>(terminator); loop && first && last) {
      const std::string text = wording_.of(*loop->getRangeInit()) + " has another element";
      addLine(node, *loop);
      add({node, nodeOf(*first)}).decisions = {decide(text, true, *loop, loop->getRangeInit())};
      add({node, nodeOf(*last)}).decisions = {decide(text, false, *loop, loop->getRangeInit())};
    } else if (condition && block.succ_size() == 2 && first && last) {
      addBranch(node, block, *terminator, *condition, {first, last});
    } else if (!terminator && block.succ_size() == 1 && first && joinedAt(*first)) {
      // Clang draws no branch for the last operand of `return a && b`, though tests must try it both ways.
      addBranch(node, block, *joinedAt(*first), *joinedAt(*first)->getRHS(), {first, first});
    } else {
      addJumps(node, block);
    }
  }

  void addJumps(NodeId node, const CFGBlock &block) {
    for (const CFGBlock *next : block.succs()) {
      if (!next)
        continue;
      Edge &edge = add({node, nodeOf(*next)});
      if (const auto *label = dyn_cast_or_null<LabelStmt>(next->getLabel()); label && block.succ_size() > 1)
        edge.decisions = {decide(std::string("the jump goes to ") + label->getName(), true, *label, nullptr)};
    }
  }

  Test unlessUnordered(Test test, const Stmt &terminator) const {
    return terms_.isConstant(test.term) || !survey_.unordered.contains(&terminator) ? std::move(test) : Test{};
  }

  bool typeAllows(const Test &test) const {
    return test.term == none || !(graph_.terms[test.term].range & test.values).empty();
  }

  void addBranch(NodeId node, const CFGBlock &block, const Stmt &terminator, const Expr &whole,
                 std::array<const CFGBlock *, 2> successors) {
    // Earlier operands of `&&` and `||` have branched already.
    const Expr *condition = &whole;
    for (const BinaryOperator *logical; (logical = asLogical(condition->IgnoreParens())) && logical != joinedAt(block);)
      condition = logical->getRHS();
    if (const auto *elvis = dyn_cast<BinaryConditionalOperator>(&terminator))
      condition = elvis->getCommon();
    const Test truth = unlessUnordered(terms_.truthOf(*condition), terminator);
    const bool silent = terms_.isConstant(truth.term) || terms_.isOutcome(truth.term);
    const auto [text, flipped] = silent ? std::pair<std::string, bool>() : wording_.normalised(*condition);
    if (!silent)
      addLine(node, *condition);
    for (const bool value : {true, false}) {
      const CFGBlock &next = *successors[value ? 0 : 1];
      Edge edge{node, nodeOf(next), value ? truth : truth.negated()};
      if (!typeAllows(edge.test))
        continue;
      if (!silent)
        edge.decisions = {decide(text, value != flipped, *condition, condition)};
      if (const BinaryOperator *logical = joinedAt(next))
        edge.write = Write{terms_.outcomeOf(*logical), value ? 1 : 0};
      if (const auto *choice = dyn_cast<ConditionalOperator>(&terminator))
        edge.choice = {choice, value ? choice->getTrueExpr() : choice->getFalseExpr()};
      add(std::move(edge));
    }
  }

  std::optional<ValueSet> valuesOf(const CaseStmt &label) const {
    const auto first = terms_.constantOf(*label.getLHS());
    const auto last = label.getRHS() ? terms_.constantOf(*label.getRHS()) : first;
    return first && last ? std::optional(ValueSet(*first, *last)) : std::nullopt;
  }

  std::string caseText(const Expr &subject, const CaseStmt &label) const {
    if (!label.getRHS())
      return wording_.equality(subject, *label.getLHS());
    return wording_.of(subject) + " is in " + wording_.of(*label.getLHS()) + " ... " + wording_.of(*label.getRHS());
  }

  void addCases(NodeId node, const CFGBlock &block, const SwitchStmt &selection) {
    const Expr &subject = *selection.getCond();
    const TermId term = unlessUnordered({terms_.termOf(subject), {}}, selection).term;
    addLine(node, subject);
    std::vector<ValueSet> matched;
    llvm::SmallVector<int, 1> unmatched;
    // Clang lists the cases from last to first, and then the default.
    for (const CFGBlock *next : llvm::drop_begin(llvm::reverse(block.succs()))) {
      const auto *label = next ? dyn_cast_or_null<CaseStmt>(next->getLabel()) : nullptr;
      if (!label)
        continue;
      const std::optional<ValueSet> values = valuesOf(*label);
      if (values)
        matched.push_back(*values);
      const std::string text = caseText(subject, *label);
      unmatched.push_back(decide(text, false, subject, &subject));
      add({node, nodeOf(*next), values ? Test{term, *values} : Test{}}).decisions = {
          decide(text, true, *label, &subject)};
    }
    // Clang calls the default unreachable once every enumerator has a case, but a cast can make any other value.
    const CFGBlock::AdjacentBlock &fallback = *block.succ_rbegin();
    if (const CFGBlock *next = fallback.isReachable() ? fallback : fallback.getPossiblyUnreachableBlock())
      add({node, nodeOf(*next), {term, ValueSet::unionOf(matched).complement()}}).decisions = unmatched;
  }

  const Survey &survey_;
  const CFG &cfg_;
  const SourceManager &sources_;
  FileID file_;
  Wording wording_;
  Graph graph_;
  Terms terms_;
  llvm::DenseMap<const CXXCatchStmt *, NodeId> handlers_;
};

} // namespace

std::optional<Graph> buildGraph(const Survey &survey) {
  const std::unique_ptr<CFG> cfg = survey.function.getBody() ? clangGraph(survey) : nullptr;
  return cfg ? std::optional(Builder(survey, *cfg).build()) : std::nullopt;
}

} // namespace palm::brinfo
