#pragma once

#include "brinfo/Facts.h"
#include "brinfo/Guide.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace palm::brinfo {

struct Path {
  /// From the entry. They end at no exit if there is no way out.
  std::vector<EdgeId> edges;
  /// The returned value, if the path fixes it.
  std::optional<int64_t> result = std::nullopt;
  /// The search gave up: the path contradicts itself, but its target was not proved infeasible.
  bool doubtful = false;
  bool inMinimalCover = false;
};

/// Finds a path through one edge, or proves that no execution takes that edge.
///
/// A round is a depth-first search that takes each edge once for each state of the *watched* terms, and turns back
/// only where a watched term is contradicted. So it explores a superset of all executions, loops included, and
/// finding nothing is a proof. Facts about the other terms only steer it. If its path contradicts one of them,
/// that term is watched and a new round begins. No term is watched at first, which makes the round linear.
class PathSearch {
public:
  PathSearch(const Graph &graph, Guide &guide);

  std::optional<Path> through(EdgeId target);

private:
  enum class Outcome { Found, Exhausted, Contradicted, OutOfSteps };

  struct Frame {
    /// The best is last.
    llvm::SmallVector<EdgeId, 2> choices;
    Facts::Mark facts;
    bool pastTarget;
    /// The last unwatched term that the path contradicts.
    TermId contradicted;
  };

  Outcome searchRound(bool acceptContradictions);
  llvm::SmallVector<EdgeId, 2> choicesAt(NodeId node, bool pastTarget);
  bool isFirstVisit(EdgeId edge, bool pastTarget);
  void markAncestorsOfTarget();
  void watch(TermId term);
  void shortenPath(size_t length);
  Path withoutExit() const;

  const Graph &graph_;
  Guide &guide_;
  Facts facts_;
  EdgeId target_ = none;
  /// Holds the target for the nodes that lead to it.
  std::vector<EdgeId> leadsTo_;
  std::vector<TermId> watched_;
  std::map<std::vector<int64_t>, int> states_;
  llvm::DenseSet<std::pair<EdgeId, int>> visited_;
  std::vector<EdgeId> path_;
  std::vector<int> timesOnPath_;
  /// The round's first path up to the target.
  std::vector<EdgeId> approach_;
  TermId contradicted_ = none;
  int64_t stepsLeft_ = 0;
};

} // namespace palm::brinfo
