#include "contrast.h"

#include <algorithm>

namespace palm {

const Outcome &Contrast::original(std::optional<Outcome> &cached, RunOptions options) {
  options.trace = RunOptions{}.trace;
  if (!cached)
    cached = execute(program.catalog, program.head(), sequence, options);
  return *cached;
}

bool Contrast::observersDiffer(Module &module, RunOptions options, std::vector<std::string> &keys) {
  options.fingerprint = RunOptions::Fingerprint::None;
  options.observe = true;
  const Outcome &expected = original(observed, options);
  const Outcome other = execute(program.catalog, module, sequence, options);
  keys = differences(expected, other);
  for (const Probe &probe : expected.crashedProbes) {
    if (&module == program.base() && !crashing &&
        std::any_of(other.observations.begin(), other.observations.end(),
                    [&](const Observation &observation) { return observation.key == probe.key; })) {
      crashing = sequence;
      crashing->push_back({probe.observer, listValue({integerValue(probe.slot)})});
    }
  }
  return !keys.empty();
}

bool Contrast::catches(int mutant, std::vector<std::string> *keys) {
  RunOptions options;
  options.fingerprint = RunOptions::Fingerprint::Exact;
  options.trace = {mutant, 10 * steps + 5000, false};
  const Outcome &expected = original(exact, options);
  const Outcome mutated = execute(program.catalog, program.head(), sequence, options);
  std::vector<std::string> found = differences(expected, mutated);
  const bool crashed = isCrash(mutated.fault) || mutated.fault == Fault::Assertion;
  if (mutated.fault == Fault::None && mutated.state != expected.state && (found.empty() || keys != nullptr))
    observersDiffer(program.head(), options, found);
  const bool caught = crashed || !found.empty();
  if (keys != nullptr)
    *keys = std::move(found);
  return caught;
}

Outcome Contrast::onBase(bool &differs) {
  RunOptions options;
  options.fingerprint = RunOptions::Fingerprint::AcrossModules;
  const Outcome &head = original(acrossModules, options);
  Outcome base = execute(program.catalog, *program.base(), sequence, options);
  std::vector<std::string> keys = differences(head, base);
  diverged = base.fault == Fault::None && base.calls == head.calls && base.state != head.state;
  if (keys.empty() && diverged)
    observersDiffer(*program.base(), options, keys);
  differs = !keys.empty();
  return base;
}

} // namespace palm
