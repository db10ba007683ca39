#pragma once

#include "common/ProjectFiles.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

#include <optional>
#include <string>

namespace palm {

/// `Written` keeps the typedefs that a test can name. `Canonical` drops them all.
enum class Spelling { Written, Canonical };

/// Writes names and types as a C++ test at global scope must, for C units too.
class Names {
public:
  Names(clang::ASTContext &context, const ProjectFiles &files);

  /// The project header to include for what stands at a location. Empty in a source file and outside the project.
  llvm::StringRef headerAt(clang::SourceLocation location) const;
  /// The first project header that declares it, or nothing.
  llvm::StringRef headerOf(const clang::Decl &declaration) const;

  /// Whether it is public, has a name, and lies in scopes and uses template arguments that are too.
  bool isNameable(const clang::NamedDecl &declaration) const;
  bool isNameable(clang::QualType type) const;
  bool isNameable(llvm::ArrayRef<clang::TemplateArgument> arguments) const;

  /// The scopes around a declaration, ending in `::` unless there are none.
  std::string scopeOf(const clang::Decl &declaration, Spelling spelling = Spelling::Canonical) const;
  /// A type, or with `declarator` the declaration of that name.
  std::string print(clang::QualType type, Spelling spelling, std::string declarator = "") const;
  std::string print(const clang::TagDecl &tag, Spelling spelling = Spelling::Canonical) const;
  /// `<int, 4>`, without the trailing arguments that are the template's defaults.
  std::string print(llvm::ArrayRef<clang::TemplateArgument> arguments, const clang::TemplateParameterList &parameters,
                    Spelling spelling) const;

  /// `wchar_t` and its like, which C defines as typedefs; otherwise empty.
  static llvm::StringRef wideCharacterName(clang::QualType type);
  bool isFile(const clang::TagDecl &tag) const;
  bool isVariableArgumentList(clang::QualType type) const;

private:
  const clang::DeclContext *parentOf(const clang::Decl &declaration) const;
  bool isVisible(const clang::Decl &declaration) const;
  bool keepsTypedef(const clang::NamedDecl &alias) const;
  bool needsKeyword(const clang::TagDecl &tag, Spelling spelling) const;
  std::string bareName(const clang::TagDecl &tag, Spelling spelling) const;
  std::optional<std::string> sugaredName(const clang::Type &type) const;
  std::string print(const clang::TemplateArgument &argument, Spelling spelling) const;
  std::string printFunction(const clang::FunctionType &function, Spelling spelling, std::string declarator) const;

  clang::ASTContext &context_;
  const ProjectFiles &files_;
  clang::PrintingPolicy policy_;
};

/// The class or enumeration type that a declaration introduces.
clang::QualType typeOf(const clang::TagDecl &tag);

} // namespace palm
