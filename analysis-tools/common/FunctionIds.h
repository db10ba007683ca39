#pragma once

#include "common/Functions.h"

#include <unordered_map>

namespace palm {

/// Remembers `functionId`, which every section asks for.
class FunctionIds {
public:
  explicit FunctionIds(const ProjectFiles &files) : files_(files) {}

  const std::string &of(const clang::FunctionDecl &function) {
    auto [known, isNew] = ids_.try_emplace(function.getCanonicalDecl());
    if (isNew)
      known->second = functionId(function, files_);
    return known->second;
  }

  bool isProjects(const clang::FunctionDecl &function) const {
    // An implicit declaration, as of `printf` in old C, lies where it is first called.
    const clang::FunctionDecl &first = *patternOf(function).getCanonicalDecl();
    return files_.contains(first) && first.getBuiltinID() == 0;
  }

private:
  const ProjectFiles &files_;
  std::unordered_map<const clang::FunctionDecl *, std::string> ids_;
};

} // namespace palm
