/* Streaming the events of a trace through a caller's own records, on many threads. */
#include "block_read.h"

typedef struct event_stream {
    mf_context *ctx;
    const mf_trace_streamer *streamer;
    damage_log damage;
    uint64_t event_count;
} event_stream;

typedef struct stream_decoder {
    const event_stream *stream;
    mf_json_value *args;
    event_parser *lister, *reparser; /* made for the first event that needs repair */
    mf_buffer written, repaired;
} stream_decoder;

typedef struct stream_batch {
    mf_buffer records;
    damage_log damage;
    uint64_t event_count;
} stream_batch;

static void *create_decoder(void *user)
{
    const event_stream *stream = user;
    stream_decoder *decoder = MF_NEW(stream->ctx, stream_decoder, 1);
    decoder->stream = stream;
    decoder->args = MF_NEW(stream->ctx, mf_json_value, stream->streamer->arg_keys.count);
    decoder->written = mf_buffer_create(stream->ctx);
    decoder->repaired = mf_buffer_create(stream->ctx);
    return decoder;
}

static void destroy_decoder(void *user)
{
    stream_decoder *decoder = user;
    if (decoder->lister) {
        mf_event_parser_destroy(decoder->lister);
        mf_event_parser_destroy(decoder->reparser);
    }
    mf_buffer_close(&decoder->written);
    mf_buffer_close(&decoder->repaired);
    mf_free(decoder->stream->ctx, decoder->args);
    mf_free(decoder->stream->ctx, decoder);
}

static void *create_batch(void *user)
{
    mf_context *ctx = ((event_stream *)user)->ctx;
    stream_batch *batch = MF_NEW(ctx, stream_batch, 1);
    batch->records = mf_buffer_create(ctx);
    return batch;
}

static void clear_batch(void *user)
{
    stream_batch *batch = user;
    *batch = (stream_batch){.records = batch->records};
    batch->records.size_bytes = 0;
}

static void destroy_batch(void *user)
{
    stream_batch *batch = user;
    mf_context *ctx = batch->records.ctx;
    mf_buffer_close(&batch->records);
    mf_free(ctx, batch);
}

static const parsed_event *parse_again(event_parser *parser, mf_buffer *text)
{
    mf_json_scanner scanner = mf_json_scan_buffer(text);
    parsed_event *event = NULL;
    if (mf_parse_event(parser, &scanner, true, &event) != MF_JSON_OK)
        return NULL;
    return event;
}

/* The event written anew as strict JSON; NULL when it is nested too deep for that. */
static const parsed_event *repair(stream_decoder *decoder, const parsed_event *damaged)
{
    mf_context *ctx = decoder->stream->ctx;
    if (!decoder->lister) {
        decoder->lister = mf_event_parser_create(ctx, NULL);
        decoder->reparser = mf_event_parser_create(ctx, &decoder->stream->streamer->arg_keys);
    }
    mf_buffer *out = &decoder->repaired;
    decoder->written.size_bytes = out->size_bytes = 0;
    mf_put_bytes(&decoder->written, damaged->text.data, damaged->text.size);
    const parsed_event *listed = parse_again(decoder->lister, &decoder->written);
    if (!listed)
        return NULL;
    for (size_t i = 0; i < listed->members.count; i++) {
        mf_put_char(out, i == 0 ? '{' : ',');
        mf_json_put_value(out, &listed->members.items[i].key);
        mf_put_char(out, ':');
        mf_json_put_value(out, &listed->members.items[i].value);
    }
    mf_put_char(out, '}');
    return parse_again(decoder->reparser, out);
}

static void add_event(void *batch_user, void *decoder_user, const parsed_event *parsed)
{
    stream_batch *batch = batch_user;
    stream_decoder *decoder = decoder_user;
    const uint64_t offset_bytes = parsed->offset_bytes;
    if (parsed->damage != 0 || parsed->is_lax) {
        mf_damage_add_bits(&batch->damage, parsed->damage, offset_bytes);
        parsed = repair(decoder, parsed);
    }
    if (!parsed) {
        mf_damage_add(&batch->damage, DAMAGE_SYNTAX_ERROR, offset_bytes);
        return;
    }
    batch->event_count++;
    for (size_t i = 0; i < parsed->arg_count; i++)
        decoder->args[parsed->arg_keys[i]] = parsed->arg_values[parsed->arg_keys[i]];
    /* The fields stay where they are: copying them would cost as much as the rest. */
    const mf_streamed_event event = {parsed->text, parsed->present_fields & ~(1U << MF_TRACE_ARGS),
                                     parsed->fields, decoder->args};
    const mf_trace_streamer *streamer = decoder->stream->streamer;
    streamer->decode(streamer->settings, &event, &batch->records);
    for (size_t i = 0; i < parsed->arg_count; i++)
        decoder->args[parsed->arg_keys[i]].kind = MF_JSON_ABSENT;
}

static mf_status take_batch(void *user, void *batch_user)
{
    event_stream *stream = user;
    stream_batch *batch = batch_user;
    const mf_bytes records = {batch->records.data, batch->records.size_bytes};
    mf_damage_merge(&stream->damage, &batch->damage);
    stream->event_count += batch->event_count;
    const mf_status status =
        records.size > 0 ? stream->streamer->take(stream->streamer->user, records) : MF_OK;
    clear_batch(batch);
    return status;
}

static void pass_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    const mf_trace_streamer *streamer = ((event_stream *)user)->streamer;
    if (streamer->scalar)
        streamer->scalar(streamer->user, key, value, is_whole);
}

mf_status mf_trace_stream(mf_context *ctx, const char *path, const mf_trace_streamer *streamer)
{
    event_stream stream = {.ctx = ctx, .streamer = streamer};
    const block_consumer consumer = {.user = &stream,
                                     .arg_keys = &streamer->arg_keys,
                                     .damage = &stream.damage,
                                     .create_decoder = create_decoder,
                                     .destroy_decoder = destroy_decoder,
                                     .create_batch = create_batch,
                                     .clear_batch = clear_batch,
                                     .destroy_batch = destroy_batch,
                                     .add = add_event,
                                     .take = take_batch,
                                     .scalar = pass_scalar};
    MF_TRY(mf_read_blocks(ctx, path, &consumer, BLOCK_BYTES));
    if (streamer->reports_damage)
        mf_damage_report(ctx, &stream.damage, path, stream.event_count);
    return MF_OK;
}
