#pragma once

#include "brinfo/Graph.h"

namespace palm::brinfo {

/// Knows which edges still need a path, and so which way a search should try first.
class Guide {
public:
  explicit Guide(const Graph &graph);

  /// The goals that the entry leads to, earlier code first.
  std::vector<EdgeId> goals() const;

  bool isOpen(EdgeId edge) const { return status_[edge] == Status::Open; }
  bool isInfeasible(EdgeId edge) const { return status_[edge] == Status::Infeasible; }
  void markCovered(EdgeId edge) { settle(edge, Status::Done); }
  void markInfeasible(EdgeId edge) { settle(edge, Status::Infeasible); }

  /// Every way on from it stops the program, as a failed assertion does.
  bool isFatal(EdgeId edge) const;

  /// Lower is better: the most open goals ahead, then the nearest exit, a plain return before any other.
  std::pair<int, int64_t> rank(EdgeId edge);

private:
  enum class Status : char { Done, Open, Infeasible };

  void settle(EdgeId edge, Status status);
  void orderNodes();
  void measureDistances();
  void countGains();
  int gainOf(EdgeId edge) const;
  int64_t distanceOf(EdgeId edge) const;

  const Graph &graph_;
  std::vector<Status> status_;
  std::vector<NodeId> postOrder_;
  bool hasLoop_ = false;
  std::vector<int64_t> distances_;
  /// The most open goals on one path from each node. Empty when out of date.
  std::vector<int> gains_;
};

} // namespace palm::brinfo
