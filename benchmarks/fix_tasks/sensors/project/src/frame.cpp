#include "frame.h"

#include "bytes.h"
#include "checksum.h"

bool decodeFrame(const unsigned char *frame, int &tenths) {
  if (checksum(frame, 2) != frame[2]) return false;
  tenths = readInt16(frame);
  return true;
}
