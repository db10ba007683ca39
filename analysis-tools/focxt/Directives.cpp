#include "focxt/Directives.h"

#include <llvm/Config/llvm-config.h>

using namespace clang;

namespace palm::focxt {
namespace {

class Listener : public PPCallbacks {
public:
  Listener(Directives &directives, const ProjectFiles &files, const SourceManager &sources)
      : directives_(directives), files_(files), sources_(sources) {}

  void MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange /*range*/,
                    const MacroArgs * /*arguments*/) override {
    const MacroInfo *macro = definition.getMacroInfo();
    if (!macro || !isProjects(*macro))
      return;
    const auto [file, offset] = sources_.getDecomposedExpansionLoc(name.getLocation());
    std::vector<MacroUse> &uses = directives_.uses[file];
    // A macro's arguments are expanded before its body, so a use can come a little out of order.
    const auto place =
        llvm::partition_point(uses, [offset = offset](const MacroUse &use) { return use.offset <= offset; });
    uses.insert(place, {offset, name.getIdentifierInfo(), macro});
  }

  void InclusionDirective(SourceLocation hash, const Token & /*keyword*/, StringRef name, bool angled, CharSourceRange,
                          OptionalFileEntryRef, StringRef, StringRef, const Module *,
#if LLVM_VERSION_MAJOR >= 19
                          bool,
#endif
                          SrcMgr::CharacteristicKind) override {
    if (!files_.contains(hash))
      return;
    std::vector<std::string> &lines = directives_.includes[files_.path(hash).str()];
    const std::string line = (angled ? "#include <" + name + ">" : "#include \"" + name + "\"").str();
    if (!llvm::is_contained(lines, line))
      lines.push_back(line);
  }

private:
  bool isProjects(const MacroInfo &macro) {
    const auto [entry, isNew] = ownership_.try_emplace(&macro);
    if (isNew)
      entry->second = macro.getDefinitionLoc().isValid() && files_.contains(macro.getDefinitionLoc());
    return entry->second;
  }

  Directives &directives_;
  const ProjectFiles &files_;
  const SourceManager &sources_;
  llvm::DenseMap<const MacroInfo *, bool> ownership_;
};

} // namespace

void Directives::listenTo(Preprocessor &preprocessor, const ProjectFiles &files) {
  preprocessor.addPPCallbacks(std::make_unique<Listener>(*this, files, preprocessor.getSourceManager()));
}

llvm::ArrayRef<MacroUse> Directives::macrosIn(CharSourceRange range, const SourceManager &sources) const {
  const auto begin = sources.getDecomposedLoc(range.getBegin());
  const unsigned end = sources.getFileOffset(range.getEnd());
  const auto found = uses.find(begin.first);
  if (found == uses.end())
    return {};
  const llvm::ArrayRef<MacroUse> all = found->second;
  const auto *first = llvm::partition_point(all, [&](const MacroUse &use) { return use.offset < begin.second; });
  return {first, std::partition_point(first, all.end(), [&](const MacroUse &use) { return use.offset <= end; })};
}

} // namespace palm::focxt
