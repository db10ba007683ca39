#pragma once

#include "brinfo/Cover.h"

#include <clang/AST/Decl.h>

namespace palm::brinfo {

struct Condition {
  const Decision *decision;
  std::vector<std::string> lastDefinitions;
  /// The parameters in it that still have the value that the caller gave.
  std::vector<std::string> inputs;
};

struct Mock {
  const clang::FunctionDecl *callee;
  int calls;
  /// Which call it is, from 1, and the index of the condition that it decides.
  std::vector<std::pair<int, unsigned>> effects;
};

struct Chain {
  const Path *path;
  /// Indices into `Chains::conditions`.
  std::vector<unsigned> conditions = {};
  llvm::StringRef ending = {};
  std::string result = {};
  std::vector<Mock> mocks = {};
  std::vector<unsigned> lines = {};
  bool inCatch = false;
};

/// Chains share most of their conditions, so each condition is stored once.
struct Chains {
  std::vector<Condition> conditions;
  std::vector<Chain> chains;
};

/// One function, lambda or method of a local class. The chains point into the graph and the cover.
struct Analysis {
  const clang::FunctionDecl &function;
  const Graph &graph;
  const Cover &cover;
  const Chains &chains;
};

/// Hands over the function's analysis and then those of the functions inside it.
/// One for which Clang builds no graph has an empty graph and no chains.
void analyse(const clang::FunctionDecl &function, llvm::function_ref<void(const Analysis &)> receive);

} // namespace palm::brinfo
