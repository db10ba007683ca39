#include "common/ProjectFiles.h"

#include <clang/Basic/FileManager.h>
#include <llvm/Support/FileSystem.h>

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

std::string ProjectFiles::realPath(clang::FileEntryRef file) const {
  llvm::SmallString<256> absolute(file.getName());
  sources_.getFileManager().makeAbsolutePath(absolute);
  llvm::SmallString<256> real;
  return std::string(llvm::sys::fs::real_path(absolute, real) ? absolute : real);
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
