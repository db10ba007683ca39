// What instrumented code reports as it runs: edges, comparisons, and the seeded faults that it passes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace palm {

struct Comparison {
  std::int64_t left;
  std::int64_t right;
  int bytes;
  bool inFocus;
};

struct EdgeHit {
  std::uint32_t edge;
  std::uint32_t count;
};

// A comparison that came out in a way worth keeping: on its boundary, or with one more matching character.
struct Milestone {
  std::uint32_t site;
  std::uint32_t stage;
};

struct Trace {
  std::vector<EdgeHit> edges;
  // For each call, the end of its part of `edges`.
  std::vector<std::size_t> callEnds;
  std::vector<Milestone> milestones;
  std::vector<int> mutantsReached;
  // The numbers of the conditions that each call met, negative where one did not hold.
  std::vector<int> decisions;
  std::vector<std::size_t> decisionEnds;
  std::vector<Comparison> comparisons;
  std::vector<std::pair<std::string, std::string>> textComparisons;
  std::uint64_t steps = 0;
  bool metAssertion = false;
  bool misaligned = false;
  // The number of the last that failed, where they are checked.
  int failedAssertion = 0;
};

namespace trace {

struct Options {
  int mutant = 0;
  std::uint64_t stepLimit = 0;
  bool logComparisons = false;
  // Also those that the project's build leaves out.
  bool checkAssertions = false;
};

// Edges are numbered across modules in the order in which they were loaded.
const std::vector<std::uintptr_t> &edgeAddresses();
void setFocus(const std::vector<int> &edges, int mutantCount);
bool inFocus(std::uint32_t edge);
// The edges of the nearest callers of the functions in scope.
void setApproach(const std::vector<int> &edges);
bool onApproach(std::uint32_t edge);
// The edges that lead to an edited line.
void setEdited(const std::vector<int> &edges);
bool isEdited(std::uint32_t edge);

void begin(const Options &options);
void beginCall();
void endCall();
// Observers and teardown run with the same fault switched on, but what they reach is not the sequence's doing.
void beginAside();
const Trace &current();

void noteTextComparison(const void *site, const char *left, std::size_t leftSize, const char *right,
                        std::size_t rightSize);

} // namespace trace
} // namespace palm
