#pragma once

#include "brinfo/Graph.h"
#include "brinfo/Survey.h"

#include <map>

namespace palm::brinfo {

/// Turns expressions into tests and writes. Whatever it is unsure of gets no term, and so contradicts nothing.
class Terms {
public:
  Terms(const Survey &survey, std::vector<Term> &table);

  /// Holds exactly where the condition is true.
  Test truthOf(const clang::Expr &condition);

  /// `none` if it has side effects, or is neither an integer nor a pointer.
  TermId termOf(const clang::Expr &expression);

  /// The value that an `&&` or `||` last had.
  TermId outcomeOf(const clang::BinaryOperator &logical);

  bool isOutcome(TermId term) const { return outcomes_.contains(term); }
  bool isConstant(TermId term) const { return term != none && table_[term].range.single(); }
  std::optional<int64_t> constantOf(const clang::Expr &expression) const;

  /// What one element of the control-flow graph changes.
  std::optional<Write> writeOf(const clang::Stmt &element);

private:
  using Key = llvm::SmallVector<uint64_t, 16>;

  struct Shape {
    Key key;
    llvm::SmallVector<const clang::VarDecl *, 4> variables;
    bool readsMemory = false;
  };

  const clang::Expr &stripped(const clang::Expr &expression) const;
  bool keepsValue(const clang::CastExpr &conversion) const;
  ValueSet rangeOf(clang::QualType type) const;
  bool describe(const clang::Expr &expression, Shape &shape) const;
  Test truthOfComparison(const clang::BinaryOperator &comparison);
  Test truthOfRelation(const clang::BinaryOperator &comparison);
  TermId intern(const Shape &shape, const ValueSet &range);
  TermId termOf(const clang::VarDecl &variable);
  Write assignment(TermId term, const clang::Expr *value);

  const Survey &survey_;
  const clang::ASTContext &context_;
  std::vector<Term> &table_;
  std::map<Key, TermId> ids_;
  llvm::DenseSet<TermId> outcomes_;
};

} // namespace palm::brinfo
