#include "host/blocks.h"

#include "host/pages.h"
#include "host/panic.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Smaller blocks are not worth a count that all processes share. */
#define COUNTED_BYTES ((size_t)64 * 1024)
#define MIN_MAPPED_BYTES ((size_t)256 * 1024)
/* Keeps the number of mappings far below what the kernel allows. */
#define MAPPINGS_PER_BUDGET 512
/* Beside the blocks: the program, the stacks, strings, and what libraries allocate. */
#define RESERVE_BYTES ((size_t)32 << 20)
#define MAX_OPEN_FILES 256

/* AddressSanitizer guards, and searches for pointers, only what malloc gave. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MIN_PAGED_BYTES SIZE_MAX
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define MIN_PAGED_BYTES SIZE_MAX
#endif
#ifndef MIN_PAGED_BYTES
#define MIN_PAGED_BYTES MIN_MAPPED_BYTES
#endif

/* What stands in place of a descriptor. Memory is from malloc, or for a large block whole pages. */
enum { IN_SHARED_PAGES = -4, IN_PAGES = -3, ON_HEAP = -2, FILE_IS_CLOSED = -1 };

typedef struct block_head {
    _Alignas(max_align_t) size_t size_bytes; /* with this head */
    int descriptor;                          /* kept open for a block that grows */
    pid_t owner;                             /* a child process shares a mapping, and spares it */
} block_head;

static struct {
    const char *folder;
    size_t budget_bytes;
    atomic_llong *run_bytes; /* on the heaps of all processes; NULL without a limit */
    atomic_llong own_bytes;
    atomic_int open_count;
} blocks;

void blocks_limit(size_t memory_bytes, const char *scratch_dir)
{
    blocks.folder = scratch_dir;
    blocks.budget_bytes = (memory_bytes - MF_MIN(RESERVE_BYTES, memory_bytes / 2)) / 3 * 2;
    blocks.run_bytes = shared_memory_create(sizeof *blocks.run_bytes);
}

void blocks_begin_process(void)
{
    blocks.own_bytes = 0;
}

void blocks_end_process(void)
{
    if (blocks.run_bytes)
        *blocks.run_bytes -= blocks.own_bytes;
}

static long long counted(size_t size_bytes)
{
    return size_bytes < COUNTED_BYTES ? 0 : (long long)size_bytes;
}

/* Returns what the run then has on its heaps. */
static long long count_change(size_t old_bytes, size_t new_bytes)
{
    const long long change_bytes = counted(new_bytes) - counted(old_bytes);
    if (change_bytes == 0 || !blocks.run_bytes)
        return 0;
    blocks.own_bytes += change_bytes;
    return atomic_fetch_add(blocks.run_bytes, change_bytes) + change_bytes;
}

static bool may_be_mapped(size_t size_bytes)
{
    return size_bytes >= MF_MAX(MIN_MAPPED_BYTES, blocks.budget_bytes / MAPPINGS_PER_BUDGET) &&
           blocks.run_bytes;
}

static bool is_in_memory(const block_head *head)
{
    return head->descriptor < FILE_IS_CLOSED;
}

static void release_memory(block_head *head)
{
    if (head->descriptor == ON_HEAP)
        free(head);
    else if (head->descriptor == IN_PAGES)
        pages_give_back(head, head->size_bytes);
    else
        munmap(head, head->size_bytes);
}

static block_head *take_memory(block_head *old, size_t size_bytes, page_content content)
{
    const int place = size_bytes < MIN_PAGED_BYTES ? ON_HEAP : IN_PAGES;
    const bool moves = old && old->descriptor != place;
    block_head *head = NULL;
    if (place == ON_HEAP)
        head =
            content == PAGES_ANY ? realloc(moves ? NULL : old, size_bytes) : calloc(size_bytes, 1);
    else
        head = old && !moves ? pages_resize(old, old->size_bytes, size_bytes)
                             : pages_take(size_bytes, content);
    if (head && moves) {
        memcpy(head, old, MF_MIN(old->size_bytes, size_bytes));
        release_memory(old);
    }
    if (head)
        *head = (block_head){size_bytes, place};
    return head;
}

/* NULL, with `old` unchanged, when it is past the budget or the system refuses. */
static block_head *resize_in_memory(block_head *old, size_t size_bytes, block_life life,
                                    bool zeroes)
{
    const size_t old_bytes = old ? old->size_bytes : 0;
    const size_t budget_bytes = blocks.budget_bytes / (life == BLOCK_LASTING ? 2 : 1);
    const bool fits = count_change(old_bytes, size_bytes) <= (long long)budget_bytes ||
                      size_bytes <= old_bytes || !may_be_mapped(size_bytes);
    const page_content zeroed = life == BLOCK_LASTING ? PAGES_UNTOUCHED : PAGES_ZEROED;
    block_head *head = fits ? take_memory(old, size_bytes, zeroes ? zeroed : PAGES_ANY) : NULL;
    if (!head)
        count_change(size_bytes, old_bytes);
    return head;
}

__attribute__((noreturn)) static void end_without_room(int error_number)
{
    char text[PATH_MAX];
    char reason[128];
    const int folder_bytes = (int)(strrchr(blocks.folder, '/') - blocks.folder);
    (void)snprintf(text, sizeof text, "cannot keep tables in temporary files in %.*s: %s",
                   folder_bytes, blocks.folder, strerror_r(error_number, reason, sizeof reason));
    panic_with_hint(text, "set TMPDIR to a disk with free space, or raise --memory");
}

/* The space is taken now, since a full disk would later show only as a signal. */
static void reserve(int descriptor, size_t size_bytes)
{
    int error_number = EINTR;
    while (error_number == EINTR)
        error_number = posix_fallocate(descriptor, 0, (off_t)size_bytes);
    if (error_number != 0)
        end_without_room(error_number);
}

static block_head *create_mapped(size_t size_bytes, bool grows)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/block-XXXXXX", blocks.folder);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        end_without_room(errno);
    unlink(path);
    reserve(descriptor, size_bytes);
    block_head *head = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (head == MAP_FAILED)
        panic(OUT_OF_MEMORY);
    const bool stays_open = grows && blocks.open_count < MAX_OPEN_FILES;
    *head = (block_head){size_bytes, stays_open ? descriptor : FILE_IS_CLOSED, getpid()};
    if (stays_open)
        blocks.open_count++;
    else
        close(descriptor);
    return head;
}

static block_head *grow_mapped(block_head *old, size_t size_bytes)
{
    reserve(old->descriptor, size_bytes);
    block_head *head = mremap(old, old->size_bytes, size_bytes, MREMAP_MAYMOVE);
    if (head == MAP_FAILED)
        panic(OUT_OF_MEMORY);
    head->size_bytes = size_bytes;
    return head;
}

static size_t size_with_head(size_t count, size_t item_size_bytes)
{
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, item_size_bytes, &size_bytes) || size_bytes > PTRDIFF_MAX / 4)
        panic(OUT_OF_MEMORY);
    /* An empty block is still pointed into, or a leak check takes it for lost. */
    return MF_MAX(size_bytes, 1) + sizeof(block_head);
}

static void *create(size_t size_bytes, block_life life, bool zeroes, const block_head *grown)
{
    block_head *head =
        grown && is_in_memory(grown) ? NULL : resize_in_memory(NULL, size_bytes, life, zeroes);
    if (!head && !may_be_mapped(size_bytes))
        panic(OUT_OF_MEMORY);
    return (head ? head : create_mapped(size_bytes, !zeroes)) + 1;
}

void *block_create(size_t count, size_t item_size_bytes, block_life life)
{
    return create(size_with_head(count, item_size_bytes), life, true, NULL);
}

void *block_resize(void *block, size_t count, size_t item_size_bytes, block_life life)
{
    const size_t size_bytes = size_with_head(count, item_size_bytes);
    if (!block)
        return create(size_bytes, life, false, NULL);
    block_head *old = (block_head *)block - 1;
    if (is_in_memory(old)) {
        block_head *head = resize_in_memory(old, size_bytes, life, false);
        if (head)
            return head + 1;
    } else if (old->owner == getpid() && size_bytes <= old->size_bytes) {
        return block;
    } else if (old->owner == getpid() && old->descriptor != FILE_IS_CLOSED) {
        return grow_mapped(old, size_bytes) + 1;
    }
    void *moved = create(size_bytes, life, false, old);
    memcpy(moved, block, MF_MIN(old->size_bytes, size_bytes) - sizeof *old);
    block_destroy(block);
    return moved;
}

void block_fill(void *block, size_t first, size_t end, uint64_t word)
{
    block_head *head = (block_head *)block - 1;
    uint64_t *words = block;
    if (head->descriptor > IN_PAGES) {
        for (size_t i = first; i < end; i++)
            words[i] = word;
    } else if (pages_fill(words + first, end - first, word)) {
        head->descriptor = IN_SHARED_PAGES;
    }
}

void block_destroy(void *block)
{
    if (!block)
        return;
    block_head *head = (block_head *)block - 1;
    if (is_in_memory(head)) {
        count_change(head->size_bytes, 0);
        release_memory(head);
        return;
    }
    const int descriptor = head->descriptor;
    munmap(head, head->size_bytes);
    if (descriptor != FILE_IS_CLOSED) {
        close(descriptor);
        blocks.open_count--;
    }
}
