// Tells when a call waits for something that never comes. Loops need no clock: they are bounded by counting edges.
#pragma once

#include <cstdint>

namespace palm::watchdog {

constexpr int LongestStallSeconds = 10;

// SIGALRM comes at every tick from here on.
void start();
// SIGPROF ends the process unless this is called again within the longest stall, in processor time.
// A stray write can send the runtime's own code round for ever, from one guarded call to the next.
void demandProgress();
// The time counts from now.
void reset();
// For the signal's handler. Between calls the runtime may wait as it likes, but not run on for ever.
bool isOverdueAtTick(bool isInCall);
// The time that was allowed to the calls that overran it, which does not depend on the machine's load.
std::uint64_t takeMillisecondsLost();

} // namespace palm::watchdog
