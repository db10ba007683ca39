#pragma once

/// A signed 16-bit number, most significant byte first.
int readInt16(const unsigned char *data);
