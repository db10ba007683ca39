#include "api/Wrappers.h"

#include <map>

using namespace clang;

namespace palm {
namespace {

using Tokens = llvm::ArrayRef<Token>;

// Of `name(...)`. There are none if the tokens are anything else.
std::vector<Tokens> argumentsOf(Tokens call) {
  if (call.size() < 4 || call[0].isNot(tok::identifier) || call[1].isNot(tok::l_paren))
    return {};
  std::vector<Tokens> arguments;
  int depth = 1;
  for (size_t index = 2, start = 2; index < call.size(); ++index) {
    if (depth == 0)
      return {};
    depth += static_cast<int>(call[index].is(tok::l_paren)) - static_cast<int>(call[index].is(tok::r_paren));
    if (depth == 0 || (depth == 1 && call[index].is(tok::comma))) {
      arguments.push_back(call.slice(start, index - start));
      start = index + 1;
    }
  }
  return arguments;
}

Tokens withoutParentheses(Tokens tokens) {
  const bool isGrouped = tokens.size() > 2 && tokens.front().is(tok::l_paren) && tokens.back().is(tok::r_paren);
  return isGrouped ? tokens.drop_front().drop_back() : tokens;
}

bool isKnownOnlyToTheHeader(const Token &token) {
  const llvm::StringRef name = token.getIdentifierInfo() ? token.getIdentifierInfo()->getName() : "";
  return name == "sizeof" || name.contains("VERSION");
}

// For each of the macro's parameters, the place of the argument that it is.
std::optional<json::Array> placesOfParameters(const MacroInfo &macro, llvm::ArrayRef<Tokens> arguments) {
  const auto numberOf = [&](const Token &token) {
    return token.getIdentifierInfo() ? macro.getParameterNum(token.getIdentifierInfo()) : -1;
  };
  json::Array places;
  for (size_t place = 0; place < arguments.size(); ++place) {
    const Tokens argument = withoutParentheses(arguments[place]);
    if (argument.size() == 1 && numberOf(argument[0]) == static_cast<int>(places.size()))
      places.push_back(place);
    else if (llvm::any_of(argument, [&](const Token &token) { return numberOf(token) >= 0; }))
      return std::nullopt;
  }
  return places.size() == macro.getNumParams() ? std::optional(places) : std::nullopt;
}

} // namespace

json::Array describeWrappers(const Preprocessor &preprocessor, const Names &names) {
  std::map<llvm::StringRef, json::Object> byName;
  for (const auto &entry : preprocessor.macros()) {
    const MacroInfo *macro = preprocessor.getMacroInfo(entry.first);
    if (!macro || !macro->isFunctionLike() || macro->isVariadic() ||
        llvm::none_of(macro->tokens(), isKnownOnlyToTheHeader))
      continue;
    const Tokens call = withoutParentheses(macro->tokens());
    const std::vector<Tokens> arguments = argumentsOf(call);
    const llvm::StringRef header = arguments.empty() ? "" : names.headerAt(macro->getDefinitionLoc());
    if (const auto places = header.empty() ? std::nullopt : placesOfParameters(*macro, arguments))
      byName[entry.first->getName()] = json::Object{{"name", entry.first->getName()},
                                                    {"header", header},
                                                    {"function", call[0].getIdentifierInfo()->getName()},
                                                    {"places", *places}};
  }
  json::Array wrappers;
  for (const auto &entry : byName)
    wrappers.push_back(entry.second);
  return wrappers;
}

} // namespace palm
