// Makes and changes call sequences. Every object argument always names an earlier call that produces its type.
#pragma once

#include "value_mutator.h"

namespace palm {

class SequenceMutator {
public:
  SequenceMutator(const Catalog &catalog, Random &random);

  ValueMutator &values() { return leaves; }

  // Each returns false, and may leave the sequence in any state, where it cannot do what it set out to.
  bool append(Sequence &sequence, int operation);
  bool appendUser(Sequence &sequence);
  bool appendTarget(Sequence &sequence);
  // One more call on an object, just before the last.
  bool prepareLast(Sequence &sequence);
  bool mutate(Sequence &sequence, const Sequence &other);
  // Sequences that end in each beginning of the last call's text.
  std::vector<Sequence> cutShort(const Sequence &sequence);

private:
  // An insertion under way: the calls that its arguments need go in at `position`, which moves on.
  struct Site {
    Sequence &sequence;
    std::size_t position;
    int depth;
    int preferredSlot;
    std::vector<int> usedSlots;
  };

  bool insert(Site &site, int operation);
  bool make(Site &site, const Domain &domain, Value &value);
  bool makeObject(Site &site, const Domain &domain, Value &value);
  bool insertUser(Sequence &sequence, std::size_t position);
  bool mutateArgument(Sequence &sequence);
  bool mutateNode(Site &site, const Domain &domain, Value &value);
  bool mutateList(Site &site, const Domain &domain, Value &list);
  bool copyArgument(Sequence &sequence, const Sequence &source);
  bool replaceOperation(Sequence &sequence);
  bool repeatCall(Sequence &sequence);
  bool borrowCall(Sequence &sequence, const Sequence &other);
  bool splice(Sequence &sequence, const Sequence &other);
  bool isWellFormed(const Sequence &sequence) const;
  void remove(Sequence &sequence, std::size_t position) const;
  int pickWeighted(const std::vector<int> &operations);

  const Catalog &catalog;
  Random &random;
  ValueMutator leaves;
  std::vector<int> targets;
  std::vector<int> takingBytes;
  std::vector<int> everything;
  // How many calls it takes at least to get each operation's arguments.
  std::vector<int> effort;
};

} // namespace palm
