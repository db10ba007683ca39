#pragma once

#include "common/ProjectFiles.h"

#include <clang/AST/Decl.h>
#include <clang/AST/PrettyPrinter.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

namespace palm {

/// Visits what the project's files declare outside function bodies, in source order. A template is visited as the
/// declaration inside it and a friend as what it befriends. Instantiations and implicit declarations are left out.
void forEachDeclaration(const clang::ASTContext &context, const ProjectFiles &files,
                        llvm::function_ref<void(const clang::Decl &)> visit);

/// Every function with a written body. Lambdas and local classes belong to the function around them.
std::vector<const clang::FunctionDecl *> definedFunctions(const clang::ASTContext &context, const ProjectFiles &files);

/// Visits a statement and all below it, parents first, without recursion.
void forEachStatement(const clang::Stmt *root, llvm::function_ref<void(const clang::Stmt &)> visit);

/// A function's written member initialisers, then its body.
std::vector<const clang::Stmt *> statementsOf(const clang::FunctionDecl &definition);

/// 1 if its first parameter is an explicit `this`, and otherwise 0.
unsigned objectParameterCount(const clang::FunctionDecl &function);

/// The written function behind an instantiation, or the function itself.
const clang::FunctionDecl &patternOf(const clang::FunctionDecl &function);

/// The same for every declaration and instantiation of a function, in every unit, wherever the project lies.
/// The id of a function with internal linkage starts with its file's path and `@`.
std::string functionId(const clang::FunctionDecl &function, const ProjectFiles &files);

/// Without parameters, template arguments, or anonymous and inline namespaces: `geo::Box::area`.
std::string qualifiedName(const clang::NamedDecl &declaration);

/// For people: `int geo::Box::area(int scale) const`.
std::string signatureOf(const clang::FunctionDecl &function);

/// Where a declaration is written, with its template headers. For one made by a macro, the macro's use.
clang::CharSourceRange writtenRange(const clang::Decl &declaration);

/// Prints types as C++ does, and never with a file's path in them.
clang::PrintingPolicy printingPolicy(const clang::ASTContext &context);

} // namespace palm
