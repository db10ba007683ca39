// Everything that a change can alter, where it is written, and what it uses. palm compares two of these reports.

#include "common/Functions.h"
#include "common/Json.h"
#include "common/Section.h"

using namespace clang;

namespace palm {
namespace {

using Keys = std::set<std::string>;

struct Preprocessed {
  std::vector<std::pair<std::string, SourceRange>> macros;
  std::vector<SourceRange> skipped;
  /// For each file, the offsets at which a macro is expanded or tested.
  llvm::DenseMap<FileID, std::set<std::pair<unsigned, const IdentifierInfo *>>> macroUses;
};

class MacroWatcher : public PPCallbacks {
public:
  MacroWatcher(const SourceManager &sources, const ProjectFiles &files, Preprocessed &seen)
      : sources_(sources), files_(files), seen_(seen) {}

  void MacroDefined(const Token &name, const MacroDirective *directive) override {
    const MacroInfo &macro = *directive->getMacroInfo();
    if (files_.contains(name.getLocation()))
      seen_.macros.emplace_back(name.getIdentifierInfo()->getName(),
                                SourceRange(macro.getDefinitionLoc(), macro.getDefinitionEndLoc()));
  }
  void MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange, const MacroArgs *) override {
    if (definition && files_.contains(definition.getMacroInfo()->getDefinitionLoc()))
      use(name);
  }
  void Defined(const Token &name, const MacroDefinition &, SourceRange) override { use(name); }
  void Ifdef(SourceLocation, const Token &name, const MacroDefinition &) override { use(name); }
  void Ifndef(SourceLocation, const Token &name, const MacroDefinition &) override { use(name); }
  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    if (files_.contains(range.getBegin()))
      seen_.skipped.push_back(range);
  }

private:
  void use(const Token &name) {
    const auto [file, offset] = sources_.getDecomposedExpansionLoc(name.getLocation());
    if (!files_.path(file).empty())
      seen_.macroUses[file].emplace(offset, name.getIdentifierInfo());
  }

  const SourceManager &sources_;
  const ProjectFiles &files_;
  Preprocessed &seen_;
};

class DefinitionWriter {
public:
  DefinitionWriter(const ParsedUnit &unit, const Preprocessed &seen)
      : unit_(unit), sources_(unit.context.getSourceManager()), policy_(printingPolicy(unit.context)), seen_(seen) {}

  json::Array write() {
    for (const FunctionDecl *function : unit_.functions)
      addFunction(*function);
    forEachDeclaration(unit_.context, unit_.files, [&](const Decl &declaration) { addValue(declaration); });
    for (const auto &[name, range] : seen_.macros)
      definitions_.push_back(describe("macro", "#" + name, name, CharSourceRange::getTokenRange(range), {}));
    return std::move(definitions_);
  }

private:
  const std::string &keyOf(const NamedDecl &declaration) {
    auto [known, isNew] = keys_.try_emplace(&declaration);
    if (isNew)
      known->second =
          declaration.getAsFunction() ? unit_.ids.of(*declaration.getAsFunction()) : "." + qualifiedName(declaration);
    return known->second;
  }

  void use(const NamedDecl *declaration, Keys &uses) {
    if (declaration && unit_.files.contains(*declaration) && !declaration->getParentFunctionOrMethod() &&
        !declaration->isTemplateParameter() && !isa<ParmVarDecl>(declaration))
      uses.insert(keyOf(*declaration));
  }

  void use(QualType type, Keys &uses) {
    while (!type.isNull()) {
      if (const auto *alias = type->getAs<TypedefType>())
        return use(alias->getDecl(), uses);
      const ArrayType *array = type->getAsArrayTypeUnsafe();
      type = array ? array->getElementType() : type->getPointeeType();
    }
  }

  // Inserting an enumerator renumbers the later ones, which matters only where they are counted with.
  void useAsNumber(const Expr &operand, Keys &uses) {
    const auto *reference = dyn_cast<DeclRefExpr>(operand.IgnoreParenCasts());
    if (reference && isa<EnumConstantDecl>(reference->getDecl()))
      uses.insert("=" + keyOf(*reference->getDecl()));
  }

  void use(const Stmt *root, Keys &uses) {
    forEachStatement(root, [&](const Stmt &statement) {
      if (const auto *reference = dyn_cast<DeclRefExpr>(&statement)) {
        use(reference->getDecl(), uses);
      } else if (const auto *member = dyn_cast<MemberExpr>(&statement)) {
        use(member->getMemberDecl(), uses);
      } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&statement)) {
        use(construction->getConstructor(), uses);
      } else if (const auto *overloads = dyn_cast<OverloadExpr>(&statement)) {
        if (overloads->getName().isIdentifier())
          for (const NamedDecl *candidate : overloads->decls())
            use(candidate->getUnderlyingDecl(), uses);
      } else if (const auto *conversion = dyn_cast<ExplicitCastExpr>(&statement)) {
        use(conversion->getTypeAsWritten(), uses);
      } else if (const auto *operation = dyn_cast<BinaryOperator>(&statement)) {
        if (operation->isRelationalOp() || operation->isAdditiveOp() || operation->isMultiplicativeOp()) {
          useAsNumber(*operation->getLHS(), uses);
          useAsNumber(*operation->getRHS(), uses);
        }
      } else if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
        for (const Decl *declaration : declarations->decls())
          if (const auto *variable = dyn_cast<VarDecl>(declaration))
            use(variable->getType(), uses);
      }
    });
  }

  json::Object describe(const char *kind, const std::string &key, const std::string &name, CharSourceRange range,
                        Keys uses) {
    const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
    const SourceLocation last = sources_.getFileID(range.getEnd()) == file ? range.getEnd() : range.getBegin();
    const unsigned end =
        sources_.getFileOffset(last) +
        (range.isTokenRange() ? Lexer::MeasureTokenLength(last, sources_, unit_.context.getLangOpts()) : 0);
    if (const auto macros = seen_.macroUses.find(file); macros != seen_.macroUses.end())
      for (auto at = macros->second.lower_bound({begin, nullptr}); at != macros->second.end() && at->first < end; ++at)
        uses.insert("#" + at->second->getName().str());
    return json::Object{{"kind", kind},
                        {"key", key},
                        {"name", name},
                        {"path", unit_.files.path(file)},
                        {"begin", begin},
                        {"end", end},
                        {"first_line", unit_.files.line(range.getBegin())},
                        {"last_line", unit_.files.line(last)},
                        {"uses", uses}};
  }

  void addFunction(const FunctionDecl &function) {
    Keys uses;
    use(function.getDeclaredReturnType(), uses);
    for (const ParmVarDecl *parameter : function.parameters())
      use(parameter->getType(), uses);
    for (const Stmt *root : statementsOf(function))
      use(root, uses);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        if (initializer->isWritten() || initializer->isInClassMemberInitializer())
          use(initializer->getMember(), uses);
    json::Object entry =
        describe("function", keyOf(function), qualifiedName(function), writtenRange(function), std::move(uses));
    entry["signature"] = signatureOf(function);
    entry["inline"] = function.isInlined() || function.isTemplated() || !function.isExternallyVisible();
    if (const auto *method = dyn_cast<CXXMethodDecl>(&function))
      entry["owner"] = qualifiedName(*method->getParent());
    definitions_.push_back(entry);
  }

  // The text starts at the name, so that `int a, b;` gaining a neighbour changes neither. The type is given apart.
  void addValue(const Decl &declaration) {
    const auto *named = dyn_cast<NamedDecl>(&declaration);
    if (!isa<VarDecl, FieldDecl, EnumConstantDecl, TypedefNameDecl>(declaration) || !named->getIdentifier())
      return;
    const auto *alias = dyn_cast<TypedefNameDecl>(named);
    const auto *variable = dyn_cast<VarDecl>(named);
    const auto *field = dyn_cast<FieldDecl>(named);
    const auto *enumerator = dyn_cast<EnumConstantDecl>(named);
    if (variable && !variable->hasInit() && variable->isThisDeclarationADefinition() == VarDecl::DeclarationOnly)
      return;
    const QualType type = alias ? alias->getUnderlyingType() : cast<ValueDecl>(named)->getType();
    Keys uses;
    use(type, uses);
    use(variable     ? variable->getInit()
        : field      ? field->getInClassInitializer()
        : enumerator ? enumerator->getInitExpr()
                     : nullptr,
        uses);
    const SourceLocation begin = named->getLocation();
    const SourceLocation end =
        sources_.isBeforeInTranslationUnit(named->getEndLoc(), begin) ? begin : named->getEndLoc();
    json::Object entry = describe("value", keyOf(*named), qualifiedName(*named),
                                  sources_.getExpansionRange(SourceRange(begin, end)), std::move(uses));
    if (enumerator)
      entry["number"] = llvm::toString(enumerator->getInitVal(), 10);
    else
      entry["type"] = (type->isDependentType() ? type : type.getCanonicalType()).getAsString(policy_);
    definitions_.push_back(entry);
  }

  const ParsedUnit &unit_;
  const SourceManager &sources_;
  PrintingPolicy policy_;
  const Preprocessed &seen_;
  std::map<const NamedDecl *, std::string> keys_;
  json::Array definitions_;
};

class DefinitionsSection : public Section {
public:
  void prepare(CompilerInstance &compiler, const ProjectFiles &files) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<MacroWatcher>(compiler.getSourceManager(), files, seen_));
  }

  json::Value report(const ParsedUnit &unit) override {
    return json::Object{{"definitions", DefinitionWriter(unit, seen_).write()}, {"skipped", skipped(unit)}};
  }

private:
  // A header's second inclusion skips all of it, so only the first counts.
  json::Array skipped(const ParsedUnit &unit) const {
    const SourceManager &sources = unit.context.getSourceManager();
    json::Array ranges;
    for (const SourceRange range : seen_.skipped) {
      const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
      if (sources.translateFile(*sources.getFileEntryRefForID(file)) == file)
        ranges.push_back(json::Object{
            {"path", unit.files.path(file)}, {"begin", begin}, {"end", sources.getFileOffset(range.getEnd())}});
    }
    return ranges;
  }

  Preprocessed seen_;
};

const RegisterSection<DefinitionsSection> definitionsSection("definitions");

} // namespace
} // namespace palm
