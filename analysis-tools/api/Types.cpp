#include "api/Types.h"

#include "common/Functions.h"
#include "common/Json.h"

using namespace clang;

namespace palm {

size_t TypeTable::add(QualType type) {
  if (const auto known = places_.find(type); known != places_.end())
    return known->second;
  const QualType unqualified = type.getUnqualifiedType();
  json::Object entry{{"kind", "other"},
                     {"spelling", names_.print(unqualified, Spelling::Written)},
                     {"canonical", names_.print(unqualified, Spelling::Canonical)}};
  if (type.isConstQualified())
    entry["const"] = true;
  if (!names_.isVariableArgumentList(type))
    describe(type, entry);
  types_.push_back(entry);
  return places_[type] = types_.size() - 1;
}

void TypeTable::describe(QualType type, json::Object &entry) {
  if (type->isVoidType()) {
    entry["kind"] = "void";
  } else if (type->isPointerType() || type->isReferenceType()) {
    entry["kind"] = type->isPointerType()           ? "pointer"
                    : type->isLValueReferenceType() ? "reference"
                                                    : "rvalue_reference";
    entry["element"] = add(type->getPointeeType());
    if (const auto *decayed = type->getAs<DecayedType>())
      if (const ConstantArrayType *written = context_.getAsConstantArrayType(decayed->getOriginalType()))
        entry["length"] = written->getSize().getZExtValue();
  } else if (!names_.isNameable(type)) {
    return;
  } else if (const ArrayType *array = context_.getAsArrayType(type)) {
    entry["kind"] = "array";
    entry["element"] = add(array->getElementType());
    if (const auto *fixed = dyn_cast<ConstantArrayType>(array))
      entry["length"] = fixed->getSize().getZExtValue();
  } else if (const auto *function = type->getAs<FunctionType>()) {
    entry["kind"] = "function";
    entry["element"] = add(function->getReturnType());
    json::Array parameters;
    if (const auto *prototype = dyn_cast<FunctionProtoType>(function))
      for (const QualType parameter : prototype->param_types())
        parameters.push_back(add(parameter));
    entry["arguments"] = parameters;
  } else if (const RecordDecl *record = type->getAsRecordDecl()) {
    entry["kind"] = "record";
    mention(*record);
    describeSpecialisation(type, entry);
  } else if (type->isIntegralOrEnumerationType() || type->isRealFloatingType()) {
    describeNumber(type, entry);
  }
}

void TypeTable::describeNumber(QualType type, json::Object &entry) {
  const uint64_t bits = context_.getTypeSize(type);
  if (type->isIntegralOrEnumerationType() && bits > 64)
    return;
  entry["bits"] = bits;
  entry["signed"] = type->isSignedIntegerOrEnumerationType() || type->isRealFloatingType();
  const bool isCharacter = context_.hasSameUnqualifiedType(type, context_.CharTy) ||
                           (type->isAnyCharacterType() && !type->isCharType()) ||
                           !Names::wideCharacterName(type).empty();
  if (const TagDecl *enumeration = type->getAsTagDecl()) {
    entry["kind"] = "enum";
    mention(*enumeration);
  } else if (type->isBooleanType()) {
    entry["kind"] = "bool";
  } else {
    entry["kind"] = type->isRealFloatingType() ? "real" : isCharacter ? "char" : "integer";
  }
}

void TypeTable::describeSpecialisation(QualType type, json::Object &entry) {
  const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (!special)
    return;
  const std::string name = qualifiedName(*special);
  std::vector<TemplateArgument> arguments;
  for (const TemplateArgument &argument : special->getTemplateArgs().asArray())
    llvm::append_range(arguments, argument.getKind() == TemplateArgument::Pack ? argument.pack_elements()
                                                                               : llvm::ArrayRef(argument));
  const auto *sugar = type->getAs<TemplateSpecializationType>();
  const auto written =
      sugar && !sugar->isTypeAlias() ? sugar->template_arguments() : llvm::ArrayRef<TemplateArgument>();

  json::Array types;
  for (size_t place = 0; place < arguments.size(); ++place) {
    const TemplateArgument &argument = arguments[place];
    if (argument.getKind() == TemplateArgument::Type) {
      const bool isWritten = place < written.size() && written[place].getKind() == TemplateArgument::Type &&
                             context_.hasSameType(written[place].getAsType(), argument.getAsType());
      types.push_back(add((isWritten ? written[place] : argument).getAsType()));
    } else if (argument.getKind() == TemplateArgument::Integral &&
               llvm::is_contained({"std::array", "std::span", "std::bitset"}, name) &&
               !argument.getAsIntegral().isAllOnes()) {
      entry["length"] = argument.getAsIntegral().getZExtValue();
    }
  }
  entry["template"] = name;
  entry["arguments"] = types;
}

} // namespace palm
