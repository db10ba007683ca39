// Whether a sequence comes out differently with a seeded fault, or on the base commit.
#pragma once

#include "execution.h"

#include <optional>

namespace palm {

struct Program {
  Catalog catalog;
  std::vector<Module> modules;

  Module &head() { return modules.front(); }
  Module *base() { return modules.size() > 1 ? &modules.back() : nullptr; }
};

// Observers cost far more than the calls themselves, so they run only where the two heaps differ.
class Contrast {
public:
  // `steps` is what the sequence takes on the head, and bounds how long a fault may make it run.
  Contrast(Program &program, const Sequence &sequence, std::uint64_t steps)
      : program(program), sequence(sequence), steps(steps) {}

  // With `keys`, also finds every observation that shows it.
  bool catches(int mutant, std::vector<std::string> *keys = nullptr);
  // Leaves the base's run as the current trace.
  Outcome onBase(bool &differs);
  // After `onBase`: the sequence with one more call, of an observer that crashes on the head only.
  const std::optional<Sequence> &newCrash() const { return crashing; }
  // After `onBase`: whether the two commits leave different bytes in memory, seen or not.
  bool stateDiffers() const { return diverged; }

private:
  const Outcome &original(std::optional<Outcome> &cached, RunOptions options);
  bool observersDiffer(Module &module, RunOptions options, std::vector<std::string> &keys);

  Program &program;
  const Sequence &sequence;
  std::uint64_t steps;
  std::optional<Outcome> exact;
  std::optional<Outcome> acrossModules;
  std::optional<Outcome> observed;
  std::optional<Sequence> crashing;
  bool diverged = false;
};

} // namespace palm
