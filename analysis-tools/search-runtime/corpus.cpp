#include "corpus.h"

#include <algorithm>
#include <new>
#include <sys/mman.h>

namespace palm {

void *sharedMemory(std::size_t size) {
  void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    throw std::bad_alloc();
  return memory;
}

Entry readEntry(const Value &description) {
  return {readSequence(description[0]), static_cast<Entry::Kind>(description[1].integer), indicesOf(description[2]),
          description[3].integer != 0};
}

void appendEntry(std::string &json, const Entry &entry) {
  json += '[';
  appendSequence(json, entry.sequence);
  json += ',' + std::to_string(static_cast<int>(entry.kind)) + ',';
  appendIntegers(json, entry.caught);
  json += entry.inFocus ? ",1]" : ",0]";
}

Corpus::Corpus() : shared(static_cast<Shared *>(sharedMemory(sizeof(Shared)))) {}

Corpus::Gain Corpus::gainOf(const std::vector<std::uint32_t> &features, std::uint32_t cost) const {
  Gain gain = Gain::None;
  for (const std::uint32_t feature : features) {
    if (!has(feature))
      return Gain::New;
    if (cost < shared->holders[feature].cost)
      gain = Gain::Cheaper;
  }
  return gain;
}

void Corpus::add(const Entry &entry, const std::vector<std::uint32_t> &features, std::uint32_t cost,
                 std::uint32_t picks, Reach reach) {
  std::string line;
  appendEntry(line, entry);
  line += '\n';
  if (entries.size() == MostEntries || shared->journalSize + line.size() > shared->journal.size())
    return;
  std::copy(line.begin(), line.end(), shared->journal.begin() + shared->journalSize);
  shared->journalSize += line.size();
  journalRead = shared->journalSize;

  const auto index = static_cast<std::uint32_t>(entries.size());
  for (const std::uint32_t feature : features) {
    Holder &holder = shared->holders[feature];
    if (holder.cost != 0 && holder.cost <= cost)
      continue;
    if (holder.cost != 0)
      --shared->held[holder.entry];
    holder = {cost, index};
    ++shared->held[index];
  }
  shared->picks[index] = picks;
  shared->costs[index] = cost;
  shared->reaches[index] = reach;
  entries.push_back(entry);
  addToPools(index);
  if (index % 32 == 0)
    dropDeadFromPools();
}

void Corpus::catchUp() {
  std::string_view unread(shared->journal.data() + journalRead, shared->journalSize - journalRead);
  for (; !unread.empty(); unread.remove_prefix(unread.find('\n') + 1)) {
    const auto index = static_cast<std::uint32_t>(entries.size());
    entries.push_back(isLive(index) ? readEntry(parseValue(unread)) : Entry{});
    addToPools(index);
  }
  journalRead = shared->journalSize;
  dropDeadFromPools();
}

void Corpus::addToPools(std::uint32_t index) {
  if (entries[index].kind == Entry::Kind::Ordinary)
    pool.push_back(index);
  if (shared->reaches[index] != Reach::Elsewhere)
    (shared->reaches[index] == Reach::Front ? front : approach).push_back(index);
}

void Corpus::dropDeadFromPools() {
  for (std::vector<std::uint32_t> *own : {&pool, &front, &approach})
    own->erase(std::remove_if(own->begin(), own->end(), [&](std::uint32_t index) { return !isLive(index); }),
               own->end());
}

const Entry *Corpus::any(Random &random) const { return pool.empty() ? nullptr : &entries[random.pick(pool)]; }

const Entry *Corpus::pick(Random &random) {
  if (pool.empty())
    return nullptr;
  const auto wear = [&](std::uint32_t index) {
    const std::uint64_t size = 40 + std::min<std::uint32_t>(shared->costs[index], 600);
    return isLive(index) ? (shared->picks[index] + 1) * size * (entries[index].inFocus ? 1 : 6) : UINT64_MAX;
  };
  const std::vector<std::uint32_t> &nearest = front.empty() ? approach : front;
  const std::vector<std::uint32_t> &choices = !nearest.empty() && random.oneIn(front.empty() ? 2 : 3) ? nearest : pool;
  lastPicked = random.pick(choices);
  for (std::size_t rivals = random.below(12); rivals > 0; --rivals) {
    const std::uint32_t rival = random.pick(choices);
    lastPicked = wear(rival) < wear(lastPicked) ? rival : lastPicked;
  }
  ++shared->picks[lastPicked];
  return &entries[lastPicked];
}

} // namespace palm
