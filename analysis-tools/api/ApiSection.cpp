#include "api/Bodies.h"
#include "api/Callables.h"
#include "api/Instantiations.h"
#include "api/Records.h"
#include "api/Wrappers.h"
#include "common/Json.h"
#include "common/Section.h"

#include <clang/AST/DeclFriend.h>

using namespace clang;

namespace palm {
namespace {

bool isVirtual(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return method && method->isVirtual();
}

/// Walks the project's declarations, and hands each function that a test could name to the writers.
class ApiReader {
public:
  explicit ApiReader(const ParsedUnit &unit)
      : unit_(unit), sema_(unit.compiler.getSema()), names_(unit.context, unit.files), ids_(unit.ids),
        constants_(unit.compiler.getPreprocessor(), unit.context, names_), types_(unit.context, names_),
        flow_(unit.context, constants_, ids_), bodies_(unit.context, names_, ids_, flow_),
        writer_(unit.context, names_, ids_, types_), instantiator_(sema_, names_) {}

  json::Object read() {
    for (const FunctionDecl *function : unit_.functions)
      bodies_.read(*function);
    // Instantiating adds declarations, so the walk ends before it starts.
    std::vector<Decl *> declarations;
    forEachDeclaration(unit_.context, unit_.files,
                       [&](const Decl &declaration) { declarations.push_back(const_cast<Decl *>(&declaration)); });
    // Internals come last, so that they appear as the public templates instantiate them.
    std::stable_partition(declarations.begin(), declarations.end(),
                          [](const Decl *declaration) { return !isInternal(*declaration); });
    for (Decl *declaration : declarations) {
      if (const auto *method = dyn_cast<CXXMethodDecl>(declaration))
        addOverrides(*method);
      if (declaration->getDeclContext()->getRedeclContext()->isFileContext() || isa<TagDecl>(declaration))
        add(*declaration, /*plain=*/false);
    }

    json::Object section{
        {"callables", callables_}, {"bodies", bodies_.take()}, {"slots", flow_.take()}, {"overrides", overrides_}};
    describeTags(sema_, names_, constants_, types_, section);
    section["types"] = types_.take();
    section["wrappers"] = describeWrappers(unit_.compiler.getPreprocessor(), names_);
    return section;
  }

private:
  // Pairs of an overrider and what it overrides, which is null outside the project.
  void addOverrides(const CXXMethodDecl &method) {
    for (const CXXMethodDecl *base : method.overridden_methods())
      overrides_.push_back(
          json::Array{ids_.of(method), ids_.isProjects(*base) ? json::Value(ids_.of(*base)) : nullptr});
  }

  void add(Decl &declaration, bool plain) {
    Decl *subject = declaration.getDescribedTemplate() ? declaration.getDescribedTemplate() : &declaration;
    const bool isInTemplate =
        subject->getLexicalDeclContext()->isDependentContext() || subject->getDeclContext()->isDependentContext();
    if (subject->isInvalidDecl() || isInTemplate || !seen_.insert(subject->getCanonicalDecl()).second)
      return;
    if (auto *generic = dyn_cast<FunctionTemplateDecl>(subject)) {
      if (isCallable(*generic->getTemplatedDecl()))
        for (const auto &instance : instantiator_.instancesOf(*generic))
          addFunction(*instance.declaration, plain || instance.plain);
    } else if (auto *generic = dyn_cast<ClassTemplateDecl>(subject)) {
      if (names_.isNameable(*generic) && !names_.headerOf(*generic).empty() && unit_.files.contains(*generic))
        for (const auto &instance : instantiator_.instancesOf(*generic))
          add(*instance.declaration, plain || instance.plain);
    } else if (auto *function = dyn_cast<FunctionDecl>(subject)) {
      addFunction(*function, plain);
    } else if (auto *tag = dyn_cast<TagDecl>(subject); tag && !tag->isDependentContext()) {
      addTag(*tag, plain);
    }
  }

  bool isCallable(const FunctionDecl &function) const {
    const OverloadedOperatorKind symbol = function.getOverloadedOperator();
    return !function.isDeleted() && !function.isMain() && !function.isConsteval() &&
           !isa<CXXDestructorDecl, CXXDeductionGuideDecl>(function) &&
           !llvm::is_contained({OO_New, OO_Delete, OO_Array_New, OO_Array_Delete}, symbol) &&
           (function.isImplicit() || ids_.isProjects(function));
  }

  void addFunction(FunctionDecl &function, bool plain) {
    if (!isCallable(function) || function.isDependentContext())
      return;
    // Instantiating every private helper would cost time, and those that matter are reached through their callers.
    const bool isPublic = function.getAccess() == AS_public || function.getAccess() == AS_none;
    if (isInternal(function) && function.isTemplateInstantiation() && !function.isDefined() && !isVirtual(function))
      return;
    if (isPublic ? !instantiator_.define(function) : function.getReturnType()->isUndeducedType())
      return;
    bodies_.read(function);
    json::Object entry = writer_.describe(function);
    if (plain)
      entry["plain"] = true;
    callables_.push_back(entry);
  }

  void addTag(TagDecl &tag, bool plain) {
    if (!names_.isNameable(tag) || names_.headerOf(tag).empty())
      return;
    types_.mention(tag);
    auto *record = dyn_cast_or_null<CXXRecordDecl>(tag.getDefinition());
    if (!record || record->isInvalidDecl() || names_.headerAt(record->getLocation()).empty())
      return;
    const std::vector<Decl *> members(record->decls_begin(), record->decls_end());
    for (Decl *member : members) {
      if (auto *inherited = dyn_cast<ConstructorUsingShadowDecl>(member))
        addInheritedConstructor(*inherited, plain);
      if (const auto *befriended = dyn_cast<FriendDecl>(member))
        member = befriended->getFriendDecl() && befriended->getFriendDecl()->getAsFunction() &&
                         !befriended->getFriendDecl()->isCXXClassMember()
                     ? befriended->getFriendDecl()
                     : nullptr;
      if (const auto *method = dyn_cast_or_null<CXXMethodDecl>(member); method && method->isTemplateInstantiation())
        addOverrides(*method);
      if (member && !member->isImplicit())
        add(*member, plain);
    }
    if (!record->hasUserDeclaredConstructor() && !record->isExternCContext())
      if (CXXConstructorDecl *implicit = sema_.LookupDefaultConstructor(record); implicit && implicit->isImplicit())
        addFunction(*implicit, plain);
  }

  void addInheritedConstructor(ConstructorUsingShadowDecl &shadow, bool plain) {
    auto *base = dyn_cast<CXXConstructorDecl>(shadow.getTargetDecl());
    if (base && !base->isCopyOrMoveConstructor() && base->getNumParams() > 0 && !base->isDeleted())
      addFunction(*sema_.findInheritingConstructor(shadow.getLocation(), base, &shadow), plain);
  }

  const ParsedUnit &unit_;
  Sema &sema_;
  Names names_;
  FunctionIds &ids_;
  ConstantFinder constants_;
  TypeTable types_;
  ValueFlow flow_;
  Bodies bodies_;
  CallableWriter writer_;
  Instantiator instantiator_;
  llvm::DenseSet<const Decl *> seen_;
  json::Array callables_;
  json::Array overrides_;
};

class ApiSection : public Section {
public:
  json::Value report(const ParsedUnit &unit) override { return ApiReader(unit).read(); }
  bool altersSyntaxTree() const override { return true; }
};

const RegisterSection<ApiSection> apiSection("api");

} // namespace
} // namespace palm
