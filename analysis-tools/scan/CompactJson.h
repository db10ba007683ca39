#pragma once

#include <llvm/Support/JSON.h>

namespace palm {

/// Appends one line of JSON with sorted keys. LLVM's printer sends each character through a stream, which on a C file
/// takes a tenth of the whole scan.
void appendJsonLine(const llvm::json::Value &value, std::string &out);

} // namespace palm
