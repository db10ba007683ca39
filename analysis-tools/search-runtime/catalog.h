// What can be called, with which values: the runtime's view of engines/search/catalog.py.
#pragma once

#include "value.h"

#include <algorithm>

namespace palm {

struct Domain {
  enum class Kind : std::uint8_t {
    Nothing,
    Integer,
    Named,
    Flags,
    Real,
    Text,
    Bytes,
    List,
    Tuple,
    Optional,
    Choice,
    Object
  };

  Kind kind = Kind::Nothing;
  // An integer's range, or the range of a length. For an object, `low` is its type and `high` whether it may change.
  std::int64_t low = 0;
  std::int64_t high = 0;
  // For an object, the operations whose product suits it, if not all do.
  std::vector<std::int64_t> named;
  std::vector<Domain> parts;

  bool suits(int operation) const { return named.empty() || std::binary_search(named.begin(), named.end(), operation); }
};

// The library's own predicate that a parameter's object should satisfy.
struct KindTest {
  int parameter;
  int predicate;
};

struct Operation {
  Domain arguments;
  int produces = -1;
  // The product is a local variable of the test, and not a pointer that the library handed out.
  bool local = false;
  // It ends the life of this parameter's object.
  int releases = -1;
  int weight = 0;
  bool target = false;
  // Calls that script the fakes which this one depends on.
  std::vector<int> preparations;
  // How unlike ordinary use a call of it is.
  int oddness = 0;
  std::vector<KindTest> kindTests;
  // Its code asks whether two of its objects are the same one.
  bool checksIdentity = false;
  // What ends the work that it begins in a struct of the caller's.
  int finisher = -1;
  // An ordinary call of it takes more steps than would otherwise count as an endless loop.
  bool isSlow = false;
};

struct ObjectType {
  std::vector<int> convertsTo;
  std::vector<int> releasers;
  std::vector<int> observers;
  bool polymorphic = false;

  int releaser = -1;
  // Classes that neither derive from this one nor are its bases. Sorted.
  std::vector<int> strangers;
  std::vector<int> producers;
  std::vector<int> users;
};

struct Call {
  int operation = 0;
  Value arguments;
};
using Sequence = std::vector<Call>;

struct Catalog {
  std::vector<Operation> operations;
  std::vector<ObjectType> types;
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> words;
  std::vector<std::string> examples;
  int channelCount = 0;
  int mutantCount = 0;
  bool threaded = false;
  bool prints = false;
  // A destructor has changed, so the teardown is traced like one more call.
  bool tracesTeardown = false;

  bool converts(int from, int to) const;
  bool areStrangers(int one, int other) const;
};

Catalog readCatalog(const Value &description);
Sequence readSequence(const Value &calls);
void appendSequence(std::string &json, const Sequence &sequence);

// Visits a value and everything inside it, each with its domain. `V` is `Value` or `const Value`.
template <typename V, typename Visitor> void walk(const Domain &domain, V &value, const Visitor &visit) {
  visit(domain, value);
  if (value.isNull())
    return;
  if (domain.kind == Domain::Kind::Optional)
    walk(domain.parts[0], value, visit);
  else if (domain.kind == Domain::Kind::Choice)
    walk(domain.parts[value.items[0].index()], value.items[1], visit);
  else if (domain.kind == Domain::Kind::List || domain.kind == Domain::Kind::Tuple)
    for (std::size_t i = 0; i < value.items.size(); ++i)
      walk(domain.parts[domain.kind == Domain::Kind::List ? 0 : i], value.items[i], visit);
}

template <typename C, typename Visitor> void forEachObject(const Catalog &catalog, C &call, const Visitor &visit) {
  walk(catalog.operations[call.operation].arguments, call.arguments, [&](const Domain &domain, auto &value) {
    if (domain.kind == Domain::Kind::Object && !value.isNull())
      visit(domain, value);
  });
}

} // namespace palm
