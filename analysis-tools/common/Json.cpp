#include "common/Json.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace palm {

llvm::json::Value jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

bool writeFile(llvm::StringRef path, llvm::StringRef text) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  llvm::Error failure =
      llvm::errorCodeToError(folder.empty() ? std::error_code() : llvm::sys::fs::create_directories(folder));
  if (!failure)
    failure = llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
      out << text;
      return llvm::Error::success();
    });
  if (!failure)
    return true;
  llvm::errs() << "error: cannot write " << path << ": " << llvm::toString(std::move(failure)) << '\n';
  return false;
}

bool writeJson(llvm::StringRef path, const llvm::json::Value &document) {
  return writeFile(path, llvm::formatv("{0:2}\n", document).str());
}

} // namespace palm
