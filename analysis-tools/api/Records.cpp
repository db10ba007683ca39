#include "api/Records.h"

#include "common/Json.h"

#include <clang/AST/CXXInheritance.h>

using namespace clang;

namespace palm {
namespace {

// C marks a struct's sections with comments of one word, such as `/*< private >*/`.
bool isSaidPrivate(const FieldDecl &field, const ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  const auto [file, begin] = sources.getDecomposedExpansionLoc(field.getParent()->getBeginLoc());
  const auto [fieldFile, end] = sources.getDecomposedExpansionLoc(field.getBeginLoc());
  const auto *comments = file == fieldFile ? context.Comments.getCommentsInFile(file) : nullptr;
  if (!comments)
    return false;
  bool isPrivate = false;
  for (auto comment = comments->lower_bound(begin); comment != comments->end() && comment->first < end; ++comment) {
    const llvm::StringRef firstLine = comment->second->getRawText(sources).split('\n').first;
    const std::string word = firstLine.trim("/*<>!:-= \t\r").lower();
    if (llvm::is_contained({"private", "internal"}, word))
      isPrivate = !comment->second->isTrailingComment() || isPrivate;
    else if (llvm::is_contained({"public", "read-only", "read only", "readonly"}, word))
      isPrivate = false;
  }
  return isPrivate;
}

bool isUsable(const CXXMethodDecl *member) {
  return member && !member->isDeleted() && member->getAccess() == AS_public;
}

bool isStandard(const Decl &declaration) {
  for (const DeclContext *scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope);
        space && (space->isStdNamespace() || space->getName() == "__gnu_cxx"))
      return true;
  return false;
}

json::Value headerValue(llvm::StringRef header) { return header.empty() ? json::Value(nullptr) : header; }

class TagWriter {
public:
  TagWriter(Sema &sema, const Names &names, const ConstantFinder &constants, TypeTable &types)
      : sema_(sema), names_(names), constants_(constants), types_(types) {}

  json::Object enumeration(const EnumDecl &declaration) const {
    json::Array constants;
    for (const EnumConstantDecl *enumerator : declaration.enumerators())
      constants.push_back(jsonConstant(constants_.describe(*enumerator)));
    const EnumDecl *definition = declaration.getDefinition();
    return json::Object{
        {"name", names_.print(declaration)},
        {"header", headerValue(names_.headerAt((definition ? definition : &declaration)->getLocation()))},
        {"scoped", declaration.isScoped()},
        {"constants", constants}};
  }

  json::Object record(const RecordDecl &declaration) {
    if (isa<ClassTemplateSpecializationDecl>(declaration))
      (void)sema_.isCompleteType(declaration.getLocation(), typeOf(declaration));
    RecordDecl *definition = declaration.getDefinition();
    const SourceLocation location = definition ? writtenAt(*definition) : SourceLocation();
    const llvm::StringRef header = names_.headerAt(location);
    const bool complete = definition && !definition->isInvalidDecl() &&
                          (!header.empty() || sema_.getSourceManager().isInSystemHeader(location));
    json::Object entry{{"name", names_.print(declaration)},
                       {"header", headerValue(complete ? header : names_.headerOf(declaration))},
                       {"complete", complete},
                       {"is_union", declaration.isUnion()}};
    if (!complete)
      return entry;
    json::Array fields;
    addFields(*definition, AS_public, fields);
    entry["fields"] = fields;
    auto *cxx = dyn_cast<CXXRecordDecl>(definition);
    entry["aggregate"] = !cxx || cxx->isAggregate();
    entry["copyable"] = !cxx || isCopyable(*cxx, 0);
    entry["destructible"] = !cxx || isUsable(sema_.LookupDestructor(cxx));
    if (cxx) {
      entry["abstract"] = cxx->isAbstract();
      entry["polymorphic"] = cxx->isPolymorphic();
      entry["bases"] = bases(*cxx);
    }
    return entry;
  }

private:
  static SourceLocation writtenAt(const RecordDecl &definition) {
    const auto *cxx = dyn_cast<CXXRecordDecl>(&definition);
    const CXXRecordDecl *pattern = cxx ? cxx->getTemplateInstantiationPattern() : nullptr;
    return pattern ? pattern->getLocation() : definition.getLocation();
  }

  // The members of an anonymous structure or union are named as the outer one's own.
  void addFields(const RecordDecl &record, AccessSpecifier outer, json::Array &fields) {
    for (const FieldDecl *field : record.fields()) {
      const AccessSpecifier access = outer == AS_public ? field->getAccess() : outer;
      if (field->isAnonymousStructOrUnion())
        addFields(*field->getType()->getAsRecordDecl(), access, fields);
      if (!field->getIdentifier())
        continue;
      json::Object entry{{"name", field->getName()},
                         {"type", types_.add(field->getType())},
                         {"access", accessName(access)},
                         {"has_default", field->hasInClassInitializer()}};
      if (const auto width = field->isBitField() ? constantValue(*field->getBitWidth(), sema_.Context) : std::nullopt)
        entry["bit_width"] = width->getExtValue();
      if (isSaidPrivate(*field, sema_.Context))
        entry["said_private"] = true;
      fields.push_back(entry);
    }
  }

  // A standard container claims a copy constructor even when its elements have none, so look inside it.
  bool isCopyable(CXXRecordDecl &record, int depth) {
    constexpr int maxDepth = 4;
    const CXXConstructorDecl *copy = sema_.LookupCopyingConstructor(&record, Qualifiers::Const);
    if (!copy || copy->isDeleted() || (depth == 0 && !isUsable(copy)))
      return false;
    std::vector<QualType> parts;
    const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(&record);
    if (special && isStandard(record)) {
      if (!record.lookup(&sema_.Context.Idents.get("value_type")).empty())
        for (const TemplateArgument &argument : special->getTemplateArgs().asArray())
          if (argument.getKind() == TemplateArgument::Type)
            parts.push_back(argument.getAsType());
    } else if (copy->isDefaulted()) {
      for (const FieldDecl *field : record.fields())
        parts.push_back(field->getType());
    }
    return depth >= maxDepth || llvm::all_of(parts, [&](QualType part) {
             CXXRecordDecl *inner = part->getAsCXXRecordDecl();
             return !inner || !inner->hasDefinition() || inner->isInvalidDecl() ||
                    isCopyable(*inner->getDefinition(), depth + 1);
           });
  }

  json::Array bases(const CXXRecordDecl &record) {
    llvm::SetVector<const CXXRecordDecl *> found;
    found.insert(&record);
    for (size_t next = 0; next < found.size(); ++next)
      for (const CXXBaseSpecifier &base : found[next]->bases())
        if (const CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl();
            parent && parent->hasDefinition() && base.getAccessSpecifier() == AS_public)
          found.insert(parent->getDefinition());
    json::Array result;
    for (const CXXRecordDecl *base : llvm::drop_begin(found)) {
      CXXBasePaths paths;
      if (!names_.isNameable(*base) || !record.isDerivedFrom(base, paths) ||
          paths.isAmbiguous(sema_.Context.getCanonicalType(typeOf(*base))))
        continue;
      types_.mention(*base);
      result.push_back(names_.print(*base));
    }
    return result;
  }

  Sema &sema_;
  const Names &names_;
  const ConstantFinder &constants_;
  TypeTable &types_;
};

} // namespace

const char *accessName(AccessSpecifier access) {
  return access == AS_private ? "private" : access == AS_protected ? "protected" : "public";
}

void describeTags(Sema &sema, const Names &names, const ConstantFinder &constants, TypeTable &types,
                  json::Object &section) {
  // A template that holds a pointer to a larger specialisation of itself would lead on for ever.
  const size_t limit = 4 * types.mentioned().size() + 200;
  TagWriter writer(sema, names, constants, types);
  json::Array records;
  json::Array enumerations;
  for (size_t next = 0; next < std::min(types.mentioned().size(), limit); ++next) {
    const TagDecl &tag = *types.mentioned()[next];
    if (const auto *enumeration = dyn_cast<EnumDecl>(&tag))
      enumerations.push_back(writer.enumeration(*enumeration));
    else if (!isStandard(tag) && !names.isFile(tag))
      records.push_back(writer.record(cast<RecordDecl>(tag)));
  }
  section["records"] = records;
  section["enumerations"] = enumerations;
}

} // namespace palm
