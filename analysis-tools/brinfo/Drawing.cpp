#include "brinfo/Drawing.h"

#include "common/Json.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/JSON.h>

#include <set>

using namespace clang;

namespace palm::brinfo {
namespace {

std::string escaped(llvm::StringRef text) {
  std::string result;
  for (const char character : llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text)) {
    if (character == '"' || character == '\\')
      result += '\\';
    // Graphviz reads `&copy;` and the like as entities.
    result += character == '&' ? "&amp;" : std::string(1, character);
  }
  return result;
}

std::vector<std::string> sourceLines(const Node &node, const FunctionDecl &function) {
  const SourceManager &sources = function.getASTContext().getSourceManager();
  const FileID file = sources.getFileID(sources.getExpansionLoc(function.getBody()->getBeginLoc()));
  std::vector<std::string> lines;
  for (const unsigned line : std::set<unsigned>(node.lines.begin(), node.lines.end())) {
    llvm::StringRef rest =
        sources.getBufferData(file).substr(sources.getFileOffset(sources.translateLineCol(file, line, 1)));
    rest.consume_front("\xEF\xBB\xBF");
    lines.push_back(std::to_string(line) + ": " + rest.split('\n').first.trim().str());
  }
  return lines;
}

std::string edgeLabel(const Edge &edge, const Graph &graph) {
  if (edge.decisions.size() != 1)
    return edge.decisions.empty() ? "" : "default";
  const Decision &decision = graph.decisions[edge.decisions[0]];
  return decision.text + (decision.value ? ": true" : ": false");
}

// Past the empty blocks that Clang leaves where branches meet. The count ends an empty endless loop.
NodeId shownTarget(EdgeId edge, const Graph &graph) {
  NodeId node = graph.edges[edge].to;
  for (size_t skipped = 0; skipped < graph.nodes.size(); ++skipped) {
    const Node &block = graph.nodes[node];
    if (!block.lines.empty() || block.out.size() != 1 || !graph.edges[block.out[0]].decisions.empty())
      break;
    node = graph.edges[block.out[0]].to;
  }
  return node;
}

std::vector<NodeId> shownNodes(const Graph &graph) {
  if (graph.nodes.empty())
    return {};
  llvm::SetVector<NodeId> reached;
  reached.insert(Graph::entry);
  std::vector<unsigned> firstLines(graph.nodes.size());
  for (size_t index = 0; index < reached.size(); ++index)
    for (const EdgeId edge : graph.nodes[reached[index]].out)
      if (const NodeId next = shownTarget(edge, graph); reached.insert(next))
        firstLines[next] = graph.nodes[next].lines.empty() ? firstLines[reached[index]] : graph.nodes[next].lines[0];
  std::vector<NodeId> nodes(reached.begin(), reached.end());
  llvm::stable_sort(nodes, [&](NodeId left, NodeId right) {
    return std::pair(Graph::isExit(left), firstLines[left]) < std::pair(Graph::isExit(right), firstLines[right]);
  });
  return nodes;
}

} // namespace

Drawing::Drawing(const Analysis &analysis) {
  static const char *const terminals[] = {"return", "throw", "no return", "entry"};
  const Graph &graph = analysis.graph;
  const std::vector<NodeId> nodes = shownNodes(graph);
  std::vector<size_t> places(graph.nodes.size());
  for (size_t place = 0; place < nodes.size(); ++place)
    places[nodes[place]] = place;
  for (const NodeId id : nodes) {
    const Node &node = graph.nodes[id];
    blocks_.push_back(id <= Graph::entry ? Block{true, {terminals[id]}}
                                         : Block{false, sourceLines(node, analysis.function)});
    for (const EdgeId edge : node.out)
      blocks_.back().arrows.push_back({places[shownTarget(edge, graph)], edgeLabel(graph.edges[edge], graph),
                                       llvm::is_contained(analysis.cover.infeasible, edge)});
  }
}

std::string Drawing::dot(llvm::StringRef title) const {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "digraph {\n  label=\"" << escaped(title) << "\";\n  labelloc=t;\n  node [fontname=monospace];\n";
  for (const auto &[place, block] : llvm::enumerate(blocks_)) {
    out << "  n" << place << " [shape="
        << (block.isTerminal      ? "oval"
            : block.lines.empty() ? "point"
                                  : "box")
        << ", label=\"";
    for (const std::string &line : block.lines)
      out << escaped(line) << (block.isTerminal ? "" : "\\l");
    out << "\"];\n";
    for (const Arrow &arrow : block.arrows)
      out << "  n" << place << " -> n" << arrow.to << " [label=\"" << escaped(arrow.label) << '"'
          << (arrow.infeasible ? ", style=dashed" : "") << "];\n";
  }
  out << "}\n";
  return text;
}

json::Value Drawing::json() const {
  json::Array blocks;
  for (const Block &block : blocks_) {
    json::Array edges;
    for (const Arrow &arrow : block.arrows)
      edges.push_back(json::Object{{"to", arrow.to}, {"label", arrow.label}, {"infeasible", arrow.infeasible}});
    blocks.push_back(json::Object{{"lines", block.lines}, {"edges", edges}});
  }
  return blocks;
}

} // namespace palm::brinfo
