// What is learnt about the operations by trying them, before the search starts.
#pragma once

#include "contrast.h"

namespace palm {

// Chooses, for each type, the releaser that most often leaves nothing behind. Returns one operation per type.
std::vector<int> learnReleasers(Program &program);

// Those that pass the limit for an endless loop and then do return, as one that fills large tables does.
std::vector<int> learnSlowOperations(Program &program);

} // namespace palm
