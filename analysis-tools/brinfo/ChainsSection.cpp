#include "brinfo/Output.h"
#include "common/Section.h"

namespace palm::brinfo {
namespace {

class ChainsSection : public Section {
public:
  json::Value report(const ParsedUnit &unit) override {
    json::Map functions;
    for (const clang::FunctionDecl *function : unit.functions) {
      json::Array parts;
      analyse(*function, [&](const Analysis &analysis) { parts.push_back(compactJson(analysis, unit.files)); });
      functions.try_emplace(unit.ids.of(*function), parts);
    }
    return functions;
  }
};

const RegisterSection<ChainsSection> chainsSection("chains");

} // namespace
} // namespace palm::brinfo
