#include "station.h"

#include "frame.h"

bool Station::receive(const unsigned char *frame) {
  int tenths = 0;
  if (!decodeFrame(frame, tenths)) return false;
  recent_.push(tenths);
  alarm_.observe(tenths);
  return true;
}

int Station::average() const { return recent_.size() ? recent_.sum() / recent_.size() : 0; }
