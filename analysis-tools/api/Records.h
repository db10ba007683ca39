#pragma once

#include "api/Constants.h"
#include "api/Types.h"

#include <clang/Sema/Sema.h>

namespace palm {

const char *accessName(clang::AccessSpecifier access);

/// Describes every class and enumeration that the table has met, and those that their fields lead to.
void describeTags(clang::Sema &sema, const Names &names, const ConstantFinder &constants, TypeTable &types,
                  json::Object &section);

} // namespace palm
