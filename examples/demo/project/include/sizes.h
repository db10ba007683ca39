#ifndef SIZES_H
#define SIZES_H

typedef enum { SIZE_OK, SIZE_NO_NUMBER, SIZE_BAD_UNIT, SIZE_TOO_LARGE } size_status;

/* Reads a size such as "512" or "4K" into *bytes. */
size_status parse_size(const char *text, long long *bytes);

/* The largest unit of which there is at least one in `bytes`: 'B', 'K' or 'M'. */
char unit_of(long long bytes);

#endif
