/* Reads one trace on many threads, for a consumer that turns events into batches. */
#ifndef MOEFLOW_TRACE_BLOCK_READ_H
#define MOEFLOW_TRACE_BLOCK_READ_H

#include "damage.h"
#include "event_parser.h"

/* A block stays in the core's cache from being read to being decoded. */
#define BLOCK_BYTES ((size_t)256 * 1024)

/* A decoder belongs to one thread. `take` and `scalar` are called one at a time, in file order. */
typedef struct block_consumer {
    void *user;
    const mf_texts *arg_keys;
    damage_log *damage; /* gets the faults that lie between events */

    void *(*create_decoder)(void *user);
    void (*destroy_decoder)(void *decoder);
    void *(*create_batch)(void *user);
    void (*clear_batch)(void *batch);
    void (*destroy_batch)(void *batch);
    void (*add)(void *batch, void *decoder, const parsed_event *event);
    mf_status (*take)(void *user, void *batch); /* and clears it */
    void (*scalar)(void *user, const char *key, const mf_json_value *value, bool is_whole);
} block_consumer;

/* The size of the blocks never changes what the consumer takes. */
mf_status mf_read_blocks(mf_context *ctx, const char *path, const block_consumer *consumer,
                         size_t block_bytes);

#endif
