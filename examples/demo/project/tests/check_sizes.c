#include "sizes.h"

int main(void) {
  long long bytes = 0;
  int passed = parse_size("512", &bytes) == SIZE_OK && bytes == 512 && unit_of(bytes) == 'B';
  return passed ? 0 : 1;
}
