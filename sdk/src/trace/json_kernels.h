/* The scanner's inner loops, once per instruction set. They need nothing but the compiler, so that
 * they can be cross-compiled and tested alone. */
#ifndef MOEFLOW_TRACE_JSON_KERNELS_H
#define MOEFLOW_TRACE_JSON_KERNELS_H

#include <stddef.h>

/* Each returns the first byte that it does not skip. All stop at a 0 byte, and may read up to 31
 * bytes past where they stop. */
typedef struct mf_json_kernels {
    const char *name;
    /* Skips the bytes from 0x20 to 0x7f, other than the quote and the backslash. */
    const char *(*skip_plain_text)(const char *at);
    const char *(*skip_space)(const char *at);
} mf_json_kernels;

/* Those that this processor can run, fastest first; NULL after the last, which is portable. */
const mf_json_kernels *mf_json_kernels_at(size_t index);

#endif
