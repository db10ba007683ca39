#pragma once

#include "alarm.h"
#include "ring.h"

class Station {
 public:
  bool receive(const unsigned char *frame);
  int average() const;
  bool overheated() const { return alarm_.on(); }

 private:
  Ring recent_{3};
  Alarm alarm_{200, 250};
};
