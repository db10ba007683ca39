#include "focxt/Catalogue.h"

#include "common/Functions.h"
#include "focxt/Uses.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace palm::focxt {
namespace {

// More than any prompt holds. What the function names itself is never cut.
constexpr size_t mostPieces = 100;
constexpr size_t mostSuppliers = 6;

StringRef kindOf(const NamedDecl &declaration) {
  if (const auto *tag = dyn_cast<TagDecl>(&declaration))
    return tag->getKindName();
  if (isa<FunctionDecl>(declaration))
    return "function";
  return isa<VarDecl>(declaration) ? "global" : "alias";
}

// The declaration that has the source text: a template's pattern, and the definition if the unit has it.
const NamedDecl *writtenForm(const NamedDecl *declaration) {
  if (const auto *generic = dyn_cast<TemplateDecl>(declaration))
    return generic->getTemplatedDecl() ? writtenForm(generic->getTemplatedDecl()) : generic;
  if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
    const FunctionDecl &pattern = patternOf(*function);
    return pattern.getDefinition() ? pattern.getDefinition() : pattern.getCanonicalDecl();
  }
  if (const auto *type = dyn_cast<CXXRecordDecl>(declaration); type && type->getTemplateInstantiationPattern())
    declaration = type->getTemplateInstantiationPattern();
  else if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration);
           instance && !instance->isExplicitSpecialization())
    declaration = instance->getSpecializedTemplate()->getTemplatedDecl();
  if (const auto *tag = dyn_cast<TagDecl>(declaration))
    return tag->getDefinition() ? tag->getDefinition() : tag->getCanonicalDecl();
  if (const auto *variable = dyn_cast<VarDecl>(declaration))
    return variable->getDefinition() ? variable->getDefinition() : variable->getCanonicalDecl();
  if (const auto *alias = dyn_cast<TypedefNameDecl>(declaration))
    if (const TagDecl *tag = alias->getUnderlyingType()->getAsTagDecl(); tag && typedefAround(*tag) == alias)
      return tag;
  return declaration;
}

bool mentionsAny(const FunctionDecl &function, std::initializer_list<StringRef> words) {
  const std::string name = function.getName().lower();
  return llvm::any_of(words, [&](StringRef word) { return StringRef(name).contains(word); });
}

} // namespace

Catalogue::Catalogue(const ParsedUnit &unit, const Directives &directives) : unit_(unit), directives_(directives) {
  forEachDeclaration(unit.context, unit.files, [&](const Decl &declaration) { noteSupplier(declaration); });
  for (auto &[record, suppliers] : suppliers_) {
    llvm::stable_sort(suppliers, llvm::less_first());
    suppliers.resize(std::min(suppliers.size(), mostSuppliers));
  }
}

void Catalogue::noteSupplier(const Decl &declaration) {
  if (const auto *type = dyn_cast<CXXRecordDecl>(&declaration); type && type->isCompleteDefinition()) {
    for (const CXXBaseSpecifier &base : type->bases())
      if (const CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl();
          parent && parent->hasDefinition() && parent->isAbstract())
        suppliers_[parent->getCanonicalDecl()].emplace_back(1, type);
    return;
  }
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  if (!function || !function->isFirstDecl() || !function->getIdentifier() || !function->isExternallyVisible() ||
      function->getAccess() == AS_private || function->getAccess() == AS_protected)
    return;
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  const unsigned arity = function->getNumParams();
  const bool creates = mentionsAny(*function, {"create", "new", "make", "open", "init", "parse", "load", "from"});
  const RecordDecl *made = recordBehind(function->getReturnType());
  const RecordDecl *taken = arity > 0 ? recordBehind(function->getParamDecl(0)->getType()) : nullptr;
  if (made && made != taken && (creates || !method || method->isStatic()))
    suppliers_[made].emplace_back(1 + arity + (creates ? 0 : 10), function);
  else if (taken && !method && !made && function->getParamDecl(0)->getType()->isPointerType()) {
    if (arity == 1 && mentionsAny(*function, {"free", "delete", "destroy", "close", "release", "fini"}))
      suppliers_[taken].emplace_back(0, function);
    else if (mentionsAny(*function, {"create", "new", "open", "init"}))
      suppliers_[taken].emplace_back(arity, function);
  }
}

std::vector<const NamedDecl *> Catalogue::suppliersFor(const FunctionDecl &function) const {
  llvm::SmallVector<const RecordDecl *, 4> needed;
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function); method && !method->isStatic())
    needed.push_back(method->getParent()->getCanonicalDecl());
  for (const ParmVarDecl *parameter : function.parameters())
    needed.push_back(recordBehind(parameter->getType()));
  if (function.getReturnType()->isPointerType())
    needed.push_back(recordBehind(function.getReturnType()));
  std::vector<const NamedDecl *> found;
  for (const RecordDecl *record : needed)
    if (const auto suppliers = suppliers_.find(record); suppliers != suppliers_.end())
      llvm::append_range(found, llvm::make_second_range(suppliers->second));
  return found;
}

// Members are shown by their class, but for methods whose bodies it leaves out. Locals need no piece.
const NamedDecl *Catalogue::shownAs(const NamedDecl &used) const {
  if (!unit_.files.contains(used) || used.getParentFunctionOrMethod() || used.isTemplateParameter() ||
      isa<ParmVarDecl>(used))
    return nullptr;
  const NamedDecl *declaration = writtenForm(&used);
  const auto *function = dyn_cast<FunctionDecl>(declaration);
  if (function && function->doesThisDeclarationHaveABody() && !function->isDefaulted() && !isShownInClass(*function))
    return function;
  if (const auto *outer = dyn_cast<TagDecl>(declaration->getLexicalDeclContext()))
    return shownAs(*outer);
  const bool hasText = !declaration->isImplicit() && unit_.files.contains(*declaration);
  return hasText && isa<TagDecl, FunctionDecl, VarDecl, TypedefNameDecl, ConceptDecl>(declaration) ? declaration
                                                                                                   : nullptr;
}

unsigned Catalogue::add(const NamedDecl &declaration) {
  const auto [entry, isNew] = indices_.try_emplace(&declaration, pieces_.size());
  if (isNew) {
    const auto *function = dyn_cast<FunctionDecl>(&declaration);
    pieces_.push_back({kindOf(declaration), qualifiedName(declaration), namespaceOf(declaration),
                       unit_.files.path(declaration.getLocation()).str(), unit_.files.line(declaration.getLocation()),
                       excerptOf(declaration), function ? unit_.ids.of(*function) : ""});
    links_.push_back({&declaration});
  }
  return entry->second;
}

unsigned Catalogue::add(const MacroUse &use) {
  const auto [entry, isNew] = indices_.try_emplace(use.macro, pieces_.size());
  if (isNew) {
    const SourceLocation place = use.macro->getDefinitionLoc();
    pieces_.push_back({"macro", use.name->getName().str(), "", unit_.files.path(place).str(), unit_.files.line(place),
                       excerptOf(*use.macro, unit_.context), ""});
    links_.push_back({nullptr, std::vector<unsigned>()});
  }
  return entry->second;
}

const std::vector<unsigned> &Catalogue::usesOf(unsigned piece) {
  Links &links = links_[piece];
  if (links.uses)
    return *links.uses;
  llvm::SmallSetVector<unsigned, 16> uses;
  forEachUse(*links.declaration, [&](const NamedDecl &used) {
    const auto [shown, isNew] = shown_.try_emplace(&used);
    if (isNew)
      shown->second = shownAs(used);
    if (shown->second)
      uses.insert(add(*shown->second));
  });
  for (const MacroUse &use : directives_.macrosIn(writtenRange(*links.declaration), unit_.context.getSourceManager()))
    uses.insert(add(use));
  return links.uses.emplace(uses.begin(), uses.end());
}

std::vector<RankedPiece> Catalogue::rankFor(const FunctionDecl &function) {
  const unsigned own = add(function);
  links_[own].ranking = ++rankings_;
  std::vector<RankedPiece> ranked;
  const auto take = [&](unsigned piece, unsigned distance, bool isFactory) {
    if (std::exchange(links_[piece].ranking, rankings_) != rankings_)
      ranked.push_back({piece, distance, isFactory});
  };
  for (const unsigned piece : usesOf(own))
    take(piece, 1, false);
  for (const NamedDecl *supplier : suppliersFor(function))
    take(add(*writtenForm(supplier)), 2, isa<FunctionDecl>(supplier));
  for (size_t next = 0; next < ranked.size() && ranked.size() < mostPieces; ++next)
    if (const RankedPiece nearer = ranked[next]; !nearer.isFactory)
      for (const unsigned piece : usesOf(nearer.piece))
        if (ranked.size() < mostPieces)
          take(piece, nearer.distance + 1, false);
  return ranked;
}

std::string namespaceOf(const Decl &declaration) {
  const auto *space = dyn_cast<NamespaceDecl>(declaration.getDeclContext()->getEnclosingNamespaceContext());
  while (space && (space->isAnonymousNamespace() || space->isInline()))
    space = dyn_cast<NamespaceDecl>(space->getParent()->getEnclosingNamespaceContext());
  return space ? qualifiedName(*space) : "";
}

} // namespace palm::focxt
