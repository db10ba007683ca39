#include "sizes.h"

#define MAX_COUNT 9999

size_status parse_size(const char *text, long long *bytes) {
  long long count = 0;
  if (*text < '0' || *text > '9')
    return SIZE_NO_NUMBER;
  for (; *text >= '0' && *text <= '9'; text++) {
    count = count * 10 + (*text - '0');
    if (count > MAX_COUNT)
      return SIZE_TOO_LARGE;
  }
  switch (*text) {
  case '\0':
    *bytes = count;
    return SIZE_OK;
  case 'K':
    *bytes = count << 10;
    break;
  case 'M':
    *bytes = count << 20;
    break;
  default:
    return SIZE_BAD_UNIT;
  }
  return text[1] == '\0' ? SIZE_OK : SIZE_BAD_UNIT;
}

char unit_of(long long bytes) {
  if (bytes < 1024)
    return 'B';
  if (bytes < 1024 * 1024)
    return 'K';
  return 'M';
}
