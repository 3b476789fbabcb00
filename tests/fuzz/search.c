/* fuzz-search --target=NAME [libFuzzer's flags] [CORPUS...] */
#include "targets.h"

#include <moeflow/sdk/general/text.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TARGET_FLAG "--target="

/* NOLINTBEGIN: libFuzzer and the linker choose these names and types. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);
void __wrap__exit(int status);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    if (*argc > 1 && mf_starts_with((*argv)[1], TARGET_FLAG) &&
        fuzz_choose((*argv)[1] + strlen(TARGET_FLAG)))
        return 0;
    (void)fputs("usage: fuzz-search " TARGET_FLAG "NAME [FLAG...] [CORPUS...]\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    fuzz_one((mf_bytes){(const char *)data, size_bytes});
    return 0;
}

/* The host's panic, which libFuzzer would take for a normal end. */
void __wrap__exit(int status)
{
    (void)status;
    abort();
}
/* NOLINTEND */
