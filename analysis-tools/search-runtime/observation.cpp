// Reads the state that a sequence left, through getters and public fields, and a few steps along their pointers.
#include "execution.h"

#include <algorithm>
#include <deque>

namespace palm {
namespace {

constexpr std::size_t MostObjects = 3;
constexpr std::size_t MostObservations = 120;
constexpr int DeepestPath = 3;

struct Place {
  std::size_t slot;
  std::string key;
  int depth;
};

std::deque<Place> startingPlaces(const Execution &execution) {
  std::vector<std::size_t> slots;
  for (std::size_t slot = 0; slot < execution.objects.size(); ++slot) {
    const Execution::Object &object = execution.objects[slot];
    const bool repeated = std::any_of(slots.begin(), slots.end(), [&](std::size_t earlier) {
      return execution.objects[earlier].address == object.address && execution.objects[earlier].type == object.type;
    });
    if (!repeated && execution.isAlive(object) && !execution.catalog.types[object.type].observers.empty())
      slots.push_back(slot);
  }
  std::stable_sort(slots.begin(), slots.end(), [&](std::size_t left, std::size_t right) {
    return execution.objects[left].lastUse > execution.objects[right].lastUse;
  });
  std::deque<Place> places;
  for (std::size_t i = 0; i < std::min(slots.size(), MostObjects); ++i)
    places.push_back({slots[i], 'p' + std::to_string(slots[i]), 1});
  return places;
}

bool isKnown(const Execution &execution, const std::deque<Place> &places, const Execution::Object &found) {
  return std::any_of(places.begin(), places.end(), [&](const Place &place) {
    const Execution::Object &object = execution.objects[place.slot];
    return object.address == found.address && execution.catalog.converts(object.type, found.type);
  });
}

void releaseFreshProduct(Execution &execution, const std::string &key) {
  const int releaser = execution.objects.back().releaser;
  if (releaser < 0)
    return;
  const std::size_t observed = execution.outcome.observations.size();
  bool threw = false;
  if (execution.invokeOn(releaser, execution.objects.size() - 1, threw) == Fault::None)
    execution.outcome.ownedTexts.push_back(key);
  execution.outcome.observations.resize(observed);
}

// Whether the object that the observer just returned is the caller's to release.
bool isFreshProduct(const Execution &execution, std::size_t firstNewBlock) {
  const heap::Block *block = heap::blockAround(execution.objects.back().address);
  return block != nullptr && block->serial >= firstNewBlock &&
         !isHeldByAnother(execution, execution.objects.size() - 1);
}

} // namespace

void observeObjects(Execution &execution) {
  std::vector<Observation> &observations = execution.outcome.observations;
  const std::size_t callCount = execution.objects.size();
  const std::size_t limit = observations.size() + MostObservations;
  std::deque<Place> places = startingPlaces(execution);
  for (std::size_t next = 0; next < places.size() && observations.size() < limit; ++next) {
    const Place place = places[next];
    for (const int observer : execution.catalog.types[execution.objects[place.slot].type].observers) {
      if (execution.module.thunk(observer) == nullptr || !execution.isAlive(execution.objects[place.slot]))
        continue;
      const std::size_t earlier = observations.size();
      const std::size_t firstNewBlock = heap::nextSerial();
      const std::string key = place.key + '.' + std::to_string(observer);
      bool threw = false;
      const Fault fault = execution.invokeOn(observer, place.slot, threw);
      execution.outcome.suspicious |= fault == Fault::Hang || fault == Fault::UseAfterFree;
      // What a getter had allocated when it was cut off is no leak.
      if (fault != Fault::None)
        heap::forgetSince(firstNewBlock);
      if (isCrash(fault) && place.depth == 1)
        execution.outcome.crashedProbes.push_back({key, static_cast<int>(place.slot), observer});
      observations.resize(threw ? earlier : std::min(observations.size(), earlier + 1));
      if (observations.size() == earlier)
        continue;
      observations.back().key = key;
      if (execution.product == nullptr)
        continue;
      execution.addProduct(observer);
      if (isFreshProduct(execution, firstNewBlock))
        releaseFreshProduct(execution, key);
      else if (place.depth < DeepestPath && !isKnown(execution, places, execution.objects.back()))
        places.push_back({execution.objects.size() - 1, key, place.depth + 1});
    }
  }
  execution.objects.resize(callCount);
}

} // namespace palm
