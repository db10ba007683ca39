#pragma once

#ifdef RING_LARGE
#define RING_CAPACITY 1000
#else
#define RING_CAPACITY 100
#endif

/* The position after `position`, which wraps round at RING_CAPACITY. */
int ring_next(int position);
