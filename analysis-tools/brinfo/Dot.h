#pragma once

#include "brinfo/Chains.h"

namespace palm::brinfo {

/// The graph in Graphviz's language. Nodes show their source lines, and infeasible edges are dashed.
std::string dotOf(const Analysis &analysis, llvm::StringRef title);

} // namespace palm::brinfo
