#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace palm::focxt {

using UseVisitor = llvm::function_ref<void(const clang::NamedDecl &)>;

/// The aliases, classes and enumerations that a type is made of, template arguments included.
void forEachUse(clang::QualType type, UseVisitor visit);

/// What a declaration names, with repeats, and first what a test is likeliest to need.
void forEachUse(const clang::NamedDecl &declaration, UseVisitor visit);

/// What a statement calls or constructs; otherwise null.
const clang::FunctionDecl *calleeOf(const clang::Stmt &statement);

/// The class behind pointers, references and smart pointers; otherwise null.
const clang::RecordDecl *recordBehind(clang::QualType type);

} // namespace palm::focxt
