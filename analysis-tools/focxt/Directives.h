#pragma once

#include "common/ProjectFiles.h"

#include <clang/Lex/Preprocessor.h>

#include <map>
#include <vector>

namespace palm::focxt {

struct MacroUse {
  /// Of the outermost expansion, in its file.
  unsigned offset;
  const clang::IdentifierInfo *name;
  const clang::MacroInfo *macro;
};

/// What the preprocessor did in the project's files.
struct Directives {
  void listenTo(clang::Preprocessor &preprocessor, const ProjectFiles &files);

  /// The project's macros that are expanded there, directly or by other macros.
  llvm::ArrayRef<MacroUse> macrosIn(clang::CharSourceRange range, const clang::SourceManager &sources) const;

  /// By offset.
  llvm::DenseMap<clang::FileID, std::vector<MacroUse>> uses;
  /// The `#include` lines that are in force, by the path of their file.
  std::map<std::string, std::vector<std::string>> includes;
};

} // namespace palm::focxt
