#pragma once

#include <clang/AST/DeclBase.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <string>

namespace palm {

/// Real paths of the project and of its build folder, which may be empty.
struct ProjectFolders {
  std::string root;
  std::string build;
};

/// Tells the project's files from all others. A location inside a macro counts where the macro is expanded.
class ProjectFiles {
public:
  ProjectFiles(ProjectFolders folders, const clang::SourceManager &sources);

  /// Relative to the root; absolute for a generated file outside it; empty for a file that is not the project's.
  llvm::StringRef path(clang::FileID file) const;
  llvm::StringRef path(clang::SourceLocation location) const;
  std::string path(clang::FileEntryRef file) const;

  bool contains(clang::SourceLocation location) const { return !path(location).empty(); }
  bool contains(const clang::Decl &declaration) const { return contains(declaration.getLocation()); }

  /// The line in the file itself, whatever `#line` says.
  unsigned line(clang::SourceLocation location) const { return sources_.getExpansionLineNumber(location); }

  std::string realPath(clang::FileEntryRef file) const;
  const std::string &root() const { return folders_.root; }

private:
  ProjectFolders folders_;
  const clang::SourceManager &sources_;
  mutable llvm::BumpPtrAllocator storage_;
  mutable llvm::DenseMap<clang::FileID, llvm::StringRef> paths_;
  mutable llvm::StringMap<std::string> realPaths_;
};

} // namespace palm
