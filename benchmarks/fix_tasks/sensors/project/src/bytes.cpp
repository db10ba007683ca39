#include "bytes.h"

int readInt16(const unsigned char *data) {
  const int value = data[0] << 8 | data[1];
  return value >= 0x8000 ? value - 0x10000 : value;
}
