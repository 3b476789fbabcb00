/* Whole pages for large blocks. A fresh page costs several times as much as clearing a used one, so
 * a few that were given back are handed out again. Safe on any thread. */
#ifndef CORE_HOST_PAGES_H
#define CORE_HOST_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum page_content {
    PAGES_ANY,
    PAGES_ZEROED,
    PAGES_UNTOUCHED /* zeroed, and of no cost until they are written */
} page_content;

/* Both return NULL when the system refuses. */
void *pages_take(size_t size_bytes, page_content content);
void *pages_resize(void *pages, size_t old_bytes, size_t size_bytes);
void pages_give_back(void *pages, size_t size_bytes);

/* Writes `word` to each of the words, which lie in pages from `pages_take`. Those of a long run
 * share a few pages until they are written. Returns whether they do: such pages cannot be resized
 * or given back, only unmapped. */
bool pages_fill(uint64_t *words, size_t count, uint64_t word);

#endif
