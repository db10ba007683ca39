#pragma once

#include "api/Types.h"
#include "common/FunctionIds.h"

#include <clang/AST/Mangle.h>

namespace palm {

/// Describes functions as a test would call them. Private methods and static functions are described too, since
/// white-box access may be the only way to them.
class CallableWriter {
public:
  CallableWriter(clang::ASTContext &context, const Names &names, FunctionIds &ids, TypeTable &types)
      : context_(context), names_(names), ids_(ids), types_(types), symbols_(context) {}

  json::Object describe(const clang::FunctionDecl &function);

private:
  llvm::StringRef headerOf(const clang::FunctionDecl &function) const;
  std::string nameOf(const clang::FunctionDecl &function) const;
  std::string templateArguments(const clang::FunctionDecl &function) const;
  std::string wrapperOf(const clang::FunctionDecl &function) const;
  json::Array parameters(const clang::FunctionDecl &function);
  void describeMember(const clang::CXXMethodDecl &method, json::Object &entry);

  clang::ASTContext &context_;
  const Names &names_;
  FunctionIds &ids_;
  TypeTable &types_;
  clang::ASTNameGenerator symbols_;
};

} // namespace palm
