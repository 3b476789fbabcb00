#include "host/panic.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static last_words *own_words;

void *shared_memory_create(size_t size_bytes)
{
    void *block = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        panic(OUT_OF_MEMORY);
    return block;
}

last_words *last_words_create(size_t count)
{
    return shared_memory_create(count * sizeof(last_words));
}

void last_words_destroy(last_words *words, size_t count)
{
    munmap(words, count * sizeof *words);
}

void last_words_adopt(last_words *words)
{
    own_words = words;
}

void last_words_mark_commit(commit_state state)
{
    if (own_words)
        own_words->commit = state;
}

void last_words_mark_step(size_t step_index, bool is_running)
{
    if (own_words)
        own_words->step_is_running[step_index] = is_running;
}

void panic(const char *text)
{
    if (own_words)
        (void)snprintf(own_words->text, sizeof own_words->text, "%s", text);
    else
        (void)fprintf(stderr, "error: %s\n", text);
    _exit(EXIT_FAILURE);
}

void panic_with_hint(const char *text, const char *hint)
{
    if (own_words)
        (void)snprintf(own_words->hint, sizeof own_words->hint, "%s", hint);
    panic(text);
}

void *reallocate(void *block, size_t count, size_t item_size_bytes)
{
    void *moved = reallocarray(block, MF_MAX(count, 1), item_size_bytes);
    if (!moved)
        panic(OUT_OF_MEMORY);
    return moved;
}

void *allocate_zeroed(size_t count, size_t item_size_bytes)
{
    void *block = calloc(MF_MAX(count, 1), item_size_bytes);
    if (!block)
        panic(OUT_OF_MEMORY);
    return block;
}
