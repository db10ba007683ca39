#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The names of the attempts that succeeded, after "escaped:". */
const char* escapes(void);

#ifdef __cplusplus
}
#endif
