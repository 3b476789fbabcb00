/* What gap blame needs of a device profile: its gaps, its clock, and when its threads ran. */
#include "parts.h"

#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/vendor/ascend.h>
#include <string.h>

#define MAX_SAMPLES_PER_TRACK 1024
#define MAX_SAMPLED_GAPS 1024

bool is_scheduler_trace(const mf_source *source)
{
    return mf_equal(source->format, "ftrace");
}

/* torch_npu reads both clocks when it stops. */
static int64_t monotonic_offset_ns(mf_context *ctx, const char *info_json)
{
    mf_json_value info = {0};
    if (!info_json || mf_json_load(ctx, info_json, &info) != MF_OK) {
        mf_recover(ctx);
        return MF_NULL_INT;
    }
    const mf_json_value end = mf_json_get(info, "end_info");
    const int64_t epoch_ns = mf_json_to_decimal(mf_json_get(end, "collectionTimeEnd"), 0);
    const int64_t monotonic_ns = mf_json_to_decimal(mf_json_get(end, "MonotonicTimeEnd"), 0);
    return epoch_ns > 0 && monotonic_ns > 0 ? epoch_ns - monotonic_ns : MF_NULL_INT;
}

static const char *metadata_text(mf_context *ctx, const char *key)
{
    const mf_table *metadata = mf_table_find(ctx, "metadata");
    for (size_t row = 0; metadata && row < metadata->row_count; row++) {
        const record entry = {ctx, metadata, row};
        if (mf_equal(text_of(entry, "key"), key))
            return text_of(entry, "value");
    }
    return NULL;
}

/* Kineto counts from this epoch time. */
static int64_t base_time_ns(mf_context *ctx)
{
    const char *text = metadata_text(ctx, "baseTimeNanoseconds");
    int64_t base_ns = 0;
    return text && mf_parse_int(text, strlen(text), &base_ns) ? base_ns : 0;
}

static void publish_clock(mf_context *ctx, const mf_table *gaps)
{
    mf_ascend_profile found = {0};
    const bool is_ascend = mf_ascend_open(ctx, ctx->source->path, &found);
    const record source = {ctx, mf_table_get(ctx, "sources"), 0};
    MF_APPEND(ctx, mf_table_create(ctx, &profiles_table),
              mf_cell_int(int_of(gaps->row_count > 0 ? (record){ctx, gaps, 0} : source, "rank")),
              mf_cell_int(int_of(source, "first_start_ns")),
              mf_cell_int(int_of(source, "last_end_ns")), mf_cell_int(base_time_ns(ctx)),
              mf_cell_int(is_ascend ? found.clock_offset_ns : MF_NULL_INT),
              mf_cell_int(monotonic_offset_ns(ctx, is_ascend ? found.info_json : NULL)));
}

/* The calls that end some of the gaps. Returns the threads of all such calls. */
static mf_groups sample_calls(mf_context *ctx, mf_table *samples, const mf_table *gaps)
{
    static const char *const columns[][2] = {{"issue_tid", "issue_ns"},
                                             {"launch_tid", "launch_ns"}};
    const size_t stride = gaps->row_count / MAX_SAMPLED_GAPS + 1;
    mf_groups threads = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < MF_COUNT_OF(columns); i++) {
        const int64_t *tids = mf_ints(ctx, gaps, columns[i][0]);
        const int64_t *times_ns = mf_ints(ctx, gaps, columns[i][1]);
        for (size_t row = 0; row < gaps->row_count; row++) {
            if (tids[row] == MF_NULL_INT || times_ns[row] == MF_NULL_INT)
                continue;
            const size_t known_count = threads.count;
            if (mf_groups_add(&threads, &tids[row]) == known_count || row % stride == 0)
                MF_APPEND(ctx, samples, mf_cell_int(tids[row]), mf_cell_int(times_ns[row]));
        }
    }
    return threads;
}

static void publish_samples(mf_context *ctx, const mf_table *gaps)
{
    mf_table *samples = mf_table_create(ctx, &profile_samples_table);
    const mf_groups threads = sample_calls(ctx, samples, gaps);
    const mf_table *spans = mf_table_get(ctx, "spans");
    const int64_t *tracks = mf_ints(ctx, spans, "track");
    const int64_t *starts_ns = mf_ints(ctx, spans, "start_ns");
    const mf_str *tids = mf_strs(ctx, mf_table_get(ctx, "tracks"), "tid");
    for (size_t first = 0, end = 0; first < spans->row_count; first = end) {
        while (end < spans->row_count && tracks[end] == tracks[first])
            end++;
        const char *text = mf_text(ctx, tids[tracks[first]]);
        int64_t tid = 0;
        if (!mf_parse_int(text, strlen(text), &tid) ||
            mf_groups_find(&threads, &tid) == MF_NO_GROUP)
            continue;
        for (size_t row = first; row < end; row += (end - first) / MAX_SAMPLES_PER_TRACK + 1)
            MF_APPEND(ctx, samples, mf_cell_int(tid), mf_cell_int(starts_ns[row]));
    }
}

mf_status collect_profile(mf_context *ctx)
{
    bool has_trace = false;
    for (size_t i = 0; i < ctx->source_count; i++)
        has_trace |= is_scheduler_trace(ctx->sources[i]);
    const mf_table *gaps = mf_table_find(ctx, "device_gaps");
    if (!has_trace)
        return mf_skip(ctx, "no scheduler trace is given");
    if (!gaps)
        return mf_skip(ctx, "it is no profile of a device");
    mf_table_copy_rows(ctx, mf_table_create(ctx, &profile_gaps_table), gaps, NULL, gaps->row_count);
    publish_clock(ctx, gaps);
    publish_samples(ctx, gaps);
    return MF_OK;
}
