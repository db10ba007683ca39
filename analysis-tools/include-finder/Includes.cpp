// The `#include` directives that the project's files carry out, in order.

#include "common/Json.h"
#include "common/Section.h"

using namespace clang;
namespace json = llvm::json;

namespace palm {
namespace {

class IncludeWatcher : public PPCallbacks {
public:
  IncludeWatcher(const ProjectFiles &files, json::Array &directives) : files_(files), directives_(directives) {}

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
      directives_.push_back(json::Object{{"includer", jsonText(files_.path(hash))},
                                         {"header", jsonText(header)},
                                         {"written", jsonText(written)},
                                         {"angled", isAngled}});
  }

private:
  const ProjectFiles &files_;
  json::Array &directives_;
};

class IncludesSection : public Section {
public:
  void prepare(CompilerInstance &compiler, const ProjectFiles &files) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<IncludeWatcher>(files, directives_));
  }
  json::Value report(const ParsedUnit &) override { return std::move(directives_); }

private:
  json::Array directives_;
};

const RegisterSection<IncludesSection> includesSection("includes");

} // namespace
} // namespace palm
