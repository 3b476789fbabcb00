/* Blocks of memory that are released together. Safe on any thread. */
#ifndef CORE_HOST_MEMORY_H
#define CORE_HOST_MEMORY_H

#include <pthread.h>
#include <stddef.h>

typedef struct block_link {
    _Alignas(max_align_t) struct block_link *previous;
    struct block_link *next;
} block_link;

/* Must not move once initialised. */
typedef struct memory_scope {
    block_link blocks;
    pthread_mutex_t lock;
} memory_scope;

void memory_init(memory_scope *scope);
void memory_release_all(memory_scope *scope);
/* As the host's `resize` and `release`. */
void *memory_resize(memory_scope *scope, void *block, size_t count, size_t item_size_bytes);
void memory_release(memory_scope *scope, void *block);

#endif
