#pragma once

#include "common/Section.h"

namespace palm {

/// An `#include` that was carried out. A path is as `ProjectFiles` gives it, and at least one of the two is not empty.
struct Include {
  std::string includer;
  std::string header;
  std::string written;
  bool angled;
};

/// The base of palm-scan's section and of the tool's.
class IncludeCollector : public Section {
public:
  void prepare(clang::CompilerInstance &compiler, const ProjectFiles &files) override;
  bool needsSyntaxTree() const override { return false; }

protected:
  /// In the preprocessor's order.
  std::vector<Include> includes_;
};

} // namespace palm
