#include "api/Callables.h"

#include "api/Records.h"
#include "common/Json.h"

#include <llvm/Support/Regex.h>

using namespace clang;

namespace palm {
namespace {

bool isHiddenFriend(const FunctionDecl &function) {
  return llvm::all_of(function.redecls(),
                      [](const FunctionDecl *other) { return other->getFriendObjectKind() != Decl::FOK_None; });
}

bool isOverloaded(const FunctionDecl &function) {
  const auto namesakes = function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName());
  return llvm::count_if(namesakes, [](const NamedDecl *other) { return other->getUnderlyingDecl()->getAsFunction(); }) >
         1;
}

bool isNoexcept(const FunctionDecl &function) {
  const auto *prototype = function.getType()->getAs<FunctionProtoType>();
  return prototype && !isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) &&
         prototype->getExceptionSpecType() != EST_Unparsed && prototype->isNothrow();
}

bool isPure(const FunctionDecl &function) {
#if LLVM_VERSION_MAJOR >= 18
  return function.isPureVirtual();
#else
  return function.isPure();
#endif
}

bool leavesObjectAlone(const CXXMethodDecl &method) {
  if (objectParameterCount(method) == 0)
    return method.isConst();
  const QualType object = method.getParamDecl(0)->getType();
  return !object->isReferenceType() || object.getNonReferenceType().isConstQualified();
}

// A library's own sources often define its macro for this as nothing, so only the text still has it.
bool followsDeprecationMacro(const FunctionDecl *function) {
  constexpr size_t reach = 400;
  static const llvm::Regex macro("[\n;{}][[:alnum:]_ \t]*DEPRECATED[A-Z0-9_]*(\\([^\n]*\\))?[^;{}#/]*$");
  const SourceManager &sources = function->getASTContext().getSourceManager();
  const auto [file, offset] = sources.getDecomposedExpansionLoc(function->getLocation());
  const llvm::StringRef before = sources.getBufferData(file).take_front(offset).take_back(reach);
  return before.contains("DEPRECATED") && macro.match(before);
}

bool isDeprecated(const FunctionDecl &function) {
  return function.getMostRecentDecl()->isDeprecated() ||
         (!function.isImplicit() && llvm::any_of(function.redecls(), followsDeprecationMacro));
}

std::string parameterName(const FunctionDecl &function, unsigned place) {
  std::string name;
  for (const FunctionDecl *other : function.getMostRecentDecl()->redecls())
    if (place < other->getNumParams() && !other->getParamDecl(place)->getName().empty())
      name = other->getParamDecl(place)->getNameAsString();
  return name;
}

} // namespace

// An inline function is of no use without its definition, which may lie in a later header.
llvm::StringRef CallableWriter::headerOf(const FunctionDecl &function) const {
  const FunctionDecl &pattern = patternOf(function);
  const FunctionDecl *definition = pattern.getDefinition();
  if (definition && (definition->isInlined() || definition->isTemplated() || !definition->isExternallyVisible()))
    if (const llvm::StringRef header = names_.headerAt(definition->getLocation()); !header.empty())
      return header;
  return pattern.isImplicit() && isa<CXXMethodDecl>(pattern)
             ? names_.headerAt(cast<CXXMethodDecl>(pattern).getParent()->getLocation())
             : names_.headerOf(pattern);
}

std::string CallableWriter::nameOf(const FunctionDecl &function) const {
  if (const auto *conversion = dyn_cast<CXXConversionDecl>(&function))
    return names_.scopeOf(function) + "operator " + names_.print(conversion->getConversionType(), Spelling::Written);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    return names_.print(*constructor->getParent());
  // Only its arguments lead to a friend that is declared nowhere but in a class.
  return (isHiddenFriend(function) ? "" : names_.scopeOf(function)) + function.getNameAsString();
}

std::string CallableWriter::templateArguments(const FunctionDecl &function) const {
  const TemplateArgumentList *all = function.getTemplateSpecializationArgs();
  if (!all || isa<CXXConstructorDecl, CXXConversionDecl>(function))
    return "";
  const TemplateParameterList &parameters = *function.getPrimaryTemplate()->getTemplateParameters();
  // An unnamed parameter only switches the overload on or off, and nothing can be written after a pack.
  size_t count = std::min<size_t>(all->size(), parameters.size());
  while (count > parameters.getMinRequiredArguments() && !parameters.getParam(count - 1)->getIdentifier())
    --count;
  for (size_t place = 0; place < count; ++place)
    if (parameters.getParam(place)->isParameterPack())
      count = place + 1;
  return names_.print(all->asArray().take_front(count), parameters, Spelling::Written);
}

// A definition in the unit's own language that passes its arguments on, with `$` in place of its name.
std::string CallableWriter::wrapperOf(const FunctionDecl &function) const {
  const bool isCxx = context_.getLangOpts().CPlusPlus;
  const auto declare = [&](QualType type, const std::string &declarator) {
    if (isCxx)
      return names_.print(type, Spelling::Written, declarator);
    std::string text;
    llvm::raw_string_ostream out(text);
    type.print(out, context_.getPrintingPolicy(), declarator);
    return text;
  };
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const ParmVarDecl *parameter : function.parameters()) {
    const std::string name =
        parameter->getName().empty() ? "argument" + std::to_string(arguments.size()) : parameter->getNameAsString();
    const QualType type = parameter->getType().getUnqualifiedType();
    const bool moves = isCxx && (type->isRValueReferenceType() || type->isRecordType());
    parameters.push_back(declare(type, name));
    arguments.push_back(moves ? "static_cast<" + declare(type.getNonReferenceType(), "&&") + ">(" + name + ")" : name);
  }
  const std::string head = declare(function.getReturnType().getUnqualifiedType(),
                                   "$(" + (parameters.empty() ? "void" : llvm::join(parameters, ", ")) + ")");
  const std::string prefix = isCxx ? "extern \"C\" " : "";
  return prefix + head + ";\n" + prefix + head + "\n{\n    " +
         (function.getReturnType()->isVoidType() ? "" : "return ") + nameOf(function) + templateArguments(function) +
         "(" + llvm::join(arguments, ", ") + ");\n}\n";
}

json::Array CallableWriter::parameters(const FunctionDecl &function) {
  // The header's declaration has the typedefs and array lengths that callers see, unless it is an old-style one.
  const FunctionDecl *declared = &function;
  for (const FunctionDecl *other : function.getMostRecentDecl()->redecls())
    if (other->getNumParams() > declared->getNumParams() ||
        (other->getNumParams() == declared->getNumParams() && !names_.headerAt(other->getLocation()).empty()))
      declared = other;
  json::Array result;
  for (const ParmVarDecl *parameter : declared->parameters().drop_front(objectParameterCount(function))) {
    const unsigned place = objectParameterCount(function) + result.size();
    QualType type = parameter->getType();
    if (!declared->hasPrototype() && context_.isPromotableIntegerType(type))
      type = context_.getPromotedIntegerType(type);
    else if (!declared->hasPrototype() && type->isSpecificBuiltinType(BuiltinType::Float))
      type = context_.DoubleTy;
    result.push_back(json::Object{{"name", parameterName(function, place)},
                                  {"type", types_.add(type)},
                                  {"has_default", parameter->hasDefaultArg()}});
  }
  return result;
}

void CallableWriter::describeMember(const CXXMethodDecl &method, json::Object &entry) {
  const auto *constructor = dyn_cast<CXXConstructorDecl>(&method);
  const auto *conversion = dyn_cast<CXXConversionDecl>(&method);
  entry["kind"] = constructor         ? "constructor"
                  : conversion        ? "conversion"
                  : method.isStatic() ? "static_method"
                                      : "method";
  entry["owner"] = names_.print(*method.getParent());
  entry["access"] = accessName(method.getAccess());
  entry["const"] = leavesObjectAlone(method);
  entry["virtual"] = method.isVirtual();
  entry["pure"] = isPure(method);
  entry["explicit"] = (constructor && constructor->isExplicit()) || (conversion && conversion->isExplicit());
  if (constructor)
    entry["result"] = types_.add(typeOf(*method.getParent()));
}

json::Object CallableWriter::describe(const FunctionDecl &function) {
  const llvm::StringRef header = headerOf(function);
  const FunctionDecl *definition = patternOf(function).getDefinition();
  const bool isInline = function.isImplicit() ||
                        (definition && !names_.headerAt(definition->getLocation()).empty() &&
                         (definition->isInlined() || definition->isTemplated() || !function.isExternallyVisible()));
  json::Object entry{{"id", ids_.of(function)},
                     {"name", nameOf(function)},
                     {"kind", "function"},
                     {"parameters", parameters(function)},
                     {"result", types_.add(function.getReturnType())},
                     {"template_arguments", templateArguments(function)},
                     {"noexcept", isNoexcept(function)},
                     {"variadic", function.isVariadic()},
                     {"overloaded", isOverloaded(function)},
                     {"deprecated", isDeprecated(function)},
                     {"c_linkage", !context_.getLangOpts().CPlusPlus || function.isExternC()},
                     {"inline", isInline},
                     {"symbol", symbols_.getName(&function)}};
  if (!header.empty())
    entry["header"] = header;
  if (const RawComment *comment =
          function.isImplicit() ? nullptr : context_.getRawCommentForAnyRedecl(patternOf(function).getCanonicalDecl()))
    entry["comment"] = comment->getFormattedText(context_.getSourceManager(), context_.getDiagnostics());
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function))
    describeMember(*method, entry);
  else if (!isInline && (!function.isExternallyVisible() ||
                         (header.empty() && (function.isInlined() || function.isTemplateInstantiation()))))
    entry["wrapper"] = function.isVariadic() || !function.isDefined() ? "" : wrapperOf(function);
  return entry;
}

} // namespace palm
