// Releases what a sequence created. Who owns what is read off the heap, so no library needs to say.
#include "execution.h"

#include <algorithm>
#include <optional>

namespace palm {
namespace {

std::vector<std::size_t> reachableFromObject(const Execution::Object &object) {
  const heap::Block *block = heap::blockAround(object.address);
  if (block == nullptr)
    return {};
  return heap::reachableFrom({{reinterpret_cast<const void *>(block->start), block->size}});
}

bool contains(const std::vector<std::size_t> &serials, std::size_t serial) {
  return std::binary_search(serials.begin(), serials.end(), serial);
}

bool isHeld(const Execution &execution, std::size_t slot, bool byLocalsOnly) {
  const heap::Block *block = heap::blockAround(execution.objects[slot].address);
  if (block == nullptr || block->allocator == heap::Allocator::Test)
    return true;
  for (std::size_t index = 0; index < std::min(execution.objects.size(), execution.outcome.calls); ++index) {
    const Execution::Object &other = execution.objects[index];
    if (!execution.isAlive(other) || (byLocalsOnly && !other.local))
      continue;
    if (heap::blockAround(other.address) != block ? contains(reachableFromObject(other), block->serial)
                                                  : other.local || other.address < execution.objects[slot].address)
      return true;
  }
  return contains(heap::reachableFrom(execution.module.changedGlobals()), block->serial);
}

bool holdsLibraryMemory(const Execution::Object &object) {
  const std::vector<std::size_t> reached = reachableFromObject(object);
  const heap::Block *own = heap::blockAround(object.address);
  return std::any_of(heap::liveBlocks().begin(), heap::liveBlocks().end(), [&](const heap::Block &block) {
    return &block != own && block.allocator != heap::Allocator::Test && contains(reached, block.serial);
  });
}

bool awaitsRelease(const Execution &execution, std::size_t slot) {
  const Execution::Object &object = execution.objects[slot];
  if (!execution.isAlive(object) || object.releaser < 0)
    return false;
  // A finisher is known by its name alone, and may have nothing to release.
  if (execution.catalog.types[object.type].releaser < 0 && !holdsLibraryMemory(object))
    return false;
  const auto first =
      std::find_if(execution.objects.begin(), execution.objects.end(), [&](const Execution::Object &other) {
        return !other.gone && other.address == object.address && other.releaser >= 0;
      });
  return &*first == &object;
}

// The newest object that nothing holds. Failing that, objects hold each other, and the oldest is taken as the parent.
std::optional<std::size_t> nextToRelease(const Execution &execution) {
  std::vector<std::size_t> waiting;
  for (std::size_t slot = 0; slot < execution.objects.size(); ++slot)
    if (awaitsRelease(execution, slot))
      waiting.push_back(slot);
  for (auto slot = waiting.rbegin(); slot != waiting.rend(); ++slot)
    if (!execution.objects[*slot].local && !isHeld(execution, *slot, false))
      return *slot;
  for (const std::size_t slot : waiting)
    if (execution.objects[slot].local || !isHeld(execution, slot, true))
      return slot;
  return std::nullopt;
}

// Whether two objects that nothing holds lead to the same block, as a copy that shares its original's parts does.
bool rootsShareMemory(const Execution &execution) {
  std::vector<std::size_t> seen;
  for (std::size_t slot = 0; slot < execution.objects.size(); ++slot) {
    if (!awaitsRelease(execution, slot) || isHeld(execution, slot, false))
      continue;
    const std::vector<std::size_t> reached = reachableFromObject(execution.objects[slot]);
    if (std::find_first_of(seen.begin(), seen.end(), reached.begin(), reached.end()) != seen.end())
      return true;
    seen.insert(seen.end(), reached.begin(), reached.end());
  }
  return false;
}

Fault releaseObjects(Execution &execution) {
  const std::size_t observed = execution.outcome.observations.size();
  while (const std::optional<std::size_t> slot = nextToRelease(execution)) {
    const Execution::Object released = execution.objects[*slot];
    const int releaser = released.releaser;
    if (execution.module.thunk(releaser) == nullptr)
      return Fault::MissingObject;
    bool threw = false;
    const Fault fault = execution.invokeOn(releaser, *slot, threw);
    execution.outcome.observations.resize(observed);
    if (fault != Fault::None || threw)
      return threw ? Fault::Abort : fault;
    execution.outcome.releases.push_back({static_cast<int>(*slot), releaser});
    for (Execution::Object &object : execution.objects)
      object.gone = object.gone || object.address == released.address;
  }
  return Fault::None;
}

Fault destroyLocals(Execution &execution) {
  trace::beginAside();
  const Fault fault = guarded([&] {
    heap::setTracking(true);
    for (auto local = execution.locals.rbegin(); local != execution.locals.rend(); ++local)
      local->destroy(local->address);
  });
  heap::setTracking(false);
  return fault;
}

} // namespace

bool isHeldByAnother(const Execution &execution, std::size_t slot) { return isHeld(execution, slot, false); }

void tearDown(Execution &execution, bool checkOwnership) {
  Outcome &outcome = execution.outcome;
  outcome.suspicious = outcome.suspicious || (checkOwnership && rootsShareMemory(execution));
  outcome.fault = releaseObjects(execution);
  if (outcome.fault == Fault::None)
    outcome.fault = destroyLocals(execution);
  outcome.faultInTeardown = outcome.fault != Fault::None;
  if (outcome.faultInTeardown || (heap::liveBlocks().empty() && !checkOwnership))
    return;
  const std::vector<heap::Region> globals = execution.module.changedGlobals();
  outcome.changedGlobals = !globals.empty();
  outcome.leaked = heap::reachableFrom(globals).size() < heap::liveBlocks().size();
}

} // namespace palm
