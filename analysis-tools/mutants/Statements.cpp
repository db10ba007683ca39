// Walks the parts of a function that run, and adds the sites that are whole statements.

#include "common/Functions.h"
#include "mutants/Sites.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/StringSet.h>

using namespace clang;

namespace palm::mutants {
namespace {

// Generated code can nest deeper than the stack allows.
constexpr size_t maxDepth = 400;

bool namesVariable(const Stmt *node, const VarDecl &variable) {
  const auto *use = dyn_cast_or_null<DeclRefExpr>(node);
  return use && use->getDecl() == &variable;
}

bool mentions(const Stmt *root, const VarDecl &variable) {
  bool found = false;
  forEachStatement(root, [&](const Stmt &node) { found |= namesVariable(&node, variable); });
  return found;
}

// Whether the first statement of a block to mention a variable overwrites it.
bool isOverwrittenFirst(const VarDecl &variable, const CompoundStmt &block) {
  const auto first = llvm::find_if(block.body(), [&](const Stmt *node) { return mentions(node, variable); });
  if (first == block.body_end())
    return true;
  const auto *loop = dyn_cast<ForStmt>(*first);
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(loop ? loop->getInit() : *first);
  return assignment && assignment->getOpcode() == BO_Assign && namesVariable(assignment->getLHS(), variable) &&
         !mentions(assignment->getRHS(), variable);
}

// Memory, locks and error logs: a fault there changes nothing that a test can assert on.
bool isHousekeeping(const CallExpr &call, const Sites &sites) {
  static const llvm::StringSet<> names{"free",   "malloc",  "calloc", "reserve", "shrink_to_fit",       "lock",
                                       "unlock", "fflush",  "flush",  "perror",  "pthread_mutex_lock",  "syslog",
                                       "usleep", "realloc", "sleep",  "yield",   "pthread_mutex_unlock"};
  const std::string name = calleeName(call);
  const FunctionDecl *callee = call.getDirectCallee();
  if (callee && callee->isNoReturn())
    return true;
  if (names.contains(name))
    return !callee || callee->isImplicit() ||
           sites.context().getSourceManager().isInSystemHeader(callee->getLocation());
  const llvm::StringRef target = call.getNumArgs() > 0 ? sites.text(call.getArg(0)) : "";
  return target == "stderr" || target.substr(0, 9) == "std::cerr" || target.substr(0, 9) == "std::clog";
}

// Without its first assignment a variable would hold garbage, and the fault's effect would be a matter of luck.
bool mayInitialise(const Expr &statement) {
  const auto *assignment = dyn_cast<BinaryOperator>(&statement);
  if (!assignment || assignment->getOpcode() != BO_Assign)
    return false;
  const auto *use = dyn_cast<DeclRefExpr>(assignment->getLHS()->IgnoreParens());
  const auto *variable = use ? dyn_cast<VarDecl>(use->getDecl()) : nullptr;
  return variable && variable->isLocalVarDecl() && variable->hasLocalStorage() && !variable->hasInit();
}

bool isStandardValue(QualType type) {
  static const llvm::StringSet<> names{"basic_string", "basic_string_view", "vector",        "deque",   "list", "map",
                                       "set",          "unordered_map",     "unordered_set", "optional"};
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isInStdNamespace() && names.contains(record->getName());
}

class Walker {
public:
  Walker(const FunctionDecl &function, Sites &sites) : function_(function), sites_(sites) {}

  void walk(const Stmt *node) {
    if (!node || ancestors_.size() > maxDepth || isOutOfBounds(*node))
      return;
    if (const auto *expression = dyn_cast<Expr>(node);
        expression && !addExpressionSites(*expression, ancestors_, sites_))
      return;
    ancestors_.push_back(node);
    if (const auto *expression = dyn_cast<Expr>(node))
      walkOperands(*expression);
    else
      walkParts(*node);
    ancestors_.pop_back();
  }

  void walkInitialiser(const Expr *value, QualType type) {
    if (value && !(type->isDependentType() && isConstant(*value, sites_.context())))
      walk(value);
  }

private:
  bool isOutOfBounds(const Stmt &node) const {
    if (const auto *call = dyn_cast<CallExpr>(&node))
      return isHousekeeping(*call, sites_);
    return isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXTypeidExpr, GenericSelectionExpr, ChooseExpr,
               OffsetOfExpr, RequiresExpr, AsmStmt, CXXThrowExpr, PredefinedExpr, PseudoObjectExpr, OpaqueValueExpr,
               ShuffleVectorExpr, VAArgExpr, CoroutineSuspendExpr, CoreturnStmt, AtomicExpr, OMPExecutableDirective>(
        node);
  }

  void walkOperands(const Expr &expression) {
    const auto *call = dyn_cast<CallExpr>(&expression);
    const auto *construction = dyn_cast<CXXConstructExpr>(&expression);
    if (const auto *lambda = dyn_cast<LambdaExpr>(&expression)) {
      addFunctionSites(*lambda->getCallOperator(), sites_);
    } else if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&expression)) {
      walk(rewritten->getLHS());
      walk(rewritten->getRHS());
    } else if (call && llvm::StringRef(calleeName(*call)).substr(0, 10) == "__builtin_") {
      if (calleeName(*call) == "__builtin_expect")
        walk(call->getArg(0));
    } else {
      const bool braced = isa<InitListExpr>(expression) || (construction && construction->isListInitialization());
      for (const Stmt *child : expression.children())
        if (child && !(braced && mayNarrow(*cast<Expr>(child), expression)))
          walk(child);
    }
  }

  // Braces convert a constant that fits, but reject the same value once it is chosen at run time.
  bool mayNarrow(const Expr &element, const Expr &list) const {
    const ASTContext &context = sites_.context();
    if (!context.getLangOpts().CPlusPlus || isa<InitListExpr>(element))
      return false;
    if (list.isTypeDependent() || list.getType()->isVoidType())
      return isa<DesignatedInitExpr>(element) || isConstant(element, context);
    const QualType written = element.IgnoreImplicit()->getType();
    return element.getType()->isArithmeticType() && !context.hasSameUnqualifiedType(written, element.getType()) &&
           isConstant(element, context);
  }

  void walkParts(const Stmt &statement) {
    if (const auto *block = dyn_cast<CompoundStmt>(&statement)) {
      // The last statement of `({ ... })` is its value.
      const bool yieldsValue = ancestors_.size() > 1 && isa<StmtExpr>(ancestors_[ancestors_.size() - 2]);
      for (const Stmt *child : block->body())
        yieldsValue &&child == block->body_back() ? walk(child) : walkStatement(child);
    } else if (const auto *branch = dyn_cast<IfStmt>(&statement)) {
      walk(branch->getInit());
      if (!branch->isConstexpr())
        walkCondition(branch->getCond(), branch->getConditionVariableDeclStmt());
      if (!branch->isNonNegatedConsteval())
        walkStatement(branch->getThen());
      walkStatement(branch->getElse());
    } else if (const auto *counted = dyn_cast<ForStmt>(&statement)) {
      walk(counted->getInit());
      walkCondition(counted->getCond(), counted->getConditionVariableDeclStmt());
      walk(counted->getInc());
      walkStatement(counted->getBody());
    } else if (const auto *loop = dyn_cast<WhileStmt>(&statement)) {
      walkCondition(loop->getCond(), loop->getConditionVariableDeclStmt());
      walkStatement(loop->getBody());
    } else if (const auto *repeated = dyn_cast<DoStmt>(&statement)) {
      walkStatement(repeated->getBody());
      walkCondition(repeated->getCond(), nullptr);
    } else if (const auto *ranged = dyn_cast<CXXForRangeStmt>(&statement)) {
      walkStatement(ranged->getBody());
    } else if (const auto *choice = dyn_cast<SwitchCase>(&statement)) {
      walkStatement(choice->getSubStmt());
    } else if (const auto *label = dyn_cast<LabelStmt>(&statement)) {
      walkStatement(label->getSubStmt());
    } else if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration))
          walkVariable(*variable);
    } else if (const auto *exit = dyn_cast<ReturnStmt>(&statement)) {
      addReturnSite(*exit);
      walkInitialiser(exit->getRetValue(), function_.getReturnType());
    } else if (const auto *coroutine = dyn_cast<CoroutineBodyStmt>(&statement)) {
      walk(coroutine->getBody());
    } else {
      addJumpSite(statement);
      for (const Stmt *child : statement.children())
        walk(child);
    }
  }

  void walkStatement(const Stmt *statement) {
    if (const auto *expression = dyn_cast_or_null<Expr>(statement); expression && isDroppable(*expression))
      sites_.add({"statement", expression->getSourceRange()});
    walk(statement);
  }

  void walkCondition(const Expr *condition, const DeclStmt *declaration) {
    if (declaration)
      return walk(declaration);
    if (!condition || (!condition->isValueDependent() && isConstant(*condition, sites_.context())))
      return;
    addConditionSite(condition, sites_);
    walk(condition);
  }

  // A constant is left alone here and mutated where it is used, since it may size an array or label a case.
  void walkVariable(const VarDecl &variable) {
    const Expr *value = variable.getInit();
    if (!value || !variable.hasLocalStorage() || variable.isConstexpr())
      return;
    const QualType type = variable.getType();
    const auto *block = ancestors_.size() > 1 ? dyn_cast<CompoundStmt>(ancestors_[ancestors_.size() - 2]) : nullptr;
    const bool fixed = type.isConstQualified() && type->isScalarType() && isConstant(*value, sites_.context());
    const bool unused = block && !value->isValueDependent() && type->isScalarType() &&
                        isConstant(*value, sites_.context()) && isOverwrittenFirst(variable, *block);
    if (!fixed && !unused)
      walkInitialiser(value, type);
  }

  bool isDroppable(const Expr &statement) const {
    const Expr &core = *statement.IgnoreImplicit()->IgnoreParens();
    if (const auto *call = dyn_cast<CallExpr>(&core))
      return !isHousekeeping(*call, sites_) && llvm::StringRef(calleeName(*call)).substr(0, 2) != "__" &&
             !isa<CXXPseudoDestructorExpr>(call->getCallee()) &&
             !isa_and_nonnull<CXXDestructorDecl>(call->getDirectCallee());
    if (const auto *binary = dyn_cast<BinaryOperator>(&core))
      return binary->isAssignmentOp() && !mayInitialise(core);
    const auto *unary = dyn_cast<UnaryOperator>(&core);
    return unary && unary->isIncrementDecrementOp();
  }

  bool endsItsBlock(const Stmt &statement, const Stmt *body) const {
    const auto *block = dyn_cast<CompoundStmt>(body);
    const Stmt *last = block ? block->body_back() : body;
    if (const auto *label = dyn_cast_or_null<SwitchCase>(last))
      return endsItsBlock(statement, label->getSubStmt());
    return last == &statement || (isa_and_nonnull<CompoundStmt>(last) && endsItsBlock(statement, last));
  }

  void addJumpSite(const Stmt &jump) {
    if (!isa<BreakStmt, ContinueStmt>(jump))
      return;
    for (const Stmt *outer : llvm::reverse(ancestors_)) {
      if (const auto *choice = dyn_cast<SwitchStmt>(outer)) {
        if (isa<BreakStmt>(jump) && !endsItsBlock(jump, choice->getBody()))
          sites_.add({"jump", jump.getSourceRange()});
        return;
      }
      if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(outer)) {
        sites_.add({"loop_exit", jump.getSourceRange(), {}, isa<BreakStmt>(jump) ? "continue" : "break"});
        return;
      }
    }
  }

  void addReturnSite(const ReturnStmt &exit) {
    const ASTContext &context = sites_.context();
    const QualType type = function_.getDeclaredReturnType();
    const Expr *value = exit.getRetValue();
    const auto *method = dyn_cast<CXXMethodDecl>(&function_);
    const bool singleReturnOnly = function_.isConstexpr() && !context.getLangOpts().CPlusPlus14;
    if (singleReturnOnly || type->getContainedAutoType() || type->isDependentType() ||
        (method && method->getParent()->isLambda()))
      return;
    if (!value) {
      if (!endsItsBlock(exit, function_.getBody()))
        sites_.add({"jump", exit.getSourceRange()});
      return;
    }
    if (!value->isValueDependent() && isConstant(*value, context))
      return;
    const Expr &core = *value->IgnoreImplicit()->IgnoreParenImpCasts();
    const auto *binary = dyn_cast<BinaryOperator>(&core);
    const auto *unary = dyn_cast<UnaryOperator>(&core);
    if (isa<InitListExpr>(core))
      return;
    // No branch asks for both answers, and tests of one answer can catch all the faults in the condition itself.
    if ((binary && (binary->isComparisonOp() || binary->isLogicalOp())) || (unary && unary->getOpcode() == UO_LNot)) {
      if (type->isBuiltinType() && type->isIntegerType())
        sites_.add(Site("return", exit.getSourceRange(), {value->getSourceRange()},
                        type->isBooleanType() && context.getLangOpts().Bool ? "truth" : "bit"));
      return;
    }
    const char *result = type->isBooleanType()                                        ? "bool"
                         : type->isBuiltinType() && type->isArithmeticType()          ? "number"
                         : type->isPointerType()                                      ? "pointer"
                         : isStandardValue(type) && context.getLangOpts().CPlusPlus11 ? "container"
                                                                                      : nullptr;
    if (result)
      sites_.add(Site("return", exit.getSourceRange(), {value->getSourceRange()}, result)
                     .with("c++11", context.getLangOpts().CPlusPlus11));
  }

  const FunctionDecl &function_;
  Sites &sites_;
  std::vector<const Stmt *> ancestors_;
};

} // namespace

void addFunctionSites(const FunctionDecl &function, Sites &sites) {
  if (function.isConsteval())
    return;
  Walker walker(function, sites);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      if (initializer->isWritten())
        walker.walk(initializer->getInit());
  walker.walk(function.getBody());
}

} // namespace palm::mutants
