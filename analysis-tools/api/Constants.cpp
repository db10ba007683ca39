#include "api/Constants.h"

#include "common/Json.h"

#include <llvm/Support/Path.h>

using namespace clang;

namespace palm {
namespace {

// Spares the evaluator the great majority of expressions, which mention a variable near their top.
bool looksConstant(const Expr &expression, int depth = 0) {
  constexpr int maxDepth = 32;
  const Expr *bare = expression.IgnoreParenCasts();
  if (isa<IntegerLiteral, CharacterLiteral, UnaryExprOrTypeTraitExpr>(bare))
    return true;
  if (const auto *reference = dyn_cast<DeclRefExpr>(bare))
    return isa<EnumConstantDecl>(reference->getDecl()) ||
           (!isa<ParmVarDecl>(reference->getDecl()) && reference->getType().isConstQualified());
  if (const auto *call = dyn_cast<CallExpr>(bare))
    return call->getNumArgs() == 0 && call->getDirectCallee() && call->getDirectCallee()->isConstexpr();
  return depth < maxDepth && isa<UnaryOperator, BinaryOperator, ConditionalOperator>(bare) &&
         llvm::all_of(bare->children(), [&](const Stmt *part) { return looksConstant(*cast<Expr>(part), depth + 1); });
}

// `EOF` and the error numbers, whose values differ between systems.
bool isStandardCode(llvm::StringRef name, SourceLocation definition, const SourceManager &sources) {
  return sources.isInSystemHeader(definition) && name.starts_with("E") &&
         (name == "EOF" || llvm::sys::path::filename(sources.getFilename(definition)).starts_with("errno"));
}

} // namespace

json::Value jsonInteger(const llvm::APSInt &value) {
  return value.isSigned() ? json::Value(value.getSExtValue()) : json::Value(value.getZExtValue());
}

json::Value jsonConstant(const Constant &constant) {
  return json::Object{{"name", constant.name},
                      {"value", jsonInteger(constant.value)},
                      {"header", constant.header.empty() ? json::Value(nullptr) : constant.header}};
}

std::optional<llvm::APSInt> constantValue(const Expr &expression, const ASTContext &context) {
  Expr::EvalResult result;
  if (expression.getType().isNull() || expression.isInstantiationDependent() || expression.containsErrors() ||
      !expression.getType()->isIntegralOrEnumerationType() || !looksConstant(expression) ||
      !expression.EvaluateAsInt(result, context) || result.Val.getInt().getBitWidth() > 64)
    return std::nullopt;
  return result.Val.getInt();
}

bool isAssertion(const Stmt &statement, const ASTContext &context) {
  if (!isa<ParenExpr, ConditionalOperator, IfStmt, DoStmt, CompoundStmt, StmtExpr>(statement))
    return false;
  const SourceManager &sources = context.getSourceManager();
  for (SourceLocation at = statement.getBeginLoc(); at.isMacroID(); at = sources.getImmediateMacroCallerLoc(at)) {
    if (!sources.isMacroBodyExpansion(at))
      continue;
    const llvm::StringRef name = Lexer::getImmediateMacroName(at, sources, context.getLangOpts());
    // A test framework's ASSERT_EQ and its like hold the very calls that show how the project is used.
    if (name.ends_with_insensitive("assert") && !name.starts_with_insensitive("test"))
      return true;
  }
  return false;
}

void forEachOutsideAssertions(const Stmt *root, const ASTContext &context,
                              llvm::function_ref<void(const Stmt &)> visit) {
  llvm::SmallVector<const Stmt *, 64> pending{root};
  while (!pending.empty()) {
    const Stmt *statement = pending.pop_back_val();
    if (!statement || isAssertion(*statement, context))
      continue;
    visit(*statement);
    const size_t firstChild = pending.size();
    for (const Stmt *child : statement->children())
      pending.push_back(child);
    std::reverse(pending.begin() + firstChild, pending.end());
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement))
      pending.push_back(argument->getExpr());
    else if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(statement))
      pending.push_back(initializer->getField()->getInClassInitializer());
  }
}

Constant ConstantFinder::describe(const EnumConstantDecl &enumerator) const {
  return {names_.scopeOf(enumerator) + enumerator.getNameAsString(), enumerator.getInitVal().extOrTrunc(64),
          names_.headerOf(enumerator)};
}

std::optional<Constant> ConstantFinder::macro(const Expr &expression) const {
  if (!expression.getBeginLoc().isMacroID())
    return std::nullopt;
  const llvm::StringRef text = Lexer::getSourceText(CharSourceRange::getTokenRange(expression.getSourceRange()),
                                                    context_.getSourceManager(), context_.getLangOpts());
  if (!isValidAsciiIdentifier(text) || text == "true" || text == "false")
    return std::nullopt;
  const MacroInfo *definition = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(text));
  const llvm::StringRef header = definition ? names_.headerAt(definition->getDefinitionLoc()) : "";
  const bool isKnown = !header.empty() || (definition && isStandardCode(text, definition->getDefinitionLoc(),
                                                                        context_.getSourceManager()));
  const auto value = isKnown ? constantValue(expression, context_) : std::nullopt;
  return value ? std::optional(Constant{text.str(), *value, header}) : std::nullopt;
}

std::optional<Constant> ConstantFinder::named(const Expr &expression) const {
  const Expr *bare = expression.IgnoreImplicit();
  for (;;) {
    if (auto constant = macro(*bare))
      return constant;
    if (const auto *group = dyn_cast<ParenExpr>(bare))
      bare = group->getSubExpr()->IgnoreImplicit();
    else if (const auto *conversion = dyn_cast<ExplicitCastExpr>(bare))
      bare = conversion->getSubExpr()->IgnoreImplicit();
    else
      break;
  }
  if (const auto *sign = dyn_cast<UnaryOperator>(bare); sign && sign->getOpcode() == UO_Minus) {
    const auto code = macro(*sign->getSubExpr()->IgnoreImplicit());
    return code && code->header.empty() ? std::optional(Constant{"-" + code->name, -code->value, ""}) : std::nullopt;
  }
  const auto *reference = dyn_cast<DeclRefExpr>(bare);
  const ValueDecl *declaration = reference ? reference->getDecl() : nullptr;
  const auto value = declaration ? constantValue(*bare, context_) : std::nullopt;
  if (!value || names_.headerOf(*declaration).empty() || declaration->isTemplated() || !names_.isNameable(*declaration))
    return std::nullopt;
  return Constant{names_.scopeOf(*declaration) + declaration->getNameAsString(), *value, names_.headerOf(*declaration)};
}

} // namespace palm
