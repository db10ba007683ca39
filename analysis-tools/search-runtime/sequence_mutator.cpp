#include "sequence_mutator.h"

#include <algorithm>

namespace palm {
namespace {

using Kind = Domain::Kind;

constexpr std::size_t LongestSequence = 14;
constexpr std::size_t LongestCutShort = 24;
constexpr int DeepestProducer = 5;
constexpr int Impossible = 1000;

int effortOf(const Catalog &catalog, const Domain &domain, const std::vector<int> &effort) {
  int total = 0;
  if (domain.kind == Kind::Object) {
    total = Impossible;
    for (const int producer : catalog.types[domain.low].producers)
      total = std::min(total, effort[producer] + 1);
  } else if (domain.kind == Kind::Tuple) {
    for (const Domain &part : domain.parts)
      total += effortOf(catalog, part, effort);
  }
  return std::min(total, Impossible);
}

void shiftSlots(const Catalog &catalog, Call &call, std::int64_t from, std::int64_t by) {
  forEachObject(catalog, call, [&](const Domain &, Value &slot) { slot.integer += slot.integer >= from ? by : 0; });
}

bool isLeaf(const Domain &domain) { return domain.kind >= Kind::Integer && domain.kind <= Kind::Bytes; }

// Nulls where the call has no argument of this kind. `C` is `Call` or `const Call`.
template <typename C> auto firstOf(const Catalog &catalog, C &call, Kind kind) {
  std::pair<const Domain *, decltype(&call.arguments)> found{};
  walk(catalog.operations[call.operation].arguments, call.arguments, [&](const Domain &domain, auto &value) {
    if (found.second == nullptr && domain.kind == kind && !value.isNull())
      found = {&domain, &value};
  });
  return found;
}

bool takesBytes(const Domain &domain) {
  return domain.kind == Kind::Bytes || std::any_of(domain.parts.begin(), domain.parts.end(), takesBytes);
}

template <typename S, typename V> struct Node {
  std::size_t call;
  const Domain *domain;
  V *value;
};

template <typename S> auto nodesOf(const Catalog &catalog, S &sequence, std::size_t first, std::size_t last) {
  using V = std::remove_reference_t<decltype((sequence[0].arguments))>;
  std::vector<Node<S, V>> nodes;
  for (std::size_t call = first; call < last; ++call)
    walk(catalog.operations[sequence[call].operation].arguments, sequence[call].arguments,
         [&](const Domain &domain, V &value) {
           const bool isText = domain.kind == Kind::Text || domain.kind == Kind::Bytes;
           if (domain.kind != Kind::Nothing && domain.kind != Kind::Tuple)
             nodes.insert(nodes.end(),
                          isText                                        ? 6
                          : isLeaf(domain) || domain.kind == Kind::List ? 3
                                                                        : 1,
                          {call, &domain, &value});
         });
  return nodes;
}

} // namespace

SequenceMutator::SequenceMutator(const Catalog &catalog, Random &random)
    : catalog(catalog), random(random), leaves(catalog, random), effort(catalog.operations.size(), Impossible) {
  for (int round = 0; round <= DeepestProducer; ++round)
    for (std::size_t index = 0; index < effort.size(); ++index)
      effort[index] = effortOf(catalog, catalog.operations[index].arguments, effort);
  for (int index = 0; index < static_cast<int>(effort.size()); ++index) {
    if (catalog.operations[index].weight == 0 || effort[index] == Impossible)
      continue;
    everything.push_back(index);
    if (catalog.operations[index].target)
      targets.push_back(index);
    if (catalog.operations[index].target && takesBytes(catalog.operations[index].arguments))
      takingBytes.push_back(index);
  }
}

int SequenceMutator::pickWeighted(const std::vector<int> &operations) {
  std::size_t total = 0;
  for (const int operation : operations)
    total += catalog.operations[operation].weight;
  std::size_t remaining = random.below(total);
  for (const int operation : operations) {
    const auto weight = static_cast<std::size_t>(catalog.operations[operation].weight);
    if (remaining < weight)
      return operation;
    remaining -= weight;
  }
  return -1;
}

bool SequenceMutator::makeObject(Site &site, const Domain &domain, Value &value) {
  std::vector<int> slots;
  for (int slot = 0; slot < static_cast<int>(site.position); ++slot) {
    const int type = catalog.operations[site.sequence[slot].operation].produces;
    const bool used = std::find(site.usedSlots.begin(), site.usedSlots.end(), slot) != site.usedSlots.end();
    const bool suits = domain.suits(site.sequence[slot].operation) || random.oneIn(8);
    if (type >= 0 && catalog.converts(type, static_cast<int>(domain.low)) && !used && suits)
      slots.push_back(slot);
  }
  const bool preferred = std::find(slots.begin(), slots.end(), site.preferredSlot) != slots.end();
  if (preferred && !random.oneIn(5)) {
    value = integerValue(site.preferredSlot);
  } else if (!slots.empty() && !random.oneIn(site.usedSlots.empty() ? 6 : 2)) {
    value = integerValue(random.pick(slots));
  } else {
    // The deeper the chain of producers, the more the simple ones are favoured.
    const std::vector<int> &producers = catalog.types[domain.low].producers;
    int producer = pickWeighted(producers);
    for (int i = 0; i < 1 + 3 * site.depth && producer >= 0; ++i) {
      const int rival = pickWeighted(producers);
      producer = effort[rival] < effort[producer] && !random.oneIn(4) ? rival : producer;
    }
    for (int i = 0; i < 12 && !domain.suits(producer); ++i)
      producer = pickWeighted(producers);
    Site inner{site.sequence, site.position, site.depth + 1, -1, {}};
    if (site.depth >= DeepestProducer || !insert(inner, producer))
      return false;
    site.position = inner.position;
    value = integerValue(static_cast<std::int64_t>(site.position) - 1);
  }
  site.usedSlots.push_back(value.index());
  return true;
}

bool SequenceMutator::make(Site &site, const Domain &domain, Value &value) {
  value = {};
  switch (domain.kind) {
  case Kind::Nothing:
    return true;
  case Kind::Object:
    return makeObject(site, domain, value);
  case Kind::Optional:
    return random.oneIn(domain.low) || effortOf(catalog, domain.parts[0], effort) == Impossible ||
           make(site, domain.parts[0], value);
  case Kind::Choice:
    value = listValue({integerValue(static_cast<std::int64_t>(random.below(domain.parts.size()))), {}});
    return make(site, domain.parts[value[0].index()], value.items[1]);
  case Kind::List:
  case Kind::Tuple: {
    const bool isList = domain.kind == Kind::List;
    value = listValue();
    value.items.resize(isList ? std::clamp(random.between(0, 4), domain.low, domain.high) : domain.parts.size());
    for (std::size_t i = 0; i < value.items.size(); ++i)
      if (!make(site, domain.parts[isList ? 0 : i], value.items[i]))
        return false;
    return true;
  }
  default:
    value = leaves.makeLeaf(domain);
    return true;
  }
}

bool SequenceMutator::insert(Site &site, int operation) {
  if (operation < 0 || effort[operation] == Impossible || site.sequence.size() >= LongestSequence)
    return false;
  for (const int preparation : catalog.operations[operation].preparations) {
    const auto end = site.sequence.begin() + static_cast<std::ptrdiff_t>(site.position);
    if (std::none_of(site.sequence.begin(), end, [&](const Call &call) { return call.operation == preparation; }) &&
        !insert(site, preparation))
      return false;
  }
  Call call{operation, {}};
  if (!make(site, catalog.operations[operation].arguments, call.arguments))
    return false;
  for (std::size_t later = site.position; later < site.sequence.size(); ++later)
    shiftSlots(catalog, site.sequence[later], static_cast<std::int64_t>(site.position), 1);
  site.sequence.insert(site.sequence.begin() + static_cast<std::ptrdiff_t>(site.position++), std::move(call));
  return true;
}

void SequenceMutator::remove(Sequence &sequence, std::size_t position) const {
  const auto removed = static_cast<std::int64_t>(position);
  for (std::size_t later = sequence.size() - 1; later > position; --later) {
    bool depends = false;
    forEachObject(catalog, sequence[later],
                  [&](const Domain &, const Value &slot) { depends |= slot.integer == removed; });
    if (depends)
      remove(sequence, later);
  }
  sequence.erase(sequence.begin() + removed);
  for (std::size_t later = position; later < sequence.size(); ++later)
    shiftSlots(catalog, sequence[later], removed, -1);
}

bool SequenceMutator::append(Sequence &sequence, int operation) {
  Site site{sequence, sequence.size(), 0, -1, {}};
  return insert(site, operation);
}

bool SequenceMutator::appendTarget(Sequence &sequence) { return append(sequence, pickWeighted(targets)); }
bool SequenceMutator::appendUser(Sequence &sequence) { return insertUser(sequence, sequence.size()); }
bool SequenceMutator::prepareLast(Sequence &sequence) {
  return sequence.size() > 1 && insertUser(sequence, sequence.size() - 1);
}

bool SequenceMutator::insertUser(Sequence &sequence, std::size_t position) {
  Site site{sequence, position, 0, static_cast<int>(random.below(position)), {}};
  const int type = position == 0 ? -1 : catalog.operations[sequence[site.preferredSlot].operation].produces;
  const bool anything = type < 0 || catalog.types[type].users.empty() || random.oneIn(10);
  return insert(site, pickWeighted(anything ? everything : catalog.types[type].users));
}

bool SequenceMutator::mutateList(Site &site, const Domain &domain, Value &list) {
  std::vector<Value> &items = list.items;
  const std::size_t length = leaves.nearbyLength(domain, items.size());
  if (length == items.size() && length > 1)
    std::swap(items[random.below(length)], items[random.below(length)]);
  while (items.size() > length)
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(random.below(items.size())));
  while (items.size() < length) {
    Value item;
    if (!items.empty() && domain.parts[0].kind != Kind::Object && random.oneIn(3))
      item = random.pick(items);
    else if (!make(site, domain.parts[0], item))
      return false;
    items.insert(items.begin() + static_cast<std::ptrdiff_t>(random.below(items.size() + 1)), std::move(item));
  }
  return true;
}

bool SequenceMutator::mutateNode(Site &site, const Domain &domain, Value &value) {
  if (isLeaf(domain)) {
    leaves.mutateLeaf(domain, value);
    return true;
  }
  if (domain.kind == Kind::Optional && !value.isNull()) {
    value = {};
    return true;
  }
  return domain.kind == Kind::List ? mutateList(site, domain, value) : make(site, domain, value);
}

bool SequenceMutator::mutateArgument(Sequence &sequence) {
  const auto nodes = nodesOf(catalog, sequence, random.oneIn(3) ? sequence.size() - 1 : 0, sequence.size());
  if (nodes.empty())
    return false;
  // New producers go in before the call and move it. Its arguments stay where they are on the heap.
  const auto node = random.pick(nodes);
  Value changed = *node.value;
  Site site{sequence, node.call, 0, -1, {}};
  if (!mutateNode(site, *node.domain, changed))
    return false;
  *node.value = std::move(changed);
  return true;
}

// Keys, names and bounds often have to equal a value that was used before.
bool SequenceMutator::copyArgument(Sequence &sequence, const Sequence &source) {
  const auto nodes = nodesOf(catalog, sequence, 0, sequence.size());
  const auto origins = nodesOf(catalog, source, 0, source.size());
  for (int attempt = 0; attempt < 6 && !nodes.empty() && !origins.empty(); ++attempt) {
    const auto to = random.pick(nodes);
    const auto from = random.pick(origins);
    const Domain &domain = *to.domain;
    if (!isLeaf(domain) || from.domain->kind != domain.kind || from.value == to.value ||
        from.domain->low != domain.low || from.domain->high != domain.high || from.domain->named != domain.named)
      continue;
    if (to.value->kind == Value::Kind::Bytes && random.oneIn(3)) {
      to.value->bytes.insert(random.below(to.value->bytes.size() + 1), from.value->bytes);
      to.value->bytes.resize(std::min<std::size_t>(to.value->bytes.size(), domain.high));
    } else {
      *to.value = *from.value;
    }
    return true;
  }
  return false;
}

// Another function takes a call's place, with as many of its arguments as fit.
bool SequenceMutator::replaceOperation(Sequence &sequence) {
  const std::size_t position = random.below(sequence.size());
  const Sequence original{sequence[position]};
  const int product = catalog.operations[original[0].operation].produces;
  const bool isLast = position + 1 == sequence.size();
  Site site{sequence, position, 0, -1, {}};
  forEachObject(catalog, original[0], [&](const Domain &, const Value &slot) {
    site.preferredSlot = site.preferredSlot < 0 ? slot.index() : site.preferredSlot;
  });
  if (!insert(site, pickWeighted(product >= 0 && !isLast ? catalog.types[product].producers
                                 : isLast                ? targets
                                                         : everything)))
    return false;
  const auto old = static_cast<std::int64_t>(site.position);
  for (std::size_t later = site.position + 1; later < sequence.size(); ++later)
    forEachObject(catalog, sequence[later],
                  [&](const Domain &, Value &slot) { slot.integer -= slot.integer == old ? 1 : 0; });
  remove(sequence, site.position);
  Sequence replacement{sequence[site.position - 1]};
  copyArgument(replacement, original);
  sequence[site.position - 1] = replacement[0];
  return true;
}

bool SequenceMutator::repeatCall(Sequence &sequence) {
  const std::size_t position = random.below(sequence.size());
  const Call original = sequence[position];
  Site site{sequence, position + random.below(2), 0, -1, {}};
  std::size_t objects = 0;
  forEachObject(catalog, original, [&](const Domain &, const Value &slot) {
    site.preferredSlot = objects++ == 0 ? slot.index() : site.preferredSlot;
  });
  if (!insert(site, original.operation))
    return false;
  if (objects <= 1 && random.oneIn(2))
    sequence[site.position - 1] = original;
  return true;
}

// The other sequence's calls follow this one's, and one of them is turned onto an object of this one.
bool SequenceMutator::splice(Sequence &sequence, const Sequence &other) {
  const std::size_t offset = sequence.size();
  if (offset + other.size() > LongestSequence)
    return false;
  for (Call call : other) {
    shiftSlots(catalog, call, 0, static_cast<std::int64_t>(offset));
    sequence.push_back(std::move(call));
  }
  const std::size_t replaced = offset + random.below(other.size());
  const std::size_t replacement = random.oneIn(2) ? offset - 1 : random.below(offset);
  for (Call &call : sequence)
    forEachObject(catalog, call, [&](const Domain &, Value &slot) {
      slot.integer =
          slot.integer == static_cast<std::int64_t>(replaced) ? static_cast<std::int64_t>(replacement) : slot.integer;
    });
  if (catalog.operations[sequence[replaced].operation].produces >= 0 && replaced + 1 < sequence.size())
    remove(sequence, replaced);
  return true;
}

// A step of the other sequence, whose arguments are known to do something, is taken on an object of this one.
bool SequenceMutator::borrowCall(Sequence &sequence, const Sequence &other) {
  Call call = random.pick(other);
  const std::size_t position = random.oneIn(2) ? sequence.size() - 1 : random.below(sequence.size());
  bool fits = position > 0 && sequence.size() < LongestSequence;
  forEachObject(catalog, call, [&](const Domain &domain, Value &slot) {
    std::vector<std::int64_t> slots;
    for (std::size_t earlier = 0; earlier < position; ++earlier)
      if (const int type = catalog.operations[sequence[earlier].operation].produces;
          type >= 0 && catalog.converts(type, static_cast<int>(domain.low)))
        slots.push_back(static_cast<std::int64_t>(earlier));
    fits = fits && !slots.empty();
    slot.integer = fits ? random.pick(slots) : 0;
  });
  if (!fits)
    return false;
  for (std::size_t later = position; later < sequence.size(); ++later)
    shiftSlots(catalog, sequence[later], static_cast<std::int64_t>(position), 1);
  sequence.insert(sequence.begin() + static_cast<std::ptrdiff_t>(position), std::move(call));
  return true;
}

bool SequenceMutator::isWellFormed(const Sequence &sequence) const {
  bool wellFormed = !sequence.empty();
  for (const Call &call : sequence) {
    std::uint64_t used = 0;
    forEachObject(catalog, call, [&](const Domain &domain, const Value &slot) {
      const int type = catalog.operations[sequence[slot.integer].operation].produces;
      const std::uint64_t bit = std::uint64_t{1} << slot.integer;
      wellFormed = wellFormed && type >= 0 && catalog.converts(type, static_cast<int>(domain.low)) && (used & bit) == 0;
      used |= catalog.operations[call.operation].checksIdentity ? 0 : bit;
    });
  }
  return wellFormed;
}

std::vector<Sequence> SequenceMutator::cutShort(const Sequence &sequence) {
  const Value *text = firstOf(catalog, sequence.back(), Kind::Text).second;
  text = text != nullptr ? text : firstOf(catalog, sequence.back(), Kind::Bytes).second;
  if (text == nullptr || text->bytes.size() > LongestCutShort)
    return {};
  // Only a buffer with a length shows a read past its end, so the text moves to a call that takes one.
  Sequence carrier = sequence;
  if (firstOf(catalog, carrier.back(), Kind::Bytes).second == nullptr && !takingBytes.empty() && !random.oneIn(4)) {
    carrier.clear();
    if (!append(carrier, pickWeighted(takingBytes)))
      return {};
  }
  std::vector<Sequence> shortened;
  for (std::size_t size = 1; size <= text->bytes.size(); ++size) {
    auto place = firstOf(catalog, carrier.back(), Kind::Bytes);
    place = place.second != nullptr ? place : firstOf(catalog, carrier.back(), Kind::Text);
    const auto length = static_cast<std::int64_t>(size);
    if (place.second == nullptr || length < place.first->low || length > place.first->high)
      continue;
    place.second->bytes = text->bytes.substr(0, size);
    shortened.push_back(carrier);
  }
  return shortened;
}

bool SequenceMutator::mutate(Sequence &sequence, const Sequence &other) {
  // Without objects, more calls add little beyond what one shows.
  const bool stateless = sequence.size() == 1 && catalog.operations[sequence[0].operation].produces < 0;
  bool done = false;
  switch (random.below(stateless ? 60 : 24)) {
  case 0:
  case 1:
    done = insertUser(sequence, random.below(sequence.size()));
    break;
  case 2:
    done = insertUser(sequence, sequence.size() - 1);
    break;
  case 3:
    done = appendUser(sequence);
    break;
  case 4:
    done = appendTarget(sequence);
    break;
  case 5:
    remove(sequence, random.below(sequence.size()));
    done = true;
    break;
  case 6:
    done = replaceOperation(sequence);
    break;
  case 7:
    done = repeatCall(sequence);
    break;
  case 8:
    done = splice(sequence, other);
    break;
  case 9:
  case 10:
    done = borrowCall(sequence, other) || mutateArgument(sequence);
    break;
  default:
    done = (random.oneIn(7) && copyArgument(sequence, random.oneIn(2) ? sequence : other)) || mutateArgument(sequence);
  }
  return done && isWellFormed(sequence);
}

} // namespace palm
