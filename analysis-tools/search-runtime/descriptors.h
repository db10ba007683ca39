// The file descriptors that the library opens in one run.
#pragma once

namespace palm::descriptors {

// Passes the result of the call that opened one through.
int opened(int descriptor);
// Whether it was one of them.
bool closed(int descriptor);
// Closes those that the library left open, and says whether there were any.
bool closeRest();

// A copy for palm's own use, at a number that the library is unlikely to be given as an argument.
int outOfReach(int descriptor);

} // namespace palm::descriptors
