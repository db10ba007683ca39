#pragma once

#include <llvm/Support/JSON.h>

namespace palm {

/// An array of mixed values. A list in braces would copy each of them with all that it holds.
template <typename... Values> llvm::json::Array jsonRow(Values &&...values) {
  llvm::json::Array array;
  array.reserve(sizeof...(values));
  (array.emplace_back(std::forward<Values>(values)), ...);
  return array;
}

} // namespace palm
