/* The links that PyTorch's profiler writes no flows for. */
#include "pytorch.h"

#include <ctype.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/draft/search.h>
#include <string.h>

#define WAIT_CAT "stream_wait"
#define COLLECTIVE_CAT "c10d"

enum { ARG_STREAM, ARG_RECORD, ARG_COUNT };

void keep_wait_args(mf_timeline *timeline)
{
    static const mf_private_arg ARGS[ARG_COUNT] = {{"wait_on_stream", MF_INT},
                                                   {"wait_on_cuda_event_record_corr_id", MF_INT}};
    mf_timeline_keep_args(timeline, ARGS, ARG_COUNT);
}

stream_waits read_stream_waits(mf_context *ctx, const mf_timeline *timeline)
{
    const mf_table *spans = mf_table_create(ctx, &mf_spans_table);
    const mf_str *names = mf_strs(ctx, spans, "name");
    const mf_str wait_name = mf_intern(ctx, "Stream Wait Event");
    stream_waits waits = {0};
    for (size_t row = 0; row < spans->row_count; row++) {
        if (names[row] != wait_name)
            continue;
        mf_cell args[ARG_COUNT];
        mf_timeline_private_args(timeline, row, args);
        if (args[ARG_STREAM].integer >= 0 && args[ARG_RECORD].integer >= 0)
            *MF_PUSH(ctx, &waits) = (stream_wait){.span = (uint32_t)row,
                                                  .awaited_stream = args[ARG_STREAM].integer,
                                                  .awaited_correlation = args[ARG_RECORD].integer};
    }
    return waits;
}

static void add_link(mf_context *ctx, uint32_t from, uint32_t to, const char *cat)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_links_table), mf_cell_int(from), mf_cell_int(to),
              mf_cell_text(cat));
}

static void finish_links(mf_context *ctx, const char *cat, mf_link_type type)
{
    mf_declare_link_type(ctx, cat, type);
    mf_table_sort(ctx, mf_table_create(ctx, &mf_links_table), "from_span,to_span");
}

/* The tasks of each track, in the order of their launches. */
static mf_buckets tasks_by_track(mf_context *ctx, const mf_table *spans, const int64_t *ids)
{
    const mf_roles roles = mf_roles_read(ctx);
    const mf_str *cats = mf_strs(ctx, spans, "cat");
    const int64_t *tracks = mf_ints(ctx, spans, "track");
    uint32_t *owners = MF_NEW(ctx, uint32_t, spans->row_count);
    for (size_t row = 0; row < spans->row_count; row++) {
        const bool is_task = mf_is_device_work(mf_role_of_cat(&roles, cats[row]));
        owners[row] = is_task && ids[row] != MF_NULL_INT ? (uint32_t)tracks[row] : MF_NO_GROUP;
    }
    const mf_buckets tasks = mf_bucket_rows(ctx, owners, spans->row_count,
                                            mf_table_create(ctx, &mf_tracks_table)->row_count);
    mf_free(ctx, owners);
    for (size_t track = 0; track < tasks.count; track++)
        mf_sort_rows_by_key(ctx, tasks.rows + tasks.starts[track], mf_bucket_size(&tasks, track),
                            ids);
    return tasks;
}

void link_stream_waits(mf_context *ctx, const stream_waits *waits)
{
    const mf_table *spans = mf_table_create(ctx, &mf_spans_table);
    const mf_table *tracks = mf_table_create(ctx, &mf_tracks_table);
    const int64_t *ids = mf_find_ints(spans, "arg.correlation");
    if (waits->count == 0 || !ids)
        return;
    const mf_str *pids = mf_strs(ctx, tracks, "pid"), *tids = mf_strs(ctx, tracks, "tid");
    mf_groups streams = mf_groups_create(ctx, 2);
    for (size_t track = 0; track < tracks->row_count; track++) {
        mf_groups_add(&streams, MF_KEY(pids[track], tids[track]));
    }
    mf_buckets tasks = tasks_by_track(ctx, spans, ids);
    for (const stream_wait *at = waits->items; at < waits->items + waits->count; at++) {
        const size_t own = (size_t)mf_ints(ctx, spans, "track")[at->span];
        const mf_str tid = mf_intern(ctx, mf_format(ctx, "%lld", (long long)at->awaited_stream));
        const uint32_t other = mf_groups_find(&streams, MF_KEY(pids[own], tid));
        if (other == MF_NO_GROUP || other == own || ids[at->span] == MF_NULL_INT)
            continue;
        const size_t before = mf_count_rows_below(
            ids, mf_bucket(&tasks, other), mf_bucket_size(&tasks, other), at->awaited_correlation);
        const size_t next = mf_count_rows_below(ids, mf_bucket(&tasks, own),
                                                mf_bucket_size(&tasks, own), ids[at->span]);
        if (before > 0 && next < mf_bucket_size(&tasks, own))
            add_link(ctx, mf_bucket(&tasks, other)[before - 1], mf_bucket(&tasks, own)[next],
                     WAIT_CAT);
    }
    mf_buckets_release(ctx, &tasks);
    finish_links(ctx, WAIT_CAT, MF_LINK_STREAM_WAIT);
}

/* "c10d::_allgather_base_" and "gloo:all_gather" are of one kind: the first letters agree. */
static int64_t kind_of_collective(const char *name)
{
    enum { LETTER_COUNT = 7 };
    int64_t kind = 0;
    int count = 0;
    for (const char *at = strrchr(name, ':') + 1; *at && count < LETTER_COUNT; at++) {
        if (isalpha((unsigned char)*at)) {
            kind = kind << 8 | tolower((unsigned char)*at);
            count++;
        }
    }
    return kind;
}

typedef MF_VECTOR(uint32_t) span_list;

typedef struct pending_calls {
    span_list spans;
    size_t first;
} pending_calls;

static span_list list_collectives(mf_context *ctx, const mf_table *spans, bool **is_run)
{
    const mf_str *names = mf_strs(ctx, spans, "name");
    const size_t string_count = mf_string_count(ctx);
    bool *is_call = MF_NEW(ctx, bool, string_count);
    bool has_runs = false;
    *is_run = MF_NEW(ctx, bool, string_count);
    for (mf_str name = 1; name < string_count; name++) {
        is_call[name] = mf_starts_with(mf_text(ctx, name), "c10d::");
        has_runs |= (*is_run)[name] = mf_starts_with(mf_text(ctx, name), "gloo:");
    }
    span_list found = {0};
    for (uint32_t row = 0; has_runs && row < spans->row_count; row++) {
        if (is_call[names[row]] || (*is_run)[names[row]])
            *MF_PUSH(ctx, &found) = row;
    }
    mf_sort_rows_by_key(ctx, found.items, found.count, mf_ints(ctx, spans, "start_ns"));
    return found;
}

/* gloo runs the collectives of a kind in the order of their calls. One that it builds from another
 * kind goes with the latest call. */
void link_host_collectives(mf_context *ctx)
{
    const mf_table *spans = mf_table_create(ctx, &mf_spans_table);
    const mf_str *pids = mf_strs(ctx, mf_table_create(ctx, &mf_tracks_table), "pid");
    bool *is_run = NULL;
    const span_list found = list_collectives(ctx, spans, &is_run);
    mf_groups kinds = mf_groups_create(ctx, 2);
    pending_calls *pending = MF_NEW(ctx, pending_calls, 2 * found.count);
    for (const uint32_t *span = found.items; span < found.items + found.count; span++) {
        const mf_str name = mf_strs(ctx, spans, "name")[*span];
        const mf_str pid = pids[mf_ints(ctx, spans, "track")[*span]];
        pending_calls *alike =
            &pending[mf_groups_add(&kinds, MF_KEY(pid, kind_of_collective(mf_text(ctx, name))))];
        pending_calls *any = &pending[mf_groups_add(&kinds, MF_KEY(pid, -1))];
        if (!is_run[name]) {
            *MF_PUSH(ctx, &alike->spans) = *span;
            *MF_PUSH(ctx, &any->spans) = *span;
        } else if (alike->first < alike->spans.count) {
            add_link(ctx, alike->spans.items[alike->first++], *span, COLLECTIVE_CAT);
        } else if (any->spans.count > 0) {
            add_link(ctx, any->spans.items[any->spans.count - 1], *span, COLLECTIVE_CAT);
        }
    }
    if (found.count > 0)
        finish_links(ctx, COLLECTIVE_CAT, MF_LINK_LAUNCH);
}
