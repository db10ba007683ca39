#pragma once

#include <llvm/Support/JSON.h>

namespace palm {

/// Raised whenever a field of any tool's output changes its meaning or goes away.
constexpr int formatVersion = 1;

/// A JSON string that owns its text. Bytes that are not UTF-8 become U+FFFD.
llvm::json::Value jsonText(llvm::StringRef text);

template <typename Texts> llvm::json::Array jsonTexts(const Texts &texts) {
  llvm::json::Array array;
  for (const auto &text : texts)
    array.push_back(jsonText(text));
  return array;
}

/// Replaces a file atomically and makes its folder; `-` is standard output. Prints why if it returns false.
bool writeFile(llvm::StringRef path, llvm::StringRef text);

/// Writes an indented document with `writeFile`.
bool writeJson(llvm::StringRef path, const llvm::json::Value &document);

} // namespace palm
