#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

namespace palm::brinfo {

/// Integers, as closed intervals that are sorted and disjoint.
/// `lowest` and `highest` also stand for all that lies beyond them, so nothing may be compared with either.
class ValueSet {
public:
  using Interval = std::pair<int64_t, int64_t>;
  static constexpr int64_t lowest = std::numeric_limits<int64_t>::min();
  static constexpr int64_t highest = std::numeric_limits<int64_t>::max();

  ValueSet() = default;
  ValueSet(int64_t first, int64_t last) {
    if (first <= last)
      intervals_.emplace_back(first, last);
  }
  static ValueSet only(int64_t value) { return {value, value}; }
  static ValueSet all() { return {lowest, highest}; }

  /// The parts must not overlap.
  static ValueSet unionOf(llvm::ArrayRef<ValueSet> parts) {
    ValueSet result;
    for (const ValueSet &part : parts)
      result.intervals_.append(part.intervals_);
    std::sort(result.intervals_.begin(), result.intervals_.end());
    return result;
  }

  bool empty() const { return intervals_.empty(); }
  llvm::ArrayRef<Interval> intervals() const { return intervals_; }
  bool operator==(const ValueSet &other) const { return intervals_ == other.intervals_; }

  std::optional<int64_t> single() const {
    if (intervals_.size() == 1 && intervals_[0].first == intervals_[0].second)
      return intervals_[0].first;
    return std::nullopt;
  }

  ValueSet complement() const {
    ValueSet result;
    int64_t next = lowest;
    for (const auto &[first, last] : intervals_) {
      if (next < first)
        result.intervals_.emplace_back(next, first - 1);
      if (last == highest)
        return result;
      next = last + 1;
    }
    result.intervals_.emplace_back(next, highest);
    return result;
  }

  ValueSet operator&(const ValueSet &other) const {
    ValueSet result;
    const Interval *left = intervals_.begin();
    const Interval *right = other.intervals_.begin();
    while (left != intervals_.end() && right != other.intervals_.end()) {
      const Interval common{std::max(left->first, right->first), std::min(left->second, right->second)};
      if (common.first <= common.second)
        result.intervals_.push_back(common);
      ++(left->second < right->second ? left : right);
    }
    return result;
  }

private:
  llvm::SmallVector<Interval, 2> intervals_;
};

} // namespace palm::brinfo
