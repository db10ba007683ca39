#include "brinfo/Dot.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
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

std::string sourceLines(const Node &node, const FunctionDecl &function) {
  const SourceManager &sources = function.getASTContext().getSourceManager();
  const FileID file = sources.getFileID(sources.getExpansionLoc(function.getBody()->getBeginLoc()));
  std::string label;
  for (const unsigned line : std::set<unsigned>(node.lines.begin(), node.lines.end())) {
    const llvm::StringRef rest =
        sources.getBufferData(file).substr(sources.getFileOffset(sources.translateLineCol(file, line, 1)));
    label += std::to_string(line) + ": " + escaped(rest.split('\n').first.trim()) + "\\l";
  }
  return label;
}

std::string edgeLabel(const Edge &edge, const Graph &graph) {
  if (edge.decisions.size() != 1)
    return edge.decisions.empty() ? "" : "default";
  const Decision &decision = graph.decisions[edge.decisions[0]];
  return escaped(decision.text) + (decision.value ? ": true" : ": false");
}

// Past the empty blocks that Clang leaves where branches meet. The count ends an empty endless loop.
NodeId nextShown(NodeId node, const Graph &graph) {
  for (size_t skipped = 0; skipped < graph.nodes.size(); ++skipped) {
    const Node &block = graph.nodes[node];
    if (!block.lines.empty() || block.out.size() != 1 || !graph.edges[block.out[0]].decisions.empty())
      break;
    node = graph.edges[block.out[0]].to;
  }
  return node;
}

} // namespace

std::string dotOf(const Analysis &analysis, llvm::StringRef title) {
  static const char *const terminals[] = {"return", "throw", "no return", "entry"};
  const Graph &graph = analysis.graph;
  std::string dot;
  llvm::raw_string_ostream out(dot);
  out << "digraph {\n  label=\"" << escaped(title) << "\";\n  labelloc=t;\n  node [shape=box, fontname=monospace];\n";
  std::vector<NodeId> shown(graph.nodes.empty() ? 0 : 1, Graph::entry);
  llvm::DenseSet<NodeId> seen{Graph::entry};
  for (size_t index = 0; index < shown.size(); ++index) {
    const NodeId id = shown[index];
    const Node &node = graph.nodes[id];
    out << "  n" << id;
    if (id <= Graph::entry)
      out << " [shape=oval, label=\"" << terminals[id] << "\"];\n";
    else if (node.lines.empty())
      out << " [shape=point];\n";
    else
      out << " [label=\"" << sourceLines(node, analysis.function) << "\"];\n";
    for (const EdgeId edge : node.out) {
      const NodeId next = nextShown(graph.edges[edge].to, graph);
      if (seen.insert(next).second)
        shown.push_back(next);
      out << "  n" << id << " -> n" << next << " [label=\"" << edgeLabel(graph.edges[edge], graph) << '"'
          << (llvm::is_contained(analysis.cover.infeasible, edge) ? ", style=dashed" : "") << "];\n";
    }
  }
  out << "}\n";
  return dot;
}

} // namespace palm::brinfo
