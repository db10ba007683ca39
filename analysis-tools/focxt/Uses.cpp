#include "focxt/Uses.h"

#include "common/Functions.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace palm::focxt {
namespace {

void visitArguments(llvm::ArrayRef<TemplateArgument> arguments, UseVisitor visit) {
  for (const TemplateArgument &argument : arguments)
    if (argument.getKind() == TemplateArgument::Type)
      forEachUse(argument.getAsType(), visit);
}

void visitOwnUses(const Stmt &statement, UseVisitor visit) {
  if (const auto *reference = dyn_cast<DeclRefExpr>(&statement)) {
    visit(*reference->getDecl());
  } else if (const auto *member = dyn_cast<MemberExpr>(&statement)) {
    visit(*member->getMemberDecl());
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&statement)) {
    visit(*construction->getConstructor());
  } else if (const auto *overloads = dyn_cast<OverloadExpr>(&statement)) {
    // An unresolved operator lists every overload in sight.
    if (overloads->getName().isIdentifier())
      for (const NamedDecl *candidate : overloads->decls())
        visit(*candidate->getUnderlyingDecl());
  } else if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        forEachUse(variable->getType(), visit);
  } else if (const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(&statement)) {
    forEachUse(trait->getTypeOfArgument(), visit);
  } else if (const auto *handler = dyn_cast<CXXCatchStmt>(&statement)) {
    forEachUse(handler->getCaughtType(), visit);
  } else if (isa<ExplicitCastExpr, CXXNewExpr, CXXUnresolvedConstructExpr, CompoundLiteralExpr>(statement)) {
    forEachUse(cast<Expr>(statement).getType(), visit);
  }
}

void visitCode(const Stmt *root, UseVisitor visit) {
  forEachStatement(root, [&](const Stmt &statement) { visitOwnUses(statement, visit); });
}

void visitSignature(const FunctionDecl &function, UseVisitor visit) {
  for (const ParmVarDecl *parameter : function.parameters())
    forEachUse(parameter->getType(), visit);
  forEachUse(function.getReturnType(), visit);
}

void visitRecord(const RecordDecl &record, UseVisitor visit) {
  const auto *type = dyn_cast<CXXRecordDecl>(&record);
  if (type && type->isCompleteDefinition()) {
    for (const CXXBaseSpecifier &base : type->bases())
      forEachUse(base.getType(), visit);
    for (const CXXConstructorDecl *constructor : type->ctors())
      if (constructor->isUserProvided()) {
        visitSignature(*constructor, visit);
        visit(*constructor);
      }
  }
  for (const Decl *member : record.decls())
    if (!member->isImplicit() && isa<FieldDecl, TypedefNameDecl, RecordDecl>(member))
      forEachUse(*cast<NamedDecl>(member), visit);
  if (type)
    for (const CXXMethodDecl *method : type->methods())
      if (method->getAccess() == AS_public && !method->isImplicit())
        visitSignature(*method, visit);
}

} // namespace

void forEachUse(QualType type, UseVisitor visit) {
  while (!type.isNull()) {
    const Type *node = type.getTypePtr();
    if (const auto *alias = dyn_cast<TypedefType>(node))
      return visit(*alias->getDecl());
    if (const auto *specialisation = dyn_cast<TemplateSpecializationType>(node)) {
      if (const TemplateDecl *generic = specialisation->getTemplateName().getAsTemplateDecl())
        visit(*generic);
      return visitArguments(specialisation->template_arguments(), visit);
    }
    if (isa<TagType, InjectedClassNameType>(node)) {
      visit(*node->getAsTagDecl());
      if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(node->getAsTagDecl()))
        visitArguments(instance->getTemplateArgs().asArray(), visit);
      return;
    }
    if (const QualType plainer = node->getLocallyUnqualifiedSingleStepDesugaredType(); plainer.getTypePtr() != node) {
      type = plainer;
    } else if (const auto *function = dyn_cast<FunctionProtoType>(node)) {
      for (const QualType parameter : function->getParamTypes())
        forEachUse(parameter, visit);
      type = function->getReturnType();
    } else if (const auto *array = dyn_cast<ArrayType>(node)) {
      type = array->getElementType();
    } else {
      type = node->getPointeeType();
    }
  }
}

void forEachUse(const NamedDecl &declaration, UseVisitor visit) {
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration)) {
    if (const auto *method = dyn_cast<CXXMethodDecl>(function))
      visit(*method->getParent());
    visitSignature(*function, visit);
    if (function->doesThisDeclarationHaveABody())
      for (const Stmt *statement : statementsOf(*function))
        visitCode(statement, visit);
  } else if (const auto *record = dyn_cast<RecordDecl>(&declaration)) {
    visitRecord(*record, visit);
  } else if (const auto *enumeration = dyn_cast<EnumDecl>(&declaration)) {
    for (const EnumConstantDecl *constant : enumeration->enumerators())
      visitCode(constant->getInitExpr(), visit);
  } else if (const auto *alias = dyn_cast<TypedefNameDecl>(&declaration)) {
    forEachUse(alias->getUnderlyingType(), visit);
  } else if (const auto *value = dyn_cast<ValueDecl>(&declaration)) {
    forEachUse(value->getType(), visit);
    if (const auto *variable = dyn_cast<VarDecl>(value))
      visitCode(variable->getInit(), visit);
  }
}

const FunctionDecl *calleeOf(const Stmt &statement) {
  if (const auto *call = dyn_cast<CallExpr>(&statement))
    return call->getDirectCallee();
  const auto *construction = dyn_cast<CXXConstructExpr>(&statement);
  return construction ? construction->getConstructor() : nullptr;
}

const RecordDecl *recordBehind(QualType type) {
  if (type->isPointerType() || type->isReferenceType())
    return recordBehind(type->getPointeeType());
  const RecordDecl *record = type->getAsRecordDecl();
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
  if (instance && instance->isInStdNamespace() && instance->getName().ends_with("_ptr") &&
      instance->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
    return recordBehind(instance->getTemplateArgs()[0].getAsType());
  return record ? cast<RecordDecl>(record->getCanonicalDecl()) : nullptr;
}

} // namespace palm::focxt
