#include "api/ValueFlow.h"

#include "common/Json.h"

#include <clang/Basic/Builtins.h>

using namespace clang;

namespace palm {
namespace {

// Looks through casts, copies, `std::move` and `std::forward`.
const Expr *passedValue(const Expr *expression) {
  for (;;) {
    expression = expression->IgnoreImplicit()->IgnoreParenCasts();
    const auto *copy = dyn_cast<CXXConstructExpr>(expression);
    const auto *call = dyn_cast<CallExpr>(expression);
    const unsigned builtin = call ? call->getBuiltinCallee() : 0;
    if (copy && copy->getNumArgs() == 1 && copy->getConstructor()->isCopyOrMoveConstructor())
      expression = copy->getArg(0);
    else if (builtin == Builtin::BImove || builtin == Builtin::BIforward || builtin == Builtin::BI__builtin_expect)
      expression = call->getArg(0);
    else
      return expression;
  }
}

bool isPointer(const Expr *expression) {
  const QualType type = expression ? passedValue(expression)->getType() : QualType();
  return !type.isNull() && type->isPointerType();
}

// `(char *)header + sizeof *header` is the data behind one struct, and no step through an array of them.
bool isViewOfBytes(const Expr &pointer) {
  const QualType own = passedValue(&pointer)->getType()->getPointeeType();
  const QualType seen = pointer.getType()->getPointeeType();
  return !own.isNull() && !seen.isNull() && own->isRecordType() && !seen->isRecordType();
}

bool isNull(const Expr &expression, ASTContext &context) {
  return expression.IgnoreParenImpCasts()->isNullPointerConstant(context, Expr::NPC_ValueDependentIsNotNull) !=
         Expr::NPCK_NotNull;
}

// The `other` of `this == &other`, or a pointer that is a parameter itself.
const Expr *givenObject(const Expr *pointer) {
  pointer = passedValue(pointer);
  if (const auto *address = dyn_cast<UnaryOperator>(pointer); address && address->getOpcode() == UO_AddrOf)
    pointer = passedValue(address->getSubExpr());
  else if (const auto *call = dyn_cast<CallExpr>(pointer); call && call->getBuiltinCallee() == Builtin::BIaddressof)
    pointer = passedValue(call->getArg(0));
  const auto *reference = dyn_cast<DeclRefExpr>(pointer);
  return isa<CXXThisExpr>(pointer) || (reference && isa<ParmVarDecl>(reference->getDecl())) ? pointer : nullptr;
}

bool walksItsArguments(const FunctionDecl &function) {
  llvm::StringRef name = function.getIdentifier() ? function.getName() : "";
  name.consume_front("__builtin_");
  return name.starts_with("mem") || name.starts_with("str") || name.ends_with("printf") ||
         llvm::is_contained({"fread", "fwrite", "fgets", "read", "write", "qsort", "bsearch"}, name);
}

// As in `mode > LAST_MODE`, which no enumerator satisfies.
bool asksIfPastTheEnd(const BinaryOperator &comparison, const Expr *side, const ASTContext &context) {
  const bool isLeft = side == comparison.getLHS();
  const BinaryOperatorKind kind =
      isLeft ? comparison.getOpcode() : BinaryOperator::reverseComparisonOp(comparison.getOpcode());
  const auto *type = passedValue(side)->getType()->getAs<EnumType>();
  if (!type || (kind != BO_GT && kind != BO_LE))
    return false;
  const auto limit = constantValue(*(isLeft ? comparison.getRHS() : comparison.getLHS()), context);
  return limit && llvm::all_of(type->getDecl()->enumerators(), [&](const EnumConstantDecl *enumerator) {
           return llvm::APSInt::compareValues(enumerator->getInitVal(), *limit) <= 0;
         });
}

// A `default` that no enumerator leads to, unless it is marked as unreachable or ends the program.
bool handlesOtherValues(const SwitchStmt &choice, const SwitchCase &label) {
  bool stops = false;
  forEachStatement(label.getSubStmt(), [&](const Stmt &statement) {
    const auto *call = dyn_cast<CallExpr>(&statement);
    stops |= call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn();
  });
  return choice.isAllEnumCasesCovered() && !stops;
}

const Expr *conditionOf(const Stmt &statement) {
  if (const auto *branch = dyn_cast<IfStmt>(&statement))
    return branch->getCond();
  if (const auto *loop = dyn_cast<WhileStmt>(&statement))
    return loop->getCond();
  if (const auto *loop = dyn_cast<ForStmt>(&statement))
    return loop->getCond();
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(&statement))
    return choice->getCond();
  if (const auto *negation = dyn_cast<UnaryOperator>(&statement); negation && negation->getOpcode() == UO_LNot)
    return negation->getSubExpr();
  if (const auto *test = dyn_cast<CastExpr>(&statement); test && test->getCastKind() == CK_PointerToBoolean)
    return test->getSubExpr();
  return nullptr;
}

} // namespace

std::string ValueFlow::slotOf(const ValueDecl &declaration) {
  const QualType type = declaration.getType().getNonReferenceType();
  if (type->isRealFloatingType() || type->isBooleanType())
    return "";
  if (isa<FieldDecl>(declaration))
    return context_.getSourceManager().isInSystemHeader(declaration.getLocation()) ? ""
                                                                                   : "." + qualifiedName(declaration);
  const auto *parameter = dyn_cast<ParmVarDecl>(&declaration);
  if (parameter && llvm::is_contained(function_->parameters(), parameter)) {
    const unsigned place = parameter->getFunctionScopeIndex();
    const unsigned first = objectParameterCount(*function_);
    return place < first ? "" : ids_.of(*function_) + "#" + std::to_string(place - first);
  }
  const auto *variable = dyn_cast<VarDecl>(&declaration);
  return variable && variable->isLocalVarDecl() && !type->isRecordType()
             ? ids_.of(*function_) + "#$" + variable->getNameAsString()
             : "";
}

std::string ValueFlow::slotOf(const Expr *expression) {
  if (!expression)
    return "";
  expression = passedValue(expression);
  if (const auto *reference = dyn_cast<DeclRefExpr>(expression))
    return slotOf(*reference->getDecl());
  if (const auto *member = dyn_cast<MemberExpr>(expression))
    return slotOf(*member->getMemberDecl());
  const auto *call = dyn_cast<CallExpr>(expression);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && ids_.isProjects(*callee) && callee->getReturnType()->isIntegralOrEnumerationType()
             ? ids_.of(*callee) + "#result"
             : "";
}

void ValueFlow::mark(const Expr *expression, bool Slot::*fact) {
  if (const std::string slot = slotOf(expression); !slot.empty())
    slots_[slot].*fact = true;
}

void ValueFlow::readComparison(const Expr *subject, const Expr &other, bool isMask) {
  if (const auto constant = constants_.named(other)) {
    if (const std::string slot = slotOf(subject); !slot.empty()) {
      slots_[slot].compared.emplace(constant->name, *constant);
      slots_[slot].flagSet |= isMask && constant->value.isPowerOf2();
    }
  } else if (const auto *both = dyn_cast<BinaryOperator>(other.IgnoreParenCasts());
             both && both->getOpcode() == BO_Or) {
    readComparison(subject, *both->getLHS(), isMask);
    readComparison(subject, *both->getRHS(), isMask);
  }
}

void ValueFlow::readAssignment(const std::string &target, const Expr *value) {
  if (target.empty() || !value)
    return;
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(value))
    value = argument->getExpr();
  const Expr *bare = passedValue(value);
  const auto *both = dyn_cast<BinaryOperator>(bare);
  if (const auto constant = constants_.named(*value)) {
    slots_[target].assigned.emplace(constant->name, *constant);
  } else if (const auto *choice = dyn_cast<ConditionalOperator>(bare)) {
    readAssignment(target, choice->getTrueExpr());
    readAssignment(target, choice->getFalseExpr());
  } else if (both && both->getOpcode() == BO_Or) {
    if (constants_.named(*both->getLHS()) || constants_.named(*both->getRHS()))
      slots_[target].flagSet = true;
    readAssignment(target, both->getLHS());
    readAssignment(target, both->getRHS());
  } else if (const std::string source = slotOf(bare); !source.empty() && source != target) {
    slots_[source].copiedTo.insert(target);
    if (bare->getType()->isIntegralOrEnumerationType())
      slots_[target].copiedFrom.insert(source);
  }
}

void ValueFlow::readOperator(const BinaryOperator &operation) {
  const BinaryOperatorKind kind = operation.getOpcode();
  if (kind == BO_Assign || kind == BO_OrAssign)
    return readAssignment(slotOf(operation.getLHS()), operation.getRHS());
  for (const auto &[side, other] :
       {std::pair(operation.getLHS(), operation.getRHS()), std::pair(operation.getRHS(), operation.getLHS())}) {
    if (!isPointer(side)) {
      if (operation.isComparisonOp() || kind == BO_And)
        readComparison(side, *other, kind == BO_And);
      if (operation.isRelationalOp() && asksIfPastTheEnd(operation, side, context_))
        mark(side, &Slot::rangeChecked);
    } else if (operation.isLogicalOp() || (operation.isEqualityOp() && isNull(*other, context_))) {
      mark(side, &Slot::nullChecked);
    } else if (operation.isEqualityOp() && givenObject(other)) {
      mark(givenObject(side), &Slot::identityChecked);
    } else if (operation.isAdditiveOp() || kind == BO_AddAssign || kind == BO_SubAssign) {
      if (!isViewOfBytes(*side))
        mark(side, &Slot::indexed);
    }
  }
}

void ValueFlow::readArguments(const FunctionDecl &callee, llvm::ArrayRef<const Expr *> arguments) {
  if (ids_.isProjects(callee)) {
    for (size_t place = 0; place < arguments.size() && place < callee.getNumParams(); ++place)
      readAssignment(ids_.of(callee) + "#" + std::to_string(place), arguments[place]);
  } else if (walksItsArguments(callee)) {
    // `memset(point, 0, sizeof *point)` touches one element, and `strtol` writes through its `char **` only once.
    for (const Expr *argument : arguments)
      if (isPointer(argument))
        if (const QualType element = passedValue(argument)->getType()->getPointeeType();
            element->isVoidType() || element->isArithmeticType())
          mark(argument, &Slot::indexed);
  }
}

void ValueFlow::readCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee)
    return;
  llvm::ArrayRef<const Expr *> arguments(call.getArgs(), call.getNumArgs());
  const OverloadedOperatorKind symbol = callee->getOverloadedOperator();
  if (callee->isInStdNamespace() && arguments.size() == 2 && (symbol == OO_EqualEqual || symbol == OO_ExclaimEqual))
    for (const size_t side : {0, 1})
      if (arguments[1 - side]->getType()->isNullPtrType())
        mark(arguments[side], &Slot::nullChecked);
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call);
      member && isa<CXXConversionDecl>(callee) && callee->getReturnType()->isBooleanType() && !ids_.isProjects(*callee))
    mark(member->getImplicitObjectArgument(), &Slot::nullChecked);
  const bool startsWithObject = !arguments.empty() && (objectParameterCount(*callee) > 0 ||
                                                       (isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee)));
  readArguments(*callee, arguments.drop_front(startsWithObject ? 1 : 0));
}

void ValueFlow::readStatement(const Stmt &statement) {
  if (const Expr *condition = conditionOf(statement); isPointer(condition))
    mark(condition, &Slot::nullChecked);

  if (const auto *operation = dyn_cast<BinaryOperator>(&statement)) {
    readOperator(*operation);
  } else if (const auto *step = dyn_cast<UnaryOperator>(&statement)) {
    if (step->isIncrementDecrementOp() && isPointer(step->getSubExpr()))
      mark(step->getSubExpr(), &Slot::indexed);
  } else if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(&statement)) {
    mark(subscript->getBase(), &Slot::indexed);
  } else if (const auto *call = dyn_cast<CallExpr>(&statement)) {
    readCall(*call);
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&statement)) {
    readArguments(*construction->getConstructor(), {construction->getArgs(), construction->getNumArgs()});
  } else if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        readAssignment(slotOf(*variable), variable->getInit());
  } else if (const auto *choice = dyn_cast<SwitchStmt>(&statement)) {
    for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
      if (const auto *valued = dyn_cast<CaseStmt>(label))
        readComparison(choice->getCond(), *valued->getLHS(), /*isMask=*/false);
      else if (handlesOtherValues(*choice, *label))
        mark(choice->getCond(), &Slot::rangeChecked);
  } else if (const auto *lambda = dyn_cast<LambdaExpr>(&statement)) {
    forEachStatement(lambda->getBody(), [&](const Stmt &inner) {
      if (isa<ReturnStmt>(inner))
        lambdaReturns_.insert(&inner);
    });
  } else if (const auto *result = dyn_cast<ReturnStmt>(&statement); result && !lambdaReturns_.count(result)) {
    if (function_->getReturnType()->isIntegralOrEnumerationType())
      readAssignment(ids_.of(*function_) + "#result", result->getRetValue());
  }
}

void ValueFlow::read(const FunctionDecl &definition) {
  function_ = &definition;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      if (initializer->isMemberInitializer())
        readAssignment(slotOf(*initializer->getMember()), initializer->getInit());
  for (const Stmt *root : statementsOf(definition))
    forEachOutsideAssertions(root, context_, [&](const Stmt &statement) { readStatement(statement); });
}

json::Map ValueFlow::take() {
  json::Map result;
  for (const auto &[name, slot] : slots_) {
    json::Object entry;
    for (const auto &[key, fact] :
         {std::pair("null_checked", slot.nullChecked), std::pair("indexed", slot.indexed),
          std::pair("identity_checked", slot.identityChecked), std::pair("range_checked", slot.rangeChecked),
          std::pair("is_flag_set", slot.flagSet)})
      if (fact)
        entry[key] = true;
    for (const auto &[key, constants] : {std::pair("compared", &slot.compared), std::pair("assigned", &slot.assigned)})
      if (!constants->empty())
        entry[key] = llvm::map_range(llvm::make_second_range(*constants), jsonConstant);
    for (const auto &[key, links] :
         {std::pair("copied_to", &slot.copiedTo), std::pair("copied_from", &slot.copiedFrom)})
      if (!links->empty())
        entry[key] = *links;
    result.emplace_hint(result.end(), name, entry);
  }
  return result;
}

} // namespace palm
