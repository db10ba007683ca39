#pragma once

#include "brinfo/Survey.h"

namespace palm::brinfo {

/// Whether an element of the graph, other than a `throw`, can raise an exception.
bool mayThrow(const clang::Stmt &element);

/// The handlers of this function that could catch what an element raises. Null stands for the caller.
llvm::SmallVector<const clang::CXXCatchStmt *, 4> catchersOf(const clang::Stmt &element, const Survey &survey);

} // namespace palm::brinfo
