#include "explorer.h"

#include "watchdog.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

namespace palm {
namespace {

// Features: four hit counts for each edge, then one for each caught fault, then hashed ones.
constexpr std::uint32_t FirstMutantFeature = Corpus::FeatureCount / 2;
constexpr std::uint32_t FirstHashedFeature = FirstMutantFeature + (1U << 16U);
// An edge out of scope counts again in a call that enters the scope, since a change may only show in what it passes on.
constexpr std::uint32_t BesideScope = 2;
constexpr int ThroughEdit = 71;
constexpr int UnseenDifference = 73;
constexpr std::uint32_t LeakCost = 2000;
constexpr std::uint32_t MisalignedCost = 2000;
constexpr std::uint32_t MisfitCost = 150;
constexpr std::uint32_t BrokenAssertionCost = 300;
constexpr std::size_t MutationsPerPick = 24;
constexpr std::uint32_t PicksWithCutting = 2;
constexpr int MostPreparations = 3;
constexpr std::size_t FaultsPerThoroughRun = 3;
constexpr std::uint64_t HangsBeforeImpatience = 20;
constexpr std::uint64_t StepsPerDeath = 200;
constexpr std::uint64_t StepsPerMillisecondLost = 4;
constexpr std::uint64_t StepsPerWorker = 30'000;

std::uint32_t hashedFeature(std::uint64_t hash) {
  return FirstHashedFeature + hash % (Corpus::FeatureCount - FirstHashedFeature);
}

std::uint32_t findingFeature(Entry::Kind kind, std::uint64_t signature) {
  return hashedFeature(mix(signature, static_cast<int>(kind)));
}

std::uint32_t edgeFeature(std::uint32_t edge, std::uint32_t bucket) { return (edge * 4 + bucket) % FirstMutantFeature; }

std::uint32_t costOf(const Domain &domain, const Value &value) {
  switch (domain.kind) {
  case Domain::Kind::Integer:
    return (value.integer < 0 ? 2 : 0) +
           static_cast<std::uint32_t>(std::log10(std::abs(static_cast<double>(value.integer)) + 1));
  case Domain::Kind::Real:
    return std::abs(realOf(value)) < 1e6 ? 1 : 6;
  case Domain::Kind::Text:
  case Domain::Kind::Bytes:
    return value.bytes.size() +
           3 * std::count_if(value.bytes.begin(), value.bytes.end(), [](char c) { return c < ' ' || c > '~'; });
  case Domain::Kind::List:
    return 2 * value.items.size();
  case Domain::Kind::Optional:
    return value.isNull() ? 12 : 0;
  default:
    return 0;
  }
}

std::uint32_t costOf(const Catalog &catalog, const Sequence &sequence) {
  std::uint32_t cost = 0;
  for (const Call &call : sequence) {
    cost += 16 + 20 * catalog.operations[call.operation].oddness;
    walk(catalog.operations[call.operation].arguments, call.arguments,
         [&](const Domain &domain, const Value &value) { cost += costOf(domain, value); });
    std::uint64_t used = 0;
    forEachObject(catalog, call, [&](const Domain &domain, const Value &slot) {
      const std::uint64_t bit = std::uint64_t{1} << slot.integer;
      cost += domain.suits(sequence[slot.integer].operation) && (used & bit) == 0 ? 0 : MisfitCost;
      used |= bit;
    });
  }
  return cost;
}

// The edges in scope that were taken from the last call on, as one number. Zero if there were none.
std::uint64_t lastPath(const Trace &trace, std::size_t calls) {
  std::uint64_t path = 0;
  const std::size_t first = calls > 1 ? trace.callEnds[calls - 2] : 0;
  for (std::size_t i = first; i < trace.edges.size(); ++i)
    path += trace::inFocus(trace.edges[i].edge) ? mix(trace.edges[i].edge + 1) : 0;
  return path;
}

// Roughly how the last call ended: with nothing or zero, a negative number, another result, or an exception.
int endingOf(const Outcome &outcome) {
  const std::string call = 'c' + std::to_string(outcome.calls - 1);
  int ending = 0;
  for (const auto &[key, value] : outcome.observations) {
    if (key == call + ".x" && value != "null")
      return 3;
    if (key == call + ".0" && value != "0" && value != "null")
      ending = value.front() == '-' ? 1 : 2;
  }
  return ending;
}

// Calls that block or are slow count as the inputs that they took the time of, so that a round ends when it should.
std::uint64_t takeStepsLost() {
  constexpr std::uint64_t EdgesPerInput = 100'000;
  return StepsPerMillisecondLost * watchdog::takeMillisecondsLost() + takeSlowSteps() / EdgesPerInput;
}

} // namespace

Explorer::Explorer(Program &program)
    : program(program), mutator(program.catalog, random),
      counters(static_cast<Counters *>(sharedMemory(sizeof(Counters)))),
      attempts(static_cast<std::uint32_t *>(sharedMemory(sizeof(std::uint32_t) * (program.catalog.mutantCount + 1)))) {}

bool Explorer::isCaught(int mutant) const { return corpus.has(FirstMutantFeature + mutant); }

void Explorer::collectFeatures(const Sequence &sequence, bool &inFocus) {
  const Trace &trace = trace::current();
  auto next = trace.edges.begin();
  for (const std::size_t end : trace.callEnds) {
    const auto last = trace.edges.begin() + static_cast<std::ptrdiff_t>(end);
    const bool entersScope = std::any_of(next, last, [](const EdgeHit &hit) { return trace::inFocus(hit.edge); });
    const bool runsEdit = std::any_of(next, last, [](const EdgeHit &hit) { return trace::isEdited(hit.edge); });
    inFocus = inFocus || entersScope;
    for (; next != last; ++next) {
      const bool focused = trace::inFocus(next->edge);
      features.push_back(edgeFeature(next->edge, 0));
      if (focused)
        frontFeatures.push_back(features.back());
      else if (trace::onApproach(next->edge))
        approachFeatures.push_back(features.back());
      if (next->count > 1)
        features.push_back(edgeFeature(next->edge, next->count == 2 || !focused ? 1 : next->count < 8 ? 2 : 3));
      if (entersScope && !focused)
        features.push_back(edgeFeature(next->edge, BesideScope));
      // The cheapest way to an edit on a rare path has mostly done nothing yet that the edit could spoil.
      if (runsEdit && focused) {
        features.push_back(hashedFeature(mix(mix(next->edge), ThroughEdit)));
        frontFeatures.push_back(features.back());
      }
    }
  }
  for (const Milestone &milestone : trace.milestones)
    features.push_back(hashedFeature(mix(milestone.site, milestone.stage)));
  features.push_back(hashedFeature(mix(sequence.back().operation)));
}

// The cheapest way through an edge is mostly refused later on, and a refusal hides what the edge did.
void Explorer::collectEndings(const Outcome &outcome) {
  const Trace &trace = trace::current();
  const int ending = endingOf(outcome);
  for (std::size_t i = outcome.calls > 1 ? trace.callEnds[outcome.calls - 2] : 0; i < trace.edges.size(); ++i) {
    if (trace::inFocus(trace.edges[i].edge)) {
      features.push_back(hashedFeature(mix(mix(trace.edges[i].edge), ending)));
      frontFeatures.push_back(features.back());
    }
  }
}

std::vector<int> Explorer::survivorsToTry(std::vector<int> reached, std::size_t count) {
  reached.erase(std::remove_if(reached.begin(), reached.end(), [&](int mutant) { return isCaught(mutant); }),
                reached.end());
  std::stable_sort(reached.begin(), reached.end(),
                   [&](int left, int right) { return attempts[left] < attempts[right]; });
  reached.resize(std::min(reached.size(), count));
  for (const int mutant : reached)
    attempts[mutant] += 1 + random.below(2);
  return reached;
}

bool Explorer::isWorthKeeping(Entry::Kind kind, const Sequence &sequence, std::uint64_t signature) const {
  return corpus.gainOf({findingFeature(kind, signature)}, costOf(program.catalog, sequence)) != Corpus::Gain::None;
}

void Explorer::keepFinding(Entry::Kind kind, const Sequence &sequence, std::uint64_t signature) {
  if (isWorthKeeping(kind, sequence, signature))
    corpus.add({sequence, kind, {}, true}, {findingFeature(kind, signature)}, costOf(program.catalog, sequence), 0);
}

// Misuse is the cheapest way to most crashes, so it is kept apart from what a caller may do.
void Explorer::keepCrash(const Sequence &sequence, std::uint64_t signature) {
  if (!isWorthKeeping(Entry::Kind::Crash, sequence, signature))
    return;
  RunOptions options;
  options.checkOwnership = true;
  const bool isMisuse =
      program.base() != nullptr && execute(program.catalog, *program.base(), sequence, options).suspicious;
  keepFinding(Entry::Kind::Crash, sequence, isMisuse ? 0 : signature);
}

// Misuse, or a difference in an earlier call, would otherwise take the place of the real case for this path.
void Explorer::keepDifference(const Sequence &sequence, std::uint64_t signature) {
  if (!isWorthKeeping(Entry::Kind::Difference, sequence, signature))
    return;
  RunOptions options;
  options.checkOwnership = true;
  // The head may be what breaks the objects, so the base says whether this is misuse, unless it crashes.
  const Outcome base = execute(program.catalog, *program.base(), sequence, options);
  if (base.fault == Fault::None ? base.suspicious
                                : execute(program.catalog, program.head(), sequence, options).suspicious)
    return;
  const Sequence prefix(sequence.begin(), sequence.end() - 1);
  bool prefixDiffers = false;
  if (!prefix.empty())
    Contrast(program, prefix, 0).onBase(prefixDiffers);
  keepFinding(Entry::Kind::Difference, sequence, prefixDiffers ? 0 : signature);
}

// A leak, or a crash after the changed code has returned, is the change's doing only if the base has none.
void Explorer::keepIfBaseIsClean(const Sequence &sequence, Fault fault) {
  const std::vector<EdgeHit> &edges = trace::current().edges;
  if (program.base() == nullptr ||
      std::none_of(edges.begin(), edges.end(), [](const EdgeHit &hit) { return trace::inFocus(hit.edge); }))
    return;
  const Outcome base = execute(program.catalog, *program.base(), sequence, {});
  if (base.fault == Fault::None && !base.leaked && base.calls == sequence.size())
    keepDifference(sequence, mix(mix(sequence.back().operation, 1 + static_cast<int>(fault)), 61));
}

void Explorer::compareWithBase(const Sequence &sequence, Contrast &contrast, std::uint64_t path) {
  bool differs = false;
  const Outcome base = contrast.onBase(differs);
  if (base.calls == 0)
    return;
  ++counters->compared;
  // The base's own edges and boundaries lead to the inputs that only it treats specially.
  bool inFocus = false;
  if (base.fault == Fault::None)
    collectFeatures(sequence, inFocus);
  if (isCrash(base.fault) && !base.faultInTeardown)
    keepDifference(sequence, mix(mix(sequence.back().operation, path % 7), static_cast<int>(base.fault)));
  else if (differs)
    keepDifference(sequence, mix(sequence.back().operation, path % 61));
  else if (const std::optional<Sequence> &longer = contrast.newCrash())
    keepDifference(*longer, mix(mix(longer->back().operation, path % 7), 67));
  else if (contrast.stateDiffers()) {
    // No getter shows it, but one more call may.
    features.push_back(hashedFeature(mix(mix(sequence.back().operation, path % 7), UnseenDifference)));
    frontFeatures.push_back(features.back());
  }
}

bool Explorer::evaluate(Sequence sequence, std::size_t faultsToTry, const std::vector<int> &knownCatches,
                        bool thorough) {
  std::string text;
  appendSequence(text, sequence);
  counters->currentSize = text.copy(counters->current.data(), counters->current.size());
  harvestedOutputs().clear();
  RunOptions options;
  options.checkKinds = true;
  // Where loops never end, waiting for each would take all the time.
  if (counters->hangs > HangsBeforeImpatience)
    options.trace.stepLimit = std::min(DefaultStepLimit, 5000 + 3 * counters->longestRun);
  const Outcome outcome = execute(program.catalog, program.head(), sequence, options);
  counters->currentSize = 0;
  counters->hangs += outcome.fault == Fault::Hang ? 1 : 0;
  if (outcome.calls == 0)
    return false;
  sequence.resize(outcome.calls);
  const std::uint64_t path = lastPath(trace::current(), outcome.calls);
  if (outcome.fault != Fault::None) {
    if (isCrash(outcome.fault) && !outcome.faultInTeardown && path != 0)
      keepCrash(sequence,
                mix(mix(sequence.back().operation, outcome.misfit ? 7 : path % 7), static_cast<int>(outcome.fault)));
    else if (isCrash(outcome.fault))
      keepIfBaseIsClean(sequence, outcome.fault);
    return false;
  }

  Entry entry{std::move(sequence), Entry::Kind::Ordinary, {}, false};
  const std::uint64_t steps = trace::current().steps;
  const bool metAssertion = trace::current().metAssertion;
  features.clear();
  frontFeatures.clear();
  approachFeatures.clear();
  collectFeatures(entry.sequence, entry.inFocus);
  collectEndings(outcome);
  std::uint32_t cost =
      costOf(program.catalog, entry.sequence) + (outcome.leaked ? LeakCost : 0) + (outcome.misfit ? MisfitCost : 0);
  cost += outcome.misaligned ? MisalignedCost : 0;
  const bool isNew = corpus.gainOf(features, cost) == Corpus::Gain::New;
  if (isNew || random.oneIn(500))
    for (const std::string &output : harvestedOutputs())
      mutator.values().rememberOutput(output);

  if (entry.inFocus && !outcome.leaked && (isNew || thorough)) {
    std::vector<int> mutants =
        survivorsToTry(trace::current().mutantsReached, isNew || !knownCatches.empty() || inheritedPicks == 0
                                                            ? faultsToTry
                                                            : std::min(faultsToTry, FaultsPerThoroughRun));
    mutants.insert(mutants.end(), knownCatches.begin(), knownCatches.end());
    Contrast contrast(program, entry.sequence, steps);
    if (program.base() != nullptr)
      compareWithBase(entry.sequence, contrast, path);
    for (const int mutant : mutants) {
      if (!outcome.misaligned && contrast.catches(mutant)) {
        entry.caught.push_back(mutant);
        features.push_back(FirstMutantFeature + mutant);
        frontFeatures.push_back(features.back());
      }
    }
  }
  if (outcome.leaked)
    keepIfBaseIsClean(entry.sequence, Fault::None);
  else if (entry.inFocus && !isNew && !thorough && program.base() != nullptr && random.oneIn(2)) {
    Contrast contrast(program, entry.sequence, steps);
    compareWithBase(entry.sequence, contrast, path);
  }
  if (metAssertion && corpus.gainOf(features, cost) != Corpus::Gain::None &&
      breaksAssertion(program.catalog, program.head(), entry.sequence))
    cost += BrokenAssertionCost;
  const Corpus::Gain gain = corpus.gainOf(features, cost);
  if (gain == Corpus::Gain::New)
    counters->longestRun = std::max(counters->longestRun, steps);
  if (gain != Corpus::Gain::None)
    corpus.add(entry, features, cost, gain == Corpus::Gain::New ? 0 : inheritedPicks, reachOf(cost));
  return true;
}

Corpus::Reach Explorer::reachOf(std::uint32_t cost) const {
  if (corpus.gainOf(frontFeatures, cost) != Corpus::Gain::None)
    return Corpus::Reach::Front;
  const bool approaches = corpus.gainOf(approachFeatures, cost) != Corpus::Gain::None;
  return approaches ? Corpus::Reach::Approach : Corpus::Reach::Elsewhere;
}

void Explorer::mutateFrom(const Entry &parent, const Round &round) {
  const Sequence original = parent.sequence;
  const bool inFocus = parent.inFocus;
  inheritedPicks = corpus.lastPicks();
  RunOptions logging;
  logging.trace.logComparisons = true;
  execute(program.catalog, program.base() != nullptr && random.oneIn(4) ? *program.base() : program.head(), original,
          logging);
  mutator.values().learnFrom(trace::current());
  if (inFocus && inheritedPicks <= PicksWithCutting) {
    for (Sequence &shortened : mutator.cutShort(original)) {
      ++counters->step;
      evaluate(std::move(shortened), round.faultsPerFind, {}, false);
    }
  }
  for (std::size_t i = 0; i < MutationsPerPick; ++i) {
    ++counters->step;
    Sequence sequence = original;
    bool valid = true;
    do {
      valid = mutator.mutate(sequence, corpus.any(random)->sequence);
    } while (valid && random.oneIn(3));
    if (valid)
      evaluate(std::move(sequence), round.faultsPerFind, {}, random.oneIn(round.faultsPerFind > 0 ? 4 : 8));
  }
}

// A call that fails on a new object, such as a pop, leaves nothing in the corpus to go on from.
void Explorer::startAfresh(const Round &round) {
  inheritedPicks = 1;
  ++counters->step;
  Sequence sequence;
  bool isMade = mutator.appendTarget(sequence);
  for (int added = 0; isMade && !evaluate(sequence, round.faultsPerFind, {}, random.oneIn(4)); ++added) {
    isMade = added < MostPreparations && mutator.prepareLast(sequence);
    counters->step += isMade ? 1 : 0;
  }
}

void Explorer::work(const Round &round) {
  installFaultHandlers();
  random = Random(mix(mix(round.seed, counters->step), counters->imported));
  while (counters->imported < round.imports.size()) {
    watchdog::demandProgress();
    const Entry &entry = round.imports[counters->imported++];
    evaluate(entry.sequence, round.faultsPerFind, entry.caught, true);
  }
  // What crashed sequences leak is only freed when the worker ends.
  const std::uint64_t lastStep = std::min(round.steps, counters->step + StepsPerWorker);
  while ((counters->step += takeStepsLost()) < lastStep) {
    watchdog::demandProgress();
    const Entry *parent = random.oneIn(2) ? nullptr : corpus.pick(random);
    if (parent != nullptr)
      mutateFrom(*parent, round);
    else
      startAfresh(round);
  }
}

void Explorer::keepFatalSequence() {
  if (counters->currentSize == 0 || counters->currentSize == counters->current.size())
    return;
  const Sequence sequence = readSequence(parseValue({counters->current.data(), counters->currentSize}));
  keepFinding(Entry::Kind::Crash, sequence, sequence.back().operation);
}

void Explorer::run(const Round &round) {
  counters->step = counters->imported = 0;
  while (counters->step < round.steps || counters->imported < round.imports.size()) {
    const pid_t worker = fork();
    if (worker == 0) {
      work(round);
      _exit(0);
    }
    int status = -1;
    waitpid(worker, &status, 0);
    corpus.catchUp();
    if (status != 0) {
      ++counters->deaths;
      const bool hasStalled = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
      counters->step += hasStalled ? StepsPerMillisecondLost * 1000 * watchdog::LongestStallSeconds : StepsPerDeath;
      keepFatalSequence();
    }
  }
}

void Explorer::appendProgress(std::string &json, std::size_t firstEntry) const {
  std::size_t edges = 0;
  std::size_t focusEdges = 0;
  for (std::uint32_t edge = 0; edge < trace::edgeAddresses().size(); ++edge) {
    edges += corpus.has(edgeFeature(edge, 0)) ? 1 : 0;
    edges += corpus.has(edgeFeature(edge, BesideScope)) && !trace::inFocus(edge) ? 1 : 0;
    focusEdges += corpus.has(edgeFeature(edge, 0)) && trace::inFocus(edge) ? 1 : 0;
  }
  std::size_t caught = 0;
  for (int mutant = 1; mutant <= program.catalog.mutantCount; ++mutant)
    caught += isCaught(mutant) ? 1 : 0;
  json += '[';
  appendIntegers(json, std::array<std::uint64_t, 5>{edges, focusEdges, caught, counters->compared, counters->deaths});
  json += ",[";
  for (std::size_t index = firstEntry; index < corpus.size(); ++index) {
    if (corpus.isLive(index)) {
      appendEntry(json, corpus[index]);
      json += ',';
    }
  }
  closeList(json);
  json += ']';
}

} // namespace palm
