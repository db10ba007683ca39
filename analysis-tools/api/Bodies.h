#pragma once

#include "api/Constants.h"
#include "api/ValueFlow.h"
#include "common/FunctionIds.h"

#include <llvm/ADT/SetVector.h>

namespace palm {

/// Collects callees and literals for each function id, over a template and its instantiations.
class Bodies {
public:
  Bodies(clang::ASTContext &context, const Names &names, FunctionIds &ids, ValueFlow &flow)
      : context_(context), names_(names), ids_(ids), flow_(flow) {}

  /// Reads a definition, and those of the project's functions that it leads to.
  void read(const clang::FunctionDecl &function);
  json::Array take();

private:
  struct Body {
    std::set<std::string> callees;
    std::set<std::string> thrown;
    std::vector<llvm::APSInt> integers;
    std::set<double> reals;
    std::set<std::string> strings;
    bool touchesHardware = false;
    std::set<const clang::Decl *> followed;
  };

  void readDefinition(const clang::FunctionDecl &definition);
  void readStatements(const clang::Stmt *root, Body &body);
  void readLiteral(const clang::Expr &expression, Body &body);
  void readReferences(const clang::Stmt &statement, Body &body);
  void use(const clang::Decl *declaration, Body &body);
  void useThroughLibrary(const clang::FunctionDecl &callee, Body &body);
  void destroy(clang::QualType type, Body &body);

  clang::ASTContext &context_;
  const Names &names_;
  FunctionIds &ids_;
  ValueFlow &flow_;
  llvm::SetVector<const clang::FunctionDecl *> definitions_;
  size_t definitionsRead_ = 0;
  std::map<std::string, Body> bodies_;
};

} // namespace palm
