#pragma once

#include <sys/types.h>

#include "options.h"

namespace palm {

/// 0 where the kernel has no Landlock.
int landlockAbi();
bool hasSeccomp();

void limitResources(const Options &options);
void changeUser(const Options &options);
void confineFiles(const Options &options);
/// `supervisor` and `palm` are the processes that the command must not signal.
void filterSystemCalls(const Options &options, pid_t supervisor, pid_t palm);

} // namespace palm
