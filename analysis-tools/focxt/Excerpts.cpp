#include "focxt/Excerpts.h"

#include "common/Functions.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RawCommentList.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace palm::focxt {
namespace {

constexpr size_t longestShownBody = 120;
constexpr size_t longestInitialiser = 2000;
constexpr size_t longestComment = 1500;

// Every text here is a slice of a file's buffer, so a part's place in a whole follows from their addresses.
StringRef textOf(CharSourceRange range, const ASTContext &context) {
  return Lexer::getSourceText(range, context.getSourceManager(), context.getLangOpts());
}

StringRef textOf(const Stmt &statement, const ASTContext &context) {
  return textOf(context.getSourceManager().getExpansionRange(statement.getSourceRange()), context);
}

bool isLong(StringRef text) { return text.size() - text.count('\r') > longestShownBody; }

bool holds(StringRef whole, StringRef part) {
  return !part.empty() && std::less<>()(whole.begin(), part.begin()) && !std::less<>()(whole.end(), part.end());
}

std::string withUnixLineEnds(std::string text) {
  if (StringRef(text).contains('\r'))
    text.erase(std::remove(text.begin(), text.end(), '\r'), text.end());
  return text;
}

struct Cut {
  StringRef part;
  StringRef replacement;
};

std::string without(StringRef whole, std::vector<Cut> cuts) {
  llvm::erase_if(cuts, [&](const Cut &cut) { return !holds(whole, cut.part); });
  llvm::sort(cuts, [](const Cut &left, const Cut &right) { return left.part.begin() < right.part.begin(); });
  std::string text;
  const char *next = whole.begin();
  for (const Cut &cut : cuts)
    if (cut.part.begin() >= next) {
      text.append(next, cut.part.begin()).append(cut.replacement);
      next = cut.part.end();
    }
  return text.append(next, whole.end());
}

std::string withoutBlankLines(StringRef text) {
  std::string kept;
  for (const StringRef line : llvm::split(text, '\n'))
    if (const StringRef trimmed = line.rtrim(); !trimmed.empty())
      kept.append(kept.empty() ? "" : "\n").append(trimmed);
  return kept;
}

// Only a comment directly above counts, which leaves out licences and section headings.
std::string commentOf(const Decl &declaration) {
  const ASTContext &context = declaration.getASTContext();
  const SourceManager &sources = context.getSourceManager();
  for (const Decl *version : declaration.redecls()) {
    const auto [file, offset] = sources.getDecomposedLoc(writtenRange(*version).getBegin());
    const auto *comments = context.Comments.getCommentsInFile(file);
    if (!comments || comments->lower_bound(offset) == comments->begin())
      continue;
    const StringRef buffer = sources.getBufferData(file);
    const RawComment &above = *std::prev(comments->lower_bound(offset))->second;
    const unsigned begin = sources.getFileOffset(above.getBeginLoc());
    const unsigned end = sources.getFileOffset(above.getEndLoc());
    const StringRef gap = buffer.slice(end, offset);
    if (gap.trim().empty() && gap.count('\n') <= 1 && end - begin <= longestComment && !above.isTrailingComment())
      return buffer.slice(begin, end).str() + "\n";
  }
  return "";
}

void cutLongBodies(const DeclContext &record, std::vector<Cut> &cuts) {
  for (const Decl *member : record.decls()) {
    if (const auto *befriended = dyn_cast<FriendDecl>(member))
      member = befriended->getFriendDecl();
    if (const auto *generic = dyn_cast_or_null<TemplateDecl>(member))
      member = generic->getTemplatedDecl();
    if (!member || member->isImplicit())
      continue;
    if (const auto *nested = dyn_cast<CXXRecordDecl>(member))
      cutLongBodies(*nested, cuts);
    else if (const auto *function = dyn_cast<FunctionDecl>(member);
             function && function->doesThisDeclarationHaveABody() && function->getBody() && !isShownInClass(*function))
      cuts.push_back({textOf(*function->getBody(), function->getASTContext()), "{ /* ... */ }"});
  }
}

Excerpt excerptOfTag(const TagDecl &tag) {
  const ASTContext &context = tag.getASTContext();
  const SourceManager &sources = context.getSourceManager();
  const Decl *written = typedefAround(tag);
  const CharSourceRange range = writtenRange(written ? *written : tag);
  const StringRef whole = textOf(range, context);
  std::vector<Cut> cuts;
  cutLongBodies(tag, cuts);
  const std::string text = commentOf(written ? *written : tag) + without(whole, cuts) + ";";
  const auto [file, offset] = sources.getDecomposedLoc(range.getBegin());
  if (const auto *comments = context.Comments.getCommentsInFile(file))
    for (auto comment = comments->lower_bound(offset); comment != comments->lower_bound(offset + whole.size());
         ++comment)
      cuts.push_back(
          {sources.getBufferData(file).slice(comment->first, sources.getFileOffset(comment->second->getEndLoc())), ""});
  return {text, withoutBlankLines(without(whole, cuts)) + ";"};
}

Excerpt excerptOfFunction(const FunctionDecl &function) {
  const StringRef whole = textOf(writtenRange(function), function.getASTContext());
  const std::string comment = commentOf(function);
  if (!function.doesThisDeclarationHaveABody() || !function.getBody())
    return {comment + whole.str() + ";", whole.str() + ";"};
  const StringRef body = textOf(*function.getBody(), function.getASTContext());
  const bool hasOwnHead = holds(whole, body) && !isa<CXXConstructorDecl>(function);
  const std::string head =
      hasOwnHead ? whole.take_front(body.begin() - whole.begin()).rtrim().str() : signatureOf(function);
  return {comment + whole.str(), head + ";"};
}

Excerpt excerptOfVariable(const VarDecl &variable) {
  const StringRef whole = textOf(writtenRange(variable), variable.getASTContext());
  const StringRef value = variable.getInit() ? textOf(*variable.getInit(), variable.getASTContext()) : "";
  const std::string brief = isLong(value) ? without(whole, {{value, "{ /* ... */ }"}}) : whole.str();
  return {commentOf(variable) + (value.size() > longestInitialiser ? brief : whole.str()) + ";", brief + ";"};
}

} // namespace

Excerpt excerptOf(const NamedDecl &declaration) {
  Excerpt excerpt;
  if (const auto *tag = dyn_cast<TagDecl>(&declaration))
    excerpt = excerptOfTag(*tag);
  else if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    excerpt = excerptOfFunction(*function);
  else if (const auto *variable = dyn_cast<VarDecl>(&declaration))
    excerpt = excerptOfVariable(*variable);
  else
    excerpt.text = commentOf(declaration) + textOf(writtenRange(declaration), declaration.getASTContext()).str() + ";";
  excerpt = {withUnixLineEnds(std::move(excerpt.text)), withUnixLineEnds(std::move(excerpt.brief))};
  if (excerpt.brief.size() >= excerpt.text.size())
    excerpt.brief.clear();
  return excerpt;
}

Excerpt excerptOf(const MacroInfo &macro, const ASTContext &context) {
  const auto range = CharSourceRange::getTokenRange(macro.getDefinitionLoc(), macro.getDefinitionEndLoc());
  return {withUnixLineEnds("#define " + textOf(range, context).str()), ""};
}

std::pair<unsigned, std::string> linesAround(SourceLocation call, const FunctionDecl &caller, unsigned mostLines) {
  const SourceManager &sources = caller.getASTContext().getSourceManager();
  const CharSourceRange range = writtenRange(caller);
  StringRef text = textOf(range, caller.getASTContext());
  unsigned first = sources.getExpansionLineNumber(range.getBegin());
  const unsigned last = sources.getExpansionLineNumber(range.getEnd());
  // What sets the arguments up matters more than what follows.
  const unsigned end = std::min(last + 1, sources.getExpansionLineNumber(call) + mostLines / 3);
  if (last - first >= mostLines) {
    for (; first + mostLines < end; ++first)
      text = text.split('\n').second;
    StringRef rest = text;
    for (unsigned line = 0; line < mostLines; ++line)
      rest = rest.split('\n').second;
    text = text.drop_back(rest.size()).rtrim();
  }
  return {first, withUnixLineEnds(text.str())};
}

bool isShownInClass(const FunctionDecl &function) {
  return function.getLexicalDeclContext()->isRecord() &&
         (!function.getBody() || !isLong(textOf(*function.getBody(), function.getASTContext())));
}

const TypedefNameDecl *typedefAround(const TagDecl &tag) {
  const auto *alias = dyn_cast_or_null<TypedefNameDecl>(tag.getNextDeclInContext());
  const SourceManager &sources = tag.getASTContext().getSourceManager();
  return alias && tag.isEmbeddedInDeclarator() &&
                 sources.isBeforeInTranslationUnit(alias->getBeginLoc(), tag.getBeginLoc())
             ? alias
             : nullptr;
}

} // namespace palm::focxt
