#pragma once

#include "brinfo/ValueSet.h"

#include <string>
#include <vector>

namespace clang {
class Expr;
class Stmt;
class ValueDecl;
} // namespace clang

namespace palm::brinfo {

using NodeId = int;
using EdgeId = int;
using TermId = int;
constexpr int none = -1;

/// A quantity that paths can learn about: a variable, an expression with no side effect, or the order of two.
struct Term {
  /// What it can be when nothing is known.
  ValueSet range;
  bool readsMemory = false;
  /// The terms that read this one, if it is a variable.
  llvm::SmallVector<TermId, 2> readers = {};
  /// The terms that are copied into this one somewhere.
  llvm::SmallVector<TermId, 2> sources = {};
};

/// Holds where the term has one of the values. Without a term it says nothing, and may always hold.
struct Test {
  TermId term = none;
  ValueSet values;

  Test negated() const { return {term, values.complement()}; }
};

/// Gives a term a constant, the value of `source`, or else an unknown value. Without a term, it may change any memory.
struct Write {
  TermId term = none;
  std::optional<int64_t> constant = std::nullopt;
  TermId source = none;
};

/// A condition as people read it.
struct Decision {
  std::string text;
  bool value;
  unsigned line;
  /// Where its variables and calls are found. May be null.
  const clang::Expr *expression;
};

/// A statement that a chain's description may mention: a call, a way out, or one that defines a variable or field.
struct Event {
  const clang::Stmt *statement;
  const clang::ValueDecl *defines = nullptr;
};

struct Edge {
  NodeId from;
  NodeId to;
  Test test = {};
  std::optional<Write> write = std::nullopt;
  /// Indices into `Graph::decisions`.
  llvm::SmallVector<int, 1> decisions = {};
  /// For an arm of `?:`, the operator and the operand that it picks.
  std::pair<const clang::Expr *, const clang::Expr *> choice = {};
  /// The cover must take it.
  bool isGoal = false;
  bool throws = false;
  bool catches = false;
};

struct Node {
  llvm::SmallVector<Write, 2> writes;
  llvm::SmallVector<Event, 2> events;
  llvm::SmallVector<unsigned, 4> lines;
  llvm::SmallVector<EdgeId, 2> out;
  llvm::SmallVector<EdgeId, 2> in;
};

/// Clang's control-flow graph, with an edge for each exception that is caught and each outcome of `&&` and `||`.
struct Graph {
  static constexpr NodeId returned = 0;
  static constexpr NodeId thrown = 1;
  /// After a call that does not return.
  static constexpr NodeId stopped = 2;
  static constexpr NodeId entry = 3;
  /// Every `return` writes it.
  static constexpr TermId result = 0;

  static bool isExit(NodeId node) { return node < entry; }

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Term> terms;
  std::vector<Decision> decisions;
};

} // namespace palm::brinfo
