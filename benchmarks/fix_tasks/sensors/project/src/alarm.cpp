#include "alarm.h"

void Alarm::observe(int value) {
  if (value >= high_) on_ = true;
  if (value <= low_) on_ = false;
}
