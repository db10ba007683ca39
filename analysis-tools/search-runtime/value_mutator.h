// Makes and changes numbers and byte strings, from the source's literals and the comparisons that a run made.
#pragma once

#include "catalog.h"
#include "random.h"
#include "trace.h"

namespace palm {

class ValueMutator {
public:
  ValueMutator(const Catalog &catalog, Random &random) : catalog(catalog), random(random) {}

  void learnFrom(const Trace &trace);
  void rememberOutput(const std::string &bytes);

  Value makeLeaf(const Domain &domain);
  void mutateLeaf(const Domain &domain, Value &value);
  // A length for a list that now has this one, perhaps the one that it was compared with.
  std::size_t nearbyLength(const Domain &domain, std::size_t length);

private:
  std::int64_t makeInteger(const Domain &domain);
  std::int64_t mutateInteger(const Domain &domain, std::int64_t value);
  double makeReal();
  double makeUnevenReal();
  double mutateReal(double value);
  std::string makeBytes(const Domain &domain);
  void resize(const Domain &domain, std::string &bytes);
  void mutateBytes(const Domain &domain, std::string &bytes);
  void followComparison(std::string &bytes);
  void followTextComparison(std::string &bytes);
  const Comparison &comparisonWith(std::int64_t value);
  char makeCharacter(const Domain &domain);
  std::string makeWord();

  const Catalog &catalog;
  Random &random;
  std::vector<Comparison> comparisons;
  std::vector<std::pair<std::string, std::string>> textComparisons;
  std::vector<std::string> outputs;
};

} // namespace palm
