// The search: mutate a sequence, run it, and keep it if it reaches, catches or shows anything new.
#pragma once

#include "contrast.h"
#include "corpus.h"
#include "sequence_mutator.h"

namespace palm {

struct Round {
  std::uint64_t seed = 0;
  std::uint64_t steps = 0;
  // How many surviving faults a new sequence is tried against.
  std::size_t faultsPerFind = 0;
  // Sequences to try first: another lane's finds, or this one's again.
  std::vector<Entry> imports;
};

class Explorer {
public:
  explicit Explorer(Program &program);

  // Runs in forked workers, and goes on in a new one whenever one dies.
  void run(const Round &round);
  void appendProgress(std::string &json, std::size_t firstEntry) const;
  std::size_t entryCount() const { return corpus.size(); }

private:
  struct Counters {
    std::uint64_t step;
    std::uint64_t imported;
    std::uint64_t compared;
    std::uint64_t deaths;
    std::uint64_t hangs;
    std::uint64_t longestRun;
    // The sequence being run, for when the sanitizer ends the worker.
    std::size_t currentSize;
    std::array<char, 64U << 10U> current;
  };

  void work(const Round &round);
  void startAfresh(const Round &round);
  void mutateFrom(const Entry &parent, const Round &round);
  // Whether it ran without a fault.
  bool evaluate(Sequence sequence, std::size_t faultsToTry, const std::vector<int> &knownCatches, bool thorough);
  Corpus::Reach reachOf(std::uint32_t cost) const;
  void collectFeatures(const Sequence &sequence, bool &inFocus);
  void collectEndings(const Outcome &outcome);
  void compareWithBase(const Sequence &sequence, Contrast &contrast, std::uint64_t path);
  std::vector<int> survivorsToTry(std::vector<int> reached, std::size_t count);
  bool isWorthKeeping(Entry::Kind kind, const Sequence &sequence, std::uint64_t signature) const;
  void keepFinding(Entry::Kind kind, const Sequence &sequence, std::uint64_t signature);
  void keepCrash(const Sequence &sequence, std::uint64_t signature);
  void keepDifference(const Sequence &sequence, std::uint64_t signature);
  void keepIfBaseIsClean(const Sequence &sequence, Fault fault);
  void keepFatalSequence();
  bool isCaught(int mutant) const;

  Program &program;
  Random random{0};
  SequenceMutator mutator;
  Corpus corpus;
  Counters *counters;
  std::uint32_t *attempts;
  std::vector<std::uint32_t> features;
  // Those of them that are about the functions in scope themselves.
  std::vector<std::uint32_t> frontFeatures;
  std::vector<std::uint32_t> approachFeatures;
  std::uint32_t inheritedPicks = 0;
};

} // namespace palm
