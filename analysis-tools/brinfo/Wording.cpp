#include "brinfo/Wording.h"

#include "brinfo/Survey.h"
#include "common/Functions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace palm::brinfo {
namespace {

// An expression can hold a whole lambda or table.
constexpr size_t longestText = 400;

std::string oneLine(llvm::StringRef text) {
  std::string line;
  while (!text.empty() && line.size() <= longestText) {
    const auto [first, rest] = text.split('\n');
    const llvm::StringRef part = first.trim().rtrim('\\').rtrim();
    if (!line.empty() && !part.empty())
      line += ' ';
    line += part;
    text = rest;
  }
  return line.size() > longestText ? line.substr(0, longestText) + "..." : line;
}

const Expr *negatedOperand(const Expr &expression) {
  if (const auto *unary = dyn_cast<UnaryOperator>(&expression))
    return unary->getOpcode() == UO_LNot ? unary->getSubExpr() : nullptr;
  const auto *call = dyn_cast<CXXOperatorCallExpr>(&expression);
  return call && call->getOperator() == OO_Exclaim ? call->getArg(0) : nullptr;
}

std::pair<const Expr *, const Expr *> unequalOperands(const Expr &expression) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&expression); binary && binary->getOpcode() == BO_NE)
    return {binary->getLHS(), binary->getRHS()};
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(&expression); call && call->getOperator() == OO_ExclaimEqual)
    return {call->getArg(0), call->getArg(1)};
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&expression);
      rewritten && rewritten->getOperator() == BO_NE)
    return {rewritten->getLHS(), rewritten->getRHS()};
  return {};
}

// What parentheses, a hint or a cast to bool hold.
const Expr *wrappedCondition(const Expr &expression) {
  if (const auto *parentheses = dyn_cast<ParenExpr>(&expression))
    return parentheses->getSubExpr();
  if (const auto *conversion = dyn_cast<ExplicitCastExpr>(&expression))
    return conversion->getType()->isBooleanType() ? conversion->getSubExprAsWritten() : nullptr;
  return hintedValue(expression);
}

} // namespace

Wording::Wording(const ASTContext &context) : context_(context), policy_(printingPolicy(context)) {}

std::string Wording::of(const Stmt &statement) const {
  const llvm::StringRef text = written(statement.getSourceRange());
  if (!text.empty() && !(text.contains('\n') && text.contains("//")))
    return oneLine(text);
  std::string expanded;
  llvm::raw_string_ostream out(expanded);
  statement.printPretty(out, nullptr, policy_);
  return oneLine(expanded);
}

std::string Wording::definitionOf(const VarDecl &variable) const {
  if (variable.getInitStyle() != VarDecl::CInit || isa<DecompositionDecl>(variable))
    if (const llvm::StringRef text = written(variable.getSourceRange()); !text.empty())
      return oneLine(text);
  return variable.getNameAsString() + " = " + of(*variable.getInit());
}

std::string Wording::equality(const Expr &left, const Expr &right) const {
  const Expr *core = left.IgnoreImplicit();
  const auto *binary = dyn_cast<BinaryOperator>(core);
  const bool bindsLoosely = isa<AbstractConditionalOperator>(core) || (binary && binary->getOpcode() >= BO_And);
  return (bindsLoosely ? "(" + of(left) + ")" : of(left)) + " == " + of(right);
}

std::pair<std::string, bool> Wording::normalised(const Expr &condition) const {
  bool flipped = false;
  const Expr *core = condition.IgnoreImplicitAsWritten();
  while (!isWholeMacro(*core)) {
    if (const auto [left, right] = unequalOperands(*core); left)
      return {equality(*left, *right), !flipped};
    const Expr *inner = negatedOperand(*core);
    if (inner)
      flipped = !flipped;
    else if (!(inner = wrappedCondition(*core)))
      break;
    core = inner->IgnoreImplicitAsWritten();
  }
  return {of(*core), flipped};
}

llvm::StringRef Wording::written(SourceRange range) const {
  return Lexer::getSourceText(CharSourceRange::getTokenRange(range), context_.getSourceManager(),
                              context_.getLangOpts());
}

// `IS_DIGIT(c)` says more than what it expands to.
bool Wording::isWholeMacro(const Expr &expression) const {
  const SourceManager &sources = context_.getSourceManager();
  const SourceRange range = expression.getSourceRange();
  return sources.isMacroBodyExpansion(range.getBegin()) && sources.isMacroBodyExpansion(range.getEnd()) &&
         sources.getFileLoc(range.getBegin()) == sources.getFileLoc(range.getEnd()) && !written(range).empty();
}

} // namespace palm::brinfo
