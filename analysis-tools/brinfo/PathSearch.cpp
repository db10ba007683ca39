#include "brinfo/PathSearch.h"

#include <llvm/ADT/STLExtras.h>

namespace palm::brinfo {
namespace {

// The search for one target may take this many steps for each edge of the function.
constexpr int64_t stepsPerEdge = 64;

} // namespace

PathSearch::PathSearch(const Graph &graph, Guide &guide)
    : graph_(graph), guide_(guide), facts_(graph.terms), leadsTo_(graph.nodes.size(), none),
      timesOnPath_(graph.edges.size()) {}

std::optional<Path> PathSearch::through(EdgeId target) {
  target_ = target;
  markAncestorsOfTarget();
  watched_.clear();
  stepsLeft_ = stepsPerEdge * static_cast<int64_t>(graph_.edges.size());
  Outcome outcome = searchRound(/*acceptContradictions=*/false);
  while (outcome == Outcome::Contradicted) {
    watch(contradicted_);
    outcome = searchRound(/*acceptContradictions=*/false);
  }
  const bool gaveUp = outcome == Outcome::OutOfSteps;
  if (gaveUp) {
    watched_.clear();
    stepsLeft_ = ValueSet::highest;
    outcome = searchRound(/*acceptContradictions=*/true);
  }
  if (approach_.empty())
    return std::nullopt;
  Path path = outcome == Outcome::Found ? Path{path_, facts_.of(Graph::result).single()} : withoutExit();
  path.doubtful = gaveUp;
  return path;
}

PathSearch::Outcome PathSearch::searchRound(bool acceptContradictions) {
  facts_.undo({});
  shortenPath(0);
  approach_.clear();
  visited_.clear();
  states_.clear();
  std::vector<Frame> stack{{choicesAt(Graph::entry, false), facts_.mark(), false, none}};
  while (!stack.empty()) {
    Frame &frame = stack.back();
    if (frame.choices.empty()) {
      stack.pop_back();
      continue;
    }
    if (--stepsLeft_ < 0)
      return Outcome::OutOfSteps;
    const EdgeId id = frame.choices.pop_back_val();
    const Edge &edge = graph_.edges[id];
    facts_.undo(frame.facts);
    shortenPath(stack.size() - 1);

    contradicted_ = frame.contradicted;
    if (facts_.allow(edge.test))
      facts_.assume(edge.test);
    else if (llvm::is_contained(watched_, edge.test.term))
      continue;
    else
      contradicted_ = edge.test.term;
    if (edge.write)
      facts_.apply(*edge.write);
    const bool pastTarget = frame.pastTarget || id == target_;
    if (!isFirstVisit(id, pastTarget))
      continue;
    path_.push_back(id);
    ++timesOnPath_[id];

    if (contradicted_ != none && !acceptContradictions && (id == target_ || Graph::isExit(edge.to)))
      return Outcome::Contradicted;
    if (pastTarget && approach_.empty())
      approach_ = path_;
    if (Graph::isExit(edge.to))
      return Outcome::Found;
    for (const Write &write : graph_.nodes[edge.to].writes)
      facts_.apply(write);
    stack.push_back({choicesAt(edge.to, pastTarget), facts_.mark(), pastTarget, contradicted_});
  }
  return Outcome::Exhausted;
}

llvm::SmallVector<EdgeId, 2> PathSearch::choicesAt(NodeId node, bool pastTarget) {
  llvm::SmallVector<EdgeId, 2> choices;
  for (const EdgeId edge : graph_.nodes[node].out)
    if ((pastTarget || edge == target_ || leadsTo_[graph_.edges[edge].to] == target_) && !guide_.isInfeasible(edge))
      choices.push_back(edge);
  if (choices.size() < 2)
    return choices;
  // An edge that the path already has comes late, so that loops run no more often than they must.
  llvm::SmallVector<std::tuple<bool, bool, int, std::pair<int, int64_t>, EdgeId>, 2> ranked;
  for (const EdgeId edge : choices)
    ranked.emplace_back(pastTarget || edge != target_, !facts_.allow(graph_.edges[edge].test), timesOnPath_[edge],
                        guide_.rank(edge), edge);
  std::sort(ranked.rbegin(), ranked.rend());
  llvm::transform(ranked, choices.begin(), [](const auto &entry) { return std::get<4>(entry); });
  return choices;
}

bool PathSearch::isFirstVisit(EdgeId edge, bool pastTarget) {
  int state = 0;
  if (!watched_.empty()) {
    std::vector<int64_t> key;
    for (const TermId term : watched_) {
      const auto intervals = facts_.of(term).intervals();
      key.push_back(static_cast<int64_t>(intervals.size()));
      for (const auto &[first, last] : intervals)
        key.insert(key.end(), {first, last});
    }
    state = states_.emplace(std::move(key), states_.size()).first->second;
  }
  return visited_.insert({edge, 2 * state + (pastTarget ? 1 : 0)}).second;
}

void PathSearch::markAncestorsOfTarget() {
  llvm::SmallVector<NodeId, 32> pending{graph_.edges[target_].from};
  while (!pending.empty()) {
    const NodeId node = pending.pop_back_val();
    if (std::exchange(leadsTo_[node], target_) == target_)
      continue;
    for (const EdgeId edge : graph_.nodes[node].in)
      if (!guide_.isInfeasible(edge))
        pending.push_back(graph_.edges[edge].from);
  }
}

// What is copied into a watched term is watched too, or else equal states could have different futures.
void PathSearch::watch(TermId term) {
  if (llvm::is_contained(watched_, term))
    return;
  watched_.push_back(term);
  for (const TermId source : graph_.terms[term].sources)
    watch(source);
}

void PathSearch::shortenPath(size_t length) {
  for (; path_.size() > length; path_.pop_back())
    --timesOnPath_[path_.back()];
}

Path PathSearch::withoutExit() const {
  Path path{approach_};
  while (true) {
    const auto &out = graph_.nodes[graph_.edges[path.edges.back()].to].out;
    if (out.size() != 1 || llvm::is_contained(path.edges, out[0]))
      return path;
    path.edges.push_back(out[0]);
  }
}

} // namespace palm::brinfo
