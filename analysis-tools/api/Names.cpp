#include "api/Names.h"

#include "common/Functions.h"

#include <llvm/Support/Path.h>

using namespace clang;

namespace palm {
namespace {

bool isHeaderName(llvm::StringRef path) {
  const std::string extension = llvm::sys::path::extension(path).lower();
  return llvm::is_contained({"", ".h", ".hh", ".hpp", ".hxx", ".h++"}, extension);
}

std::string qualifierText(Qualifiers qualifiers) {
  return std::string(qualifiers.hasConst() ? "const " : "") + (qualifiers.hasVolatile() ? "volatile " : "");
}

std::string declare(const std::string &type, llvm::StringRef declarator) {
  return declarator.empty() || declarator.front() == '[' ? type + declarator.str() : type + " " + declarator.str();
}

// An array or a function binds tighter than the `*` or `&` before it.
std::string grouped(const std::string &declarator) {
  return !declarator.empty() && (declarator.front() == '*' || declarator.front() == '&') ? "(" + declarator + ")"
                                                                                         : declarator;
}

} // namespace

QualType typeOf(const TagDecl &tag) { return tag.getASTContext().getTypeDeclType(static_cast<const TypeDecl *>(&tag)); }

Names::Names(ASTContext &context, const ProjectFiles &files)
    : context_(context), files_(files), policy_(printingPolicy(context)) {}

llvm::StringRef Names::headerAt(SourceLocation location) const {
  const SourceManager &sources = context_.getSourceManager();
  // A fragment such as `.inl` or `.def` belongs to the file that includes it.
  while (files_.contains(location)) {
    if (const llvm::StringRef path = files_.path(location); isHeaderName(path))
      return path;
    location = sources.getIncludeLoc(sources.getFileID(sources.getExpansionLoc(location)));
  }
  return {};
}

llvm::StringRef Names::headerOf(const Decl &declaration) const {
  llvm::StringRef first;
  for (const Decl *candidate : declaration.getMostRecentDecl()->redecls()) {
    const llvm::StringRef header = headerAt(candidate->getLocation());
    const bool onlyBefriended = candidate->getFriendObjectKind() != Decl::FOK_None;
    if (!header.empty() && !candidate->isImplicit() && (first.empty() || !onlyBefriended))
      first = header;
  }
  return first;
}

bool Names::isVisible(const Decl &declaration) const {
  return !files_.contains(declaration) || !headerOf(declaration).empty();
}

// C gives a nested structure or enumeration file scope, but C++ reads the same header otherwise.
const DeclContext *Names::parentOf(const Decl &declaration) const {
  const auto *tag = dyn_cast<TagDecl>(&declaration);
  if (tag && !context_.getLangOpts().CPlusPlus && tag->getDefinition() &&
      !headerAt(tag->getDefinition()->getLocation()).empty())
    return tag->getDefinition()->getLexicalDeclContext();
  return declaration.getDeclContext();
}

bool Names::isNameable(const NamedDecl &declaration) const {
  const AccessSpecifier access = declaration.getCanonicalDecl()->getAccessUnsafe();
  if (access == AS_private || access == AS_protected || declaration.isInvalidDecl())
    return false;
  if (const auto *tag = dyn_cast<TagDecl>(&declaration)) {
    const TypedefNameDecl *alias = tag->getTypedefNameForAnonDecl();
    if (!tag->getIdentifier() && (!alias || !isVisible(*alias)))
      return false;
    // A test can declare a global structure itself, which is enough to pass pointers to it.
    if (!isVisible(*tag) && (tag->isEnum() || !parentOf(*tag)->getRedeclContext()->isTranslationUnit()))
      return false;
  }
  if (const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
    if (!isNameable(special->getTemplateArgs().asArray()) || !isNameable(*special->getSpecializedTemplate()))
      return false;
  const DeclContext *parent = parentOf(declaration);
  if (const auto *enumeration = dyn_cast<EnumDecl>(parent); enumeration && !enumeration->isScoped())
    parent = parentOf(*enumeration);
  if (const auto *outer = dyn_cast<TagDecl>(parent))
    return isNameable(*outer);
  return !parent->isFunctionOrMethod() && (!declaration.isInAnonymousNamespace() || isVisible(declaration));
}

bool Names::isNameable(QualType type) const {
  const Type &bare = *type.getCanonicalType();
  if (const TagDecl *tag = bare.getAsTagDecl())
    return !bare.isDependentType() && isNameable(*tag);
  if (bare.isPointerType() || bare.isReferenceType())
    return isNameable(bare.getPointeeType());
  if (const auto *array = dyn_cast<ArrayType>(&bare))
    return !isa<VariableArrayType>(array) && isNameable(array->getElementType());
  if (const auto *function = dyn_cast<FunctionProtoType>(&bare))
    return isNameable(function->getReturnType()) &&
           llvm::all_of(function->param_types(), [&](QualType parameter) { return isNameable(parameter); });
  return !bare.isDependentType() && !bare.isUndeducedType();
}

bool Names::isNameable(llvm::ArrayRef<TemplateArgument> arguments) const {
  return llvm::all_of(arguments, [&](const TemplateArgument &argument) {
    if (argument.getKind() == TemplateArgument::Pack)
      return isNameable(argument.pack_elements());
    if (argument.getKind() != TemplateArgument::Type)
      return !argument.isDependent() && argument.getKind() != TemplateArgument::Declaration;
    const TagDecl *tag = argument.getAsType()->getAsTagDecl();
    return isNameable(argument.getAsType()) && (!tag || isVisible(*tag));
  });
}

std::string Names::scopeOf(const Decl &declaration, Spelling spelling) const {
  const DeclContext *parent = parentOf(declaration);
  if (parent->isTranslationUnit() || parent->isFunctionOrMethod())
    return "";
  const auto *enumeration = dyn_cast<EnumDecl>(parent);
  if (const auto *tag = dyn_cast<TagDecl>(parent); tag && (!enumeration || enumeration->isScoped()))
    return bareName(*tag, spelling) + "::";
  const std::string outer = scopeOf(*cast<Decl>(parent), spelling);
  const auto *space = dyn_cast<NamespaceDecl>(parent);
  return space && !space->isInline() && !space->isAnonymousNamespace() ? outer + space->getNameAsString() + "::"
                                                                       : outer;
}

bool Names::isFile(const TagDecl &tag) const {
  const QualType file = context_.getFILEType();
  return !file.isNull() && declaresSameEntity(file->getAsTagDecl(), &tag);
}

bool Names::isVariableArgumentList(QualType type) const {
  if (const auto *decayed = type->getAs<DecayedType>())
    type = decayed->getOriginalType();
  for (const auto *alias = type->getAs<TypedefType>(); alias; alias = alias->desugar()->getAs<TypedefType>())
    if (alias->getDecl()->getName() == "__builtin_va_list")
      return true;
  return false;
}

llvm::StringRef Names::wideCharacterName(QualType type) {
  for (const auto *alias = type->getAs<TypedefType>(); alias; alias = alias->desugar()->getAs<TypedefType>())
    if (const llvm::StringRef name = alias->getDecl()->getName();
        name == "wchar_t" || name == "char16_t" || name == "char32_t")
      return name;
  return {};
}

std::string Names::bareName(const TagDecl &tag, Spelling spelling) const {
  if (isFile(tag))
    return "FILE";
  const NamedDecl *named = tag.getIdentifier() ? static_cast<const NamedDecl *>(&tag) : tag.getTypedefNameForAnonDecl();
  std::string name = scopeOf(tag, spelling) + (named ? named->getNameAsString() : "(unnamed)");
  if (const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(&tag))
    name += print(special->getTemplateArgs().asArray(), *special->getSpecializedTemplate()->getTemplateParameters(),
                  spelling);
  if (spelling == Spelling::Written && (name == "std::basic_string<char>" || name == "std::basic_string_view<char>"))
    return name == "std::basic_string<char>" ? "std::string" : "std::string_view";
  return name;
}

bool Names::needsKeyword(const TagDecl &tag, Spelling spelling) const {
  if (!tag.getIdentifier() || isFile(tag))
    return false;
  if (spelling == Spelling::Written && !isVisible(tag) && !isa<ClassTemplateSpecializationDecl>(tag))
    return true;
  // As with `struct stat`, a function, variable or field of the same name hides the type.
  if (const auto *outer = dyn_cast<RecordDecl>(parentOf(tag)))
    return llvm::any_of(outer->fields(), [&](const FieldDecl *field) { return field->getName() == tag.getName(); });
  return llvm::any_of(parentOf(tag)->getRedeclContext()->lookup(tag.getDeclName()),
                      [](const NamedDecl *other) { return isa<ValueDecl>(other); });
}

std::string Names::print(const TagDecl &tag, Spelling spelling) const {
  return (needsKeyword(tag, spelling) ? tag.getKindName().str() + " " : "") + bareName(tag, spelling);
}

std::string Names::print(const TemplateArgument &argument, Spelling spelling) const {
  if (argument.getKind() == TemplateArgument::Type)
    return print(argument.getAsType(), spelling);
  if (argument.getKind() == TemplateArgument::Template)
    if (const TemplateDecl *generic = argument.getAsTemplate().getAsTemplateDecl())
      return scopeOf(*generic) + generic->getNameAsString();
  std::string text;
  llvm::raw_string_ostream out(text);
  if (argument.getKind() == TemplateArgument::Integral && argument.getIntegralType()->isUnsignedIntegerType() &&
      argument.getAsIntegral().getActiveBits() > 63)
    out << argument.getAsIntegral() << 'U';
  else
    argument.print(policy_, out, /*IncludeType=*/argument.getKind() == TemplateArgument::Integral &&
                                     argument.getIntegralType()->isEnumeralType());
  return text;
}

std::string Names::print(llvm::ArrayRef<TemplateArgument> arguments, const TemplateParameterList &parameters,
                         Spelling spelling) const {
  size_t count = arguments.size();
  while (count > 0 && count <= parameters.size() &&
         isSubstitutedDefaultArgument(context_, arguments[count - 1], parameters.getParam(count - 1), arguments,
                                      parameters.getDepth()))
    --count;
  std::vector<std::string> parts;
  for (const TemplateArgument &argument : arguments.take_front(count))
    for (const TemplateArgument &element :
         argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : llvm::ArrayRef(argument))
      parts.push_back(print(element, spelling));
  return "<" + llvm::join(parts, ", ") + ">";
}

bool Names::keepsTypedef(const NamedDecl &alias) const {
  // `std::vector<int>::size_type` reads worse than what it stands for, and `bool` is C++'s own.
  return !isa<ClassTemplateSpecializationDecl>(alias.getDeclContext()) && !alias.getName().starts_with("__") &&
         alias.getName() != "bool" && isVisible(alias) && isNameable(alias);
}

std::optional<std::string> Names::sugaredName(const Type &type) const {
  const NamedDecl *alias = nullptr;
  if (const auto *named = dyn_cast<TypedefType>(&type))
    alias = named->getDecl();
#if LLVM_VERSION_MAJOR < 22
  else if (const auto *used = dyn_cast<UsingType>(&type); used && used->getFoundDecl()->isInStdNamespace())
    alias = used->getFoundDecl();
#endif
  if (alias && keepsTypedef(*alias))
    return scopeOf(*alias, Spelling::Written) + alias->getNameAsString();

  const auto *special = dyn_cast<TemplateSpecializationType>(&type);
  const auto *record = special && !special->isTypeAlias()
                           ? dyn_cast_or_null<ClassTemplateSpecializationDecl>(special->getAsCXXRecordDecl())
                           : nullptr;
  const auto isType = [](const TemplateArgument &argument) { return argument.getKind() == TemplateArgument::Type; };
  if (!record || !llvm::all_of(special->template_arguments(), isType))
    return std::nullopt;
  return scopeOf(*record, Spelling::Written) + record->getNameAsString() +
         print(special->template_arguments(), *record->getSpecializedTemplate()->getTemplateParameters(),
               Spelling::Written);
}

std::string Names::printFunction(const FunctionType &function, Spelling spelling, std::string declarator) const {
  std::vector<std::string> parameters;
  const auto *prototype = dyn_cast<FunctionProtoType>(&function);
  if (prototype) {
    for (const QualType parameter : prototype->param_types())
      parameters.push_back(print(parameter.getUnqualifiedType(), spelling));
    if (prototype->isVariadic())
      parameters.emplace_back("...");
  }
  declarator = grouped(declarator) + "(" + llvm::join(parameters, ", ") + ")";
  if (prototype && prototype->hasNoexceptExceptionSpec() && prototype->isNothrow())
    declarator += " noexcept";
  return print(function.getReturnType(), spelling, std::move(declarator));
}

std::string Names::print(QualType type, Spelling spelling, std::string declarator) const {
  if (isVariableArgumentList(type))
    return declare("va_list", declarator);
  if (const llvm::StringRef wide = wideCharacterName(type); !wide.empty())
    return declare(qualifierText(type.getQualifiers()) + wide.str(), declarator);

  SplitQualType split = type.split();
  for (;;) {
    if (const auto name = spelling == Spelling::Written ? sugaredName(*split.Ty) : std::nullopt)
      return declare(qualifierText(split.Quals) + *name, declarator);
    const SplitQualType next = split.getSingleStepDesugaredType();
    if (next.Ty == split.Ty)
      break;
    split = next;
  }
  const Type &bare = *split.Ty;
  const std::string qualifiers = qualifierText(split.Quals);
  if (bare.isPointerType() || bare.isReferenceType()) {
    const char *mark = bare.isPointerType() ? "*" : bare.isLValueReferenceType() ? "&" : "&&";
    const std::string inner = mark + (bare.isPointerType() ? qualifiers : "") + declarator;
    return print(bare.getPointeeType(), spelling, llvm::StringRef(inner).rtrim().str());
  }
  if (const auto *array = dyn_cast<ArrayType>(&bare)) {
    const auto *fixed = dyn_cast<ConstantArrayType>(array);
    const std::string length = fixed ? std::to_string(fixed->getSize().getZExtValue()) : "";
    return print(context_.getQualifiedType(array->getElementType(), split.Quals), spelling,
                 grouped(declarator) + "[" + length + "]");
  }
  if (const auto *function = dyn_cast<FunctionType>(&bare))
    return printFunction(*function, spelling, std::move(declarator));
  if (const TagDecl *tag = bare.getAsTagDecl())
    return declare(qualifiers + print(*tag, spelling), declarator);
  if (bare.isNullPtrType())
    return declare("decltype(nullptr)", declarator);
  std::string text = qualifiers;
  llvm::raw_string_ostream out(text);
  QualType(&bare, 0).getCanonicalType().print(out, policy_, declarator);
  return text;
}

} // namespace palm
