#include "common/Json.h"
#include "focxt/Context.h"

namespace palm::focxt {
namespace {

json::Array functionRow(const FunctionContext &function) {
  std::vector<unsigned> ranking;
  std::vector<unsigned> factories;
  for (const RankedPiece &ranked : function.ranking) {
    ranking.push_back(ranked.piece);
    ranking.push_back(ranked.distance);
    if (ranked.isFactory)
      factories.push_back(ranked.piece);
  }
  return json::Array{
      function.piece, function.declaredIn, function.templateParameters, function.specialisations, ranking, factories};
}

class ContextSection : public ContextCollector {
public:
  json::Value report(const ParsedUnit &unit) override {
    const UnitContext context = collect(unit);
    json::Array pieces;
    for (const Piece &piece : context.pieces)
      pieces.push_back(json::Array{piece.kind, piece.name, piece.space, piece.path, piece.line, piece.excerpt.text,
                                   piece.excerpt.brief});
    json::Map functions;
    for (const FunctionContext &function : context.functions)
      functions.try_emplace(context.pieces[function.piece].id, functionRow(function));
    json::Map examples;
    for (const auto &[id, calls] : context.examples) {
      json::Array rows;
      for (const Example &example : calls)
        rows.push_back(json::Array{example.isTest, example.path, example.line, example.text});
      examples.try_emplace(id, rows);
    }
    return json::Object{
        {"pieces", pieces}, {"functions", functions}, {"includes", context.includes}, {"examples", examples}};
  }
};

const RegisterSection<ContextSection> contextSection("context");

} // namespace
} // namespace palm::focxt
