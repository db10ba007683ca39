#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Lex/MacroInfo.h>

#include <string>

namespace palm::focxt {

/// Source text with Unix line ends. `brief` is empty where there is no shorter form.
struct Excerpt {
  std::string text;
  std::string brief;
};

/// Under the comment of any of its declarations. A class comes without long method bodies, and its brief form
/// without comments. The brief form of a function or variable lacks its body or initialiser.
Excerpt excerptOf(const clang::NamedDecl &declaration);

Excerpt excerptOf(const clang::MacroInfo &macro, const clang::ASTContext &context);

/// The whole caller if it is short, or else the lines around the call. Gives the first line's number too.
std::pair<unsigned, std::string> linesAround(clang::SourceLocation call, const clang::FunctionDecl &caller,
                                             unsigned mostLines);

/// Whether the excerpt of its class shows this method's body.
bool isShownInClass(const clang::FunctionDecl &function);

/// In `typedef struct {...} name`, the typedef; otherwise null.
const clang::TypedefNameDecl *typedefAround(const clang::TagDecl &tag);

} // namespace palm::focxt
