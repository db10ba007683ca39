// SplitMix64. The standard distributions differ between libraries, and one seed must give one search everywhere.
#pragma once

#include <cstdint>

namespace palm {

inline std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

inline std::uint64_t mix(std::uint64_t first, std::uint64_t second) { return mix(mix(first + 1) + second); }

class Random {
public:
  explicit Random(std::uint64_t seed) : state(mix(seed)) {}

  std::uint64_t next() { return mix(state += 0x9e3779b97f4a7c15U); }
  std::size_t below(std::size_t bound) { return bound == 0 ? 0 : next() % bound; }
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(high - low + 1));
  }
  bool oneIn(std::size_t chances) { return below(chances) == 0; }
  template <typename Items> const auto &pick(const Items &items) { return items[below(items.size())]; }

private:
  std::uint64_t state;
};

} // namespace palm
