#pragma once

#include "api/Names.h"
#include "common/Json.h"

#include <clang/AST/TypeOrdering.h>
#include <llvm/ADT/SetVector.h>

namespace palm {

/// Describes each type once. Everything else refers to it by its place, and a type's parts come before it.
class TypeTable {
public:
  TypeTable(clang::ASTContext &context, const Names &names) : context_(context), names_(names) {}

  size_t add(clang::QualType type);
  json::Array take() { return std::move(types_); }

  /// Asks for a class or enumeration to be described. `add` does so for those that it meets.
  void mention(const clang::TagDecl &tag) { tags_.insert(tag.getCanonicalDecl()); }
  const llvm::SetVector<const clang::TagDecl *> &mentioned() const { return tags_; }

private:
  void describe(clang::QualType type, json::Object &entry);
  void describeNumber(clang::QualType type, json::Object &entry);
  void describeSpecialisation(clang::QualType type, json::Object &entry);

  clang::ASTContext &context_;
  const Names &names_;
  json::Array types_;
  llvm::DenseMap<clang::QualType, size_t> places_;
  llvm::SetVector<const clang::TagDecl *> tags_;
};

} // namespace palm
