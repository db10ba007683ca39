#include "api/Instantiations.h"

#include "common/Functions.h"

#include <clang/Sema/TemplateDeduction.h>

using namespace clang;

namespace palm {
namespace {

constexpr size_t maxInstances = 3;
constexpr int plainSize = 4;

bool hasDefault(const NamedDecl &parameter) {
  if (const auto *type = dyn_cast<TemplateTypeParmDecl>(&parameter))
    return type->hasDefaultArgument();
  if (const auto *value = dyn_cast<NonTypeTemplateParmDecl>(&parameter))
    return value->hasDefaultArgument();
  return cast<TemplateTemplateParmDecl>(parameter).hasDefaultArgument();
}

// What a template parameter is deduced as if it is the type of an explicit `this`. Otherwise null.
QualType objectTypeFor(const TemplateDecl &generic, const TemplateTypeParmDecl &parameter) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(generic.getTemplatedDecl());
  if (!method || objectParameterCount(*method) == 0)
    return {};
  const QualType object = method->getParamDecl(0)->getType();
  const auto *named = object.getNonReferenceType()->getAs<TemplateTypeParmType>();
  if (!named || named->getIndex() != parameter.getIndex())
    return {};
  const QualType owner = typeOf(*method->getParent());
  return object->isRValueReferenceType() ? generic.getASTContext().getLValueReferenceType(owner) : owner;
}

QualType specialise(Sema &sema, TemplateDecl &generic, TemplateArgumentListInfo &arguments) {
#if LLVM_VERSION_MAJOR >= 22
  return sema.CheckTemplateIdType(ElaboratedTypeKeyword::None, TemplateName(&generic), generic.getLocation(), arguments,
                                  /*Scope=*/nullptr, /*ForNestedNameSpecifier=*/false);
#else
  return sema.CheckTemplateIdType(TemplateName(&generic), generic.getLocation(), arguments);
#endif
}

} // namespace

bool isInternal(const Decl &declaration) {
  for (const DeclContext *scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope);
        space && llvm::is_contained({"detail", "details", "internal", "impl"}, space->getName()))
      return true;
  return false;
}

QualType Instantiator::vectorOfInt(SourceLocation location) {
  const NamespaceDecl *standard = sema_.getStdNamespace();
  auto *vector = standard ? standard->lookup(&context_.Idents.get("vector")).find_first<ClassTemplateDecl>() : nullptr;
  if (!vector || !vector->getTemplatedDecl()->hasDefinition())
    return {};
  TemplateArgumentListInfo arguments(location, location);
  arguments.addArgument(sema_.getTrivialTemplateArgumentLoc(TemplateArgument(context_.IntTy), QualType(), location));
  return specialise(sema_, *vector, arguments);
}

// The parameter's name says what to try first.
std::vector<QualType> Instantiator::plainTypes(const NamedDecl &parameter) {
  const std::string lowered = parameter.getName().lower();
  const llvm::StringRef name = llvm::StringRef(lowered).trim("_0123456789");
  const auto mentions = [&](std::initializer_list<const char *> words) {
    return llvm::any_of(words, [&](const char *word) { return name.contains(word); });
  };
  const QualType number = context_.IntTy;
  const auto callback = [&](QualType result, llvm::ArrayRef<QualType> parameters) {
    return context_.getPointerType(context_.getFunctionType(result, parameters, {}));
  };
  if (mentions({"char"}) || name == "ch")
    return {context_.CharTy};
  if (mentions({"iter"}) || parameter.getName().ends_with("It") || name == "it")
    return {context_.getPointerType(number), context_.getPointerType(context_.CharTy)};
  if (mentions({"pred", "comp", "cmp", "less"}))
    return {callback(context_.BoolTy, {number}), callback(context_.BoolTy, {number, number}), number};
  if (mentions({"func", "call", "visitor"}) || name == "f" || name == "fn" || name == "op")
    return {callback(number, {number}), callback(number, {number, number}), callback(number, {}), number};
  if (mentions({"float", "real"}))
    return {context_.DoubleTy};
  std::vector<QualType> types{number, context_.DoubleTy, context_.UnsignedIntTy};
  if (const QualType vector = vectorOfInt(parameter.getLocation()); !vector.isNull())
    types.insert(mentions({"container", "range", "seq", "vec"}) ? types.begin() : types.end(), vector);
  return types;
}

// Attempt N gives each parameter its Nth choice, or its last. There are none once no parameter has a new choice.
std::optional<TemplateArgumentListInfo> Instantiator::plainArguments(const TemplateDecl &generic, size_t attempt) {
  const SourceLocation location = generic.getLocation();
  TemplateArgumentListInfo arguments(location, location);
  bool isNew = attempt == 0;
  for (const NamedDecl *parameter : *generic.getTemplateParameters()) {
    if (hasDefault(*parameter))
      break;
    const auto *value = dyn_cast<NonTypeTemplateParmDecl>(parameter);
    TemplateArgument argument;
    if (const auto *typeParameter = dyn_cast<TemplateTypeParmDecl>(parameter)) {
      const QualType object = objectTypeFor(generic, *typeParameter);
      const std::vector<QualType> choices = object.isNull() ? plainTypes(*parameter) : std::vector{object};
      isNew |= attempt < choices.size();
      argument = TemplateArgument(choices[std::min(attempt, choices.size() - 1)]);
    } else if (value && (value->getType()->isDependentType() || value->getType()->isIntegralOrEnumerationType())) {
      const QualType type = value->getType()->isDependentType() ? context_.IntTy : value->getType();
      const int number = type->isEnumeralType() ? 0 : type->isBooleanType() ? 1 : plainSize;
      argument = TemplateArgument(context_, context_.MakeIntValue(number, type), type);
    } else {
      return std::nullopt;
    }
    arguments.addArgument(sema_.getTrivialTemplateArgumentLoc(argument, QualType(), location));
    if (parameter->isParameterPack())
      break;
  }
  return isNew ? std::optional(arguments) : std::nullopt;
}

bool Instantiator::define(FunctionDecl &function) {
  const DiagnosticErrorTrap errors(sema_.getDiagnostics());
  if (!function.isInvalidDecl() && !function.isDefined() && function.isImplicitlyInstantiable())
    sema_.InstantiateFunctionDefinition(function.getLocation(), &function, /*Recursive=*/true);
  // The mark keeps the verdict, since Clang reports an instantiation's errors only once.
  if (errors.hasErrorOccurred())
    function.setInvalidDecl();
  return !function.isInvalidDecl() && !function.getReturnType()->isUndeducedType();
}

std::vector<Instance<CXXRecordDecl>> Instantiator::instancesOf(ClassTemplateDecl &generic) {
  std::vector<Instance<CXXRecordDecl>> instances;
  for (ClassTemplateSpecializationDecl *used : generic.specializations())
    if (instances.size() < maxInstances && used->hasDefinition() && !used->isExplicitSpecialization() &&
        names_.isNameable(*used))
      instances.push_back({used->getDefinition(), false});
  for (size_t attempt = 0; instances.empty() && !isInternal(generic); ++attempt) {
    auto arguments = plainArguments(generic, attempt);
    if (!arguments)
      break;
    const DiagnosticErrorTrap errors(sema_.getDiagnostics());
    const QualType type = specialise(sema_, generic, *arguments);
    if (!type.isNull() && sema_.isCompleteType(generic.getLocation(), type) && !errors.hasErrorOccurred() &&
        names_.isNameable(type))
      instances.push_back({type->getAsCXXRecordDecl(), true});
  }
  return instances;
}

std::vector<Instance<FunctionDecl>> Instantiator::instancesOf(FunctionTemplateDecl &generic) {
  std::vector<Instance<FunctionDecl>> instances;
  for (FunctionDecl *used : generic.specializations())
    if (instances.size() < maxInstances && used->isTemplateInstantiation() && !used->isInvalidDecl() &&
        (used->isUsed() || used->isDefined()) && names_.isNameable(used->getTemplateSpecializationArgs()->asArray()))
      instances.push_back({used, false});
  for (size_t attempt = 0; instances.empty() && !isInternal(generic); ++attempt) {
    auto arguments = plainArguments(generic, attempt);
    if (!arguments)
      break;
    FunctionDecl *function = nullptr;
    sema::TemplateDeductionInfo details(generic.getLocation());
    const bool deduced = static_cast<int>(sema_.DeduceTemplateArguments(&generic, &*arguments, function, details)) == 0;
    if (deduced && function && patternOf(*function).isDefined() && define(*function))
      instances.push_back({function, true});
  }
  return instances;
}

} // namespace palm
