#include "brinfo/Terms.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace palm::brinfo {
namespace {

// The first word of a key that is not an expression's own.
enum Tag : uint64_t { ConstantTag = 1000, VariableTag, OutcomeTag, OrderTag, RealTag };

uint64_t word(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }

bool isCountable(QualType type) { return type->isIntegralOrEnumerationType() || type->isPointerType(); }

ValueSet satisfying(BinaryOperatorKind comparison, int64_t bound) {
  switch (comparison) {
  case BO_LT:
    return {ValueSet::lowest, bound - 1};
  case BO_LE:
    return {ValueSet::lowest, bound};
  case BO_GT:
    return {bound + 1, ValueSet::highest};
  case BO_GE:
    return {bound, ValueSet::highest};
  case BO_EQ:
    return ValueSet::only(bound);
  default:
    return ValueSet::only(bound).complement();
  }
}

bool mayWriteMemory(const Stmt &element) {
  if (const auto *call = dyn_cast<CallExpr>(&element)) {
    const FunctionDecl *callee = call->getDirectCallee();
    return !callee || !callee->getBuiltinID() || !(callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>());
  }
  return isa<CXXConstructExpr, CXXInheritedCtorInitExpr, CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, AtomicExpr, VAArgExpr,
             CompoundLiteralExpr>(element);
}

} // namespace

Terms::Terms(const Survey &survey, std::vector<Term> &table)
    : survey_(survey), context_(survey.function.getASTContext()), table_(table) {
  table_.assign(Graph::result + 1, Term{ValueSet::all()});
}

Test Terms::truthOf(const Expr &condition) {
  if (condition.isTypeDependent())
    return {};
  const ValueSet nonZero = satisfying(BO_NE, 0);
  if (const auto value = constantOf(condition))
    return {intern({{ConstantTag, static_cast<uint64_t>(*value)}, {}}, ValueSet::only(*value)), nonZero};
  const Expr &core = stripped(condition);
  if (const auto *conversion = dyn_cast<CastExpr>(&core))
    if (conversion->getCastKind() == CK_IntegralToBoolean || conversion->getCastKind() == CK_PointerToBoolean)
      return truthOf(*conversion->getSubExpr());
  if (const auto *unary = dyn_cast<UnaryOperator>(&core); unary && unary->getOpcode() == UO_LNot)
    return truthOf(*unary->getSubExpr()).negated();
  if (const auto *binary = dyn_cast<BinaryOperator>(&core);
      binary && (binary->isRelationalOp() || binary->isEqualityOp()))
    return truthOfComparison(*binary);
  return {termOf(core), nonZero};
}

Test Terms::truthOfComparison(const BinaryOperator &comparison) {
  BinaryOperatorKind kind = comparison.getOpcode();
  const Expr *subject = comparison.getLHS();
  std::optional<int64_t> bound = constantOf(*comparison.getRHS());
  if (!bound && (bound = constantOf(*subject))) {
    subject = comparison.getRHS();
    kind = BinaryOperator::reverseComparisonOp(kind);
  }
  if (!bound)
    return truthOfRelation(comparison);
  if (*bound == 0 && comparison.isEqualityOp())
    return kind == BO_NE ? truthOf(*subject) : truthOf(*subject).negated();
  return {termOf(*subject), satisfying(kind, *bound)};
}

// Integers and pointers are in one of three orders. Reals may be in none, so each comparison is a term of its own.
Test Terms::truthOfRelation(const BinaryOperator &comparison) {
  Shape left;
  Shape right;
  if (!describe(*comparison.getLHS(), left) || !describe(*comparison.getRHS(), right))
    return {};
  BinaryOperatorKind kind = comparison.getOpcode();
  if (right.key < left.key) {
    std::swap(left, right);
    kind = BinaryOperator::reverseComparisonOp(kind);
  }
  const bool ordered = isCountable(comparison.getLHS()->getType());
  Shape both{{ordered ? OrderTag : RealTag}, left.variables, left.readsMemory || right.readsMemory};
  both.variables.append(right.variables);
  both.key.append(left.key);
  both.key.append(right.key);
  if (ordered)
    return {intern(both, {-1, 1}), satisfying(kind, 0)};
  both.key.push_back(kind == BO_NE ? BO_EQ : kind);
  return {intern(both, {0, 1}), ValueSet::only(kind == BO_NE ? 0 : 1)};
}

TermId Terms::termOf(const Expr &expression) {
  if (expression.isTypeDependent() || !isCountable(expression.getType()))
    return none;
  const Expr *core = &stripped(expression);
  if (const BinaryOperator *logical = asLogical(core))
    return outcomeOf(*logical);
  if (const auto *binary = dyn_cast<BinaryOperator>(core); binary && binary->isAssignmentOp())
    if (const VarDecl *variable = namedVariable(*binary->getLHS()); variable && survey_.isPrivate(*variable))
      return termOf(*variable);
  if (const VarDecl *variable = namedVariable(*core); variable && survey_.isPrivate(*variable))
    return termOf(*variable);
  Shape shape;
  return describe(*core, shape) ? intern(shape, rangeOf(core->getType())) : none;
}

TermId Terms::termOf(const VarDecl &variable) {
  return intern({{VariableTag, word(&variable)}, {}}, rangeOf(variable.getType()));
}

TermId Terms::outcomeOf(const BinaryOperator &logical) {
  return *outcomes_.insert(intern({{OutcomeTag, word(&logical)}, {}}, {0, 1})).first;
}

std::optional<int64_t> Terms::constantOf(const Expr &expression) const {
  if (expression.isInstantiationDependent())
    return std::nullopt;
  if (expression.getType()->isPointerType()) {
    const auto *conversion = dyn_cast<CastExpr>(&stripped(expression));
    return conversion && conversion->getCastKind() == CK_NullToPointer ? std::optional<int64_t>(0) : std::nullopt;
  }
  Expr::EvalResult result;
  if (!expression.getType()->isIntegralOrEnumerationType() || !expression.EvaluateAsInt(result, context_))
    return std::nullopt;
  const std::optional<int64_t> value = result.Val.getInt().tryExtValue();
  return value == ValueSet::lowest || value == ValueSet::highest ? std::nullopt : value;
}

std::optional<Write> Terms::writeOf(const Stmt &element) {
  if (const Expr *operand = writtenOperand(element)) {
    const VarDecl *variable = namedVariable(*operand);
    if (!variable || !survey_.isPrivate(*variable))
      return Write{};
    // Arithmetic is not followed, so that a loop has few states and a chain need not list its rounds.
    const auto *binary = dyn_cast<BinaryOperator>(&element);
    return assignment(termOf(*variable), binary && binary->getOpcode() == BO_Assign ? binary->getRHS() : nullptr);
  }
  if (const auto *declaration = dyn_cast<DeclStmt>(&element)) {
    const auto *variable = dyn_cast<VarDecl>(*declaration->decl_begin());
    return variable && survey_.isPrivate(*variable) ? assignment(termOf(*variable), variable->getInit()) : Write{};
  }
  if (const auto *exit = dyn_cast<ReturnStmt>(&element))
    return assignment(Graph::result, exit->getRetValue());
  return mayWriteMemory(element) ? std::optional(Write{}) : std::nullopt;
}

Write Terms::assignment(TermId term, const Expr *value) {
  // Beside a dependent operand, the conversion to the variable's type is not in the tree yet.
  if (!value || value->isInstantiationDependent())
    return {term};
  if (const auto constant = constantOf(*value))
    return {term, constant};
  const TermId source = termOf(*value);
  if (source != none)
    table_[term].sources.push_back(source);
  return {term, std::nullopt, source};
}

const Expr &Terms::stripped(const Expr &expression) const {
  const Expr *core = expression.IgnoreParens();
  if (const auto *full = dyn_cast<FullExpr>(core))
    return stripped(*full->getSubExpr());
  if (const auto *conversion = dyn_cast<CastExpr>(core); conversion && keepsValue(*conversion))
    return stripped(*conversion->getSubExpr());
  if (const Expr *hinted = hintedValue(*core))
    return stripped(*hinted);
  return *core;
}

bool Terms::keepsValue(const CastExpr &conversion) const {
  const QualType from = conversion.getSubExpr()->getType();
  const QualType to = conversion.getType();
  switch (conversion.getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
    return true;
  case CK_BitCast:
    return from->isPointerType() && to->isPointerType();
  case CK_IntegralCast:
    if (from->isSignedIntegerOrEnumerationType() == to->isSignedIntegerOrEnumerationType())
      return context_.getIntWidth(to) >= context_.getIntWidth(from);
    return to->isSignedIntegerOrEnumerationType() && context_.getIntWidth(to) > context_.getIntWidth(from);
  default:
    return false;
  }
}

ValueSet Terms::rangeOf(QualType type) const {
  if (!type->isIntegralOrEnumerationType())
    return ValueSet::all();
  const unsigned width = context_.getIntWidth(type);
  if (type->isSignedIntegerOrEnumerationType())
    return width >= 64 ? ValueSet::all() : ValueSet(llvm::minIntN(width), llvm::maxIntN(width));
  return {0, width >= 63 ? ValueSet::highest : static_cast<int64_t>(llvm::maxUIntN(width))};
}

// Clang's own `Profile` will not do as a key: it leaves out the types of implicit conversions.
bool Terms::describe(const Expr &expression, Shape &shape) const {
  const Expr *core = expression.IgnoreParens();
  const QualType type = core->getType();
  if (core->isTypeDependent() || type.isVolatileQualified() || type->isAtomicType())
    return false;
  shape.key.append({core->getStmtClass(), word(type.getCanonicalType().getTypePtr())});
  if (isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr, UnaryExprOrTypeTraitExpr>(core)) {
    const auto value = constantOf(*core);
    shape.key.push_back(value.value_or(0));
    return value.has_value();
  }
  if (const auto *real = dyn_cast<FloatingLiteral>(core)) {
    const llvm::APInt bits = real->getValue().bitcastToAPInt();
    shape.key.append(bits.getRawData(), bits.getRawData() + bits.getNumWords());
    return true;
  }
  if (const auto *reference = dyn_cast<DeclRefExpr>(core)) {
    shape.key.push_back(word(reference->getDecl()->getCanonicalDecl()));
    const auto *variable = dyn_cast<VarDecl>(reference->getDecl());
    if (!variable)
      return isa<EnumConstantDecl, NonTypeTemplateParmDecl>(reference->getDecl());
    if (survey_.isPrivate(*variable))
      shape.variables.push_back(variable);
    else
      shape.readsMemory = true;
    return true;
  }
  if (const auto *member = dyn_cast<MemberExpr>(core)) {
    shape.key.push_back(word(member->getMemberDecl()));
    shape.readsMemory = true;
    return isa<FieldDecl>(member->getMemberDecl()) && describe(*member->getBase(), shape);
  }
  if (const auto *conversion = dyn_cast<CastExpr>(core)) {
    shape.key.push_back(conversion->getCastKind());
    return conversion->getCastKind() != CK_Dynamic && describe(*conversion->getSubExpr(), shape);
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(core)) {
    shape.key.push_back(unary->getOpcode());
    shape.readsMemory |= unary->getOpcode() == UO_Deref;
    return !unary->isIncrementDecrementOp() && describe(*unary->getSubExpr(), shape);
  }
  if (const auto *binary = dyn_cast<BinaryOperator>(core)) {
    shape.key.push_back(binary->getOpcode());
    return !binary->isAssignmentOp() && !binary->isPtrMemOp() && describe(*binary->getLHS(), shape) &&
           describe(*binary->getRHS(), shape);
  }
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(core)) {
    shape.readsMemory = true;
    return describe(*subscript->getBase(), shape) && describe(*subscript->getIdx(), shape);
  }
  return isa<CXXThisExpr>(core);
}

TermId Terms::intern(const Shape &shape, const ValueSet &range) {
  if (shape.readsMemory && survey_.hasHiddenCalls)
    return none;
  const auto [entry, isNew] = ids_.emplace(shape.key, table_.size());
  if (isNew) {
    table_.push_back({range, shape.readsMemory});
    for (const VarDecl *variable : shape.variables) {
      const TermId read = termOf(*variable);
      table_[read].readers.push_back(entry->second);
    }
  }
  return entry->second;
}

} // namespace palm::brinfo
