// The "mutants" section: for each function, the places where its text can be rewritten to hold a fault.

#include "mutants/Sites.h"

#include "common/Functions.h"
#include "common/Json.h"
#include "common/Section.h"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

using namespace clang;

namespace palm::mutants {
namespace {

json::Value toJson(Span span) { return json::Array{span.begin, span.end}; }

class MacroWatcher : public PPCallbacks {
public:
  MacroWatcher(Preprocessor &preprocessor, const ProjectFiles &files, ClosedMacros &closed)
      : preprocessor_(preprocessor), files_(files), closed_(closed) {}

  void MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange range,
                    const MacroArgs * /*arguments*/) override {
    const MacroInfo *macro = definition.getMacroInfo();
    if (!macro || !macro->isFunctionLike() || !files_.contains(range.getBegin()))
      return;
    const bool assertion = isAssertionName(*name.getIdentifierInfo());
    if (!assertion && isTransparent(*macro))
      return;
    const SourceManager &sources = preprocessor_.getSourceManager();
    const auto [file, begin] = sources.getDecomposedLoc(sources.getFileLoc(range.getBegin()));
    const auto [lastFile, last] = sources.getDecomposedLoc(sources.getFileLoc(range.getEnd()));
    if (file == lastFile && begin < last)
      closed_[file].push_back({{begin, last + 1}, assertion});
  }

private:
  bool isAssertionName(const IdentifierInfo &name) {
    static const llvm::Regex pattern("assert|(^|_)(d?log|debug|debuglog|trace|dcheck)(_|$)", llvm::Regex::IgnoreCase);
    const auto [known, isNew] = assertionNames_.try_emplace(&name);
    if (isNew)
      known->second = pattern.match(name.getName());
    return known->second;
  }

  // Whether each argument is only ever used as one whole expression: never quoted, pasted or split by precedence.
  bool isTransparent(const MacroInfo &macro) {
    if (const auto [known, isNew] = transparent_.try_emplace(&macro, true); !isNew)
      return known->second;
    const llvm::ArrayRef<Token> body = macro.tokens();
    for (size_t index = 0; index < body.size(); ++index) {
      IdentifierInfo *identifier = body[index].getIdentifierInfo();
      if (!identifier)
        continue;
      const MacroInfo *inner = preprocessor_.getMacroInfo(identifier);
      const bool isParameter = macro.getParameterNum(identifier) >= 0;
      if (isParameter ? !standsAlone(body, index) : inner && !isTransparent(*inner))
        return transparent_[&macro] = false;
    }
    return true;
  }

  static bool standsAlone(llvm::ArrayRef<Token> body, size_t index) {
    return index > 0 && index + 1 < body.size() &&
           body[index - 1].isOneOf(tok::l_paren, tok::l_square, tok::comma, tok::equal, tok::kw_return) &&
           body[index + 1].isOneOf(tok::r_paren, tok::r_square, tok::comma, tok::semi);
  }

  Preprocessor &preprocessor_;
  const ProjectFiles &files_;
  ClosedMacros &closed_;
  std::map<const MacroInfo *, bool> transparent_;
  std::map<const IdentifierInfo *, bool> assertionNames_;
};

class MutantsSection : public Section {
public:
  void prepare(CompilerInstance &compiler, const ProjectFiles &files) override {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<MacroWatcher>(preprocessor, files, macros_));
  }

  json::Value report(const ParsedUnit &unit) override {
    json::Array functions;
    for (const FunctionDecl *function : unit.functions) {
      Sites sites(*function, macros_);
      addFunctionSites(*function, sites);
      functions.push_back(json::Object{
          {"id", unit.ids.of(*function)}, {"path", unit.files.path(function->getLocation())}, {"sites", sites.take()}});
    }
    return functions;
  }

private:
  ClosedMacros macros_;
};

const RegisterSection<MutantsSection> mutantsSection("mutants");

} // namespace

Sites::Sites(const FunctionDecl &function, const ClosedMacros &macros) : context_(function.getASTContext()) {
  const SourceManager &sources = context_.getSourceManager();
  file_ = sources.getFileID(sources.getExpansionLoc(function.getLocation()));
  const auto inFile = macros.find(file_);
  if (inFile == macros.end())
    return;
  const CharSourceRange written = writtenRange(function);
  const Span whole{sources.getFileOffset(written.getBegin()), sources.getFileOffset(written.getEnd())};
  llvm::copy_if(inFile->second, std::back_inserter(macros_),
                [&](const ClosedMacro &macro) { return macro.span.end > whole.begin && macro.span.begin < whole.end; });
}

bool Sites::add(const Site &site) {
  const std::optional<Span> span = spanOf(site.range);
  if (!span || isClosed(*span))
    return false;
  json::Array parts;
  unsigned position = span->begin;
  for (const SourceRange range : site.parts) {
    const std::optional<Span> part = spanOf(range);
    if (!part || part->begin < position || part->end > span->end)
      return false;
    position = part->end;
    parts.push_back(toJson(*part));
  }
  // A macro that uses an argument twice yields its sites twice.
  if (!seen_.emplace(site.kind, span->begin, span->end).second)
    return true;
  json::Object entry{{"kind", site.kind}, {"span", toJson(*span)}};
  if (!parts.empty())
    entry["parts"] = parts;
  if (!site.value.empty())
    entry["value"] = site.value;
  if (!site.traits.empty())
    entry["traits"] = site.traits;
  found_.push_back(entry);
  return true;
}

llvm::StringRef Sites::text(const Stmt *node) const {
  const std::optional<Span> span = node ? spanOf(node->getSourceRange()) : std::nullopt;
  return span ? context_.getSourceManager().getBufferData(file_).slice(span->begin, span->end) : "";
}

std::optional<Span> Sites::spanOf(SourceRange range) const {
  const SourceManager &sources = context_.getSourceManager();
  const CharSourceRange written =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, context_.getLangOpts());
  if (written.isInvalid() || sources.getFileID(written.getBegin()) != file_)
    return std::nullopt;
  const Span span{sources.getFileOffset(written.getBegin()), sources.getFileOffset(written.getEnd())};
  return span.begin < span.end ? std::optional(span) : std::nullopt;
}

bool Sites::isClosed(Span span) const {
  return llvm::any_of(macros_, [&](const ClosedMacro &macro) {
    const bool isWhole = span.begin == macro.span.begin && span.end == macro.span.end;
    return span.begin >= macro.span.begin && span.end <= macro.span.end && (macro.assertion || !isWhole);
  });
}

} // namespace palm::mutants
