/* Writes a timeline of any format as Chrome traces in the layout of PyTorch's profiler, one for
 * each rank. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/json.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define NS_DECIMALS 3

static const struct {
    const char *key;
    mf_type type;
} ARGS[] = {{"bytes", MF_INT},
            {"grid", MF_STR},
            {"Input Dims", MF_STR},
            {"Collective name", MF_STR},
            {"Process Group Name", MF_STR},
            {"Process Group Ranks", MF_STR}};

typedef struct writer {
    mf_context *ctx;
    const mf_table *spans, *tracks, *links;
    const int64_t *starts_ns, *ends_ns, *track_of_span, *ranks;
    const mf_column *args[MF_COUNT_OF(ARGS)];
    const char **places; /* by track: its pid and tid */
    mf_buffer out;
    bool has_events;
} writer;

static const char *arg_column(mf_context *ctx, size_t arg)
{
    return mf_format(ctx, "arg.%s", ARGS[arg].key);
}

static mf_status prepare(mf_context *ctx)
{
    for (size_t i = 0; i < MF_COUNT_OF(ARGS); i++)
        mf_want_arg(ctx, arg_column(ctx, i), ARGS[i].key, ARGS[i].type, 0);
    return MF_OK;
}

static void put_id(mf_buffer *out, const char *text)
{
    int64_t number = 0;
    if (mf_parse_int(text, strlen(text), &number))
        mf_put_int(out, number);
    else
        mf_put_json_string(out, text);
}

static const char *track_text(const writer *self, size_t track, const char *column)
{
    return mf_text(self->ctx, mf_strs(self->ctx, self->tracks, column)[track]);
}

static const char *place_of(const writer *self, size_t track)
{
    const int64_t *devices = mf_find_ints(self->tracks, "device");
    mf_buffer place = mf_buffer_create(self->ctx);
    mf_put(&place, "\"pid\":");
    if (devices && devices[track] != MF_NULL_INT)
        mf_put_int(&place, devices[track]);
    else
        put_id(&place, track_text(self, track, "pid"));
    mf_put(&place, ",\"tid\":");
    put_id(&place, track_text(self, track, "tid"));
    return mf_buffer_text(&place);
}

static void open_event(writer *self, const char *phase, size_t track, const char *name)
{
    mf_put(&self->out, self->has_events ? ",\n{\"ph\":" : "\n{\"ph\":");
    self->has_events = true;
    mf_put(&self->out, phase);
    mf_put(&self->out, ",\"name\":");
    mf_put_json_string(&self->out, name);
    mf_put_char(&self->out, ',');
    mf_put(&self->out, self->places[track]);
}

static void put_name(writer *self, size_t track, const char *column, const char *fallback)
{
    const char *name = track_text(self, track, column);
    if (!*name && !fallback)
        return;
    open_event(self, "\"M\"", track, column);
    mf_put(&self->out, ",\"args\":{\"name\":");
    mf_put_json_string(&self->out, *name ? name : fallback);
    mf_put(&self->out, "}}");
}

static void put_start(writer *self, size_t span, mf_str cat)
{
    mf_put(&self->out, ",\"cat\":");
    mf_put_json_string(&self->out, mf_text(self->ctx, cat));
    mf_put(&self->out, ",\"ts\":");
    mf_put_decimal(&self->out, self->starts_ns[span], NS_DECIMALS);
}

/* Lists are kept as their JSON text. */
static void put_text_arg(writer *self, const char *text)
{
    mf_buffer copy = mf_buffer_create(self->ctx);
    mf_put(&copy, text);
    mf_json_scanner scanner = mf_json_scan_buffer(&copy);
    mf_json_value value;
    if (text[0] == '[' && mf_json_next_value(&scanner, &value) == MF_JSON_OK)
        mf_json_put_value(&self->out, &value);
    else
        mf_put_json_string(&self->out, text);
    mf_buffer_close(&copy);
}

static void put_args(writer *self, size_t span)
{
    const char *separator = "";
    mf_put(&self->out, ",\"args\":{");
    for (size_t i = 0; i < MF_COUNT_OF(ARGS); i++) {
        if (!self->args[i] || mf_cell_is_null(self->args[i], span))
            continue;
        mf_putf(&self->out, "%s\"%s\":", separator, ARGS[i].key);
        if (ARGS[i].type == MF_INT)
            mf_put_cell(&self->out, self->args[i], span);
        else
            put_text_arg(self, mf_text(self->ctx, self->args[i]->strs[span]));
        separator = ",";
    }
    mf_put(&self->out, "}}");
}

static bool is_of_rank(const writer *self, int64_t track, int64_t rank)
{
    return !self->ranks || self->ranks[track] == rank;
}

static void put_spans(writer *self, int64_t rank)
{
    mf_context *ctx = self->ctx;
    const mf_str *names = mf_strs(ctx, self->spans, "name"),
                 *cats = mf_strs(ctx, self->spans, "cat");
    for (size_t span = 0; span < self->spans->row_count; span++) {
        const int64_t track = self->track_of_span[span];
        if (!is_of_rank(self, track, rank))
            continue;
        if (span == 0 || self->track_of_span[span - 1] != track) {
            put_name(self, (size_t)track, "process_name", "host");
            put_name(self, (size_t)track, "thread_name", NULL);
        }
        open_event(self, "\"X\"", (size_t)track, mf_text(ctx, names[span]));
        put_start(self, span, cats[span]);
        mf_put(&self->out, ",\"dur\":");
        mf_put_decimal(&self->out, mf_length_ns(self->starts_ns[span], self->ends_ns[span]),
                       NS_DECIMALS);
        put_args(self, span);
    }
}

static void put_links(writer *self, int64_t rank)
{
    mf_context *ctx = self->ctx;
    const int64_t *ends[] = {mf_ints(ctx, self->links, "from_span"),
                             mf_ints(ctx, self->links, "to_span")};
    const mf_str *cats = mf_strs(ctx, self->links, "cat");
    for (size_t link = 0; link < self->links->row_count; link++) {
        for (size_t side = 0; side < MF_COUNT_OF(ends); side++) {
            const int64_t span = ends[side][link];
            if (!is_of_rank(self, self->track_of_span[span], rank))
                continue;
            open_event(self, side == 0 ? "\"s\"" : "\"f\",\"bp\":\"e\"",
                       (size_t)self->track_of_span[span], mf_text(ctx, cats[link]));
            put_start(self, (size_t)span, cats[link]);
            mf_putf(&self->out, ",\"id\":%zu}", link + 1);
        }
    }
}

static mf_status write_rank(writer *self, int64_t rank)
{
    mf_context *ctx = self->ctx;
    const char *base_ns = mf_metadata_value(ctx, "baseTimeNanoseconds");
    const int64_t stated =
        rank != MF_NULL_INT ? rank : mf_ints(ctx, mf_table_get(ctx, "sources"), "rank")[0];
    self->out = mf_buffer_open(
        ctx,
        mf_format(ctx, "timeline-%zu-%lld.json", ctx->source->index, (long long)MF_MAX(rank, 0)),
        0);
    self->has_events = false;
    mf_put(&self->out, "{\"schemaVersion\":1,");
    if (stated != MF_NULL_INT && !mf_metadata_value(ctx, MF_METADATA_RANK_ORIGIN))
        mf_putf(&self->out, "\"distributedInfo\":{\"rank\":%lld},", (long long)stated);
    if (base_ns) {
        mf_put(&self->out, "\"baseTimeNanoseconds\":");
        put_id(&self->out, base_ns);
        mf_put_char(&self->out, ',');
    }
    mf_put(&self->out, "\"traceEvents\":[");
    put_spans(self, rank);
    put_links(self, rank);
    mf_put(&self->out, "\n]}\n");
    return mf_buffer_close(&self->out);
}

static mf_status run(mf_context *ctx)
{
    if (mf_equal(ctx->source->format, "chrome"))
        return mf_skip(ctx, "the source is a Chrome trace already");
    const mf_table *spans = mf_table_get(ctx, "spans"), *tracks = mf_table_get(ctx, "tracks");
    writer self = {.ctx = ctx,
                   .spans = spans,
                   .tracks = tracks,
                   .links = mf_table_get(ctx, "links"),
                   .starts_ns = mf_ints(ctx, spans, "start_ns"),
                   .ends_ns = mf_ints(ctx, spans, "end_ns"),
                   .track_of_span = mf_ints(ctx, spans, "track"),
                   .ranks = mf_find_ints(tracks, "rank"),
                   .places = MF_NEW(ctx, const char *, tracks->row_count)};
    for (size_t i = 0; i < MF_COUNT_OF(ARGS); i++)
        self.args[i] = mf_column_find(spans, arg_column(ctx, i));
    mf_groups ranks = mf_groups_create(ctx, 1);
    for (size_t track = 0; track < tracks->row_count; track++) {
        self.places[track] = place_of(&self, track);
        mf_groups_add(&ranks, MF_KEY(self.ranks ? self.ranks[track] : MF_NULL_INT));
    }
    for (size_t i = 0; i < ranks.count; i++)
        MF_TRY(write_rank(&self, *mf_groups_key(&ranks, i)));
    return MF_OK;
}

static const mf_component chrome_json = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_SOURCE,
    .name = "chrome-json",
    .help = "Writes each rank of a timeline in another format as timeline-SOURCE-RANK.json.",
    .needs = MF_NEEDS({"spans", NULL, 0}, {"tracks", NULL, 0}, {"links", NULL, 0},
                      {"metadata", NULL, 0}, {"sources", NULL, 0}),
    .produces = MF_PRODUCES(&mf_wanted_args_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &chrome_json)
