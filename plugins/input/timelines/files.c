#include "search.h"

#include <errno.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <string.h>
#include <sys/stat.h>

/* Settings and summaries are smaller than this. */
#define MAX_OTHER_JSON_BYTES (4 << 20)

typedef struct trace_head {
    int64_t rank;
    bool is_kineto;
} trace_head;

static void note_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    trace_head *head = user;
    int64_t rank = 0;
    head->is_kineto |= mf_equal(key, "schemaVersion");
    if (is_whole && mf_equal(key, "distributedInfo.rank") && mf_json_int(value, &rank) &&
        rank >= 0 && rank < INT32_MAX)
        head->rank = rank;
}

static mf_status stop_at_event(void *user, const mf_trace_event *event)
{
    (void)user;
    (void)event;
    return MF_NOT_APPLICABLE;
}

static void skip_event(const void *settings, const mf_streamed_event *event, mf_buffer *records)
{
    (void)settings;
    (void)event;
    (void)records;
}

/* Faults are left to whoever reads the events. */
static int64_t declared_rank(mf_context *ctx, const char *path)
{
    trace_head head = {.rank = MF_NULL_INT};
    mf_trace_scan(ctx, path, &(mf_trace_visitor){&head, stop_at_event, note_scalar, false});
    /* Kineto writes the rank after the events when it learned it from NCCL. */
    if (head.is_kineto && head.rank == MF_NULL_INT)
        mf_trace_stream(
            ctx, path,
            &(mf_trace_streamer){.decode = skip_event, .scalar = note_scalar, .user = &head});
    mf_recover(ctx);
    return head.rank;
}

void add_trace_file(search *self, const char *path)
{
    mf_context *ctx = self->ctx;
    capture *added = MF_PUSH(ctx, &self->found);
    *added = (capture){.path = path, .rank = declared_rank(ctx, path)};
    *MF_PUSH(ctx, &added->files) = path;
}

static bool has_json_name(const char *name)
{
    const char *suffix = NULL;
    for (const char *at = name; (at = strcasestr(at, ".json")) != NULL; at++)
        suffix = at + strlen(".json");
    return suffix && (!*suffix || mf_equal(suffix, ".gz") || mf_equal(suffix, ".zst"));
}

/* Sound JSON of another kind, as against a damaged trace. */
static bool is_other_json(mf_context *ctx, const char *path)
{
    char *head = mf_alloc(ctx, MAX_OTHER_JSON_BYTES, 1);
    const bool is_small =
        mf_stream_peek(ctx, path, head, MAX_OTHER_JSON_BYTES) < MAX_OTHER_JSON_BYTES;
    mf_free(ctx, head);
    mf_json_value root = {0};
    const bool is_sound = is_small && mf_json_load(ctx, path, &root) == MF_OK;
    mf_recover(ctx);
    mf_json_items items = mf_json_items_of(&root);
    const bool is_empty_trace = root.kind == MF_JSON_ARRAY && !mf_json_advance(&items);
    return is_sound && !is_empty_trace && mf_json_get(root, "traceEvents").kind == MF_JSON_ABSENT;
}

static void visit_file(search *self, const char *path)
{
    mf_context *ctx = self->ctx;
    const bool is_named_json = has_json_name(mf_path_name(path));
    if (mf_is_chrome_trace(ctx, path) || (is_named_json && !is_other_json(ctx, path)))
        add_trace_file(self, path);
    else if (is_named_json)
        *MF_PUSH(ctx, &self->warnings) = mf_format(ctx, "%s is left out: it is not a trace", path);
}

/* Letter case does not count. */
static int compare_names(const void *user, uint32_t a, uint32_t b)
{
    const char *const *lowered = user;
    return mf_compare_natural(lowered[a], lowered[b]);
}

static uint32_t *order_of(mf_context *ctx, const mf_texts *names)
{
    char **lowered = MF_NEW(ctx, char *, names->count);
    for (size_t i = 0; i < names->count; i++) {
        lowered[i] = mf_format(ctx, "%s", names->items[i]);
        for (char *at = lowered[i]; *at; at++)
            *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    }
    uint32_t *order = mf_row_numbers(ctx, names->count);
    mf_sort_rows(ctx, order, names->count, compare_names, (const void *)lowered);
    return order;
}

static mf_status search_folder(search *self, const char *folder, int depth_left)
{
    mf_context *ctx = self->ctx;
    mf_texts names;
    if (!mf_list_data(ctx, folder, &names))
        return mf_fail(ctx, "cannot list %s: %s", folder, mf_errno_text(ctx, errno));
    const uint32_t *order = order_of(ctx, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[order[i]]);
        struct stat status;
        if (stat(path, &status) != 0) {
            if (has_json_name(mf_path_name(path)))
                return mf_fail(ctx, "cannot read %s: %s", path, mf_errno_text(ctx, errno));
        } else if (S_ISREG(status.st_mode)) {
            visit_file(self, path);
        } else if (S_ISDIR(status.st_mode) && depth_left > 0) {
            MF_TRY(search_folder(self, path, depth_left - 1));
        }
    }
    return MF_OK;
}

mf_status find_trace_files(search *self, const char *folder, bool descends)
{
    return search_folder(self, folder, descends ? MAX_SEARCH_DEPTH : 0);
}
