#pragma once

#include "common/FunctionIds.h"
#include "common/Json.h"
#include "common/ProjectFiles.h"

#include <clang/Frontend/CompilerInstance.h>

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace palm {

/// One translation unit, parsed to its end. It may hold errors.
struct ParsedUnit {
  clang::CompilerInstance &compiler;
  clang::ASTContext &context;
  const ProjectFiles &files;
  FunctionIds &ids;
  /// From `definedFunctions`.
  std::vector<const clang::FunctionDecl *> functions;
};

/// One analysis of a unit. Each unit gets a new object, and all sections share one parse.
class Section {
public:
  virtual ~Section() = default;
  /// Called before parsing, to add preprocessor callbacks.
  virtual void prepare(clang::CompilerInstance & /*compiler*/, const ProjectFiles & /*files*/) {}
  virtual json::Value report(const ParsedUnit &unit) = 0;
  /// If no section does, the unit is only preprocessed, and its tree is empty.
  virtual bool needsSyntaxTree() const { return true; }
  /// Such a section reports last, and the errors that it provokes do not count against the unit.
  virtual bool altersSyntaxTree() const { return false; }
};

using SectionFactory = std::function<std::unique_ptr<Section>()>;
using SectionFactories = std::map<std::string, SectionFactory>;

SectionFactories &registeredSections();

/// At namespace scope, `const RegisterSection<Chains> chainsSection("chains");` adds a section to palm-scan.
template <typename Analysis> struct RegisterSection {
  explicit RegisterSection(const char *name) {
    registeredSections()[name] = [] { return std::make_unique<Analysis>(); };
  }
};

} // namespace palm
