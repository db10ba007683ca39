#include "ring.h"

int main(void) { return ring_next(0) == 1 && ring_next(RING_CAPACITY - 1) == 0 ? 0 : 1; }
