#pragma once

#include "brinfo/Chains.h"
#include "common/Json.h"
#include "common/ProjectFiles.h"

namespace palm::brinfo {

/// A function's entry in a `_req.json` file.
json::Object requirementsJson(const Analysis &analysis, const ProjectFiles &files);

/// The same chains for palm-scan, as rows that share one table of conditions and one of callees.
json::Value compactJson(const Analysis &analysis, const ProjectFiles &files);

bool isLambda(const clang::FunctionDecl &function);

} // namespace palm::brinfo
