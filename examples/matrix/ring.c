#include "ring.h"

/* The fault of this example: one byte is enough for the small ring only. */
#ifdef RING_SMALL_INDEX
typedef unsigned char ring_index;
#else
typedef unsigned int ring_index;
#endif

int ring_next(int position) { return (ring_index)(position + 1) % RING_CAPACITY; }
