#include "catalog.h"

#include <algorithm>

namespace palm {
namespace {

Domain readDomain(const Value &description) {
  Domain domain;
  domain.kind = static_cast<Domain::Kind>(description[0].integer);
  domain.low = description[1].integer;
  domain.high = description[2].integer;
  for (const Value &named : description[3].items)
    domain.named.push_back(named.integer);
  for (const Value &part : description[4].items)
    domain.parts.push_back(readDomain(part));
  return domain;
}

std::vector<KindTest> readKindTests(const Value &description) {
  std::vector<KindTest> tests;
  tests.reserve(description.items.size());
  for (const Value &test : description.items)
    tests.push_back({test[0].index(), test[1].index()});
  return tests;
}

bool accepts(const Catalog &catalog, const Domain &domain, int type) {
  if (domain.kind == Domain::Kind::Object)
    return catalog.converts(type, static_cast<int>(domain.low));
  return std::any_of(domain.parts.begin(), domain.parts.end(),
                     [&](const Domain &part) { return accepts(catalog, part, type); });
}

void indexByType(Catalog &catalog) {
  for (int type = 0; type < static_cast<int>(catalog.types.size()); ++type) {
    for (int index = 0; index < static_cast<int>(catalog.operations.size()); ++index) {
      const Operation &operation = catalog.operations[index];
      if (operation.weight == 0)
        continue;
      if (operation.produces >= 0 && catalog.converts(operation.produces, type))
        catalog.types[type].producers.push_back(index);
      if (accepts(catalog, operation.arguments, type))
        catalog.types[type].users.push_back(index);
    }
  }
}

} // namespace

bool Catalog::converts(int from, int to) const {
  const std::vector<int> &targets = types[from].convertsTo;
  return from == to || std::find(targets.begin(), targets.end(), to) != targets.end();
}

bool Catalog::areStrangers(int one, int other) const {
  return one >= 0 && std::binary_search(types[one].strangers.begin(), types[one].strangers.end(), other);
}

Catalog readCatalog(const Value &description) {
  Catalog catalog;
  for (const Value &operation : description[0].items)
    catalog.operations.push_back({readDomain(operation[0]), operation[1].index(), operation[2].integer != 0,
                                  operation[3].index(), operation[4].index(), operation[5].integer != 0,
                                  indicesOf(operation[6]), operation[7].index(), readKindTests(operation[8]),
                                  operation[9].integer != 0, operation[10].index(), operation[11].integer != 0});
  for (const Value &type : description[1].items)
    catalog.types.push_back({indicesOf(type[0]),
                             indicesOf(type[1]),
                             indicesOf(type[2]),
                             type[3].integer != 0,
                             type[4].index(),
                             indicesOf(type[5]),
                             {},
                             {}});
  for (const Value &integer : description[2].items)
    catalog.integers.push_back(integer.integer);
  for (const Value &real : description[3].items)
    catalog.reals.push_back(realOf(real));
  for (const Value &word : description[4].items)
    catalog.words.push_back(word.bytes);
  for (const Value &example : description[5].items)
    catalog.examples.push_back(example.bytes);
  catalog.channelCount = description[6].index();
  catalog.mutantCount = description[7].index();
  catalog.threaded = description[8].integer != 0;
  catalog.prints = description[9].integer != 0;
  catalog.tracesTeardown = description[10].integer != 0;
  indexByType(catalog);
  return catalog;
}

Sequence readSequence(const Value &calls) {
  Sequence sequence;
  for (const Value &call : calls.items)
    sequence.push_back({call[0].index(), call[1]});
  return sequence;
}

void appendSequence(std::string &json, const Sequence &sequence) {
  json += '[';
  for (const Call &call : sequence) {
    json += '[' + std::to_string(call.operation) + ',';
    appendValue(json, call.arguments);
    json += "],";
  }
  closeList(json);
}

} // namespace palm
