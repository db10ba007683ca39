#pragma once

/// Turns on at `high` or above, and stays on until a value is at `low` or below.
class Alarm {
 public:
  Alarm(int low, int high) : low_(low), high_(high) {}
  void observe(int value);
  bool on() const { return on_; }

 private:
  int low_, high_;
  bool on_ = false;
};
