/* What can be fuzzed. A fault ends the process: by a sanitizer, a panic or `abort`. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <moeflow/sdk/general/call.h>

/* Once for a process. False for an unknown name. */
bool fuzz_choose(const char *target_name);
/* Returns whether the product accepted the input. */
bool fuzz_one(mf_bytes input);

#endif
