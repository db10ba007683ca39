#include "api/Bodies.h"

#include "common/Json.h"

#include <llvm/Support/JSON.h>

#include <cmath>

using namespace clang;

namespace palm {
namespace {

constexpr size_t maxLiterals = 256;
constexpr size_t maxStringBytes = 1024;

bool isConstantAddress(const Expr *pointer, const ASTContext &context, int depth = 0) {
  constexpr int maxDepth = 8;
  if (!pointer || depth > maxDepth)
    return false;
  pointer = pointer->IgnoreParens();
  if (const auto *conversion = dyn_cast<CastExpr>(pointer)) {
    if (conversion->getCastKind() != CK_IntegralToPointer)
      return isConstantAddress(conversion->getSubExpr(), context, depth + 1);
    const auto address = constantValue(*conversion->getSubExpr(), context);
    return address && !address->isZero();
  }
  if (const auto *offset = dyn_cast<BinaryOperator>(pointer))
    return offset->isAdditiveOp() && isConstantAddress(offset->getLHS(), context, depth + 1);
  const auto *reference = dyn_cast<DeclRefExpr>(pointer);
  const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  return variable && !isa<ParmVarDecl>(variable) &&
         isConstantAddress(variable->getAnyInitializer(), context, depth + 1);
}

const Expr *dereferenced(const Stmt &statement) {
  if (const auto *star = dyn_cast<UnaryOperator>(&statement); star && star->getOpcode() == UO_Deref)
    return star->getSubExpr();
  if (const auto *member = dyn_cast<MemberExpr>(&statement); member && member->isArrow())
    return member->getBase();
  const auto *subscript = dyn_cast<ArraySubscriptExpr>(&statement);
  return subscript ? subscript->getBase() : nullptr;
}

void addInteger(const llvm::APSInt &value, std::vector<llvm::APSInt> &integers) {
  const auto isSame = [&](const llvm::APSInt &known) { return llvm::APSInt::isSameValue(known, value); };
  if (integers.size() < maxLiterals && llvm::none_of(integers, isSame))
    integers.push_back(value);
}

// The classes among a library function's template arguments, its class's, and theirs in turn.
void collectClasses(llvm::ArrayRef<TemplateArgument> arguments, llvm::SetVector<const CXXRecordDecl *> &classes) {
  for (const TemplateArgument &argument : arguments) {
    if (argument.getKind() == TemplateArgument::Pack)
      collectClasses(argument.pack_elements(), classes);
    if (argument.getKind() != TemplateArgument::Type)
      continue;
    const CXXRecordDecl *record =
        argument.getAsType().getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (record && record->hasDefinition() && classes.insert(record->getDefinition()))
      if (const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(record))
        collectClasses(special->getTemplateArgs().asArray(), classes);
  }
}

} // namespace

void Bodies::destroy(QualType type, Body &body) {
  const CXXRecordDecl *record = type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor() || !body.followed.insert(record).second)
    return;
  if (const CXXDestructorDecl *destructor = record->getDestructor(); destructor && !destructor->isImplicit())
    use(destructor, body);
  if (context_.getSourceManager().isInSystemHeader(record->getLocation())) {
    if (const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(record))
      for (const TemplateArgument &argument : special->getTemplateArgs().asArray())
        if (argument.getKind() == TemplateArgument::Type)
          destroy(argument.getAsType(), body);
    return;
  }
  for (const CXXBaseSpecifier &base : record->bases())
    destroy(base.getType(), body);
  for (const FieldDecl *field : record->fields())
    destroy(field->getType(), body);
}

// `std::make_unique<Box>` runs a constructor and `std::sort` an operator. Reading the library's code would cost more
// than the rest of the analysis, so the members that were used anywhere in the unit stand in for them.
void Bodies::useThroughLibrary(const FunctionDecl &callee, Body &body) {
  llvm::SetVector<const CXXRecordDecl *> classes;
  if (const TemplateArgumentList *arguments = callee.getTemplateSpecializationArgs())
    collectClasses(arguments->asArray(), classes);
  const llvm::StringRef name = callee.getIdentifier() ? callee.getName() : "";
  const bool constructs = name.starts_with("make_") || name.contains("emplace");
  if (const auto *owner = dyn_cast<ClassTemplateSpecializationDecl>(callee.getDeclContext()); owner && !classes.empty())
    collectClasses(owner->getTemplateArgs().asArray(), classes);
  for (const CXXRecordDecl *record : classes) {
    if (context_.getSourceManager().isInSystemHeader(record->getLocation()))
      continue;
    for (const CXXMethodDecl *method : record->methods())
      if (method->isUsed() && ((constructs && isa<CXXConstructorDecl>(method)) ||
                               llvm::is_contained({OO_Call, OO_Less, OO_EqualEqual}, method->getOverloadedOperator())))
        use(method, body);
  }
}

void Bodies::use(const Decl *declaration, Body &body) {
  if (!declaration || !body.followed.insert(declaration).second)
    return;
  if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
    // A table of handlers or keywords is part of the function that reads it.
    if (variable->hasGlobalStorage() && !context_.getSourceManager().isInSystemHeader(variable->getLocation()))
      readStatements(variable->getAnyInitializer(), body);
    return;
  }
  const FunctionDecl *function = declaration->getAsFunction();
  if (!function)
    return;
  if (!ids_.isProjects(*function))
    return useThroughLibrary(*function, body);
  const FunctionDecl *definition = nullptr;
  const bool defined = function->hasBody(definition);
  if (const auto *method = dyn_cast<CXXMethodDecl>(function);
      method && (method->getParent()->isLambda() || method->getParent()->isLocalClass()))
    return readStatements(defined ? definition->getBody() : nullptr, body);
  body.callees.insert(ids_.of(*function));
  if (defined && !definition->isInvalidDecl())
    definitions_.insert(definition);
}

void Bodies::readLiteral(const Expr &expression, Body &body) {
  if (const auto *real = dyn_cast<FloatingLiteral>(&expression)) {
    if (const double value = real->getValueAsApproximateDouble();
        std::isfinite(value) && body.reals.size() < maxLiterals)
      body.reals.insert(value);
  } else if (const auto *text = dyn_cast<StringLiteral>(&expression)) {
    if (text->getCharByteWidth() != 1 || text->getByteLength() > maxStringBytes || body.strings.size() >= maxLiterals)
      return;
    if (llvm::json::isUTF8(text->getString()))
      body.strings.insert(text->getString().str());
    else
      for (const unsigned char byte : text->getString())
        addInteger(llvm::APSInt::get(byte), body.integers);
  } else if (const auto *sign = dyn_cast<UnaryOperator>(&expression);
             sign && sign->getOpcode() == UO_Minus && isa<FloatingLiteral>(sign->getSubExpr())) {
    if (const double value = cast<FloatingLiteral>(sign->getSubExpr())->getValueAsApproximateDouble();
        std::isfinite(value))
      body.reals.insert(-value);
  } else if (!isa<ParenExpr, ImplicitCastExpr, ConstantExpr>(expression) && body.integers.size() < maxLiterals) {
    if (const auto value = constantValue(expression, context_))
      addInteger(*value, body.integers);
  }
}

void Bodies::readReferences(const Stmt &statement, Body &body) {
  if (const auto *reference = dyn_cast<DeclRefExpr>(&statement)) {
    use(reference->getDecl(), body);
  } else if (const auto *member = dyn_cast<MemberExpr>(&statement)) {
    use(member->getMemberDecl(), body);
  } else if (const auto *overloads = dyn_cast<OverloadExpr>(&statement)) {
    // An operator in a template lists every overload in sight. Its instantiations show the one that is meant.
    if (overloads->getName().isIdentifier())
      for (const NamedDecl *candidate : overloads->decls())
        use(candidate->getUnderlyingDecl(), body);
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&statement)) {
    use(construction->getConstructor(), body);
    destroy(construction->getType(), body);
  } else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(&statement)) {
    use(inherited->getConstructor(), body);
  } else if (const auto *allocation = dyn_cast<CXXNewExpr>(&statement)) {
    use(allocation->getOperatorNew(), body);
  } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(&statement)) {
    use(deletion->getOperatorDelete(), body);
    if (deletion->getArgument()->getType()->isPointerType())
      destroy(deletion->getArgument()->getType()->getPointeeType(), body);
  } else if (const auto *raise = dyn_cast<CXXThrowExpr>(&statement); raise && raise->getSubExpr()) {
    if (const QualType type = raise->getSubExpr()->getType().getUnqualifiedType(); names_.isNameable(type))
      body.thrown.insert(names_.print(type, Spelling::Canonical));
  }
}

void Bodies::readStatements(const Stmt *root, Body &body) {
  forEachOutsideAssertions(root, context_, [&](const Stmt &statement) {
    if (const auto *expression = dyn_cast<Expr>(&statement))
      readLiteral(*expression, body);
    readReferences(statement, body);
    body.touchesHardware |= isConstantAddress(dereferenced(statement), context_);
  });
}

void Bodies::readDefinition(const FunctionDecl &definition) {
  Body &body = bodies_[ids_.of(definition)];
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      readStatements(initializer->getInit(), body);
  if (const auto *destructor = dyn_cast<CXXDestructorDecl>(&definition)) {
    body.followed.insert(destructor);
    destroy(typeOf(*destructor->getParent()), body);
  }
  readStatements(definition.getBody(), body);
  flow_.read(definition);
}

void Bodies::read(const FunctionDecl &function) {
  if (const FunctionDecl *definition = nullptr; function.hasBody(definition) && !definition->isInvalidDecl())
    definitions_.insert(definition);
  while (definitionsRead_ < definitions_.size())
    readDefinition(*definitions_[definitionsRead_++]);
}

json::Array Bodies::take() {
  json::Array result;
  for (const auto &[id, body] : bodies_)
    result.push_back(json::Object{{"id", id},
                                  {"callees", body.callees},
                                  {"integers", llvm::map_range(body.integers, jsonInteger)},
                                  {"reals", body.reals},
                                  {"strings", body.strings},
                                  {"thrown", body.thrown},
                                  {"touches_hardware", body.touchesHardware}});
  return result;
}

} // namespace palm
