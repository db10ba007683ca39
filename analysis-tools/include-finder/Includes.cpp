#include "include-finder/Includes.h"

using namespace clang;

namespace palm {
namespace {

class IncludeWatcher : public PPCallbacks {
public:
  IncludeWatcher(const ProjectFiles &files, std::vector<Include> &includes) : files_(files), includes_(includes) {}

  void InclusionDirective(SourceLocation hash, const Token &, llvm::StringRef written, bool isAngled, CharSourceRange,
                          OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef, const Module *,
#if LLVM_VERSION_MAJOR >= 19
                          bool,
#endif
                          SrcMgr::CharacteristicKind) override {
    if (!file)
      return;
    const std::string header = files_.path(*file);
    if (files_.contains(hash) || !header.empty())
      includes_.push_back({files_.path(hash).str(), header, written.str(), isAngled});
  }

private:
  const ProjectFiles &files_;
  std::vector<Include> &includes_;
};

class IncludesSection : public IncludeCollector {
public:
  json::Value report(const ParsedUnit &) override {
    return llvm::map_range(includes_, [](const Include &include) {
      return json::Object{{"includer", include.includer},
                          {"header", include.header},
                          {"written", include.written},
                          {"angled", include.angled}};
    });
  }
};

const RegisterSection<IncludesSection> includesSection("includes");

} // namespace

void IncludeCollector::prepare(CompilerInstance &compiler, const ProjectFiles &files) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<IncludeWatcher>(files, includes_));
}

} // namespace palm
