#include "brinfo/Cover.h"

#include <llvm/ADT/STLExtras.h>

#include <queue>

namespace palm::brinfo {
namespace {

// No test can take a doubtful path or pass on a fatal one, so the edges on their way still need a path of their own.
std::vector<EdgeId> goalsMetBy(const Path &path, EdgeId target, const Graph &graph, const Guide &guide) {
  const bool fatal = graph.edges[path.edges.back()].to == Graph::stopped;
  std::vector<EdgeId> goals{target};
  for (const EdgeId edge : path.edges)
    if (graph.edges[edge].isGoal && !path.doubtful && (!fatal || guide.isFatal(edge)))
      goals.push_back(edge);
  std::sort(goals.begin(), goals.end());
  goals.erase(std::unique(goals.begin(), goals.end()), goals.end());
  return goals;
}

// Greedy set cover. Gains only fall, so a path whose gain is still what the queue says is the best.
void markMinimalCover(std::vector<Path> &paths, const std::vector<std::vector<EdgeId>> &goals, size_t edgeCount) {
  std::vector<bool> covered(edgeCount);
  std::priority_queue<std::pair<ptrdiff_t, ptrdiff_t>> queue;
  for (size_t index = 0; index < paths.size(); ++index)
    queue.emplace(goals[index].size(), -static_cast<ptrdiff_t>(index));
  while (!queue.empty()) {
    const auto [expected, negatedIndex] = queue.top();
    queue.pop();
    const ptrdiff_t gain = llvm::count_if(goals[-negatedIndex], [&](EdgeId edge) { return !covered[edge]; });
    if (gain == expected) {
      paths[-negatedIndex].inMinimalCover = true;
      for (const EdgeId edge : goals[-negatedIndex])
        covered[edge] = true;
    } else if (gain > 0) {
      queue.emplace(gain, negatedIndex);
    }
  }
}

} // namespace

Cover coverEdges(const Graph &graph) {
  Guide guide(graph);
  PathSearch search(graph, guide);
  Cover cover;
  std::vector<std::vector<EdgeId>> goals;
  for (const EdgeId target : guide.goals()) {
    if (!guide.isOpen(target))
      continue;
    std::optional<Path> path = search.through(target);
    if (!path) {
      guide.markInfeasible(target);
      cover.infeasible.push_back(target);
      continue;
    }
    goals.push_back(goalsMetBy(*path, target, graph, guide));
    for (const EdgeId edge : goals.back())
      guide.markCovered(edge);
    cover.paths.push_back(std::move(*path));
  }
  markMinimalCover(cover.paths, goals, graph.edges.size());
  return cover;
}

} // namespace palm::brinfo
