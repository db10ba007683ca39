#include "brinfo/Output.h"
#include "common/Functions.h"
#include "common/Section.h"

namespace palm::brinfo {
namespace {

class ChainsSection : public Section {
public:
  llvm::json::Value report(const ParsedUnit &unit) override {
    llvm::json::Object functions;
    for (const clang::FunctionDecl *function : unit.functions) {
      llvm::json::Array parts;
      analyse(*function, [&](const Analysis &analysis) { parts.push_back(compactJson(analysis, unit.files)); });
      functions.try_emplace(functionId(*function, unit.files), std::move(parts));
    }
    return functions;
  }
};

const RegisterSection<ChainsSection> chainsSection("chains");

} // namespace
} // namespace palm::brinfo
