#pragma once

#include "brinfo/Graph.h"

namespace palm::brinfo {

/// What one path has shown about each term. A search goes back to an earlier point by undoing, not by copying.
class Facts {
public:
  struct Mark {
    size_t changes = 0;
    size_t memoryClearedAt = 0;
  };

  explicit Facts(const std::vector<Term> &terms) : terms_(terms) {
    for (const Term &term : terms)
      values_.push_back(term.range);
  }

  const ValueSet &of(TermId term) const { return values_[term]; }
  bool allow(const Test &test) const { return test.term == none || !(values_[test.term] & test.values).empty(); }

  void assume(const Test &test) {
    if (test.term != none)
      set(test.term, values_[test.term] & test.values);
  }

  void apply(const Write &write) {
    if (write.term == none)
      return forgetMemory();
    const Term &term = terms_[write.term];
    if (write.constant)
      set(write.term, ValueSet::only(*write.constant));
    else
      set(write.term, write.source == none ? term.range : values_[write.source]);
    for (const TermId reader : term.readers)
      set(reader, terms_[reader].range);
  }

  Mark mark() const { return {changes_.size(), memoryClearedAt_}; }

  void undo(Mark mark) {
    for (; changes_.size() > mark.changes; changes_.pop_back())
      values_[changes_.back().first] = std::move(changes_.back().second);
    memoryClearedAt_ = mark.memoryClearedAt;
  }

private:
  void set(TermId term, const ValueSet &values) {
    if (values_[term] == values)
      return;
    changes_.emplace_back(term, values_[term]);
    values_[term] = values;
  }

  void forgetMemory() {
    for (size_t index = memoryClearedAt_, end = changes_.size(); index < end; ++index)
      if (const TermId term = changes_[index].first; terms_[term].readsMemory)
        set(term, terms_[term].range);
    memoryClearedAt_ = changes_.size();
  }

  const std::vector<Term> &terms_;
  std::vector<ValueSet> values_;
  std::vector<std::pair<TermId, ValueSet>> changes_;
  size_t memoryClearedAt_ = 0;
};

} // namespace palm::brinfo
