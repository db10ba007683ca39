#pragma once

#include "api/Constants.h"
#include "common/FunctionIds.h"

#include <map>
#include <set>

namespace palm {

/// What the code does with each slot: a parameter (`id#0`), a result (`id#result`), a local (`id#$name`) or a field
/// (`.Class::name`). The reader joins the slots of all units and follows the links between them.
class ValueFlow {
public:
  ValueFlow(clang::ASTContext &context, const ConstantFinder &constants, FunctionIds &ids)
      : context_(context), constants_(constants), ids_(ids) {}

  void read(const clang::FunctionDecl &definition);
  json::Map take();

private:
  struct Slot {
    bool nullChecked = false;
    bool identityChecked = false;
    bool rangeChecked = false;
    bool indexed = false;
    bool flagSet = false;
    std::map<std::string, Constant> compared;
    std::map<std::string, Constant> assigned;
    std::set<std::string> copiedTo;
    std::set<std::string> copiedFrom;
  };

  std::string slotOf(const clang::ValueDecl &declaration);
  std::string slotOf(const clang::Expr *expression);
  void mark(const clang::Expr *expression, bool Slot::*fact);
  void readStatement(const clang::Stmt &statement);
  void readOperator(const clang::BinaryOperator &operation);
  void readCall(const clang::CallExpr &call);
  void readArguments(const clang::FunctionDecl &callee, llvm::ArrayRef<const clang::Expr *> arguments);
  void readComparison(const clang::Expr *subject, const clang::Expr &other, bool isMask);
  void readAssignment(const std::string &target, const clang::Expr *value);

  clang::ASTContext &context_;
  const ConstantFinder &constants_;
  FunctionIds &ids_;
  const clang::FunctionDecl *function_ = nullptr;
  std::set<const clang::Stmt *> lambdaReturns_;
  std::map<std::string, Slot> slots_;
};

} // namespace palm
