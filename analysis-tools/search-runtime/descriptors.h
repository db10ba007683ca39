// The file descriptors that the library opens in one run.
#pragma once

#include <functional>

namespace palm::descriptors {

// Takes up a few numbers, so that those which the library gets differ from one epoch to the next.
void begin(int epoch);
void end();

// Passes the result of the call that opened one through.
int opened(int descriptor);
// Whether it was one of them.
bool closed(int descriptor);
bool anyOpen();
// Those that meet the test are no longer the library's to close.
void handOver(const std::function<bool(int)> &test);
// Closes those that are still open, and says whether the library should have closed any.
bool closeRest();

// A copy for palm's own use, at a number that the library is unlikely to be given as an argument.
int outOfReach(int descriptor);

} // namespace palm::descriptors
