/* What the in-kernel collector lost or mislabelled, from its `otherData` and the events. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

/* A full buffer holds lone begins as well, one for each level of nesting, or a few more. */
#define MAX_LONE_RECORDS 24

static const mf_table_decl doubts_table = {
    "collector-checks:doubts", "The damage that makes conclusions less sure.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_STR_COLUMN("rule", "The finding that reports it."))};

static int64_t stated_count(mf_context *ctx, const char *key)
{
    const char *text = mf_metadata_value(ctx, key);
    int64_t count = 0;
    return text && mf_parse_int(text, strlen(text), &count) ? MF_MAX(count, 0) : 0;
}

static void report(mf_context *ctx, mf_finding *finding, const char *evidence, bool is_doubt)
{
    mf_warn(ctx, "%s: %s", ctx->source->path, finding->title);
    if (is_doubt)
        MF_APPEND(ctx, mf_table_create(ctx, &doubts_table), mf_cell_text(finding->rule));
    mf_finding_evidence(finding, "sources", evidence);
    mf_finding_add(ctx, finding);
}

static void check_point_map(mf_context *ctx)
{
    const long long count = MF_MAX(stated_count(ctx, "otherData.skipped_no_mapping"),
                                   stated_count(ctx, "otherData.skipped_events"));
    if (count == 0)
        return;
    mf_finding finding = mf_finding_create(ctx, "data.point_map", MF_MEDIUM);
    mf_finding_subject_int(&finding, "count", count);
    finding.title =
        mf_tr(ctx, "%lld record(s) were skipped: the point map is from another build", count);
    finding.advice = mf_tr(ctx, "Collect again with the point_map.json of the build that ran.");
    report(ctx, &finding,
           mf_tr(ctx,
                 "%s has records whose point id is not in the map, so the labels of the others "
                 "may be wrong too.",
                 ctx->source->path),
           true);
}

static void check_depth(mf_context *ctx)
{
    const long long depth = stated_count(ctx, "otherData.depth");
    if (depth == 0)
        return;
    mf_finding finding = mf_finding_create(ctx, "data.depth_filter", MF_LOW);
    mf_finding_subject_int(&finding, "depth", depth);
    finding.title = mf_tr(ctx, "The trace was collected with a depth filter of %lld", depth);
    finding.advice = mf_tr(ctx, "Collect again with depth 0, which keeps every interval.");
    report(ctx, &finding,
           mf_tr(ctx,
                 "%s keeps only intervals near a leaf. The time of the missing parents shows "
                 "as idle.",
                 ctx->source->path),
           false);
}

/* Returns how many events have no partner. The input reports those that it met itself. */
static int64_t check_pairs(mf_context *ctx)
{
    const int64_t met =
        stated_count(ctx, "damage.unclosed_begin") + stated_count(ctx, "damage.unmatched_end");
    const long long stated = stated_count(ctx, "otherData.unpaired_events");
    if (met > 0 || stated == 0)
        return met;
    mf_finding finding = mf_finding_create(ctx, "data.unpaired", MF_LOW);
    mf_finding_subject_text(&finding, "kind", "unpaired_record");
    mf_finding_subject_int(&finding, "count", stated);
    finding.title = mf_tr(ctx, "%lld record(s) are unpaired, and were left out", stated);
    finding.advice = mf_tr(ctx, "Look for a full trace buffer, or a return between a begin and its "
                                "end.");
    report(ctx, &finding,
           mf_tr(ctx, "%s has begins without an end, or ends without a begin.", ctx->source->path),
           false);
    return stated;
}

static void check_buffers(mf_context *ctx, int64_t unpaired_count)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_table *cores = mf_table_get(ctx, "cores");
    const int64_t *core_of_span = mf_ints(ctx, spans, "core");
    const int64_t max_records = mf_option_int(ctx, "max_records");
    int64_t *record_counts = MF_NEW(ctx, int64_t, cores->row_count);
    for (size_t row = 0; row < spans->row_count; row++)
        record_counts[core_of_span[row]] += 2;
    size_t full_count = 0;
    size_t fullest = 0;
    for (size_t core = 0; core < cores->row_count; core++) {
        const int64_t room = max_records - record_counts[core];
        full_count += unpaired_count > 0 ? room <= MF_MIN(unpaired_count + 1, MAX_LONE_RECORDS)
                                         : room == 0 || room == 1;
        fullest = record_counts[core] > record_counts[fullest] ? core : fullest;
    }
    /* The raw buffers tell for certain. */
    if (mf_metadata_value(ctx, "buffers.overflowed"))
        full_count = (size_t)stated_count(ctx, "buffers.overflowed");
    if (full_count == 0)
        return;
    const long long rank = mf_ints(ctx, cores, "rank")[fullest];
    const int64_t track = mf_ints(ctx, cores, "track")[fullest];
    mf_finding finding = mf_finding_create(ctx, "data.buffer_overflow", MF_MEDIUM);
    mf_finding_subject_int(&finding, "cores", (int64_t)full_count);
    finding.confidence = unpaired_count > 0 ? MF_HIGH : MF_MEDIUM;
    finding.title =
        mf_tr(ctx, "Trace buffer overflow on %zu core(s): their last records are lost", full_count);
    finding.advice = mf_tr(ctx, "Remove the trace points inside the tile loops, or enlarge the "
                                "buffer, and collect again.");
    report(ctx, &finding,
           mf_tr(ctx, "A core holds %lld records. In %s, %s of rank %lld has the most.",
                 (long long)max_records, ctx->source->path,
                 mf_text(ctx, mf_strs(ctx, mf_table_get(ctx, "tracks"), "tid")[track]), rank),
           true);
}

static mf_status run(mf_context *ctx)
{
    static const char *const signs[] = {"otherData.clock_divisor", "otherData.skipped_no_mapping",
                                        "otherData.skipped_events", "otherData.total_ranks"};
    bool is_collected = mf_node_get(mf_node_get(mf_profile(ctx), "clock"), "start_cycle_arg");
    for (size_t i = 0; i < MF_COUNT_OF(signs); i++)
        is_collected |= mf_metadata_value(ctx, signs[i]) != NULL;
    if (!is_collected)
        return mf_skip(ctx, "the trace is not from the in-kernel collector");
    if (stated_count(ctx, "damage.truncated") > 0)
        MF_APPEND(ctx, mf_table_create(ctx, &doubts_table), mf_cell_text("data.truncated"));
    check_point_map(ctx);
    check_depth(ctx);
    check_buffers(ctx, check_pairs(ctx));
    return MF_OK;
}

static const mf_component collector_checks = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "collector-checks",
    .help =
        "Reports a wrong point map, full buffers and a depth filter of the in-kernel collector.",
    .options = MF_OPTIONS(
        {"max_records", MF_OPTION_COUNT, "1023", "The records that one core's buffer holds."}),
    .needs = MF_NEEDS({"spans", "core"}, {"cores"}, {"tracks"}, {"metadata"},
                      {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&doubts_table, &mf_findings_table),
    .run = run,
    .brings = "core-group",
};

MF_PLUGIN(MOEFLOW_VERSION, &collector_checks)
