#include "common/Json.h"
#include "common/JsonRow.h"
#include "focxt/Context.h"

namespace json = llvm::json;

namespace palm::focxt {
namespace {

json::Array functionRow(const FunctionContext &function) {
  json::Array ranking;
  json::Array factories;
  ranking.reserve(2 * function.ranking.size());
  for (const RankedPiece &ranked : function.ranking) {
    ranking.push_back(ranked.piece);
    ranking.push_back(ranked.distance);
    if (ranked.isFactory)
      factories.push_back(ranked.piece);
  }
  return jsonRow(function.piece, jsonText(function.declaredIn), jsonTexts(function.templateParameters),
                 jsonTexts(function.specialisations), std::move(ranking), std::move(factories));
}

class ContextSection : public ContextCollector {
public:
  json::Value report(const ParsedUnit &unit) override {
    const UnitContext context = collect(unit);
    json::Array pieces;
    pieces.reserve(context.pieces.size());
    for (const Piece &piece : context.pieces)
      pieces.push_back(jsonRow(piece.kind, jsonText(piece.name), jsonText(piece.space), jsonText(piece.path),
                               piece.line, jsonText(piece.excerpt.text), jsonText(piece.excerpt.brief)));
    json::Object functions;
    for (const FunctionContext &function : context.functions)
      functions.try_emplace(context.pieces[function.piece].id, functionRow(function));
    json::Object includes;
    for (const auto &[path, lines] : context.includes)
      includes.try_emplace(path, jsonTexts(lines));
    json::Object examples;
    for (const auto &[id, calls] : context.examples) {
      json::Array rows;
      for (const Example &example : calls)
        rows.push_back(jsonRow(example.isTest, jsonText(example.path), example.line, jsonText(example.text)));
      examples.try_emplace(id, std::move(rows));
    }
    json::Object section;
    section["pieces"] = std::move(pieces);
    section["functions"] = std::move(functions);
    section["includes"] = std::move(includes);
    section["examples"] = std::move(examples);
    return section;
  }
};

const RegisterSection<ContextSection> contextSection("context");

} // namespace
} // namespace palm::focxt
