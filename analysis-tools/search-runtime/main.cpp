// Answers the search engine's requests, one JSON line each. engines/search/runtime.py is the other end.
#include "descriptors.h"
#include "explorer.h"
#include "surroundings.h"
#include "trials.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <unistd.h>
#include <utility>

namespace palm {
namespace {

std::string quoted(const std::string &key) { return '"' + key + '"'; }

void appendKeys(std::string &json, const std::vector<std::string> &keys) {
  json += '[';
  for (const std::string &key : keys)
    json += quoted(key) + ',';
  closeList(json);
}

std::vector<std::uint32_t> focusEdges(std::size_t first, std::size_t last) {
  std::vector<std::uint32_t> edges;
  for (std::size_t i = first; i < last; ++i)
    if (trace::inFocus(trace::current().edges[i].edge))
      edges.push_back(trace::current().edges[i].edge);
  return edges;
}

void appendOutcome(std::string &json, const Outcome &outcome, const Module &module) {
  const Trace &trace = trace::current();
  json += '[';
  appendIntegers(json, std::array<std::size_t, 10>{static_cast<std::size_t>(outcome.fault), outcome.faultInTeardown,
                                                   outcome.calls, outcome.leaked, outcome.changedGlobals,
                                                   outcome.suspicious, outcome.misfit, outcome.leakedDescriptor,
                                                   outcome.usedChance, outcome.misaligned});
  json += ",[";
  for (const Observation &observation : outcome.observations)
    json += '[' + quoted(observation.key) + ',' + observation.value + "],";
  closeList(json);
  json += ",[";
  for (const Release &release : outcome.releases)
    json += '[' + std::to_string(release.slot) + ',' + std::to_string(release.operation) + "],";
  closeList(json);
  json += ',';
  appendKeys(json, outcome.ownedTexts);
  json += ",[";
  for (std::size_t call = 0; call < trace.callEnds.size(); ++call) {
    appendIntegers(json, focusEdges(call == 0 ? 0 : trace.callEnds[call - 1], trace.callEnds[call]));
    json += ',';
  }
  closeList(json);
  json += ',';
  appendIntegers(json, trace.mutantsReached);
  json += ",[";
  auto first = trace.decisions.begin();
  for (const std::size_t end : trace.decisionEnds) {
    const auto last = trace.decisions.begin() + static_cast<std::ptrdiff_t>(end);
    appendIntegers(json, std::vector<int>(std::exchange(first, last), last));
    json += ',';
  }
  closeList(json);
  json += ",[";
  for (const std::uintptr_t address : outcome.stack)
    json += std::to_string(module.offsetOf(address)) + ',';
  closeList(json);
  json += ',' + std::to_string(trace.failedAssertion) + ']';
}

class Server {
public:
  std::string answer(const Value &request) {
    const std::string &name = request[0].bytes;
    if (name == "load")
      return load(request[1]);
    if (name == "configure")
      return configure(request[1], request[2], request[3], request[4]);
    if (name == "explore")
      return explore(request);
    if (name == "corpus")
      return progress(0);
    if (name == "releasers")
      return listOf(learnReleasers(program));
    if (name == "slow")
      return listOf(learnSlowOperations(program));
    // The parent of the exploring workers runs no sequence, and so has no use for a ticking clock.
    if (!handlersInstalled)
      installFaultHandlers();
    handlersInstalled = true;
    if (name == "run")
      return run(request);
    if (name == "catches")
      return caughtBy(readSequence(request[1]), indicesOf(request[2]));
    return firstThatHolds(request[1], indicesOf(request[2]), indicesOf(request[3]), request[4].integer != 0);
  }

private:
  std::string load(const Value &modules) {
    std::string json = "[";
    program.modules.reserve(modules.items.size());
    for (const Value &module : modules.items) {
      appendIntegers(json, program.modules.emplace_back(module[0].bytes, module[1]).edgeOffsets());
      json += ',';
    }
    closeList(json);
    return json;
  }

  std::string configure(const Value &catalog, const Value &focus, const Value &approach, const Value &edited) {
    program.catalog = readCatalog(catalog);
    trace::setFocus(indicesOf(focus), program.catalog.mutantCount);
    trace::setApproach(indicesOf(approach));
    trace::setEdited(indicesOf(edited));
    return "[]";
  }

  static std::string listOf(const std::vector<int> &numbers) {
    std::string json;
    appendIntegers(json, numbers);
    return json;
  }

  std::string explore(const Value &request) {
    Round round{static_cast<std::uint64_t>(request[1].integer),
                static_cast<std::uint64_t>(request[2].integer),
                static_cast<std::size_t>(request[3].integer),
                {}};
    for (const Value &entry : request[4].items)
      round.imports.push_back(readEntry(entry));
    Explorer &running = explorer ? *explorer : explorer.emplace(program);
    const std::size_t known = running.entryCount();
    running.run(round);
    return progress(known);
  }

  std::string progress(std::size_t firstEntry) const {
    std::string json;
    if (explorer)
      explorer->appendProgress(json, firstEntry);
    return json;
  }

  std::string run(const Value &request) {
    Module &module = program.modules[request[2].index()];
    RunOptions options;
    options.observe = request[3].integer != 0;
    options.epoch = request[4].index();
    options.keepGlobals = request[5].integer != 0;
    options.trace.stepLimit *= request[6].integer;
    options.trace.checkAssertions = request[7].integer != 0;
    options.checkOwnership = options.checkKinds = true;
    std::string json;
    appendOutcome(json, execute(program.catalog, module, readSequence(request[1]), options), module);
    return json;
  }

  std::string caughtBy(const Sequence &sequence, const std::vector<int> &mutants) {
    execute(program.catalog, program.head(), sequence, {});
    Contrast contrast(program, sequence, trace::current().steps);
    std::string json = "[";
    std::vector<std::string> keys;
    for (const int mutant : mutants) {
      if (contrast.catches(mutant, &keys)) {
        json += '[' + std::to_string(mutant) + ',';
        appendKeys(json, keys);
        json += "],";
      }
    }
    closeList(json);
    return json;
  }

  bool holds(const Sequence &sequence, const std::vector<int> &edges, const std::vector<int> &mutants,
             bool allowSuspicious) {
    RunOptions options;
    options.checkOwnership = options.checkKinds = !allowSuspicious;
    const Outcome outcome = execute(program.catalog, program.head(), sequence, options);
    if (outcome.fault != Fault::None || outcome.leaked || outcome.suspicious || outcome.misfit ||
        outcome.calls < sequence.size() || outcome.misaligned)
      return false;
    const Trace &trace = trace::current();
    const auto wasTaken = [&](int edge) {
      return std::any_of(trace.edges.begin(), trace.edges.end(),
                         [&](const EdgeHit &hit) { return static_cast<int>(hit.edge) == edge; });
    };
    const auto wasReached = [&](int mutant) {
      return std::find(trace.mutantsReached.begin(), trace.mutantsReached.end(), mutant) != trace.mutantsReached.end();
    };
    if (!std::all_of(edges.begin(), edges.end(), wasTaken) || !std::all_of(mutants.begin(), mutants.end(), wasReached))
      return false;
    Contrast contrast(program, sequence, trace.steps);
    if (trace.metAssertion && breaksAssertion(program.catalog, program.head(), sequence))
      return false;
    return std::all_of(mutants.begin(), mutants.end(), [&](int mutant) { return contrast.catches(mutant); });
  }

  // Shrinking asks about many sequences at once, which saves a round trip for each.
  std::string firstThatHolds(const Value &sequences, const std::vector<int> &edges, const std::vector<int> &mutants,
                             bool allowSuspicious) {
    for (std::size_t index = 0; index < sequences.items.size(); ++index)
      if (holds(readSequence(sequences[index]), edges, mutants, allowSuspicious))
        return std::to_string(index);
    return "null";
  }

  Program program;
  std::optional<Explorer> explorer;
  bool handlersInstalled = false;
};

} // namespace
} // namespace palm

int main() {
  std::FILE *requests = fdopen(palm::descriptors::outOfReach(STDIN_FILENO), "r");
  std::FILE *replies = fdopen(palm::descriptors::outOfReach(STDOUT_FILENO), "w");
  std::FILE *errors = fdopen(palm::descriptors::outOfReach(STDERR_FILENO), "w");
  palm::surroundings::detachStandardStreams();
  palm::heap::install();
  static palm::Server server;
  char *line = nullptr;
  std::size_t capacity = 0;
  try {
    while (getline(&line, &capacity, requests) > 0) {
      std::fprintf(replies, "%s\n", server.answer(palm::parseValue(line)).c_str());
      std::fflush(replies);
    }
  } catch (const std::exception &error) {
    std::fprintf(errors, "%s\n", error.what());
    std::fflush(errors);
  }
  // The library's own exit handlers would run on globals that have been reset under them.
  _exit(0);
}
