#pragma once

/// The sum of the bytes, modulo 256.
unsigned char checksum(const unsigned char *data, int size);
