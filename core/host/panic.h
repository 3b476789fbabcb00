/* Ending a process that cannot go on, so that its parent can say why. */
#ifndef CORE_HOST_PANIC_H
#define CORE_HOST_PANIC_H

#include <moeflow/sdk/general/call.h>

#define MAX_STEPS 1024

#define OUT_OF_MEMORY "out of memory"

typedef enum commit_state { COMMIT_PENDING, COMMIT_BEGUN, COMMIT_DONE } commit_state;

/* Memory shared with the parent process. It outlives a crash. */
typedef struct last_words {
    char text[512];
    char hint[128];
    volatile commit_state commit;
    volatile bool step_is_running[MAX_STEPS];
} last_words;

last_words *last_words_create(size_t count);
void last_words_destroy(last_words *words, size_t count);
/* In the child: where this process leaves its last words from now on. */
void last_words_adopt(last_words *words);
void last_words_mark_commit(commit_state state);
void last_words_mark_step(size_t step_index, bool is_running);

/* Leaves `text` for the parent, or prints it when there is none, and exits with status 1. */
__attribute__((noreturn)) void panic(const char *text);
__attribute__((noreturn)) void panic_with_hint(const char *text, const char *hint);

/* `reallocarray` for memory that outlives calls. It panics rather than return NULL. */
MF_NONNULL_RESULT void *reallocate(void *block, size_t count, size_t item_size_bytes);
MF_NONNULL_RESULT void *allocate_zeroed(size_t count, size_t item_size_bytes);
/* Zeroed, and shared with later child processes. Release it with `munmap`. */
MF_NONNULL_RESULT void *shared_memory_create(size_t size_bytes);

#endif
