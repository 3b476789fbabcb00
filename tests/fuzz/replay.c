/* fuzz-replay TARGET FILE...: runs inputs through a target without libFuzzer, and prints
 * "accepted" or "refused" for each. */
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_INPUT_BYTES ((size_t)4 * 1024 * 1024)

static bool replay(const char *path)
{
    FILE *file = fopen(path, "rbe");
    char *data = file ? malloc(MAX_INPUT_BYTES) : NULL;
    if (data) {
        const size_t size_bytes = fread(data, 1, MAX_INPUT_BYTES, file);
        printf("%s %s\n", fuzz_one((mf_bytes){data, size_bytes}) ? "accepted" : "refused", path);
        (void)fflush(stdout);
    } else {
        perror(path);
    }
    const bool is_read = data != NULL;
    free(data);
    if (file)
        (void)fclose(file);
    return is_read;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !fuzz_choose(argv[1])) {
        (void)fputs("usage: fuzz-replay TARGET FILE...\n", stderr);
        return 2;
    }
    for (int i = 2; i < argc; i++) {
        if (!replay(argv[i]))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
