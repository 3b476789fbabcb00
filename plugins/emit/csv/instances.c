/* The file can be a third of the trace's size, so all text is escaped once, before any row is
 * written, and threads format chunks of rows that they write in turn. */
#include "instances.h"

#include <moeflow/sdk/draft/near_window.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <pthread.h>
#include <string.h>

#define HEADER                                                                                     \
    "phase,category,name,normalized_name,ts_start,ts_end,dur,pid,tid,rank_id,core_type,"           \
    "core_group,core_kind,core_id,extra_id,event_id,cat,ph\r\n"
#define UNKNOWN_CORE ",unknown,unknown,"
#define LARGE_FILE_BYTES ((size_t)100 << 20)
#define CHUNK_ROWS 2048
/* A chunk of very long names is written in pieces of this size. */
#define MAX_CHUNK_BYTES ((size_t)1024 * 1024)
/* Room for a row's numbers and separators. */
#define ROW_FRAME_BYTES ((size_t)8 * MF_NUMBER_BYTES)

enum text_column { PHASE, CATEGORY, NAME, NORMALIZED_NAME, EVENT_ID, CAT, PH, TEXT_COLUMN_COUNT };

static const char *const text_column_names[TEXT_COLUMN_COUNT] = {
    "phase", "category", "name", "normalized_name", "arg.event_id", "cat", "ph"};

typedef struct instances {
    mf_context *ctx;
    size_t row_count;
    const int64_t *start_ns, *end_ns, *track;
    const int64_t *core, *rank_id, *extra_id; /* each may be NULL */
    const mf_str *texts[TEXT_COLUMN_COUNT];   /* the same */
    mf_bytes *field_of_string, *fields_of_track, *fields_of_core;
    size_t core_count;

    MF_VECTOR(size_t) chunk_starts; /* and then the row count */
    mf_file *file;
    /* Chunks end in order, so the ones in progress never share `chunk % buffer_count`. */
    mf_buffer *buffers;
    size_t buffer_count;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    const int64_t *selected; /* NULL writes every row */
    size_t written_bytes;
    size_t writing_chunk;
} instances;

void want_instance_args(mf_context *ctx)
{
    mf_want_arg(ctx, "arg.rank_id", "rank_id", MF_INT, 0);
    mf_want_arg(ctx, "arg.extra_id", "extra_id", MF_INT, 0);
    mf_want_arg(ctx, "arg.event_id", "event_id", MF_STR, 0);
}

static mf_bytes keep_bytes(const mf_buffer *scratch)
{
    return (mf_bytes){mf_copy_text(scratch->ctx, scratch->data, scratch->size_bytes),
                      scratch->size_bytes};
}

static mf_bytes escape_text(mf_buffer *scratch, const char *text)
{
    const size_t size_bytes = strlen(text);
    scratch->size_bytes = 0;
    mf_put_csv_field(scratch, text);
    return scratch->size_bytes == size_bytes ? (mf_bytes){text, size_bytes} : keep_bytes(scratch);
}

static void escape_strings(instances *all)
{
    mf_context *ctx = all->ctx;
    mf_buffer scratch = mf_buffer_create(ctx);
    mf_bytes *fields = MF_NEW(ctx, mf_bytes, mf_string_count(ctx) + 1);
    fields[MF_NULL_STR].data = "";
    for (size_t row = 0; row < all->row_count; row++) {
        for (size_t column = 0; column < TEXT_COLUMN_COUNT && all->texts[PHASE][row]; column++) {
            const mf_str id = all->texts[column] ? all->texts[column][row] : MF_NULL_STR;
            if (!fields[id].data)
                fields[id] = escape_text(&scratch, mf_text(ctx, id));
        }
    }
    mf_buffer_close(&scratch);
    all->field_of_string = fields;
}

/* For each row of `table`, the named columns as CSV fields with commas between them. */
static mf_bytes *join_fields(mf_context *ctx, const mf_table *table, const char *columns)
{
    const mf_texts names = mf_split(ctx, columns, ',');
    mf_bytes *joined = MF_NEW(ctx, mf_bytes, table->row_count);
    mf_buffer scratch = mf_buffer_create(ctx);
    for (size_t row = 0; row < table->row_count; row++) {
        scratch.size_bytes = 0;
        for (size_t i = 0; i < names.count; i++) {
            const mf_column *column = mf_column_find(table, names.items[i]);
            mf_put(&scratch, i > 0 ? "," : "");
            if (column && column->decl.type == MF_STR)
                mf_put_csv_field(&scratch, mf_text(ctx, column->strs[row]));
            else if (column)
                mf_put_cell(&scratch, column, row);
        }
        joined[row] = keep_bytes(&scratch);
    }
    mf_buffer_close(&scratch);
    return joined;
}

static char *write_text(char *out, mf_bytes field)
{
    out = mempcpy(out, field.data, field.size);
    *out++ = ',';
    return out;
}

static char *write_time(char *out, int64_t time_ns)
{
    out = mf_write_decimal(out, time_ns, 3);
    *out++ = ',';
    return out;
}

static char *write_id(char *out, const int64_t *ids, size_t row)
{
    if (ids && ids[row] != MF_NULL_INT)
        out = mf_write_int(out, ids[row]);
    *out++ = ',';
    return out;
}

static void put_row(const instances *all, mf_buffer *buffer, size_t row)
{
    const mf_bytes track = all->fields_of_track[all->track[row]];
    mf_bytes core = {UNKNOWN_CORE, sizeof UNKNOWN_CORE - 1};
    if (all->core && (uint64_t)all->core[row] < all->core_count)
        core = all->fields_of_core[all->core[row]];
    mf_bytes texts[TEXT_COLUMN_COUNT];
    size_t size_bytes = ROW_FRAME_BYTES + track.size + core.size;
    for (size_t i = 0; i < TEXT_COLUMN_COUNT; i++) {
        texts[i] = all->field_of_string[all->texts[i] ? all->texts[i][row] : MF_NULL_STR];
        size_bytes += texts[i].size;
    }

    char *out = mf_buffer_reserve(buffer, size_bytes);
    if (all->ctx->source_count > 1)
        out = write_id(out, &(int64_t){(int64_t)all->ctx->source->index}, 0);
    for (size_t i = PHASE; i <= NORMALIZED_NAME; i++)
        out = write_text(out, texts[i]);
    out = write_time(out, all->start_ns[row]);
    out = write_time(out, all->end_ns[row]);
    out = write_time(out, mf_length_ns(all->start_ns[row], all->end_ns[row]));
    out = write_text(out, track);
    out = write_id(out, all->rank_id, row);
    out = write_text(out, core);
    out = write_id(out, all->extra_id, row);
    for (size_t i = EVENT_ID; i <= PH; i++)
        out = write_text(out, texts[i]);
    out[-1] = '\r';
    *out++ = '\n';
    buffer->size_bytes = (size_t)(out - buffer->data);
}

static bool start_together(const instances *all, size_t row, size_t other)
{
    return all->start_ns[row] == all->start_ns[other] && all->track[row] == all->track[other];
}

static int compare_by_end_and_name(const void *user, uint32_t a, uint32_t b)
{
    const instances *all = user;
    if (all->end_ns[a] != all->end_ns[b])
        return MF_COMPARE(all->end_ns[a], all->end_ns[b]);
    const mf_str *names = all->texts[NAME];
    if (names[a] == names[b])
        return 0;
    return strcmp(mf_text(all->ctx, names[a]), mf_text(all->ctx, names[b]));
}

/* Spans that start together come longer first; the file wants them by end and then name. */
static void order_rows(const instances *all, uint32_t *rows, size_t count)
{
    size_t run_start = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && start_together(all, rows[i], rows[i + 1]))
            continue;
        if (i > run_start)
            mf_sort_rows(all->ctx, rows + run_start, i + 1 - run_start, compare_by_end_and_name,
                         all);
        run_start = i + 1;
    }
}

static void write_in_turn(instances *all, size_t chunk, mf_buffer *buffer)
{
    pthread_mutex_lock(&all->lock);
    while (all->writing_chunk != chunk)
        pthread_cond_wait(&all->turn_passed, &all->lock);
    pthread_mutex_unlock(&all->lock);
    all->written_bytes += buffer->size_bytes;
    if (buffer->size_bytes > 0) /* the host remembers a failure */
        all->ctx->host->file_write(all->ctx, all->file, buffer->data, buffer->size_bytes);
    buffer->size_bytes = 0;
}

static void write_chunk(void *user, size_t chunk)
{
    instances *all = user;
    /* A local copy, since the buffers of different threads share a cache line. */
    mf_buffer buffer = all->buffers[chunk % all->buffer_count];
    const size_t first_row = all->chunk_starts.items[chunk];
    const size_t end_row = all->chunk_starts.items[chunk + 1];
    uint32_t *rows = MF_NEW(all->ctx, uint32_t, end_row - first_row);
    size_t count = 0;
    for (size_t row = first_row; row < end_row; row++) {
        if (all->texts[PHASE][row] != MF_NULL_STR && (!all->selected || all->selected[row]))
            rows[count++] = (uint32_t)row;
    }
    order_rows(all, rows, count);
    for (size_t i = 0; i < count; i++) {
        put_row(all, &buffer, rows[i]);
        if (buffer.size_bytes > MAX_CHUNK_BYTES)
            write_in_turn(all, chunk, &buffer);
    }
    mf_free(all->ctx, rows);
    write_in_turn(all, chunk, &buffer);
    all->buffers[chunk % all->buffer_count] = buffer;

    pthread_mutex_lock(&all->lock);
    all->writing_chunk++;
    pthread_cond_broadcast(&all->turn_passed);
    pthread_mutex_unlock(&all->lock);
}

static void plan_chunks(instances *all)
{
    for (size_t row = 0; row < all->row_count;) {
        *MF_PUSH(all->ctx, &all->chunk_starts) = row;
        row += CHUNK_ROWS;
        while (row < all->row_count && start_together(all, row - 1, row))
            row++;
    }
    *MF_PUSH(all->ctx, &all->chunk_starts) = all->row_count;
    all->buffer_count = MF_MAX(all->ctx->thread_count, 1);
    all->buffers = MF_NEW(all->ctx, mf_buffer, all->buffer_count);
    for (size_t i = 0; i < all->buffer_count; i++)
        all->buffers[i] = mf_buffer_create(all->ctx);
}

mf_status write_instances(mf_context *ctx)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    instances all = {
        .ctx = ctx,
        .row_count = spans->row_count,
        .start_ns = mf_find_ints(spans, "start_ns"),
        .end_ns = mf_find_ints(spans, "end_ns"),
        .track = mf_find_ints(spans, "track"),
        .core = mf_find_ints(spans, "core"),
        .rank_id = mf_find_ints(spans, "arg.rank_id"),
        .extra_id = mf_find_ints(spans, "arg.extra_id"),
        .fields_of_track = join_fields(ctx, mf_table_get(ctx, "tracks"), "pid,tid"),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
    };
    for (size_t i = 0; i < TEXT_COLUMN_COUNT; i++)
        all.texts[i] = mf_find_strs(spans, text_column_names[i]);
    const mf_table *cores = mf_table_find(ctx, "cores");
    if (cores) {
        all.fields_of_core = join_fields(ctx, cores, "core_type,core_group,core_kind,core_id");
        all.core_count = cores->row_count;
    }
    /* An input that left spans out has kept some beside the window too, which would look whole. */
    if (mf_count_read_spans(ctx, spans) > spans->row_count)
        all.selected = mf_find_ints(spans, "selected");
    escape_strings(&all);
    plan_chunks(&all);

    const char *header = ctx->source_count > 1 ? "source," HEADER : HEADER;
    all.file = ctx->host->file_open(ctx, &(mf_file_spec){.name = "phase_instances.csv",
                                                         .flags = MF_FILE_PART,
                                                         .header = {header, strlen(header)}});
    mf_parallel_for(ctx, all.chunk_starts.count - 1, write_chunk, &all);
    if (all.written_bytes * ctx->source_count > LARGE_FILE_BYTES)
        mf_note(ctx, "phase_instances.csv is large. --no-instances leaves it out.");
    return MF_OK;
}
