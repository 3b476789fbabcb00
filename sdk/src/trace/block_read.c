/* Each thread takes the next block, guesses where its first event starts, and decodes the events
 * from there. Blocks are then joined in order: the document reads the few bytes around each seam,
 * and a block's events count only if the document arrives exactly at the guess. Otherwise it reads
 * that block itself. So the result is always that of one reader going from start to end. */
#include "block_read.h"

#include "document.h"

#include <moeflow/sdk/general/parallel.h>
#include <pthread.h>

/* Lets threads run ahead of one that is held up. */
#define BLOCKS_PER_THREAD 4
/* Joining is serial, so more threads than this would only wait. */
#define MAX_THREADS 16
#define MAX_GUESSES 64

typedef struct block {
    char *text;
    size_t size_bytes;
    size_t events_start, events_end; /* the part of the text that `batch` stands for */
    void *batch;
    bool is_ready;
} block;

typedef struct event_reader {
    event_parser *parser;
    void *decoder;
} event_reader;

typedef struct trace_reading {
    mf_context *ctx;
    const block_consumer *consumer;
    mf_stream *stream;
    size_t block_bytes;
    size_t slot_count;
    block *slots; /* block i is in slot i modulo the count */

    pthread_mutex_t stream_lock; /* held from taking a block to having read it in sequence */
    pthread_mutex_t lock;        /* for the five fields below, and `is_ready` */
    pthread_cond_t slot_is_free;
    size_t taken_count, joined_count;
    bool is_joining, has_no_more_blocks, is_done;

    /* For the thread that is joining. */
    mf_status status;
    trace_document *document;
    event_reader seam_reader;
    void *seam_batch;
} trace_reading;

static event_reader create_reader(mf_context *ctx, const block_consumer *consumer)
{
    return (event_reader){mf_event_parser_create(ctx, consumer->arg_keys),
                          consumer->create_decoder(consumer->user)};
}

static void destroy_reader(const block_consumer *consumer, event_reader reader)
{
    mf_event_parser_destroy(reader.parser);
    consumer->destroy_decoder(reader.decoder);
}

static bool guess_first_event(event_parser *parser, mf_json_scanner *scanner)
{
    for (int i = 0; i < MAX_GUESSES && mf_find_event_boundary(scanner, false); i++) {
        mf_json_scanner ahead = *scanner;
        parsed_event *event = NULL;
        if (mf_parse_event(parser, &ahead, false, &event) == MF_JSON_OK &&
            event_has(event, MF_TRACE_PH))
            return true;
    }
    return false;
}

/* Stops at anything but a whole event, and leaves that to the document. */
static void decode_block(const block_consumer *consumer, event_reader reader, block *part,
                         uint64_t offset_bytes)
{
    part->text[part->size_bytes] = '\0';
    part->events_start = part->events_end = part->size_bytes;
    mf_json_scanner scanner = mf_json_scanner_create(part->text, part->size_bytes);
    if (!guess_first_event(reader.parser, &scanner))
        return;
    part->events_start = (size_t)(scanner.at - part->text);
    while (mf_skip_event_separator(&scanner) == '{') {
        const uint64_t event_offset_bytes = offset_bytes + (uint64_t)(scanner.at - part->text);
        parsed_event *event = NULL;
        if (mf_parse_event(reader.parser, &scanner, false, &event) != MF_JSON_OK)
            break;
        event->offset_bytes = event_offset_bytes;
        if (!event->is_empty)
            consumer->add(part->batch, reader.decoder, event);
    }
    part->events_end = (size_t)(scanner.at - part->text);
}

static mf_status add_seam_event(void *user, const parsed_event *event)
{
    trace_reading *reading = user;
    reading->consumer->add(reading->seam_batch, reading->seam_reader.decoder, event);
    return MF_OK;
}

static void add_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    const block_consumer *consumer = ((trace_reading *)user)->consumer;
    consumer->scalar(consumer->user, key, value, is_whole);
}

static mf_status join_block(trace_reading *reading, block *part)
{
    const block_consumer *consumer = reading->consumer;
    size_t used_bytes = part->events_start;
    MF_TRY(mf_document_feed(reading->document, part->text, used_bytes));
    MF_TRY(consumer->take(consumer->user, reading->seam_batch));
    if (mf_document_is_between_events(reading->document)) {
        MF_TRY(consumer->take(consumer->user, part->batch));
        mf_document_skip(reading->document, part->events_end - used_bytes);
        used_bytes = part->events_end;
    }
    consumer->clear_batch(part->batch);
    return mf_document_feed(reading->document, part->text + used_bytes,
                            part->size_bytes - used_bytes);
}

/* Hands a block in. Unless another thread is at it, joins all that are next in line. */
static void hand_in(trace_reading *reading, block *part)
{
    pthread_mutex_lock(&reading->lock);
    part->is_ready = true;
    reading->has_no_more_blocks |= part->size_bytes < reading->block_bytes;
    while (!reading->is_joining && !reading->is_done) {
        block *next = &reading->slots[reading->joined_count % reading->slot_count];
        if (!next->is_ready)
            break;
        reading->is_joining = true;
        pthread_mutex_unlock(&reading->lock);
        reading->status = join_block(reading, next);
        pthread_mutex_lock(&reading->lock);
        reading->is_joining = next->is_ready = false;
        reading->is_done = reading->status != MF_OK || next->size_bytes < reading->block_bytes;
        reading->has_no_more_blocks |= reading->is_done;
        reading->joined_count++;
        pthread_cond_broadcast(&reading->slot_is_free);
    }
    pthread_mutex_unlock(&reading->lock);
}

/* Waits for a free slot. NULL when there is nothing left to read. */
static block *take_block(trace_reading *reading, size_t *index)
{
    pthread_mutex_lock(&reading->lock);
    while (!reading->has_no_more_blocks &&
           reading->taken_count - reading->joined_count == reading->slot_count)
        pthread_cond_wait(&reading->slot_is_free, &reading->lock);
    block *part = NULL;
    if (!reading->has_no_more_blocks) {
        *index = reading->taken_count++;
        part = &reading->slots[*index % reading->slot_count];
    }
    pthread_mutex_unlock(&reading->lock);
    if (part && !part->text)
        part->text = mf_alloc(reading->ctx, reading->block_bytes + MF_JSON_PADDING_BYTES, 1);
    return part;
}

static block *read_block(trace_reading *reading, size_t *index)
{
    if (mf_stream_is_seekable(reading->stream)) {
        block *part = take_block(reading, index);
        if (part)
            part->size_bytes = mf_stream_read_at(reading->stream, part->text, reading->block_bytes,
                                                 (uint64_t)*index * reading->block_bytes);
        return part;
    }
    pthread_mutex_lock(&reading->stream_lock);
    block *part = take_block(reading, index);
    if (part)
        part->size_bytes = mf_stream_read(reading->stream, part->text, reading->block_bytes);
    pthread_mutex_unlock(&reading->stream_lock);
    return part;
}

static void read_blocks(void *user, size_t thread)
{
    (void)thread;
    trace_reading *reading = user;
    const event_reader reader = create_reader(reading->ctx, reading->consumer);
    size_t index = 0;
    for (block *part = NULL; (part = read_block(reading, &index)) != NULL;) {
        decode_block(reading->consumer, reader, part, (uint64_t)index * reading->block_bytes);
        hand_in(reading, part);
    }
    destroy_reader(reading->consumer, reader);
}

static void read_on_threads(trace_reading *reading)
{
    mf_context *ctx = reading->ctx;
    const size_t thread_count = MF_MAX(MF_MIN(ctx->thread_count, MAX_THREADS), 1);
    reading->slot_count = thread_count == 1 ? 1 : thread_count * BLOCKS_PER_THREAD;
    reading->slots = MF_NEW(ctx, block, reading->slot_count);
    for (size_t i = 0; i < reading->slot_count; i++)
        reading->slots[i].batch = reading->consumer->create_batch(reading->consumer->user);
    mf_parallel_for(ctx, thread_count, read_blocks, reading);
    for (size_t i = 0; i < reading->slot_count; i++) {
        mf_free(ctx, reading->slots[i].text);
        reading->consumer->destroy_batch(reading->slots[i].batch);
    }
    mf_free(ctx, reading->slots);
}

mf_status mf_read_blocks(mf_context *ctx, const char *path, const block_consumer *consumer,
                         size_t block_bytes)
{
    mf_stream *stream = NULL;
    MF_TRY(mf_stream_open(ctx, path, &stream));
    trace_reading reading = {.ctx = ctx,
                             .consumer = consumer,
                             .stream = stream,
                             .block_bytes = block_bytes,
                             .stream_lock = PTHREAD_MUTEX_INITIALIZER,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .slot_is_free = PTHREAD_COND_INITIALIZER,
                             .seam_reader = create_reader(ctx, consumer),
                             .seam_batch = consumer->create_batch(consumer->user)};
    reading.document = mf_document_create(ctx, path, reading.seam_reader.parser,
                                          (document_handler){&reading, add_seam_event, add_scalar},
                                          consumer->damage);
    read_on_threads(&reading);
    mf_status status = mf_document_finish(reading.document, stream, reading.status);
    if (status == MF_OK)
        status = consumer->take(consumer->user, reading.seam_batch);
    consumer->destroy_batch(reading.seam_batch);
    mf_document_destroy(reading.document);
    destroy_reader(consumer, reading.seam_reader);
    return status;
}
