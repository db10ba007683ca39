#pragma once

#include "api/Names.h"
#include "common/Json.h"

#include <clang/Lex/Preprocessor.h>

namespace palm {

/// The headers' macros that only call one function, and add a version, a size or a place in the source to its arguments.
json::Array describeWrappers(const clang::Preprocessor &preprocessor, const Names &names);

} // namespace palm
