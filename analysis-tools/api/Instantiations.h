#pragma once

#include "api/Names.h"

#include <clang/Sema/Sema.h>

#include <vector>

namespace palm {

/// `plain` says that palm chose the template arguments, because the unit uses none that a test could name.
template <typename Declaration> struct Instance {
  Declaration *declaration;
  bool plain;
};

/// Whether it lies in a namespace such as `detail`. Templates there get no plain instantiation: they are most of a
/// library's templates, and tests enter them through the public ones.
bool isInternal(const clang::Decl &declaration);

/// Turns templates into classes and functions that a test can use.
class Instantiator {
public:
  Instantiator(clang::Sema &sema, const Names &names) : sema_(sema), context_(sema.getASTContext()), names_(names) {}

  std::vector<Instance<clang::CXXRecordDecl>> instancesOf(clang::ClassTemplateDecl &generic);
  std::vector<Instance<clang::FunctionDecl>> instancesOf(clang::FunctionTemplateDecl &generic);

  /// Instantiates the body, if there is one to instantiate, and says whether that went without an error.
  bool define(clang::FunctionDecl &function);

private:
  clang::QualType vectorOfInt(clang::SourceLocation location);
  std::vector<clang::QualType> plainTypes(const clang::NamedDecl &parameter);
  std::optional<clang::TemplateArgumentListInfo> plainArguments(const clang::TemplateDecl &generic, size_t attempt);

  clang::Sema &sema_;
  clang::ASTContext &context_;
  const Names &names_;
};

} // namespace palm
