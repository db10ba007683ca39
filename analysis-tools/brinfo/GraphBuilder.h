#pragma once

#include "brinfo/Graph.h"
#include "brinfo/Survey.h"

namespace palm::brinfo {

/// Nothing where Clang builds no control-flow graph, as for some code with errors.
std::optional<Graph> buildGraph(const Survey &survey);

} // namespace palm::brinfo
