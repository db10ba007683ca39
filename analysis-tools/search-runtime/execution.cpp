#include "execution.h"

#include "descriptors.h"
#include "large_blocks.h"
#include "surroundings.h"
#include "waits.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <cxxabi.h>
#include <getopt.h>
#include <optional>
#include <typeinfo>
#include <utility>

namespace palm {
namespace {

constexpr std::size_t LongInput = 1000;
constexpr std::uint64_t StepsForLongInput = 6'000'000;

Execution *current = nullptr;

std::string describeException(const char *message) {
  const heap::Untracked untracked;
  char *name = abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), nullptr, nullptr, nullptr);
  std::string json = "[";
  appendBytes(json, name != nullptr ? name : "");
  json += ',';
  appendBytes(json, message);
  std::free(name);
  return json + ']';
}

bool argumentsExist(Execution &execution, const Call &call) {
  bool exist = execution.module.thunk(call.operation) != nullptr;
  forEachObject(execution.catalog, call, [&](const Domain &, const Value &slot) {
    const Execution::Object &object = execution.objects[slot.integer];
    exist = exist && execution.isAlive(object);
    // A call that is made for chaining gives the same object another slot.
    for (Execution::Object &alias : execution.objects)
      if (alias.address == object.address && alias.type == object.type)
        alias.lastUse = execution.objects.size();
  });
  return exist;
}

// The later arguments that the call may change, and that something holds already.
std::vector<std::size_t> heldArguments(const Execution &execution, const Call &call) {
  bool first = true;
  std::vector<std::size_t> held;
  forEachObject(execution.catalog, call, [&](const Domain &domain, const Value &slot) {
    const Execution::Object &object = execution.objects[slot.integer];
    const bool owned = !object.local && object.releaser >= 0;
    if (!first && domain.high != 0 && owned && isHeldByAnother(execution, slot.integer))
      held.push_back(slot.integer);
    first = false;
  });
  return held;
}

// Handing over an object that something else already holds is the commonest misuse of a C library. Taking it out or
// replacing it is not.
bool isStillHeld(const Execution &execution, std::size_t slot) {
  return execution.isAlive(execution.objects[slot]) && isHeldByAnother(execution, slot);
}

bool passesOneObjectTwice(const Execution &execution, const Call &call) {
  std::vector<const void *> addresses;
  bool changes = false;
  forEachObject(execution.catalog, call, [&](const Domain &domain, const Value &slot) {
    addresses.push_back(execution.objects[slot.integer].address);
    changes = changes || domain.high != 0;
  });
  std::sort(addresses.begin(), addresses.end());
  return changes && std::adjacent_find(addresses.begin(), addresses.end()) != addresses.end();
}

bool passesWrongKind(Execution &execution, const Call &call) {
  std::vector<Observation> &observations = execution.outcome.observations;
  const std::size_t earlier = observations.size();
  bool wrong = false;
  for (const KindTest &test : execution.catalog.operations[call.operation].kindTests) {
    const Value &slot = call.arguments[test.parameter];
    bool threw = false;
    if (!slot.isNull() && execution.module.thunk(test.predicate) != nullptr)
      execution.invokeOn(test.predicate, slot.index(), threw);
    wrong = wrong || (observations.size() > earlier && observations[earlier].value == "0");
    observations.resize(earlier);
  }
  return wrong;
}

void markReleased(Execution &execution, const Call &call) {
  const int released = execution.catalog.operations[call.operation].releases;
  if (released < 0 || call.arguments[released].isNull())
    return;
  const void *address = execution.objects[call.arguments[released].integer].address;
  for (Execution::Object &object : execution.objects)
    object.gone = object.gone || object.address == address;
}

std::uint64_t fingerprint(const Execution &execution, bool exact) {
  std::vector<const void *> products;
  products.reserve(execution.objects.size());
  for (const Execution::Object &object : execution.objects)
    products.push_back(object.address);
  std::vector<heap::Region> regions = execution.module.changedGlobals();
  regions.push_back({products.data(), products.size() * sizeof(void *)});
  return heap::fingerprint(regions, exact ? heap::Region{} : execution.module.image());
}

void observeOutput(Execution &execution) {
  const std::string text = surroundings::takeStandardOutput();
  if (!surroundings::namesASource(text))
    appendBytes(execution.outcome.observations.emplace_back(Observation{execution.keyPrefix + 'o', {}}).value, text);
}

bool hasNumber(std::string_view json, int number) {
  const std::string digits = std::to_string(number);
  for (const char *before : {"[", ","})
    for (const char *after : {"]", ","})
      if (("[" + std::string(json) + "]").find(before + digits + after) != std::string::npos)
        return true;
  return false;
}

// A descriptor that a call gives back is the caller's to close. One that an observer shows is still the object's.
void handOverDescriptors(const Outcome &outcome, std::size_t firstObservation) {
  for (std::size_t i = firstObservation; i < outcome.observations.size(); ++i)
    descriptors::handOver([&](int descriptor) { return hasNumber(outcome.observations[i].value, descriptor); });
}

void runCalls(Execution &execution, const Sequence &sequence, const RunOptions &options) {
  Outcome &outcome = execution.outcome;
  bool threw = false;
  for (const Call &call : sequence) {
    if (threw || !argumentsExist(execution, call))
      return;
    if (options.checkKinds && !outcome.misfit)
      outcome.misfit = passesWrongKind(execution, call);
    std::vector<std::size_t> held;
    // One object for two parameters is no misuse where the code looks out for that, and then changes nothing.
    std::optional<std::uint64_t> stateToKeep;
    if (options.checkOwnership) {
      if (!passesOneObjectTwice(execution, call))
        held = heldArguments(execution, call);
      else if (execution.catalog.operations[call.operation].checksIdentity)
        stateToKeep = fingerprint(execution, true);
      else
        outcome.suspicious = true;
    }
    execution.keyPrefix = 'c' + std::to_string(outcome.calls++) + '.';
    const std::size_t earlier = outcome.observations.size();
    trace::beginCall();
    outcome.fault = execution.invoke(call.operation, call.arguments, threw);
    trace::endCall();
    if (!threw)
      handOverDescriptors(outcome, earlier);
    for (const std::size_t slot : held)
      outcome.suspicious = outcome.suspicious || outcome.fault != Fault::None || isStillHeld(execution, slot);
    if (stateToKeep && (outcome.fault != Fault::None || fingerprint(execution, true) != *stateToKeep))
      outcome.suspicious = true;
    if (outcome.fault != Fault::None)
      return;
    if (!threw)
      outcome.observations.push_back({execution.keyPrefix + 'x', "null"});
    if (execution.catalog.prints)
      observeOutput(execution);
    markReleased(execution, call);
    execution.addProduct(call.operation);
  }
}

void observeRecords(Execution &execution) {
  for (std::size_t channel = 0; channel < execution.channels.size(); ++channel) {
    if (execution.channels[channel].script == nullptr)
      continue;
    std::string record = '[' + execution.channels[channel].record;
    closeList(record);
    execution.outcome.observations.push_back({'r' + std::to_string(channel), record});
  }
}

std::uint64_t slowSteps = 0;

// The search's own inputs are short. One that is swept past a limit needs more steps, and is no endless loop for that.
bool hasLongInput(const Sequence &sequence) {
  return std::any_of(sequence.begin(), sequence.end(), [](const Call &call) {
    return std::any_of(call.arguments.items.begin(), call.arguments.items.end(),
                       [](const Value &argument) { return argument.bytes.size() >= LongInput; });
  });
}

} // namespace

Execution &currentExecution() { return *current; }

std::vector<std::string> &harvestedOutputs() {
  static std::vector<std::string> outputs;
  return outputs;
}

bool Execution::isAlive(const Object &object) const {
  if (object.address == nullptr || object.gone || __asan_address_is_poisoned(object.address) != 0)
    return false;
  return !catalog.types[object.type].polymorphic || *static_cast<const void **>(object.address) == object.table;
}

Fault Execution::invoke(int operation, const Value &arguments, bool &threw) {
  const std::size_t earlier = outcome.observations.size();
  std::string exception;
  product = nullptr;
  productType = catalog.operations[operation].produces;
  const Fault fault = guarded([&] {
    heap::setTracking(true);
    try {
      module.thunk(operation)(&arguments);
    } catch (const std::exception &error) {
      exception = describeException(error.what());
    } catch (...) {
      exception = describeException("");
    }
    if (surroundings::hasReadStandardInput())
      fail(Fault::Refused);
    if (productType >= 0 && product != nullptr && __asan_address_is_poisoned(product) != 0)
      product = nullptr;
  });
  heap::setTracking(false);
  sink = suspendedSink = nullptr;
  threw = !exception.empty();
  if (threw || fault != Fault::None) {
    outcome.observations.resize(earlier);
    product = nullptr;
  }
  for (std::size_t i = earlier; i < outcome.observations.size(); ++i)
    outcome.observations[i].value.pop_back();
  if (threw)
    outcome.observations.push_back({keyPrefix + 'x', exception});
  return fault;
}

Fault Execution::invokeOn(int operation, std::size_t slot, bool &threw) {
  trace::beginAside();
  Value arguments = listValue();
  arguments.items.push_back(integerValue(static_cast<std::int64_t>(slot)));
  return invoke(operation, arguments, threw);
}

void Execution::addProduct(int index) {
  const Operation &operation = catalog.operations[index];
  Object object{const_cast<void *>(product), operation.produces, operation.local, false, nullptr, objects.size()};
  if (object.address != nullptr) {
    const ObjectType &type = catalog.types[object.type];
    object.table = type.polymorphic ? *static_cast<const void **>(object.address) : nullptr;
    object.releaser = type.releaser >= 0 ? type.releaser : operation.finisher;
  }
  objects.push_back(object);
}

Outcome execute(const Catalog &catalog, Module &module, const Sequence &sequence, const RunOptions &options) {
  Execution execution{catalog, module, {}, {}, {}, std::vector<Execution::Channel>(catalog.channelCount), {}};
  current = &execution;
  watchBetweenCalls(true);
  execution.outcome.observations.reserve(options.observe ? 128 : 32);
  if (!options.keepGlobals) {
    module.restoreGlobals();
    large_blocks::reset();
    descriptors::closeRest();
    waits::forgetLocks();
    // Zero makes getopt start afresh.
    optind = 0;
  }
  descriptors::begin(options.epoch);
  heap::reset();
  trace::Options tracing = options.trace;
  tracing.stepLimit += hasLongInput(sequence) ? StepsForLongInput : 0;
  const bool isSlow = std::any_of(sequence.begin(), sequence.end(),
                                  [&](const Call &call) { return catalog.operations[call.operation].isSlow; });
  // A seeded fault's limit already goes by the steps of a run without it.
  tracing.stepLimit += isSlow && tracing.mutant == 0 ? StepsForSlowCall : 0;
  trace::begin(tracing);
  surroundings::begin(options.epoch);

  runCalls(execution, sequence, options);
  if (execution.outcome.fault == Fault::None) {
    observeRecords(execution);
    if (options.fingerprint != RunOptions::Fingerprint::None)
      execution.outcome.state = fingerprint(execution, options.fingerprint == RunOptions::Fingerprint::Exact);
    if (options.observe)
      observeObjects(execution);
    if (catalog.tracesTeardown)
      trace::beginCall();
    tearDown(execution, options.checkOwnership);
    if (catalog.tracesTeardown)
      trace::endCall();
  }
  descriptors::end();
  // A global may keep one on purpose, and then it has to last until the globals are restored.
  if (descriptors::anyOpen() && module.changedGlobals().empty() && descriptors::closeRest() &&
      execution.outcome.fault == Fault::None)
    execution.outcome.leaked = execution.outcome.leakedDescriptor = true;
  execution.outcome.usedChance = surroundings::usedChance();
  slowSteps += isSlow ? trace::current().steps : 0;
  execution.outcome.misaligned = trace::current().misaligned;
  if (execution.outcome.fault != Fault::None)
    execution.outcome.stack = faultStack();
  if (catalog.prints)
    surroundings::takeStandardOutput();
  surroundings::end();
  watchBetweenCalls(false);
  current = nullptr;
  return std::move(execution.outcome);
}

std::uint64_t takeSlowSteps() { return std::exchange(slowSteps, 0); }

bool breaksAssertion(const Catalog &catalog, Module &module, const Sequence &sequence) {
  RunOptions options;
  options.trace.checkAssertions = true;
  return execute(catalog, module, sequence, options).fault == Fault::Assertion;
}

} // namespace palm
