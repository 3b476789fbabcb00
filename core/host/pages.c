#include "host/pages.h"

#include "host/panic.h"
#include <moeflow/sdk/general/call.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_SPARES 16
#define MAX_SPARE_BYTES ((size_t)6 << 20)
#define MIN_SHARED_RUN_BYTES ((size_t)512 * 1024)
/* A run is so many mappings of one file. Together they stay far below what the kernel allows. */
#define REPEATS_PER_RUN 16
#define MAX_SHARED_RUNS 512

typedef struct extent {
    char *start;
    size_t size_bytes;
} extent;

static struct {
    pthread_mutex_t lock;
    extent items[MAX_SPARES];
    size_t count, size_bytes;
} spares = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t size_bytes)
{
    return (size_bytes + page_bytes() - 1) / page_bytes() * page_bytes();
}

/* The smallest that is large enough, else the largest. */
static bool fits_better(size_t one_bytes, size_t other_bytes, size_t wanted_bytes)
{
    return other_bytes < wanted_bytes ? one_bytes > other_bytes
                                      : one_bytes >= wanted_bytes && one_bytes < other_bytes;
}

/* At most `size_bytes`, and empty when there is none. */
static extent take_spare(size_t size_bytes)
{
    extent taken = {0};
    pthread_mutex_lock(&spares.lock);
    extent *best = spares.items;
    for (extent *next = best + 1; next < spares.items + spares.count; next++)
        best = fits_better(next->size_bytes, best->size_bytes, size_bytes) ? next : best;
    if (spares.count > 0) {
        taken = (extent){best->start, MF_MIN(best->size_bytes, size_bytes)};
        *best = (extent){best->start + taken.size_bytes, best->size_bytes - taken.size_bytes};
        spares.size_bytes -= taken.size_bytes;
        if (best->size_bytes == 0)
            *best = spares.items[--spares.count];
    }
    pthread_mutex_unlock(&spares.lock);
    return taken;
}

/* What grows takes the place of spares, so that those seldom add to the peak. */
static void drop_spares(size_t size_bytes)
{
    for (extent spare; size_bytes > 0 && (spare = take_spare(size_bytes)).start;) {
        munmap(spare.start, spare.size_bytes);
        size_bytes -= spare.size_bytes;
    }
}

void *pages_resize(void *pages, size_t old_bytes, size_t size_bytes)
{
    if (size_bytes > old_bytes)
        drop_spares(whole_pages(size_bytes) - whole_pages(old_bytes));
    void *moved = mremap(pages, old_bytes, size_bytes, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void *pages_take(size_t size_bytes, page_content content)
{
    const extent spare =
        content == PAGES_UNTOUCHED ? (extent){0} : take_spare(whole_pages(size_bytes));
    if (!spare.start) {
        void *fresh =
            mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return fresh == MAP_FAILED ? NULL : fresh;
    }
    void *pages = pages_resize(spare.start, spare.size_bytes, size_bytes);
    if (!pages)
        munmap(spare.start, spare.size_bytes);
    else if (content == PAGES_ZEROED)
        memset(pages, 0, spare.size_bytes);
    return pages;
}

void pages_give_back(void *pages, size_t size_bytes)
{
    size_bytes = whole_pages(size_bytes);
    pthread_mutex_lock(&spares.lock);
    const size_t kept_bytes =
        spares.count < MAX_SPARES ? MF_MIN(size_bytes, MAX_SPARE_BYTES - spares.size_bytes) : 0;
    if (kept_bytes > 0)
        spares.items[spares.count++] = (extent){pages, kept_bytes};
    spares.size_bytes += kept_bytes;
    pthread_mutex_unlock(&spares.lock);
    if (kept_bytes < size_bytes)
        munmap((char *)pages + kept_bytes, size_bytes - kept_bytes);
}

static void write_words(uint64_t *words, size_t count, uint64_t word)
{
    for (size_t i = 0; i < count; i++)
        words[i] = word;
}

/* Maps the filled `pattern` over the repeats that follow it. */
static bool repeat(const extent *pattern)
{
    static atomic_size_t run_count;
    const int file = run_count++ < MAX_SHARED_RUNS ? memfd_create("cells", MFD_CLOEXEC) : -1;
    if (file < 0)
        return false;
    const bool is_written =
        write(file, pattern->start, pattern->size_bytes) == (ssize_t)pattern->size_bytes;
    for (size_t i = 0; is_written && i < REPEATS_PER_RUN; i++) {
        if (mmap(pattern->start + i * pattern->size_bytes, pattern->size_bytes,
                 PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0) == MAP_FAILED)
            panic(OUT_OF_MEMORY);
    }
    close(file);
    return is_written;
}

bool pages_fill(uint64_t *words, size_t count, uint64_t word)
{
    size_t filled_count = 0;
    bool is_shared = false;
    if (count * sizeof word >= MF_MAX(MIN_SHARED_RUN_BYTES, 2 * page_bytes() * REPEATS_PER_RUN)) {
        const size_t lead_count = (whole_pages((uintptr_t)words) - (uintptr_t)words) / sizeof word;
        const size_t page_count = (count - lead_count) * sizeof word / page_bytes();
        const extent pattern = {(char *)(words + lead_count),
                                page_count / REPEATS_PER_RUN * page_bytes()};
        write_words(words, lead_count + pattern.size_bytes / sizeof word, word);
        is_shared = repeat(&pattern);
        filled_count =
            lead_count + (is_shared ? REPEATS_PER_RUN : 1) * pattern.size_bytes / sizeof word;
    }
    write_words(words + filled_count, count - filled_count, word);
    return is_shared;
}
