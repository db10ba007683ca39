#pragma once

#include <clang/AST/Expr.h>

#include <string>

namespace palm::brinfo {

/// Puts code into one line of text: as it is written where a file has it, and expanded where only a macro does.
class Wording {
public:
  explicit Wording(const clang::ASTContext &context);

  std::string of(const clang::Stmt &statement) const;
  std::string of(clang::QualType type) const { return type.getAsString(policy_); }

  /// `name = initialiser`, also for one variable of several in a declaration.
  std::string definitionOf(const clang::VarDecl &variable) const;

  /// `left == right`, with the parentheses that `==` needs.
  std::string equality(const clang::Expr &left, const clang::Expr &right) const;

  /// The condition without `!` and `!=`, and whether that turned it into its opposite.
  std::pair<std::string, bool> normalised(const clang::Expr &condition) const;

private:
  llvm::StringRef written(clang::SourceRange range) const;
  bool isWholeMacro(const clang::Expr &expression) const;

  const clang::ASTContext &context_;
  clang::PrintingPolicy policy_;
};

} // namespace palm::brinfo
