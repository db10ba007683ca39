#include "ring.h"

Ring::Ring(int capacity) : items_(new int[capacity]), capacity_(capacity) {}

Ring::~Ring() { delete[] items_; }

void Ring::push(int value) {
  items_[next_++] = value;
  if (next_ == capacity_) next_ = 0;
  if (size_ < capacity_) ++size_;
}

int Ring::sum() const {
  int total = 0;
  for (int i = 0; i < size_; ++i) total += items_[i];
  return total;
}
