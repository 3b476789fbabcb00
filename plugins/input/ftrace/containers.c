/* The JSON files and the database that hold a scheduler trace. */
#include "piece.h"
#include "readers.h"
#include "slices.h"

#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/chrome_trace.h>

#define MICROSECOND_DECIMALS 3
#define MAX_EMBEDDED_LINE_BYTES ((size_t)256 * 1024)

typedef struct json_reader {
    text_reader lines;
    mf_status status;
    mf_buffer pending; /* the embedded text's unfinished line */
    slices *slices;
    mf_buffer process, track, name;
} json_reader;

static void read_embedded_text(void *user, const char *key, const mf_json_value *value,
                               bool is_whole)
{
    (void)is_whole;
    json_reader *self = user;
    if (self->status != MF_OK || !mf_equal(key, "systemTraceEvents"))
        return;
    mf_json_put_text(&self->pending, value);
    const char *start = mf_buffer_text(&self->pending);
    piece rest = {start, start + self->pending.size_bytes};
    for (piece line; self->status == MF_OK && take_through(&rest, "\n", &line);) {
        take_last(&line, "\r");
        self->status = read_line(&self->lines, line);
    }
    if (size_of(rest) > MAX_EMBEDDED_LINE_BYTES) {
        capture_note_unreadable(self->lines.capture, self->lines.line_number + 1);
        rest.start = rest.end;
    }
    memmove(self->pending.data, rest.start, size_of(rest));
    self->pending.size_bytes = size_of(rest);
}

static const char *text_of(mf_buffer *scratch, const mf_json_value *value)
{
    scratch->size_bytes = 0;
    if (value->kind == MF_JSON_STRING)
        mf_json_put_text(scratch, value);
    return mf_buffer_text(scratch);
}

static mf_status read_json_slice(void *user, const mf_trace_event *event)
{
    json_reader *self = user;
    const mf_json_value *fields = event->fields;
    if (mf_json_is(&fields[MF_TRACE_PH], "X"))
        slices_add(self->slices,
                   &(slice){text_of(&self->process, &fields[MF_TRACE_PID]),
                            text_of(&self->track, &fields[MF_TRACE_TID]),
                            text_of(&self->name, &fields[MF_TRACE_NAME]),
                            mf_json_to_decimal(fields[MF_TRACE_TS], MICROSECOND_DECIMALS),
                            fields[MF_TRACE_DUR].kind == MF_JSON_ABSENT
                                ? 0
                                : mf_json_to_decimal(fields[MF_TRACE_DUR], MICROSECOND_DECIMALS),
                            fields[MF_TRACE_ARGS]});
    return self->status;
}

mf_status read_json_file(capture *into, const char *path)
{
    mf_context *ctx = into->ctx;
    json_reader self = {.lines = {.capture = into},
                        .pending = mf_buffer_create(ctx),
                        .slices = slices_create(into),
                        .process = mf_buffer_create(ctx),
                        .track = mf_buffer_create(ctx),
                        .name = mf_buffer_create(ctx)};
    MF_TRY(mf_trace_scan(ctx, path,
                         &(mf_trace_visitor){&self, read_json_slice, read_embedded_text, true}));
    MF_TRY(self.status);
    MF_TRY(read_line(&self.lines, piece_of(mf_buffer_text(&self.pending))));
    slices_finish(self.slices);
    return MF_OK;
}

bool is_insight_database(mf_context *ctx, const char *path)
{
    mf_database database = mf_database_open(ctx, path);
    const bool has_tracks =
        mf_database_has_table(&database, "slice") &&
        mf_database_has_column(&database, "thread", "track_id") &&
        mf_database_next(&database,
                         mf_database_query(&database, "SELECT 1 FROM thread WHERE pid IN "
                                                      "('" CPU_PROCESS "', '" THREAD_PROCESS "')"));
    return mf_database_close_quietly(&database) && has_tracks;
}

static const char *column_text(sqlite3_stmt *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query, column);
    return text ? text : "";
}

mf_status read_insight_database(capture *into, const char *path)
{
    enum { PROCESS, TRACK, NAME, START, DURATION, ARGS };
    mf_database database = mf_database_open(into->ctx, path);
    sqlite3_stmt *query = mf_database_query(
        &database, "SELECT thread.pid, thread.tid, slice.name, timestamp, duration, slice.args "
                   "FROM slice CROSS JOIN thread USING (track_id)");
    slices *all = slices_create(into);
    mf_buffer args = mf_buffer_create(into->ctx);
    while (mf_database_next(&database, query)) {
        slice row = {column_text(query, PROCESS), column_text(query, TRACK),
                     column_text(query, NAME), mf_database_int(query, START),
                     mf_database_int(query, DURATION)};
        args.size_bytes = 0;
        mf_put(&args, column_text(query, ARGS));
        mf_json_scanner scanner = mf_json_scan_buffer(&args);
        if (mf_json_next_value(&scanner, &row.args) != MF_JSON_OK)
            row.args = (mf_json_value){0};
        slices_add(all, &row);
    }
    MF_TRY(mf_database_close(&database));
    slices_finish(all);
    return MF_OK;
}
