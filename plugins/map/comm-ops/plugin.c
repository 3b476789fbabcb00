/* One form for the communication of an Ascend profile, whether it has tasks or only results. */
#include "stored.h"

#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/timeline/selection.h>
#include <moeflow/sdk/timeline/timeline.h>

/* Two forms of a profile may round one start differently. */
#define START_TOLERANCE_NS 500

static mf_status prepare(mf_context *ctx)
{
    const char *stored = mf_option_text(ctx, "stored");
    /* Stored results follow whichever rule their profiler had. */
    const bool asks_for_rule = mf_equal(mf_option_text(ctx, "plane_rule"), "legacy");
    mf_hccl_request(ctx, asks_for_rule && mf_equal(stored, "prefer") ? "fallback" : stored);
    return MF_OK;
}

static traffic traffic_of(const mf_hccl_transfer *transfer)
{
    return (traffic){transfer->transport, transfer->size_bytes, transfer->time_ns, 1};
}

static void collect_op(collector *out, mf_hccl *hccl, size_t op, const op_place *place, mf_str name)
{
    const mf_hccl_times times = mf_hccl_op_times(hccl, op);
    op_figures figures = {times.start_ns,
                          rounded(times.elapse_ns),
                          rounded(times.transit_ns),
                          rounded(times.wait_ns),
                          rounded(times.sync_ns),
                          .plane_rule = times.is_legacy ? "legacy" : "current"};
    const mf_hccl_transfers *transfers = mf_hccl_op_transfers(hccl, op, MF_HCCL_ALL_TASKS);
    for (size_t i = 0; i < transfers->count; i++) {
        const traffic moved = traffic_of(&transfers->items[i]);
        if (moved.transport == MF_HCCL_LOCAL)
            continue;
        figures.size_bytes = mf_add_ns(figures.size_bytes, moved.size_bytes);
        collector_add_packets(out, place, &moved);
    }
    collector_add_op(out, place, name, &figures);
    transfers = mf_hccl_op_transfers(hccl, op, MF_HCCL_LINKED_TASKS);
    for (size_t i = 0; i < transfers->count; i++) {
        const traffic moved = traffic_of(&transfers->items[i]);
        collector_add_link(out, place, transfers->items[i].src_rank, transfers->items[i].dst_rank,
                           &moved);
    }
}

/* Filters also work on the steps that `device-tasks` infers where the profile marks none. */
static int64_t selected_step(mf_context *ctx, const mf_table *steps, int64_t rank, int64_t start_ns)
{
    const int64_t *ranks = mf_ints(ctx, steps, "rank");
    const int64_t *ends_ns = mf_ints(ctx, steps, "end_ns");
    const size_t own = mf_count_below(ranks, steps->row_count, rank);
    const size_t end = mf_count_below(ranks, steps->row_count, mf_add_ns(rank, 1));
    const size_t first = own + mf_count_below(ends_ns + own, end - own, mf_add_ns(start_ns, 1));
    return first < end &&
                   mf_ints(ctx, steps, "start_ns")[first] <= mf_add_ns(start_ns, START_TOLERANCE_NS)
               ? mf_ints(ctx, steps, "step")[first]
               : MF_NULL_INT;
}

static void collect_tasks(mf_context *ctx, const mf_ascend_profile *profile, mf_hccl *hccl)
{
    const mf_table *ops = mf_table_get(ctx, "hccl_ops");
    const int64_t *ranks = mf_ints(ctx, ops, "rank");
    const int64_t *steps = mf_ints(ctx, ops, "step");
    const mf_str *names = mf_strs(ctx, ops, "name");
    const mf_str *groups = mf_strs(ctx, ops, "group");
    const mf_selection selection = mf_selection_get(ctx);
    const mf_table *inferred =
        mf_selection_narrows(&selection) ? mf_table_find(ctx, "device_steps") : NULL;
    collector out = collector_create(ctx, profile);
    for (size_t op = 0; op < ops->row_count; op++) {
        const int64_t step =
            steps[op] == MF_NULL_INT && inferred
                ? selected_step(ctx, inferred, ranks[op], mf_hccl_op_times(hccl, op).start_ns)
                : steps[op];
        const op_place place =
            collector_place(&out, ranks[op], step, groups[op], mf_text(ctx, names[op]));
        collect_op(&out, hccl, op, &place, names[op]);
    }
    collector_finish(&out);
}

static void report_loss(mf_context *ctx, const char *rule, const char *text)
{
    mf_warn(ctx, "%s", text);
    mf_finding finding = mf_finding_create(ctx, rule, MF_LOW);
    mf_finding_subject_int(&finding, "source", (int64_t)ctx->source->index);
    finding.title = text;
    finding.advice = mf_tr(ctx, "Export the profile again.");
    mf_finding_evidence(&finding, "sources", mf_tr(ctx, "The source is %s.", ctx->source->path));
    mf_finding_add(ctx, &finding);
}

/* `database` NULL reads the JSON files. */
static mf_status collect_stored(mf_context *ctx, const mf_ascend_profile *profile,
                                const char *database)
{
    const int64_t rank = mf_ints(ctx, mf_table_get(ctx, "sources"), "rank")[0];
    collector out = collector_create(ctx, profile);
    stored_results results =
        stored_create(&out, rank != MF_NULL_INT ? rank : mf_ascend_number_source(ctx));
    const mf_status status =
        database ? read_stored_database(&results, database)
                 : read_stored_json(&results, profile->communication_json, profile->matrix_json);
    if (status != MF_OK)
        out = collector_create(ctx, profile);
    collector_finish(&out);
    if (status == MF_OK && results.bad_count > 0)
        report_loss(ctx, "data.dropped",
                    mf_tr(ctx, "%s: %zu communication result(s) lack a figure and were dropped.",
                          profile->path, results.bad_count));
    return status;
}

/* Damaged results fail a source only if it has nothing else to give. */
static mf_status collect_any_stored(mf_context *ctx, const mf_ascend_profile *profile)
{
    const char *database = profile->analysis_database;
    const bool has_json = profile->communication_json || (profile->matrix_json && !database);
    if (has_json && collect_stored(ctx, profile, NULL) == MF_OK)
        return MF_OK;
    if (has_json && database) {
        mf_recover(ctx);
        report_loss(ctx, "data.unreadable",
                    mf_tr(ctx, "%s: its communication JSON cannot be read; %s is used instead.",
                          profile->path, database));
    }
    if (database && collect_stored(ctx, profile, database) == MF_OK)
        return MF_OK;
    const bool has_more = profile->step_times_csv || profile->database ||
                          profile->timelines.count + profile->kernel_csvs.count > 0;
    if (!has_more || !mf_equal(mf_option_text(ctx, "stored"), "prefer"))
        return MF_FAILED;
    mf_recover(ctx);
    report_loss(ctx, "data.unreadable",
                mf_tr(ctx,
                      "%s: its communication results cannot be read and are left out; `moeflow "
                      "comm` with --output-dir computes them again, or names the fault.",
                      profile->path));
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    mf_ascend_profile profile;
    /* The input says that it read the source as an Ascend profile. */
    if (!mf_metadata_value(ctx, "ascend.form") || !mf_ascend_open(ctx, ctx->source->path, &profile))
        return mf_skip(ctx, "the input is no Ascend profile");
    mf_hccl *hccl = mf_hccl_open(ctx);
    if (hccl) {
        collect_tasks(ctx, &profile, hccl);
        return MF_OK;
    }
    if (mf_equal(mf_option_text(ctx, "stored"), "never") ||
        !(profile.communication_json || profile.matrix_json || profile.analysis_database))
        return mf_skip(ctx, "the profile has no communication tasks or results");
    if (mf_equal(mf_option_text(ctx, "plane_rule"), "legacy"))
        mf_warn(ctx, "%s has only stored results, on which the plane rule has no effect",
                profile.path);
    return collect_any_stored(ctx, &profile);
}

static const mf_component comm_ops = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "comm-ops",
    .help = "Lists the communication ops, links and packets of an Ascend profile.",
    .options = MF_OPTIONS(
        MF_HCCL_PLANE_RULE_OPTION,
        {"stored", MF_OPTION_TEXT, "prefer",
         "When to take the results in the profile instead of computing them from its tasks.",
         "prefer, fallback, never"}),
    .needs = MF_NEEDS({"sources", "rank"}, {"metadata", NULL, MF_NEED_OPTIONAL},
                      {"hccl_ops", NULL, MF_NEED_OPTIONAL}, {"hccl_tasks", NULL, MF_NEED_OPTIONAL},
                      {"device_steps", NULL, MF_NEED_OPTIONAL}),
    .produces =
        MF_PRODUCES(&source_comm_ops_table, &source_comm_links_table, &source_comm_packets_table,
                    &source_comm_stalls_table, &mf_hccl_request_table, &mf_selection_choices_table,
                    &mf_findings_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &comm_ops)
