/* Reading a trace into a timeline. */
#include "trace_read.h"

#include "block_read.h"
#include "trace_import.h"

#include <moeflow/sdk/draft/near_window.h>

static void *create_decoder(void *user)
{
    const mf_timeline *timeline = ((trace_import *)user)->timeline;
    return mf_event_decoder_create(timeline->ctx, &timeline->plan);
}

static void destroy_decoder(void *decoder)
{
    mf_event_decoder_destroy(decoder);
}

static void *create_batch(void *user)
{
    mf_context *ctx = ((trace_import *)user)->timeline->ctx;
    event_batch *batch = MF_NEW(ctx, event_batch, 1);
    *batch = mf_batch_create(ctx);
    return batch;
}

static void clear_batch(void *batch)
{
    mf_batch_clear(batch);
}

static void destroy_batch(void *batch)
{
    mf_context *ctx = ((event_batch *)batch)->arg_records.ctx;
    mf_batch_release(batch);
    mf_free(ctx, batch);
}

static void add_event(void *batch, void *decoder, const parsed_event *event)
{
    mf_batch_add_event(batch, decoder, event);
}

static mf_status import_batch(void *user, void *batch)
{
    return mf_import_batch(user, batch);
}

static void import_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    mf_import_scalar(user, key, value, is_whole);
}

static mf_status read_trace(mf_timeline *timeline, const char *path, size_t block_bytes,
                            narrowing *narrowed)
{
    trace_import import = mf_import_create(timeline, path);
    import.narrowing = narrowed;
    const block_consumer consumer = {.user = &import,
                                     .arg_keys = &timeline->plan.keys,
                                     .damage = &import.damage,
                                     .create_decoder = create_decoder,
                                     .destroy_decoder = destroy_decoder,
                                     .create_batch = create_batch,
                                     .clear_batch = clear_batch,
                                     .destroy_batch = destroy_batch,
                                     .add = add_event,
                                     .take = import_batch,
                                     .scalar = import_scalar};
    MF_TRY(mf_read_blocks(timeline->ctx, path, &consumer, block_bytes));
    if (narrowed && mf_narrowing_must_repeat(narrowed))
        return read_trace(timeline, path, block_bytes, narrowed);
    mf_import_finish(&import);
    return MF_OK;
}

mf_status mf_read_trace_in_blocks(mf_timeline *timeline, const char *path, size_t block_bytes)
{
    return read_trace(timeline, path, block_bytes, NULL);
}

mf_status mf_timeline_read_near_window(mf_timeline *timeline, const char *path)
{
    return read_trace(timeline, path, BLOCK_BYTES, mf_narrowing_create(timeline));
}

mf_status mf_timeline_read_chrome(mf_timeline *timeline, const char *path)
{
    return mf_read_trace_in_blocks(timeline, path, BLOCK_BYTES);
}
