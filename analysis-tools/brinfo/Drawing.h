#pragma once

#include "brinfo/Chains.h"
#include "common/Json.h"

namespace palm::brinfo {

/// A graph as people read it: reachable blocks only, in the order of the source, each with its source lines.
class Drawing {
public:
  explicit Drawing(const Analysis &analysis);

  /// In Graphviz's language. Infeasible edges are dashed.
  std::string dot(llvm::StringRef title) const;
  json::Value json() const;

private:
  struct Arrow {
    size_t to;
    std::string label;
    bool infeasible;
  };

  struct Block {
    bool isTerminal;
    std::vector<std::string> lines;
    std::vector<Arrow> arrows = {};
  };

  std::vector<Block> blocks_;
};

} // namespace palm::brinfo
