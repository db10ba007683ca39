#pragma once

#include "api/Names.h"
#include "common/Json.h"

#include <clang/Lex/Preprocessor.h>

namespace palm {

/// Macros of the headers that only call one function, and add a version or a size to its arguments.
json::Array describeWrappers(const clang::Preprocessor &preprocessor, const Names &names);

} // namespace palm
