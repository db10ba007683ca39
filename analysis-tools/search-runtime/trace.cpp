#include "trace.h"

#include "faults.h"
#include "heap.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace palm::trace {
namespace {

constexpr std::size_t MostEdgeHits = 1U << 18U;
constexpr std::size_t MostMilestones = 4096;
constexpr std::size_t MostDecisions = 1U << 14U;
constexpr std::size_t MostComparisons = 1024;
constexpr std::size_t MostTextComparisons = 64;
constexpr std::size_t LongestComparedText = 64;
constexpr std::uint32_t LogsPerSite = 6;
constexpr std::size_t SiteSlots = 1U << 16U;

struct EdgeState {
  std::uint32_t call = 0;
  std::uint32_t count = 0;
};

struct SiteState {
  std::uint32_t run = 0;
  std::uint16_t stages = 0;
  std::uint16_t logged = 0;
};

std::vector<std::uintptr_t> addresses;
std::vector<EdgeState> edgeStates;
std::vector<bool> focus;
std::vector<bool> approach;
std::vector<bool> edited;
std::vector<std::uint32_t> mutantRuns;
std::vector<std::uint32_t> decisionCalls;
std::array<SiteState, SiteSlots> siteStates;
Trace trace;
Options options;
std::uint32_t runNumber = 0;
std::uint32_t callNumber = 0;
std::uint32_t lastEdge = 0;
std::uint64_t stepsLeft = UINT64_MAX;
bool recording = false;

// Named by the edge before it and its distance from there, so that it does not depend on the load address.
std::uint32_t siteOf(const void *instruction) {
  const auto offset = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(instruction) - addresses[lastEdge]);
  return lastEdge * 2654435761U + offset;
}

SiteState &stateOf(std::uint32_t site) {
  SiteState &state = siteStates[(site ^ (site >> 16U)) % SiteSlots];
  if (state.run != runNumber)
    state = {runNumber, 0, 0};
  return state;
}

void reach(std::uint32_t site, std::uint32_t stage) {
  SiteState &state = stateOf(site);
  const auto bit = static_cast<std::uint16_t>(1U << (stage % 16));
  if ((state.stages & bit) == 0 && trace.milestones.size() < MostMilestones)
    trace.milestones.push_back({site, stage});
  state.stages |= bit;
}

// The code in scope may run last, so some room is kept for it.
bool hasRoomForComparison() {
  return trace.comparisons.size() < (focus[lastEdge] ? MostComparisons : MostComparisons - MostComparisons / 8);
}

void compare(const void *instruction, std::int64_t left, std::int64_t right, int bytes) {
  if (!recording)
    return;
  const std::uint64_t nearness = static_cast<std::uint64_t>(left) - static_cast<std::uint64_t>(right) + 1;
  if (nearness <= 2 && focus[lastEdge])
    reach(siteOf(instruction), static_cast<std::uint32_t>(nearness));
  if (options.logComparisons && hasRoomForComparison()) {
    // The later passes of a loop matter as much as the first, so every few are logged.
    const std::uint16_t seen = stateOf(siteOf(instruction)).logged++;
    if (seen < LogsPerSite / 2 || (seen < 16 * LogsPerSite && seen % 7 == 0))
      trace.comparisons.push_back({left, right, bytes, focus[lastEdge]});
  }
}

std::vector<bool> marked(const std::vector<int> &edges) {
  std::vector<bool> marks(addresses.size() + 1, false);
  for (const int edge : edges)
    marks[edge] = true;
  return marks;
}

} // namespace

const std::vector<std::uintptr_t> &edgeAddresses() { return addresses; }

void setFocus(const std::vector<int> &edges, int mutantCount) {
  focus = marked(edges);
  mutantRuns.assign(mutantCount + 1, 0);
  decisionCalls.assign(2 * mutantRuns.size(), 0);
  // The callbacks must not allocate: the heap would take it for the library's doing.
  trace.edges.reserve(MostEdgeHits);
  trace.milestones.reserve(MostMilestones);
  trace.comparisons.reserve(MostComparisons);
  trace.decisions.reserve(MostDecisions);
  trace.mutantsReached.reserve(mutantRuns.size());
}

bool inFocus(std::uint32_t edge) { return focus[edge]; }

void setApproach(const std::vector<int> &edges) { approach = marked(edges); }

bool onApproach(std::uint32_t edge) { return approach[edge]; }

void setEdited(const std::vector<int> &edges) { edited = marked(edges); }

bool isEdited(std::uint32_t edge) { return edited[edge]; }

void begin(const Options &chosen) {
  options = chosen;
  ++runNumber;
  trace.edges.clear();
  trace.callEnds.clear();
  trace.milestones.clear();
  trace.mutantsReached.clear();
  trace.decisions.clear();
  trace.decisionEnds.clear();
  trace.comparisons.clear();
  trace.textComparisons.clear();
  trace.steps = 0;
  trace.metAssertion = trace.misaligned = false;
  trace.failedAssertion = 0;
}

void beginCall() {
  ++callNumber;
  stepsLeft = options.stepLimit;
  recording = options.mutant == 0 && !addresses.empty();
}

void endCall() {
  recording = false;
  trace.steps += options.stepLimit - stepsLeft;
  for (std::size_t i = trace.callEnds.empty() ? 0 : trace.callEnds.back(); i < trace.edges.size(); ++i)
    trace.edges[i].count = edgeStates[trace.edges[i].edge].count;
  trace.callEnds.push_back(trace.edges.size());
  trace.decisionEnds.push_back(trace.decisions.size());
}

void beginAside() { stepsLeft = options.stepLimit; }

const Trace &current() { return trace; }

void noteTextComparison(const void *site, const char *left, std::size_t leftSize, const char *right,
                        std::size_t rightSize) {
  if (!recording)
    return;
  const std::string_view first(left, std::min(leftSize, LongestComparedText));
  const std::string_view second(right, std::min(rightSize, LongestComparedText));
  if (first == second)
    reach(lastEdge * 2654435761U, 3);
  else if (options.logComparisons && trace.textComparisons.size() < MostTextComparisons &&
           stateOf(siteOf(site)).logged++ < 4 * LogsPerSite) {
    const heap::Untracked untracked;
    trace.textComparisons.emplace_back(first, second);
  }
}

extern "C" {

void __sanitizer_cov_trace_pc_guard_init(std::uint32_t *first, const std::uint32_t *last) {
  if (first == last || *first != 0)
    return;
  for (; first != last; ++first) {
    edgeStates.emplace_back();
    *first = static_cast<std::uint32_t>(edgeStates.size());
  }
}

void __sanitizer_cov_pcs_init(const std::uintptr_t *first, const std::uintptr_t *last) {
  for (; first != last && addresses.size() < edgeStates.size(); first += 2)
    addresses.push_back(*first);
}

void __sanitizer_cov_trace_pc_guard(const std::uint32_t *guard) {
  noteStackDepth(__builtin_frame_address(0));
  if (stepsLeft == 0)
    fail(Fault::Hang);
  --stepsLeft;
  if (!recording)
    return;
  lastEdge = *guard - 1;
  EdgeState &state = edgeStates[lastEdge];
  if (state.call != callNumber && trace.edges.size() < MostEdgeHits) {
    state = {callNumber, 0};
    trace.edges.push_back({lastEdge, 0});
  }
  ++state.count;
}

#define PALM_TRACE_COMPARISON(bytes, Operand)                                                                          \
  void __sanitizer_cov_trace_cmp##bytes(Operand left, Operand right) {                                                 \
    compare(__builtin_return_address(0), left, right, bytes);                                                          \
  }                                                                                                                    \
  void __sanitizer_cov_trace_const_cmp##bytes(Operand constant, Operand variable) {                                    \
    compare(__builtin_return_address(0), variable, constant, bytes);                                                   \
  }
PALM_TRACE_COMPARISON(1, std::uint8_t)
PALM_TRACE_COMPARISON(2, std::uint16_t)
PALM_TRACE_COMPARISON(4, std::int32_t)
PALM_TRACE_COMPARISON(8, std::int64_t)

// `cases` holds their number, their width in bits, and then their values.
void __sanitizer_cov_trace_switch(std::int64_t value, const std::int64_t *cases) {
  if (!recording || !options.logComparisons || stateOf(siteOf(__builtin_return_address(0))).logged++ >= LogsPerSite)
    return;
  for (std::int64_t i = 0; i < cases[0] && hasRoomForComparison(); ++i)
    trace.comparisons.push_back({value, cases[2 + i], static_cast<int>(cases[1] / 8), focus[lastEdge]});
}

bool palm_mutant(int number) {
  if (recording && mutantRuns[number] != runNumber) {
    mutantRuns[number] = runNumber;
    trace.mutantsReached.push_back(number);
  }
  return number == options.mutant;
}

bool palm_decide(int number, bool holds) {
  std::uint32_t &lastCall = decisionCalls[2 * static_cast<std::size_t>(number) + (holds ? 1 : 0)];
  if (recording && lastCall != callNumber && trace.decisions.size() < MostDecisions) {
    lastCall = callNumber;
    trace.decisions.push_back(holds ? number : -number);
  }
  return holds;
}

void __wrap___ubsan_handle_type_mismatch_v1() { trace.misaligned = true; }

bool palm_asserting() {
  trace.metAssertion = true;
  return options.checkAssertions;
}

void palm_assertion_failed(int number) {
  trace.failedAssertion = number;
  fail(Fault::Assertion);
}
}

} // namespace palm::trace
