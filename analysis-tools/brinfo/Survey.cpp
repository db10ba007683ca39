#include "brinfo/Survey.h"

#include "common/Functions.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace palm::brinfo {
namespace {

struct Place {
  const Stmt *statement;
  const CXXTryStmt *enclosingTry;
  bool unordered;
  /// The graph does not show when, or whether, this runs.
  bool hidden;
  /// Were it a variable, the code around it could keep its address.
  bool exposed;
};

bool hidesChildren(const Stmt &statement) {
  const auto *call = dyn_cast<CallExpr>(&statement);
  return isa<LambdaExpr, BlockExpr, CapturedStmt, CXXNoexceptExpr, CXXTypeidExpr>(statement) ||
         (call && call->getBuiltinCallee() == Builtin::BI__builtin_constant_p);
}

bool leavesOrderOpen(const Stmt &statement) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&statement))
    return !binary->isLogicalOp() && !binary->isCommaOp() &&
           !isa<IntegerLiteral>(binary->getRHS()->IgnoreParenImpCasts()) &&
           !(binary->getOpcode() == BO_Assign && namedVariable(*binary->getLHS()));
  return isa<CallExpr, CXXConstructExpr, CXXNewExpr, ArraySubscriptExpr, InitListExpr, ParenListExpr>(statement) &&
         !hintedValue(statement);
}

bool exposes(const Place &parent, const Stmt *child) {
  const auto *expression = dyn_cast<Expr>(parent.statement);
  if (!expression)
    return isa<DeclStmt, ReturnStmt, CoreturnStmt, AsmStmt>(parent.statement);
  if (expression->isTypeDependent())
    return true;
  if (const auto *conversion = dyn_cast<CastExpr>(expression))
    return conversion->getCastKind() != CK_LValueToRValue && conversion->getCastKind() != CK_ToVoid;
  // In C++, `x = 1` and `++x` name `x` again, so `&++x` and `(x = 1) = 2` expose it.
  if (const Expr *operand = writtenOperand(*expression); operand == child)
    return !namedVariable(*operand) || (expression->isGLValue() && parent.exposed);
  if (const auto *binary = dyn_cast<BinaryOperator>(expression); binary && binary->isCommaOp())
    return child == binary->getRHS() && parent.exposed;
  if (isa<ParenExpr, FullExpr>(expression))
    return parent.exposed;
  return !isa<UnaryExprOrTypeTraitExpr>(expression);
}

void noteLocalClass(Survey &survey, const CXXRecordDecl &record) {
  for (const CXXMethodDecl *method : record.methods())
    if (method->isUserProvided() && method->doesThisDeclarationHaveABody() && method->getBody())
      survey.nested.push_back(method);
}

void note(Survey &survey, const Place &place) {
  const Stmt *statement = place.statement;
  if (const auto *reference = dyn_cast<DeclRefExpr>(statement)) {
    if (const auto *variable = dyn_cast<VarDecl>(reference->getDecl()); variable && (place.exposed || place.hidden))
      survey.escaped.insert(variable);
    else if (isa<FunctionDecl>(reference->getDecl()))
      survey.resumes |= reference->getDecl()->hasAttr<ReturnsTwiceAttr>();
    return;
  }
  if (place.hidden)
    return;
  if (place.enclosingTry)
    survey.enclosingTry[statement] = place.enclosingTry;
  if (place.unordered && (asLogical(statement) || isa<AbstractConditionalOperator>(statement) || !isa<Expr>(statement)))
    survey.unordered.insert(statement);
  survey.hasHiddenCalls |= isa<CXXBindTemporaryExpr, CXXDefaultArgExpr, CXXDefaultInitExpr, CoroutineBodyStmt, AsmStmt,
                               CapturedStmt, PseudoObjectExpr>(statement);
  if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        survey.hasHiddenCalls |= variable->hasAttr<CleanupAttr>() || variable->getType().isDestructedType();
      else if (const auto *record = dyn_cast<CXXRecordDecl>(declaration); record && record->isCompleteDefinition())
        noteLocalClass(survey, *record);
  } else if (const auto *lambda = dyn_cast<LambdaExpr>(statement)) {
    survey.nested.push_back(lambda->getCallOperator());
  } else if (const auto *loop = dyn_cast<CXXForRangeStmt>(statement); loop && !loop->getInc()) {
    survey.dependentLoops.push_back(loop);
  }
}

} // namespace

Survey::Survey(const FunctionDecl &function) : function(function), hasHiddenCalls(function.isDependentContext()) {
  llvm::SmallVector<Place, 64> pending;
  const Stmt *body = function.getBody();
  for (const Stmt *statement : statementsOf(function)) {
    const bool initialiser = statement != body;
    pending.push_back({statement, initialiser ? dyn_cast<CXXTryStmt>(body) : nullptr, false, false, initialiser});
  }
  std::reverse(pending.begin(), pending.end());
  while (!pending.empty()) {
    const Place place = pending.pop_back_val();
    note(*this, place);
    const auto *attempt = dyn_cast<CXXTryStmt>(place.statement);
    const bool unordered = place.unordered || leavesOrderOpen(*place.statement);
    const bool hidden = place.hidden || hidesChildren(*place.statement);
    const size_t firstChild = pending.size();
    for (const Stmt *child : place.statement->children())
      if (child)
        pending.push_back({child, attempt && child == attempt->getTryBlock() ? attempt : place.enclosingTry, unordered,
                           hidden, exposes(place, child)});
    std::reverse(pending.begin() + firstChild, pending.end());
  }
}

bool Survey::isPrivate(const VarDecl &variable) const {
  const QualType type = variable.getType();
  return !resumes && variable.hasLocalStorage() && variable.getDeclContext() == &function && type->isScalarType() &&
         !type->isDependentType() && !type.isVolatileQualified() && !variable.isExceptionVariable() &&
         !escaped.contains(&variable);
}

const Expr *writtenOperand(const Stmt &statement) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&statement))
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto *unary = dyn_cast<UnaryOperator>(&statement);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

const VarDecl *namedVariable(const Expr &expression) {
  const auto *reference = dyn_cast<DeclRefExpr>(expression.IgnoreParens());
  return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

const BinaryOperator *asLogical(const Stmt *statement) {
  const auto *binary = dyn_cast_or_null<BinaryOperator>(statement);
  return binary && binary->isLogicalOp() ? binary : nullptr;
}

const Expr *hintedValue(const Stmt &statement) {
  const auto *call = dyn_cast<CallExpr>(&statement);
  return call && call->getBuiltinCallee() == Builtin::BI__builtin_expect ? call->getArg(0) : nullptr;
}

} // namespace palm::brinfo
