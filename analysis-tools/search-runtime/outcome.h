// Everything that one run of a sequence showed.
#pragma once

#include "faults.h"

#include <string>
#include <vector>

namespace palm {

// Keys: "c2.0" is part 0 of call 2, "c2.x" what it threw and "c2.o" what it printed; "p1.7.9" is observer 9 of
// observer 7 of the object from call 1; "r3" is the record of channel 3. Values are JSON.
struct Observation {
  std::string key;
  std::string value;
};

struct Release {
  int slot;
  int operation;
};

// An observer on the object of one of the sequence's calls.
struct Probe {
  std::string key;
  int slot;
  int observer;
};

struct Outcome {
  Fault fault = Fault::None;
  bool faultInTeardown = false;
  std::vector<std::uintptr_t> stack;
  // The calls that were started. A sequence ends early at an exception, or where it needs an object that is gone.
  std::size_t calls = 0;
  bool leaked = false;
  // Then `leaked` is set too.
  bool leakedDescriptor = false;
  bool changedGlobals = false;
  bool usedChance = false;
  // The run goes on, so that it can still show a difference, but the gate would refuse it as a test.
  bool misaligned = false;
  // An object had two owners, or an observer crashed on it: signs of misuse.
  bool suspicious = false;
  // An object was passed as a kind that, by the library's own predicate, it is not.
  bool misfit = false;
  // Of all memory after the last call. Where two runs agree in this, so will their observers.
  std::uint64_t state = 0;
  std::vector<Observation> observations;
  std::vector<Probe> crashedProbes;
  std::vector<Release> releases;
  // The keys of observations whose text the caller must release.
  std::vector<std::string> ownedTexts;
};

// The keys that both have, with different values.
std::vector<std::string> differences(const Outcome &first, const Outcome &second);

} // namespace palm
