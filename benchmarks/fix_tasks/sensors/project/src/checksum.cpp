#include "checksum.h"

unsigned char checksum(const unsigned char *data, int size) {
  unsigned sum = 0;
  for (int i = 0; i < size; ++i) sum += data[i];
  return static_cast<unsigned char>(sum);
}
