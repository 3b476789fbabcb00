#include "host/memory.h"

#include "host/blocks.h"
#include "host/panic.h"

void memory_init(memory_scope *scope)
{
    scope->blocks = (block_link){&scope->blocks, &scope->blocks};
    pthread_mutex_init(&scope->lock, NULL);
}

void memory_release_all(memory_scope *scope)
{
    for (block_link *link = scope->blocks.next; link != &scope->blocks;) {
        block_link *next = link->next;
        block_destroy(link);
        link = next;
    }
    pthread_mutex_destroy(&scope->lock);
}

static block_link *unlink_block(memory_scope *scope, void *block)
{
    block_link *link = (block_link *)block - 1;
    pthread_mutex_lock(&scope->lock);
    link->previous->next = link->next;
    link->next->previous = link->previous;
    pthread_mutex_unlock(&scope->lock);
    return link;
}

void *memory_resize(memory_scope *scope, void *block, size_t count, size_t item_size_bytes)
{
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, item_size_bytes, &size_bytes) ||
        __builtin_add_overflow(size_bytes, sizeof(block_link), &size_bytes))
        panic(OUT_OF_MEMORY);
    block_link *link = block
                           ? block_resize(unlink_block(scope, block), size_bytes, 1, BLOCK_SCRATCH)
                           : block_create(size_bytes, 1, BLOCK_SCRATCH);
    pthread_mutex_lock(&scope->lock);
    *link = (block_link){&scope->blocks, scope->blocks.next};
    link->next->previous = link;
    scope->blocks.next = link;
    pthread_mutex_unlock(&scope->lock);
    return link + 1;
}

void memory_release(memory_scope *scope, void *block)
{
    if (block)
        block_destroy(unlink_block(scope, block));
}
