#include "common/Functions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace palm {
namespace {

bool isInstantiation(const Decl &declaration) {
  if (const auto *record = dyn_cast<CXXRecordDecl>(&declaration))
    return isTemplateInstantiation(record->getTemplateSpecializationKind());
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    return function->isTemplateInstantiation();
  if (const auto *variable = dyn_cast<VarDecl>(&declaration))
    return isTemplateInstantiation(variable->getTemplateSpecializationKind());
  return false;
}

void walk(const DeclContext &scope, const ProjectFiles &files, llvm::function_ref<void(const Decl &)> visit) {
  for (const Decl *declaration : scope.decls()) {
    if (const auto *befriended = dyn_cast<FriendDecl>(declaration))
      declaration = befriended->getFriendDecl();
    if (const auto *generic = dyn_cast_or_null<TemplateDecl>(declaration); generic && generic->getTemplatedDecl())
      declaration = generic->getTemplatedDecl();
    if (!declaration || !files.contains(*declaration) || isInstantiation(*declaration))
      continue;
    if (!declaration->isImplicit())
      visit(*declaration);
    if (const auto *record = dyn_cast<CXXRecordDecl>(declaration); record && record->isLambda())
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, TagDecl>(declaration))
      walk(*cast<DeclContext>(declaration), files, visit);
  }
}

std::string unqualifiedName(const NamedDecl &declaration) {
  if (declaration.getIdentifier())
    return declaration.getName().str();
  if (const auto *tag = dyn_cast<TagDecl>(&declaration); tag && tag->getTypedefNameForAnonDecl())
    return tag->getTypedefNameForAnonDecl()->getNameAsString();
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(declaration))
    return (isa<CXXDestructorDecl>(declaration) ? "~" : "") +
           unqualifiedName(*cast<CXXMethodDecl>(declaration).getParent());
  if (const auto *conversion = dyn_cast<CXXConversionDecl>(&declaration))
    return "operator " + conversion->getConversionType().getAsString(printingPolicy(declaration.getASTContext()));
  return declaration.getDeclName().getAsString();
}

// A dependent type stays as written, since its canonical form depends on what the unit happened to declare first.
std::string identifyingText(QualType type, const PrintingPolicy &policy) {
  return (type->isInstantiationDependentType() ? type : type.getCanonicalType()).getAsString(policy);
}

std::string qualifiersOf(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  if (!method)
    return "";
  std::string text = std::string(method->isConst() ? " const" : "") + (method->isVolatile() ? " volatile" : "");
  if (method->getRefQualifier() != RQ_None)
    text += method->getRefQualifier() == RQ_LValue ? " &" : " &&";
  return text;
}

std::string overloadKey(const FunctionDecl &function) {
  const PrintingPolicy policy = printingPolicy(function.getASTContext());
  std::string key;
  llvm::raw_string_ostream out(key);
  function.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  out << '(';
  llvm::ListSeparator comma;
  for (const ParmVarDecl *parameter : function.parameters())
    out << comma << identifyingText(parameter->getType().getUnqualifiedType(), policy);
  if (function.isVariadic())
    out << comma << "...";
  out << ')' << qualifiersOf(function);
  if (const FunctionTemplateDecl *generic = function.getDescribedFunctionTemplate()) {
    out << " -> " << identifyingText(function.getDeclaredReturnType(), policy) << ' ';
    generic->getTemplateParameters()->print(out, function.getASTContext(), policy);
  }
  if (const auto &constraint = function.getTrailingRequiresClause()) {
    out << " requires ";
#if LLVM_VERSION_MAJOR >= 21
    constraint.ConstraintExpr->printPretty(out, nullptr, policy);
#else
    constraint->printPretty(out, nullptr, policy);
#endif
  }
  return llvm::StringRef(key).rtrim().str();
}

} // namespace

void forEachDeclaration(const ASTContext &context, const ProjectFiles &files,
                        llvm::function_ref<void(const Decl &)> visit) {
  walk(*context.getTranslationUnitDecl(), files, visit);
}

std::vector<const FunctionDecl *> definedFunctions(const ASTContext &context, const ProjectFiles &files) {
  std::vector<const FunctionDecl *> functions;
  forEachDeclaration(context, files, [&](const Decl &declaration) {
    const auto *function = dyn_cast<FunctionDecl>(&declaration);
    if (function && function->doesThisDeclarationHaveABody() && function->getBody() && !function->isDefaulted() &&
        !function->isInvalidDecl())
      functions.push_back(function);
  });
  return functions;
}

void forEachStatement(const Stmt *root, llvm::function_ref<void(const Stmt &)> visit) {
  llvm::SmallVector<const Stmt *, 64> pending{root};
  while (!pending.empty()) {
    const Stmt *statement = pending.pop_back_val();
    if (!statement)
      continue;
    visit(*statement);
    const size_t firstChild = pending.size();
    for (const Stmt *child : statement->children())
      pending.push_back(child);
    std::reverse(pending.begin() + firstChild, pending.end());
  }
}

std::vector<const Stmt *> statementsOf(const FunctionDecl &definition) {
  std::vector<const Stmt *> statements;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      if (initializer->isWritten())
        statements.push_back(initializer->getInit());
  if (const Stmt *body = definition.getBody())
    statements.push_back(body);
  return statements;
}

unsigned objectParameterCount([[maybe_unused]] const FunctionDecl &function) {
#if LLVM_VERSION_MAJOR >= 18
  return function.hasCXXExplicitFunctionObjectParameter() ? 1 : 0;
#else
  return 0;
#endif
}

const FunctionDecl &patternOf(const FunctionDecl &function) {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern(/*ForDefinition=*/true);
  return pattern ? *pattern : function;
}

std::string functionId(const FunctionDecl &function, const ProjectFiles &files) {
  const FunctionDecl &pattern = *patternOf(function).getCanonicalDecl();
  const bool overloadable = pattern.getASTContext().getLangOpts().CPlusPlus && !pattern.isExternC();
  const bool internal = !pattern.isExternallyVisible() || pattern.isMain();
  // A static function in a header has one id, whether C or C++ includes it.
  const bool inCBlock = pattern.isInExternCContext() && !isa<CXXMethodDecl>(pattern) && internal;
  std::string key = overloadable && !inCBlock ? overloadKey(pattern) : pattern.getNameAsString();
  if (!internal)
    return key;
  const llvm::StringRef path = files.path(pattern.getLocation());
  return (llvm::sys::path::is_absolute(path) ? llvm::sys::path::filename(path) : path).str() + "@" + key;
}

std::string qualifiedName(const NamedDecl &declaration) {
  std::string name = unqualifiedName(declaration);
  for (const DeclContext *scope = declaration.getDeclContext(); scope; scope = scope->getParent()) {
    const auto *named = dyn_cast<NamedDecl>(scope);
    if (!named || scope->isInlineNamespace() || scope->isTransparentContext())
      continue;
    if (const std::string part = unqualifiedName(*named); !part.empty())
      name.insert(0, part + "::");
  }
  return name;
}

std::string signatureOf(const FunctionDecl &function) {
  const PrintingPolicy policy = printingPolicy(function.getASTContext());
  std::string call;
  llvm::raw_string_ostream out(call);
  out << qualifiedName(function) << '(';
  llvm::ListSeparator comma;
  for (const ParmVarDecl *parameter : function.parameters()) {
    out << comma << (parameter->getFunctionScopeIndex() < objectParameterCount(function) ? "this " : "");
    parameter->getOriginalType().print(out, policy, parameter->getName());
  }
  if (function.isVariadic())
    out << comma << "...";
  out << ')' << qualifiersOf(function);
  if (isa<CXXConstructorDecl, CXXDestructorDecl, CXXConversionDecl>(function))
    return call;
  std::string signature;
  llvm::raw_string_ostream whole(signature);
  function.getDeclaredReturnType().print(whole, policy, call);
  return signature;
}

CharSourceRange writtenRange(const Decl &declaration) {
  SourceRange range = declaration.getSourceRange();
  const auto *declarator = dyn_cast<DeclaratorDecl>(&declaration);
  if (declarator && declarator->getNumTemplateParameterLists() > 0)
    range.setBegin(declarator->getOuterLocStart());
  else if (const TemplateDecl *generic = declaration.getDescribedTemplate();
           generic && generic->getBeginLoc().isValid())
    range.setBegin(generic->getBeginLoc());
  return declaration.getASTContext().getSourceManager().getExpansionRange(range);
}

PrintingPolicy printingPolicy(const ASTContext &context) {
  PrintingPolicy policy(context.getLangOpts());
  policy.adjustForCPlusPlus();
  policy.AnonymousTagLocations = false;
  policy.SplitTemplateClosers = false;
  policy.Restrict = false;
  return policy;
}

} // namespace palm
