#pragma once

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

namespace palm::brinfo {

/// What the syntax of a function shows and its control-flow graph does not.
struct Survey {
  explicit Survey(const clang::FunctionDecl &function);

  /// A local scalar that only this function's own assignments can change.
  bool isPrivate(const clang::VarDecl &variable) const;

  const clang::FunctionDecl &function;
  llvm::DenseSet<const clang::VarDecl *> escaped;
  /// Code may run that the graph does not show, such as a destructor.
  bool hasHiddenCalls = false;
  /// It calls `setjmp` or the like.
  bool resumes = false;
  /// Branching statements inside operands, which compilers may evaluate in another order than the graph's.
  llvm::DenseSet<const clang::Stmt *> unordered;
  /// For everything in the body of a `try`, the innermost one.
  llvm::DenseMap<const clang::Stmt *, const clang::CXXTryStmt *> enclosingTry;
  /// Range-based loops of a template, whose hidden parts do not exist yet.
  std::vector<const clang::CXXForRangeStmt *> dependentLoops;
  /// Its lambdas and the methods of its local classes, but not theirs.
  std::vector<const clang::FunctionDecl *> nested;
};

/// The left side of a built-in assignment, or the operand of `++` or `--`; otherwise null.
const clang::Expr *writtenOperand(const clang::Stmt &statement);

/// The variable that an expression names; otherwise null.
const clang::VarDecl *namedVariable(const clang::Expr &expression);

/// A built-in `&&` or `||`; otherwise null.
const clang::BinaryOperator *asLogical(const clang::Stmt *statement);

/// The first argument of `__builtin_expect`; otherwise null.
const clang::Expr *hintedValue(const clang::Stmt &statement);

} // namespace palm::brinfo
