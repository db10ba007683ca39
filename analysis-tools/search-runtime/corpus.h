// The cheapest known sequence for each feature. It lives in shared memory, so it outlasts a worker that dies.
#pragma once

#include "catalog.h"
#include "random.h"

#include <array>

namespace palm {

struct Entry {
  enum class Kind : std::uint8_t { Ordinary, Crash, Difference };

  Sequence sequence;
  Kind kind = Kind::Ordinary;
  std::vector<int> caught;
  bool inFocus = false;
};

Entry readEntry(const Value &description);
void appendEntry(std::string &json, const Entry &entry);

class Corpus {
public:
  static constexpr std::size_t FeatureCount = 1U << 20U;
  static constexpr std::size_t MostEntries = 1U << 19U;

  enum class Gain : std::uint8_t { None, Cheaper, New };
  // Where an entry has done something new: in the functions in scope themselves, in their callers, or elsewhere.
  enum class Reach : std::uint8_t { Elsewhere, Approach, Front };

  Corpus();

  Gain gainOf(const std::vector<std::uint32_t> &features, std::uint32_t cost) const;
  bool has(std::uint32_t feature) const { return shared->holders[feature].cost != 0; }
  void add(const Entry &entry, const std::vector<std::uint32_t> &features, std::uint32_t cost, std::uint32_t picks,
           Reach reach = Reach::Elsewhere);
  // Takes in what the last worker added.
  void catchUp();

  // Favours small entries that reach the functions in scope and have had few turns. Null if there are none.
  const Entry *pick(Random &random);
  const Entry *any(Random &random) const;
  std::uint32_t lastPicks() const { return shared->picks[lastPicked]; }

  std::size_t size() const { return entries.size(); }
  bool isLive(std::size_t index) const { return shared->held[index] > 0; }
  const Entry &operator[](std::size_t index) const { return entries[index]; }

private:
  struct Holder {
    std::uint32_t cost;
    std::uint32_t entry;
  };

  struct Shared {
    std::array<Holder, FeatureCount> holders;
    std::array<std::uint32_t, MostEntries> held;
    std::array<std::uint32_t, MostEntries> picks;
    std::array<std::uint32_t, MostEntries> costs;
    std::array<Reach, MostEntries> reaches;
    std::size_t journalSize;
    std::array<char, 256U << 20U> journal;
  };

  void addToPools(std::uint32_t index);
  void dropDeadFromPools();

  Shared *shared;
  std::vector<Entry> entries;
  std::vector<std::uint32_t> pool;
  // In a large library these are too few to be drawn from the whole pool.
  std::vector<std::uint32_t> front;
  // They stand in for the front until there is one.
  std::vector<std::uint32_t> approach;
  std::size_t journalRead = 0;
  std::uint32_t lastPicked = 0;
};

// Zeroed memory that forked workers share with their parent.
void *sharedMemory(std::size_t size);

} // namespace palm
