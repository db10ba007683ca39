#include "common/ProjectFiles.h"

#include <clang/Basic/FileManager.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace palm {
namespace {

bool removeFolder(llvm::StringRef &path, llvm::StringRef folder) {
  llvm::StringRef rest = path;
  if (folder.empty() || !rest.consume_front(folder.rtrim('/')) || !rest.consume_front("/"))
    return false;
  path = rest;
  return true;
}

} // namespace

ProjectFiles::ProjectFiles(ProjectFolders folders, const clang::SourceManager &sources)
    : folders_(std::move(folders)), sources_(sources) {}

// Resolving a path takes a system call for each of its parts, so each folder and each file is resolved only once.
std::string ProjectFiles::realPath(clang::FileEntryRef file) const {
  const auto [known, isNew] = realPaths_.try_emplace(file.getName());
  if (isNew) {
    llvm::SmallString<256> path = sources_.getFileManager().getCanonicalName(file.getDir());
    llvm::sys::path::append(path, llvm::sys::path::filename(file.getName()));
    llvm::SmallString<256> target;
    const bool isLink = llvm::sys::fs::is_symlink_file(path) && !llvm::sys::fs::real_path(path, target);
    known->second = std::string(isLink ? target : path);
  }
  return known->second;
}

std::string ProjectFiles::path(clang::FileEntryRef file) const {
  const std::string real = realPath(file);
  llvm::StringRef rest = real;
  if (removeFolder(rest, folders_.root))
    return rest.str();
  return removeFolder(rest, folders_.build) ? real : "";
}

llvm::StringRef ProjectFiles::path(clang::FileID file) const {
  auto [known, isNew] = paths_.try_emplace(file);
  if (isNew)
    if (const auto entry = sources_.getFileEntryRefForID(file))
      known->second = llvm::StringRef(path(*entry)).copy(storage_);
  return known->second;
}

llvm::StringRef ProjectFiles::path(clang::SourceLocation location) const {
  if (location.isInvalid())
    return {};
  return path(sources_.getFileID(sources_.getExpansionLoc(location)));
}

} // namespace palm
