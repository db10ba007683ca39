#pragma once

#include "common/Json.h"
#include "common/ProjectFiles.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace palm::mutants {

/// Byte offsets in one file. `end` is one past the last byte.
struct Span {
  unsigned begin = 0;
  unsigned end = 0;
};

/// A use of a macro whose arguments must keep their text. An assertion may not be touched as a whole either.
struct ClosedMacro {
  Span span;
  bool assertion = false;
};
using ClosedMacros = std::map<clang::FileID, std::vector<ClosedMacro>>;

/// A place where a fault can be seeded. What the faults are is decided in bot/palm/mutants/operators.py.
struct Site {
  Site(const char *kind, clang::SourceRange range, std::vector<clang::SourceRange> parts = {}, std::string value = "")
      : kind(kind), range(range), parts(std::move(parts)), value(std::move(value)) {}

  Site &with(const char *trait, bool holds = true) {
    if (holds)
      traits.push_back(trait);
    return *this;
  }

  const char *kind;
  clang::SourceRange range;
  /// Operands, operators and names inside `range`, in source order.
  std::vector<clang::SourceRange> parts;
  std::string value;
  std::vector<const char *> traits;
};

/// Collects one function's sites, and turns away those that are not written out in its file.
class Sites {
public:
  Sites(const clang::FunctionDecl &function, const ClosedMacros &macros);

  /// Whether the site was accepted.
  bool add(const Site &site);
  /// Empty if the node is only a part of some macro's body.
  llvm::StringRef text(const clang::Stmt *node) const;
  const clang::ASTContext &context() const { return context_; }
  json::Array take() { return std::move(found_); }

private:
  std::optional<Span> spanOf(clang::SourceRange range) const;
  bool isClosed(Span span) const;

  const clang::ASTContext &context_;
  clang::FileID file_;
  std::vector<ClosedMacro> macros_;
  std::set<std::tuple<std::string, unsigned, unsigned>> seen_;
  json::Array found_;
};

/// The nodes around the one in hand, outermost first.
using Ancestors = llvm::ArrayRef<const clang::Stmt *>;

/// Adds the sites of one expression without those of its operands, and says whether these may be mutated.
bool addExpressionSites(const clang::Expr &expression, Ancestors ancestors, Sites &sites);

/// Adds the negation of an expression that is tested for truth.
void addConditionSite(const clang::Expr *condition, Sites &sites);

/// Adds all the sites of a definition.
void addFunctionSites(const clang::FunctionDecl &function, Sites &sites);

/// Whether an expression's value is fixed when it is compiled, or may be once its template is instantiated.
bool isConstant(const clang::Expr &expression, const clang::ASTContext &context);

/// The unqualified name of what is called, as far as it is known before instantiation.
std::string calleeName(const clang::CallExpr &call);

} // namespace palm::mutants
