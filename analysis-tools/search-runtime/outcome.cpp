#include "outcome.h"

#include <algorithm>

namespace palm {

std::vector<std::string> differences(const Outcome &first, const Outcome &second) {
  std::vector<std::string> keys;
  auto next = second.observations.begin();
  for (const Observation &observation : first.observations) {
    // Both lists are in the same order, apart from gaps.
    const auto match = std::find_if(next, second.observations.end(),
                                    [&](const Observation &other) { return other.key == observation.key; });
    if (match == second.observations.end())
      continue;
    next = match + 1;
    if (match->value != observation.value)
      keys.push_back(observation.key);
  }
  return keys;
}

} // namespace palm
