#pragma once

#include "brinfo/Chains.h"
#include "common/ProjectFiles.h"

#include <llvm/Support/JSON.h>

namespace palm::brinfo {

/// A function's entry in a `_req.json` file.
llvm::json::Value requirementsJson(const Analysis &analysis, const ProjectFiles &files);

/// The same chains for palm-scan, as rows that share one table of conditions and one of callees.
llvm::json::Value compactJson(const Analysis &analysis, const ProjectFiles &files);

bool isLambda(const clang::FunctionDecl &function);

} // namespace palm::brinfo
