#pragma once

/// Keeps the newest values.
class Ring {
 public:
  explicit Ring(int capacity);
  Ring(const Ring &) = delete;
  ~Ring();
  void push(int value);
  int size() const { return size_; }
  int sum() const;

 private:
  int *items_;
  int capacity_;
  int next_ = 0;
  int size_ = 0;
};
