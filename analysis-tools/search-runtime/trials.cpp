#include "trials.h"

#include "corpus.h"
#include "sequence_mutator.h"
#include "watchdog.h"

#include <algorithm>
#include <sys/wait.h>
#include <unistd.h>

namespace palm {
namespace {

// Some types come only from getters, such as the text that an object prints. The search never picks those itself.
std::vector<int> makersOf(const Catalog &catalog, int type) {
  std::vector<int> makers = catalog.types[type].producers;
  if (makers.empty())
    for (int index = 0; index < static_cast<int>(catalog.operations.size()); ++index)
      if (catalog.operations[index].produces == type)
        makers.push_back(index);
  return makers;
}

bool gaveNull(const Outcome &outcome, std::size_t call) {
  const std::string key = 'c' + std::to_string(call) + ".0";
  return std::any_of(outcome.observations.begin(), outcome.observations.end(),
                     [&](const Observation &seen) { return seen.key == key && seen.value == "null"; });
}

// Sets each of `answers` to what its trial gives. A trial that ends its process leaves its answer as it was, and the
// rest go on in a new one. `adopt` is told each answer before the next trial.
template <typename Trial, typename Adopt> void runTrials(std::vector<int> &answers, Trial trial, Adopt adopt) {
  auto *started = static_cast<std::size_t *>(sharedMemory(sizeof(std::size_t)));
  int *shared = static_cast<int *>(sharedMemory(sizeof(int) * (answers.size() + 1)));
  std::copy(answers.begin(), answers.end(), shared);
  for (std::size_t adopted = 0; adopted < answers.size();) {
    const pid_t worker = fork();
    if (worker < 0)
      return;
    if (worker == 0) {
      installFaultHandlers();
      for (std::size_t index = adopted; index < answers.size(); ++index) {
        *started = index + 1;
        watchdog::demandProgress();
        adopt(index, shared[index] = trial(static_cast<int>(index)));
      }
      _exit(0);
    }
    waitpid(worker, nullptr, 0);
    for (const std::size_t end = std::max(*started, adopted + 1); adopted < end; ++adopted)
      adopt(adopted, answers[adopted] = shared[adopted]);
  }
}

int cleanRuns(Program &program, int type, const std::vector<int> &makers) {
  constexpr int Trials = 24;
  constexpr int MostDraws = 10 * Trials;
  Random random(type);
  SequenceMutator mutator(program.catalog, random);
  int clean = 0;
  int trial = 0;
  for (int draw = 0; draw < MostDraws && trial < Trials && !makers.empty(); ++draw) {
    Sequence sequence;
    if (!mutator.append(sequence, random.pick(makers)))
      continue;
    const std::size_t maker = sequence.size() - 1;
    if (draw % 2 == 0 && !mutator.appendUser(sequence))
      continue;
    const Outcome outcome = execute(program.catalog, program.head(), sequence, {});
    // Any releaser would do where a maker refuses its arguments.
    if (gaveNull(outcome, maker))
      continue;
    ++trial;
    clean += outcome.fault == Fault::None && !outcome.leaked ? 1 : 0;
  }
  return clean;
}

int bestReleaser(Program &program, int index) {
  ObjectType &type = program.catalog.types[index];
  if (type.releasers.empty())
    return -1;
  const std::vector<int> makers = makersOf(program.catalog, index);
  std::vector<int> candidates = type.releasers;
  candidates.push_back(-1);
  int best = -1;
  int mostClean = -1;
  for (const int candidate : candidates) {
    type.releaser = candidate;
    const int clean = cleanRuns(program, index, makers);
    // Candidates come likeliest first, and a later one has to do clearly better.
    if (clean > mostClean + mostClean / 4) {
      best = candidate;
      mostClean = clean;
    }
  }
  return best;
}

void setNumbers(const Operation &operation, Call &call, std::int64_t number) {
  for (std::size_t place = 0; place < operation.arguments.parts.size(); ++place)
    if (const Domain &domain = operation.arguments.parts[place]; domain.kind == Domain::Kind::Integer)
      call.arguments.items[place].integer = std::clamp(number, domain.low, domain.high);
}

// Its numbers are small and tried in turn: a level or mode is such a number, and a loop up to one is short.
std::vector<Sequence> drawsThatHang(Program &program, int operation) {
  constexpr int Draws = 24;
  constexpr std::size_t Enough = 3;
  Random random(operation);
  SequenceMutator mutator(program.catalog, random);
  std::vector<Sequence> hanging;
  for (int draw = 0; draw < Draws && hanging.size() < Enough; ++draw) {
    Sequence sequence;
    if (!mutator.append(sequence, operation))
      continue;
    setNumbers(program.catalog.operations[operation], sequence.back(), draw);
    const Outcome outcome = execute(program.catalog, program.head(), sequence, {});
    if (outcome.fault == Fault::Hang && outcome.calls == sequence.size() && !outcome.faultInTeardown)
      hanging.push_back(std::move(sequence));
  }
  return hanging;
}

bool isSlow(Program &program, int operation) {
  const std::vector<Sequence> hanging = drawsThatHang(program, operation);
  RunOptions patient;
  patient.trace.stepLimit += StepsForSlowCall;
  const auto returns = [&](const Sequence &sequence) {
    return execute(program.catalog, program.head(), sequence, patient).fault == Fault::None;
  };
  // One may end by chance, where a loop runs up to a number from an earlier call.
  return hanging.size() > 1 && std::all_of(hanging.begin(), hanging.end(), returns);
}

} // namespace

std::vector<int> learnReleasers(Program &program) {
  std::vector<ObjectType> &types = program.catalog.types;
  std::vector<int> chosen;
  chosen.reserve(types.size());
  // The trials of one type need objects of others, which would leak until their own turn has come.
  for (ObjectType &type : types)
    chosen.push_back(type.releaser = type.releasers.empty() ? -1 : type.releasers.front());
  runTrials(
      chosen, [&](int type) { return bestReleaser(program, type); },
      [&](std::size_t type, int releaser) { types[type].releaser = releaser; });
  return chosen;
}

std::vector<int> learnSlowOperations(Program &program) {
  std::vector<Operation> &operations = program.catalog.operations;
  std::vector<int> answers(operations.size());
  runTrials(
      answers, [&](int index) { return operations[index].weight > 0 && isSlow(program, index) ? 1 : 0; },
      [&](std::size_t index, int answer) { operations[index].isSlow = answer != 0; });
  std::vector<int> slow;
  for (int index = 0; index < static_cast<int>(answers.size()); ++index)
    if (answers[index] != 0)
      slow.push_back(index);
  return slow;
}

} // namespace palm
