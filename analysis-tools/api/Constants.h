#pragma once

#include "api/Names.h"
#include "common/Json.h"

#include <clang/AST/Expr.h>
#include <clang/Lex/Preprocessor.h>

namespace palm {

struct Constant {
  std::string name;
  llvm::APSInt value;
  llvm::StringRef header;
};

json::Value jsonConstant(const Constant &constant);
json::Value jsonInteger(const llvm::APSInt &value);

/// The value of an integer expression made of literals, enumerators and constants, if it fits in 64 bits.
std::optional<llvm::APSInt> constantValue(const clang::Expr &expression, const clang::ASTContext &context);

/// Whether a statement comes out of `assert` or a macro named like it.
bool isAssertion(const clang::Stmt &statement, const clang::ASTContext &context);

/// As `forEachStatement`, but passes over assertions, and goes into default arguments and member initialisers.
void forEachOutsideAssertions(const clang::Stmt *root, const clang::ASTContext &context,
                              llvm::function_ref<void(const clang::Stmt &)> visit);

/// Finds the names that a test could use for the integers in the project's code.
class ConstantFinder {
public:
  ConstantFinder(clang::Preprocessor &preprocessor, clang::ASTContext &context, const Names &names)
      : preprocessor_(preprocessor), context_(context), names_(names) {}

  /// The enumerator, constant or macro from a project header that an expression consists of.
  std::optional<Constant> named(const clang::Expr &expression) const;
  Constant describe(const clang::EnumConstantDecl &enumerator) const;

private:
  std::optional<Constant> macro(const clang::Expr &expression) const;

  clang::Preprocessor &preprocessor_;
  clang::ASTContext &context_;
  const Names &names_;
};

} // namespace palm
