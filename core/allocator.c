/* Some libraries, json-c among them, crash or leave data out when a small allocation fails. The
 * program therefore stands in for the allocator of every library that it loads, and ends the source
 * or the run with a clear error instead. A large request may still fail: its caller expects that.
 */
#include "host/panic.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define SMALL_BYTES ((size_t)1 << 20)

/* Those of the C library, or of an allocator that the user preloads. */
static void *(*next_malloc)(size_t);
static void *(*next_calloc)(size_t, size_t);
static void *(*next_realloc)(void *, size_t);

static void find_next(void *function, const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    memcpy(function, (const void *)&symbol, sizeof symbol);
}

/* The first allocation comes before any thread. Older versions of dlsym allocate, and do without.
 */
static bool is_ready(void)
{
    static bool has_begun;
    if (!has_begun) {
        has_begun = true;
        find_next((void *)&next_malloc, "malloc");
        find_next((void *)&next_calloc, "calloc");
        find_next((void *)&next_realloc, "realloc");
    }
    return next_realloc != NULL;
}

static void *checked(void *block, size_t size_bytes)
{
    if (!block && size_bytes > 0 && size_bytes <= SMALL_BYTES)
        panic(OUT_OF_MEMORY);
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t size_bytes)
{
    return is_ready() ? checked(next_malloc(size_bytes), size_bytes) : NULL;
}

EXPORTED void *calloc(size_t count, size_t item_size_bytes)
{
    return is_ready() ? checked(next_calloc(count, item_size_bytes), count * item_size_bytes)
                      : NULL;
}

EXPORTED void *realloc(void *block, size_t size_bytes)
{
    return is_ready() ? checked(next_realloc(block, size_bytes), size_bytes) : NULL;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
