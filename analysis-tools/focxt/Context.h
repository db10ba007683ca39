#pragma once

#include "common/Section.h"
#include "focxt/Directives.h"
#include "focxt/Excerpts.h"

namespace palm::focxt {

struct Piece {
  /// `class`, `struct`, `union`, `enum`, `alias`, `global`, `macro` or `function`.
  llvm::StringRef kind;
  std::string name;
  std::string space;
  std::string path;
  unsigned line;
  Excerpt excerpt;
  /// For a function.
  std::string id;
};

struct RankedPiece {
  unsigned piece;
  unsigned distance;
  /// It makes or releases a value that the function takes.
  bool isFactory;
};

struct FunctionContext {
  /// The function itself.
  unsigned piece;
  std::string signature;
  std::string owner;
  std::string declaredIn;
  /// For a test that a macro defines, the macro's use: `TEST(Box, Grows)`.
  std::string testHeading;
  std::vector<std::string> templateParameters;
  std::vector<std::string> specialisations;
  std::vector<RankedPiece> ranking;
};

struct Example {
  bool isTest;
  std::string path;
  unsigned line;
  std::string text;
};

/// Owns its text, so it outlives the unit.
struct UnitContext {
  std::vector<Piece> pieces;
  std::vector<FunctionContext> functions;
  std::map<std::string, std::vector<std::string>> includes;
  /// The best few calls of each function of the project, by its id.
  std::map<std::string, std::vector<Example>> examples;
};

/// The base of palm-scan's section and of the tool's.
class ContextCollector : public Section {
public:
  void prepare(clang::CompilerInstance &compiler, const ProjectFiles &files) override {
    directives_.listenTo(compiler.getPreprocessor(), files);
  }

protected:
  UnitContext collect(const ParsedUnit &unit);

private:
  Directives directives_;
};

} // namespace palm::focxt
