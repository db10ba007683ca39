#include "brinfo/Guide.h"

#include <llvm/ADT/STLExtras.h>

namespace palm::brinfo {
namespace {

constexpr int64_t throwCost = int64_t{1} << 20;
constexpr int64_t stopCost = int64_t{1} << 40;
constexpr int64_t noWayOut = int64_t{1} << 60;

} // namespace

Guide::Guide(const Graph &graph) : graph_(graph) {
  for (const Edge &edge : graph.edges)
    status_.push_back(edge.isGoal ? Status::Open : Status::Done);
  orderNodes();
  measureDistances();
}

std::vector<EdgeId> Guide::goals() const {
  std::vector<EdgeId> goals;
  for (const NodeId node : llvm::reverse(postOrder_))
    for (const EdgeId edge : graph_.nodes[node].out)
      if (graph_.edges[edge].isGoal)
        goals.push_back(edge);
  return goals;
}

bool Guide::isFatal(EdgeId edge) const {
  const int64_t distance = distances_[graph_.edges[edge].to];
  return distance >= stopCost && distance < noWayOut;
}

std::pair<int, int64_t> Guide::rank(EdgeId edge) {
  if (gains_.empty())
    countGains();
  return {-gainOf(edge), distanceOf(edge)};
}

void Guide::settle(EdgeId edge, Status status) {
  status_[edge] = status;
  gains_.clear();
}

void Guide::orderNodes() {
  enum Visit : char { New, Entered, Left };
  std::vector<Visit> visits(graph_.nodes.size(), New);
  std::vector<std::pair<NodeId, size_t>> stack{{Graph::entry, 0}};
  while (!stack.empty()) {
    const auto [node, taken] = stack.back();
    const auto &out = graph_.nodes[node].out;
    if (taken == out.size()) {
      visits[node] = Left;
      postOrder_.push_back(node);
      stack.pop_back();
      continue;
    }
    ++stack.back().second;
    // Last edge first, so that the reversed order follows the source.
    const NodeId next = graph_.edges[out[out.size() - 1 - taken]].to;
    hasLoop_ |= visits[next] == Entered;
    if (visits[next] == New) {
      visits[next] = Entered;
      stack.emplace_back(next, 0);
    }
  }
}

void Guide::measureDistances() {
  distances_.assign(graph_.nodes.size(), noWayOut);
  distances_[Graph::returned] = 0;
  distances_[Graph::thrown] = throwCost;
  distances_[Graph::stopped] = stopCost;
  for (bool changed = true; changed;) {
    changed = false;
    for (const NodeId node : postOrder_)
      for (const EdgeId edge : graph_.nodes[node].out)
        if (const int64_t distance = distanceOf(edge); distance < distances_[node]) {
          distances_[node] = distance;
          changed = hasLoop_;
        }
  }
}

// A second pass lets the end of a loop's body see what follows the loop.
void Guide::countGains() {
  gains_.assign(graph_.nodes.size(), 0);
  for (int pass = hasLoop_ ? 2 : 1; pass > 0; --pass)
    for (const NodeId node : postOrder_)
      for (const EdgeId edge : graph_.nodes[node].out)
        gains_[node] = std::max(gains_[node], gainOf(edge));
}

int Guide::gainOf(EdgeId edge) const {
  const NodeId next = graph_.edges[edge].to;
  return isInfeasible(edge) || distances_[next] >= stopCost ? 0 : gains_[next] + (isOpen(edge) ? 1 : 0);
}

int64_t Guide::distanceOf(EdgeId edge) const {
  return distances_[graph_.edges[edge].to] + (graph_.edges[edge].throws ? throwCost : 1);
}

} // namespace palm::brinfo
