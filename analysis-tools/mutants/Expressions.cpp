// Sites in expressions. A rewritten one keeps its type and value category, but is no longer a constant.

#include "mutants/Sites.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

using namespace clang;

namespace palm::mutants {
namespace {

const Stmt *writtenParent(Ancestors ancestors, bool skipParentheses) {
  for (const Stmt *ancestor : llvm::reverse(ancestors))
    if (!isa<ImplicitCastExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(ancestor) &&
        !(skipParentheses && isa<ParenExpr>(ancestor)))
      return ancestor;
  return nullptr;
}

bool isConvertedBy(CastKind kind, Ancestors ancestors) {
  for (const Stmt *ancestor : llvm::reverse(ancestors))
    if (!isa<ParenExpr>(ancestor))
      return isa<CastExpr>(ancestor) && cast<CastExpr>(ancestor)->getCastKind() == kind;
  return false;
}

bool isOperand(Ancestors ancestors) {
  const auto *parent = dyn_cast_or_null<BinaryOperator>(writtenParent(ancestors, /*skipParentheses=*/false));
  return parent && !parent->isAssignmentOp() && !parent->isCommaOp();
}

struct Binary {
  const Expr *left;
  SourceLocation sign;
  const Expr *right;
  BinaryOperatorKind kind;
  bool builtIn;

  Site site(const char *name, const Expr &whole) const {
    return {name, whole.getSourceRange(), {left->getSourceRange(), sign, right->getSourceRange()}};
  }
};

// Inside a template, an operator is parsed as a call whenever any overload of it is in sight.
std::optional<Binary> asBinary(const Stmt *node) {
  if (const auto *plain = dyn_cast_or_null<BinaryOperator>(node)) {
    const bool dependent = plain->getLHS()->isTypeDependent() || plain->getRHS()->isTypeDependent();
    return Binary{plain->getLHS(), plain->getOperatorLoc(), plain->getRHS(), plain->getOpcode(), !dependent};
  }
  if (const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(node); call && call->isInfixBinaryOp())
    return Binary{call->getArg(0), call->getOperatorLoc(), call->getArg(1),
                  BinaryOperator::getOverloadedOpcode(call->getOperator()), false};
  if (const auto *rewritten = dyn_cast_or_null<CXXRewrittenBinaryOperator>(node))
    return Binary{rewritten->getLHS(), rewritten->getOperatorLoc(), rewritten->getRHS(), rewritten->getOpcode(), false};
  return std::nullopt;
}

bool isStandardString(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isInStdNamespace() && record->getName() == "basic_string";
}

const Stmt *onlyStatement(const Stmt *statement) {
  const auto *block = dyn_cast<CompoundStmt>(statement);
  return block && block->size() == 1 ? block->body_front() : statement;
}

// In `a < b ? a : b` and `if (a < b) a = b;` it makes no difference which way equal operands go.
bool picksAnOperand(const Binary &comparison, Ancestors ancestors, const Sites &sites) {
  const auto textOf = [&](const Expr *node) { return node ? sites.text(node->IgnoreParenImpCasts()) : ""; };
  const auto areOperands = [&](const Expr *first, const Expr *second) {
    return std::set{textOf(first), textOf(second)} == std::set{textOf(comparison.left), textOf(comparison.right)};
  };
  const Stmt *parent = writtenParent(ancestors, /*skipParentheses=*/true);
  if (const auto *choice = dyn_cast_or_null<ConditionalOperator>(parent))
    return areOperands(choice->getTrueExpr(), choice->getFalseExpr());
  const auto *branch = dyn_cast_or_null<IfStmt>(parent);
  if (!branch || branch->getElse())
    return false;
  const Stmt *action = onlyStatement(branch->getThen());
  if (const std::optional<Binary> assignment = asBinary(action))
    return assignment->kind == BO_Assign && areOperands(assignment->left, assignment->right);
  const auto *body = dyn_cast<CompoundStmt>(ancestors.front());
  const auto *early = dyn_cast<ReturnStmt>(action);
  const auto *last = body ? dyn_cast<ReturnStmt>(body->body_back()) : nullptr;
  const auto onlyReturns = [](const Stmt *statement) {
    const auto *guard = dyn_cast<IfStmt>(statement);
    return isa<ReturnStmt>(guard && !guard->getElse() ? onlyStatement(guard->getThen()) : statement);
  };
  return early && last && areOperands(early->getRetValue(), last->getRetValue()) &&
         llvm::all_of(body->body(), onlyReturns);
}

void addBinarySites(const Expr &whole, const Binary &binary, Ancestors ancestors, Sites &sites) {
  const QualType left = binary.left->getType();
  const QualType right = binary.right->getType();
  const bool yieldsTruth = binary.builtIn || whole.isTypeDependent() || whole.getType()->isBooleanType();
  if (BinaryOperator::isRelationalOp(binary.kind) || BinaryOperator::isEqualityOp(binary.kind)) {
    if (yieldsTruth && !whole.getType()->isVectorType())
      sites.add(binary.site("comparison", whole)
                    .with("generic", !binary.builtIn)
                    .with("picks_operand", picksAnOperand(binary, ancestors, sites)));
  } else if (BinaryOperator::isLogicalOp(binary.kind)) {
    if (!yieldsTruth)
      return;
    sites.add(binary.site("logic", whole).with("operand", isOperand(ancestors)));
    addConditionSite(binary.left, sites);
    addConditionSite(binary.right, sites);
  } else if (binary.kind == BO_Add && isStandardString(whole.getType())) {
    sites.add(binary.site("concatenation", whole));
  } else if (binary.builtIn && binary.kind != BO_Assign && binary.kind != BO_Comma && right->isArithmeticType() &&
             (left->isArithmeticType() || left->isPointerType())) {
    sites.add(binary.site("arithmetic", whole).with("operand", isOperand(ancestors)));
  }
}

void addUnarySites(const UnaryOperator &unary, Ancestors ancestors, Sites &sites) {
  const SourceRange range = unary.getSourceRange();
  const QualType type = unary.getSubExpr()->getType();
  const bool known = !unary.getSubExpr()->isTypeDependent();
  if (unary.isIncrementDecrementOp()) {
    // A loop that steps the wrong way only hangs or crashes, which is slow to see and tells nothing about a test.
    const auto *loop = dyn_cast_or_null<ForStmt>(writtenParent(ancestors, /*skipParentheses=*/true));
    if (known && !type->isBooleanType() && !loop)
      sites.add({"step", range, {unary.getOperatorLoc()}});
  } else if (known && type->isArithmeticType() && (unary.getOpcode() == UO_Minus || unary.getOpcode() == UO_Not)) {
    sites.add({"sign", range, {unary.getSubExpr()->getSourceRange()}});
  }
}

const Expr *negatedOperand(const Expr &expression) {
  if (const auto *unary = dyn_cast<UnaryOperator>(&expression))
    return unary->getOpcode() == UO_LNot ? unary->getSubExpr() : nullptr;
  const auto *call = dyn_cast<CXXOperatorCallExpr>(&expression);
  return call && call->getOperator() == OO_Exclaim && call->isTypeDependent() ? call->getArg(0) : nullptr;
}

SourceLocation nameLocation(const Expr &callee) {
  const auto *use = dyn_cast<DeclRefExpr>(&callee);
  if (const auto *overloads = dyn_cast<OverloadExpr>(&callee))
    return overloads->getNameLoc();
  return use ? use->getLocation() : callee.getExprLoc();
}

void addCallSites(const CallExpr &call, Sites &sites) {
  static const llvm::StringMap<const char *> opposites{
      {"min", "max"},    {"max", "min"},    {"fmin", "fmax"},  {"fmax", "fmin"},       {"front", "back"},
      {"back", "front"}, {"floor", "ceil"}, {"ceil", "floor"}, {"tolower", "toupper"}, {"toupper", "tolower"}};
  const FunctionDecl *callee = call.getDirectCallee();
  const Expr *named = call.getCallee()->IgnoreParenImpCasts();
  const bool standard = callee ? sites.context().getSourceManager().isInSystemHeader(callee->getLocation())
                               : sites.text(named).substr(0, 5) == "std::";
  if (const auto opposite = opposites.find(calleeName(call)); standard && opposite != opposites.end())
    sites.add({"opposite_call", call.getSourceRange(), {nameLocation(*named)}, opposite->second});
  else if (callee && call.getStmtClass() == Stmt::CallExprClass && call.getNumArgs() == 1 && call.isPRValue() &&
           !call.isTypeDependent() && call.getType()->isArithmeticType() && !call.getType()->isBooleanType() &&
           !isa<CXXDefaultArgExpr>(call.getArg(0)) &&
           sites.context().hasSameUnqualifiedType(call.getType(), call.getArg(0)->IgnoreImpCasts()->getType()))
    sites.add({"conversion_call", call.getSourceRange(), {call.getArg(0)->getSourceRange()}});
}

bool addEnumeratorSite(const DeclRefExpr &use, const EnumConstantDecl &enumerator, Sites &sites) {
  const EnumConstantDecl *other = nullptr;
  bool passed = false;
  for (const EnumConstantDecl *sibling : cast<EnumDecl>(enumerator.getDeclContext())->enumerators()) {
    passed |= sibling == &enumerator;
    if (!llvm::APSInt::isSameValue(sibling->getInitVal(), enumerator.getInitVal()) && !(passed && other))
      other = sibling;
  }
  return other && sites.add({"enumerator", use.getSourceRange(), {use.getLocation()}, other->getNameAsString()});
}

// Before instantiation nothing says whether a 0 is a null pointer, unless arithmetic or an ordering uses it.
bool mayBeNullPointer(const Expr &zero, Ancestors ancestors) {
  if (isConvertedBy(CK_NullToPointer, ancestors) || isConvertedBy(CK_NullToMemberPointer, ancestors) ||
      isa<GNUNullExpr>(zero.IgnoreParens()))
    return true;
  const Stmt *parent = writtenParent(ancestors, /*skipParentheses=*/true);
  if (const std::optional<Binary> binary = asBinary(parent))
    return !binary->builtIn && (binary->kind == BO_Assign || BinaryOperator::isEqualityOp(binary->kind));
  const auto *user = dyn_cast_or_null<Expr>(parent);
  return user && (user->isTypeDependent() || isa<ParenListExpr>(user)) && !isa<ArraySubscriptExpr>(user);
}

// The direction in which moving a limit by one equals the comparison's own boundary fault, or 0.
int repeatsBoundary(const Expr &limit, Ancestors ancestors) {
  const std::optional<Binary> parent = asBinary(writtenParent(ancestors, /*skipParentheses=*/true));
  if (!parent || !parent->builtIn || !BinaryOperator::isRelationalOp(parent->kind) ||
      !parent->left->getType()->isIntegerType())
    return 0;
  const bool onRight = parent->right->IgnoreParenImpCasts() == limit.IgnoreParenImpCasts();
  return (parent->kind == BO_LT || parent->kind == BO_GE) == onRight ? 1 : -1;
}

bool addIntegerSite(const Expr &constant, const llvm::APSInt &value, Ancestors ancestors, Sites &sites) {
  const llvm::StringRef text = sites.text(&constant);
  if (constant.getType()->isBooleanType() || text.equals_insensitive("true") || text.equals_insensitive("false"))
    return sites.add({"boolean", constant.getSourceRange(), {}, value.isZero() ? "0" : "1"});
  if (value.isZero() && mayBeNullPointer(constant, ancestors))
    return true;
  const int repeated = repeatsBoundary(constant, ancestors);
  const std::optional<Binary> parent = asBinary(writtenParent(ancestors, /*skipParentheses=*/true));
  const bool signedLimit = repeated != 0 && parent->left->getType()->isSignedIntegerType();
  const bool highest = value == llvm::APSInt::getMaxValue(value.getBitWidth(), value.isUnsigned());
  const bool lowest = value == llvm::APSInt::getMinValue(value.getBitWidth(), value.isUnsigned());
  return sites.add(
      Site("integer", constant.getSourceRange(), {}, llvm::toString(value, 10))
          .with("up", !highest && repeated != 1)
          .with("down", !lowest && repeated != -1 && (!value.isZero() || signedLimit))
          .with("operand", parent && parent->kind != BO_Assign && !BinaryOperator::isComparisonOp(parent->kind)));
}

// A copy of a named constant would dangle where a reference to it is kept.
bool isReadByValue(const Expr &constant, Ancestors ancestors) {
  const std::optional<Binary> parent = asBinary(writtenParent(ancestors, /*skipParentheses=*/true));
  return constant.isPRValue() || isConvertedBy(CK_LValueToRValue, ancestors) || (parent && !parent->builtIn);
}

bool addConstantSite(const Expr &expression, Ancestors ancestors, Sites &sites) {
  const auto *unary = dyn_cast<UnaryOperator>(&expression);
  const Expr &magnitude = unary && unary->getOpcode() == UO_Minus ? *unary->getSubExpr() : expression;
  const llvm::StringRef text = sites.text(&expression);
  const bool isMacro = expression.getBeginLoc().isMacroID() && isValidAsciiIdentifier(text);
  if (!isMacro && !isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr, DeclRefExpr>(magnitude))
    return false;
  if (text.empty() || expression.isValueDependent() || isa<ImplicitCastExpr>(expression))
    return false;
  const auto *use = dyn_cast<DeclRefExpr>(&expression);
  if (const auto *enumerator = use ? dyn_cast<EnumConstantDecl>(use->getDecl()) : nullptr)
    if (cast<EnumDecl>(enumerator->getDeclContext())->hasNameForLinkage() || expression.getType()->isEnumeralType())
      return !isMacro && addEnumeratorSite(*use, *enumerator, sites);
  Expr::EvalResult result;
  if (!expression.getType()->isBuiltinType() && !expression.getType()->isPointerType())
    return false;
  if (!isReadByValue(expression, ancestors) || !expression.EvaluateAsRValue(result, sites.context()) ||
      result.HasSideEffects)
    return false;
  if (result.Val.isInt())
    return addIntegerSite(expression, result.Val.getInt(), ancestors, sites);
  if (result.Val.isFloat() && result.Val.getFloat().isFinite())
    return sites.add(Site("real", expression.getSourceRange()).with("operand", isOperand(ancestors)));
  return isMacro && !isa<StringLiteral>(expression);
}

void addStringSite(const StringLiteral &literal, Ancestors ancestors, Sites &sites) {
  const bool decays = isConvertedBy(CK_ArrayToPointerDecay, ancestors);
  const auto *call = dyn_cast_or_null<CallExpr>(writtenParent(ancestors, /*skipParentheses=*/true));
  const bool passed = call && !isa<UserDefinedLiteral>(call) && (!call->isTypeDependent() || asBinary(call));
  const bool suffixed = llvm::any_of(ancestors, [](const Stmt *node) { return isa<UserDefinedLiteral>(node); });
  if (literal.isOrdinary() && (decays || passed) && !suffixed)
    sites.add(Site("string", literal.getSourceRange()).with("decays", decays));
}

} // namespace

bool addExpressionSites(const Expr &expression, Ancestors ancestors, Sites &sites) {
  if (addConstantSite(expression, ancestors, sites))
    return false;
  if (const auto *literal = dyn_cast<StringLiteral>(&expression))
    addStringSite(*literal, ancestors, sites);
  else if (const std::optional<Binary> binary = asBinary(&expression))
    addBinarySites(expression, *binary, ancestors, sites);
  else if (const Expr *operand = negatedOperand(expression))
    sites.add({"not", expression.getSourceRange(), {operand->getSourceRange()}});
  else if (const auto *unary = dyn_cast<UnaryOperator>(&expression))
    addUnarySites(*unary, ancestors, sites);
  else if (const auto *call = dyn_cast<CallExpr>(&expression))
    addCallSites(*call, sites);
  else if (const auto *choice = dyn_cast<ConditionalOperator>(&expression))
    addConditionSite(choice->getCond(), sites);
  return true;
}

void addConditionSite(const Expr *condition, Sites &sites) {
  if (!condition || (!condition->isValueDependent() && isConstant(*condition, sites.context())))
    return;
  // In `if (p) free(p)`, a macro uses the same text as a value, which must not become a truth.
  if (sites.context().getSourceManager().isMacroArgExpansion(condition->getBeginLoc()))
    return;
  const Expr &core = *condition->IgnoreImplicit()->IgnoreParenImpCasts();
  const std::optional<Binary> binary = asBinary(&core);
  const bool hasOwnFaults =
      negatedOperand(core) ||
      (binary && (BinaryOperator::isComparisonOp(binary->kind) || BinaryOperator::isLogicalOp(binary->kind)));
  if (!hasOwnFaults || core.getExprLoc().isMacroID())
    sites.add({"condition", condition->getSourceRange()});
}

bool isConstant(const Expr &expression, const ASTContext &context) {
  if (expression.isValueDependent())
    return !expression.isTypeDependent();
  Expr::EvalResult result;
  return expression.EvaluateAsRValue(result, context) && !result.HasSideEffects;
}

std::string calleeName(const CallExpr &call) {
  if (const FunctionDecl *callee = call.getDirectCallee())
    return callee->getNameAsString();
  const Expr *named = call.getCallee()->IgnoreParenImpCasts();
  if (const auto *overloads = dyn_cast<OverloadExpr>(named))
    return overloads->getName().getAsString();
  const auto *member = dyn_cast<CXXDependentScopeMemberExpr>(named);
  return member ? member->getMember().getAsString() : "";
}

} // namespace palm::mutants
