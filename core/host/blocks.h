/* The memory of tables and of calls. Once the large blocks of a run's processes together pass a
 * budget, further ones are mapped temporary files, which the kernel can write out and read back. */
#ifndef CORE_HOST_BLOCKS_H
#define CORE_HOST_BLOCKS_H

#include <moeflow/sdk/general/call.h>

/* Lasting blocks go to files sooner, which leaves memory for the scratch that comes and goes. */
typedef enum block_life { BLOCK_SCRATCH, BLOCK_LASTING } block_life;

/* Before the first child process. Until then every block is in memory. */
void blocks_limit(size_t memory_bytes, const char *scratch_dir);
/* In a new child, and before it exits, so that its blocks stop counting. */
void blocks_begin_process(void);
void blocks_end_process(void);

/* Safe on any thread. They panic rather than return NULL. Only the first zeroes. */
MF_NONNULL_RESULT void *block_create(size_t count, size_t item_size_bytes, block_life life);
MF_NONNULL_RESULT void *block_resize(void *block, size_t count, size_t item_size_bytes,
                                     block_life life);
/* Sets a range of the block's 8-byte words. A long one takes almost no memory until it is written.
 */
void block_fill(void *block, size_t first, size_t end, uint64_t word);
void block_destroy(void *block);

#endif
