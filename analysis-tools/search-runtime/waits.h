// Stand-ins for the calls with which a library waits.
#pragma once

namespace palm::waits {

// For a run that starts from the library's first state.
void forgetLocks();

} // namespace palm::waits
