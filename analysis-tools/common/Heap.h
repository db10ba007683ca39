#pragma once

namespace palm {

/// Asks for the heap to be made of huge pages, where the system has them. Page faults are otherwise a tenth of a scan.
void useHugePages();

} // namespace palm
