#include "brinfo/Exceptions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/CXXInheritance.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace palm::brinfo {
namespace {

enum class Match { Never, Maybe, Always };

// `thrown` is null where it is not known.
Match matchOf(QualType thrown, const CXXCatchStmt &handler, const ASTContext &context) {
  if (!handler.getExceptionDecl())
    return Match::Always;
  const QualType caught = handler.getCaughtType().getNonReferenceType();
  if (thrown.isNull() || thrown->isDependentType() || caught->isDependentType())
    return Match::Maybe;
  if (context.hasSameUnqualifiedType(thrown, caught))
    return Match::Always;
  const CXXRecordDecl *derived = thrown->getAsCXXRecordDecl();
  const CXXRecordDecl *base = caught->getAsCXXRecordDecl();
  if (CXXBasePaths paths; derived && base && derived->hasDefinition() && derived->isDerivedFrom(base, paths))
    return std::next(paths.begin()) == paths.end() && paths.front().Access == AS_public ? Match::Always : Match::Maybe;
  const auto points = [](QualType type) { return type->hasPointerRepresentation() || type->isMemberPointerType(); };
  return points(thrown) && points(caught) ? Match::Maybe : Match::Never;
}

bool promisesNotToThrow(const FunctionDecl *callee) {
  const auto *type = callee ? callee->getType()->getAs<FunctionProtoType>() : nullptr;
  return type && !isUnresolvedExceptionSpec(type->getExceptionSpecType()) && type->isNothrow();
}

} // namespace

bool mayThrow(const Stmt &element) {
  if (const auto *call = dyn_cast<CallExpr>(&element))
    return !hintedValue(element) && !promisesNotToThrow(call->getDirectCallee());
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&element))
    return !construction->getConstructor()->isTrivial() && !promisesNotToThrow(construction->getConstructor());
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&element))
    return !argument->getType()->isScalarType() || isa<CallExpr>(argument->getExpr()->IgnoreParenImpCasts());
  if (isa<CXXNewExpr, CXXDynamicCastExpr, CXXTypeidExpr, CoroutineSuspendExpr>(element))
    return true;
  const auto *expression = dyn_cast<Expr>(&element);
  return expression && expression->isTypeDependent() &&
         !isa<DeclRefExpr, OverloadExpr, CXXThisExpr, CXXDependentScopeMemberExpr>(expression);
}

llvm::SmallVector<const CXXCatchStmt *, 4> catchersOf(const Stmt &element, const Survey &survey) {
  const auto *raise = dyn_cast<CXXThrowExpr>(&element);
  const QualType thrown = raise && raise->getSubExpr() ? raise->getSubExpr()->getType() : QualType();
  llvm::SmallVector<const CXXCatchStmt *, 4> catchers;
  for (const CXXTryStmt *attempt = survey.enclosingTry.lookup(&element); attempt;
       attempt = survey.enclosingTry.lookup(attempt))
    for (unsigned index = 0; index < attempt->getNumHandlers(); ++index) {
      const Match match = matchOf(thrown, *attempt->getHandler(index), survey.function.getASTContext());
      if (match != Match::Never)
        catchers.push_back(attempt->getHandler(index));
      if (match == Match::Always)
        return catchers;
    }
  catchers.push_back(nullptr);
  return catchers;
}

} // namespace palm::brinfo
