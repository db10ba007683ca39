#pragma once

#include "brinfo/PathSearch.h"

namespace palm::brinfo {

struct Cover {
  std::vector<Path> paths;
  /// The goals that no execution can take.
  std::vector<EdgeId> infeasible;
};

/// Paths that take every other goal between them. Each adds a goal, so there are never more paths than edges.
Cover coverEdges(const Graph &graph);

} // namespace palm::brinfo
