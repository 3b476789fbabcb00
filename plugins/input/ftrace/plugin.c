/* The input for host scheduler traces: tells their containers apart. */
#include "piece.h"
#include "readers.h"
#include "slices.h"

#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/general/lines.h>
#include <moeflow/sdk/general/stream.h>

#define HEAD_BYTES ((size_t)64 * 1024)
#define SEARCH_BYTES ((size_t)256 * 1024)
/* The text of a systrace page follows the viewer's script, of a few megabytes. */
#define MAX_PAGE_SEARCH_BYTES ((size_t)32 << 20)
/* Above the inputs that take any Chrome trace or database. */
#define OWN_FORMAT_SCORE 80

static bool holds(piece text, const char *literal)
{
    return memmem(text.start, size_of(text), literal, strlen(literal)) != NULL;
}

static piece peek(mf_context *ctx, const char *path)
{
    char *head = mf_realloc(ctx, NULL, HEAD_BYTES, 1);
    return (piece){head, head + mf_stream_peek(ctx, path, head, HEAD_BYTES)};
}

/* A task's name may start with a bracket too. */
static bool is_json(piece head)
{
    head.start += mf_find_mark(head.start, (size_t)(head.end - head.start)).size_bytes;
    const char *expected = "{[";
    for (size_t seen_count = 0; head.start < head.end && seen_count < 2; head.start++) {
        if (is_blank(*head.start) || *head.start == '\n' || *head.start == '\r')
            continue;
        if (*head.start == '\0' || !strchr(expected, *head.start))
            return false;
        expected = *head.start == '{' ? "\"}" : "{]";
        if (++seen_count == 2)
            return true;
    }
    return false;
}

/* Whether `second` follows `first` within the first `limit_bytes` of a file. */
static bool search_file(mf_context *ctx, const char *path, const char *first, const char *second,
                        size_t limit_bytes)
{
    mf_stream *stream = NULL;
    if (mf_stream_open(ctx, path, &stream) != MF_OK)
        return false;
    const size_t carried_bytes = MF_MAX(strlen(first), strlen(second));
    char *block = mf_alloc(ctx, carried_bytes + SEARCH_BYTES, 1);
    bool has_first = false;
    bool has_both = false;
    for (size_t total_bytes = 0, size_bytes = SEARCH_BYTES;
         size_bytes == SEARCH_BYTES && total_bytes < limit_bytes && !has_both;) {
        size_bytes = mf_stream_read(stream, block + carried_bytes, SEARCH_BYTES);
        const piece text = {block, block + carried_bytes + size_bytes};
        has_first = has_first || holds(text, first);
        has_both = has_first && holds(text, second);
        memmove(block, text.end - carried_bytes, carried_bytes);
        total_bytes += size_bytes;
    }
    return mf_stream_close(stream) == MF_OK && has_both;
}

static bool holds_scheduler_json(mf_context *ctx, const char *path, piece head)
{
    if (holds(head, "\"" CPU_PROCESS "\"") || holds(head, "\"" THREAD_PROCESS "\""))
        return true;
    /* Other commands leave a trace that has events of its own to the chrome input. */
    if (mf_option_bool(ctx, "expected"))
        return search_file(ctx, path, EMBEDDED_KEY, "sched_", SIZE_MAX);
    return holds(head, EMBEDDED_KEY) && holds(head, "sched_") && !holds(head, "\"dur\"") &&
           !holds(head, "\"B\"");
}

static int score_text(mf_context *ctx, const char *path)
{
    mf_lines *lines = mf_lines_peek(ctx, path, HEAD_BYTES);
    bool has_begun = false;
    int score = MF_PROBE_NO;
    for (mf_line line; mf_lines_next(lines, &line);) {
        const piece text = {line.text, line.text + line.size_bytes};
        if (!has_begun && starts_page(text))
            return search_file(ctx, path, "# tracer:", " sched_switch: ", MAX_PAGE_SEARCH_BYTES)
                       ? OWN_FORMAT_SCORE
                       : MF_PROBE_NO;
        has_begun |= size_of(text) > 0;
        line_head head;
        const bool is_event = parse_head(text, &head);
        if (mf_starts_with(line.text, "# tracer:") ||
            (is_event && kind_of_event(head.event) != MF_SCHED_KIND_COUNT))
            return OWN_FORMAT_SCORE;
        /* Other events may fill the start of a trace, but some logs look like them too. */
        if (is_event)
            score = MF_PROBE_IF_NAMED;
    }
    return score;
}

static int probe(mf_context *ctx, const char *path)
{
    const bool is_expected = mf_option_bool(ctx, "expected");
    if (mf_is_folder(path))
        return MF_PROBE_NO;
    if (mf_is_database(path))
        return is_insight_database(ctx, path) ? OWN_FORMAT_SCORE : MF_PROBE_NO;
    piece head = peek(ctx, path);
    /* In a folder, a binary trace lies beside the text that was made of it. */
    if (take(&head, TRACE_DAT_MAGIC) || take(&head, PERF_DATA_MAGIC))
        return MF_PROBE_IF_NAMED;
    if (is_json(head))
        return holds_scheduler_json(ctx, path, head) ? OWN_FORMAT_SCORE : MF_PROBE_NO;
    const int score = score_text(ctx, path);
    return score == MF_PROBE_NO && is_expected ? MF_PROBE_IF_NAMED : score;
}

static mf_status run(mf_context *ctx)
{
    const char *path = ctx->source->path;
    capture *into = capture_create(ctx);
    if (mf_is_database(path))
        MF_TRY(read_insight_database(into, path));
    else if (is_json(peek(ctx, path)))
        MF_TRY(read_json_file(into, path));
    else
        MF_TRY(read_text_file(into, path));
    return capture_finish(into);
}

static const mf_component ftrace = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "ftrace",
    .help =
        "Reads host scheduler traces: text of tracefs, trace-cmd and perf script, systrace JSON "
        "and HTML, and MindStudio Insight's converted JSON and database.",
    .options = MF_OPTIONS({"expected", MF_OPTION_BOOL, "false",
                           "Also take pipes and named files of no known format, and search Chrome "
                           "traces to their end for embedded text."}),
    .produces = MF_PRODUCES(&mf_sched_events_table, &mf_sched_threads_table,
                            &mf_sched_capture_table, &mf_sources_table, &mf_findings_table),
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &ftrace)
