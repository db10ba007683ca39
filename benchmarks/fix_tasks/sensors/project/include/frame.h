#pragma once

/// Three bytes: tenths of a degree in two, then their checksum.
bool decodeFrame(const unsigned char *frame, int &tenths);
