/* Compares the inputs labelled `before` with those labelled `after`. */
#include "comparison.h"

#include <math.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define NAME "diff"
#define NO_SIDES "the input is labelled neither before nor after"
#define HELP "Finds what changed between the runs labelled before and those labelled after."

/* Thousandths of a per cent, so that a growth of exactly the limit passes. */
#define LIMIT_PARTS 100000

/* "5%", or the fraction "0.05". A bare "5" could be either, and is refused. */
static mf_status read_limit(mf_context *ctx, int64_t *limit)
{
    const char *text = mf_option_text(ctx, "fail_above");
    *limit = MF_NULL_INT;
    if (!text)
        return MF_OK;
    const bool is_percent = mf_ends_with(text, "%");
    if (mf_parse_decimal(text, strlen(text) - is_percent, is_percent ? 3 : 5, limit) &&
        *limit >= 0 && (is_percent || *limit < LIMIT_PARTS))
        return MF_OK;
    mf_hint(ctx, "write a percentage, such as 5%%");
    return mf_bad_config(ctx, mf_option_node(ctx, "fail_above"), "\"%s\" is not a limit on growth",
                         text);
}

static mf_status prepare(mf_context *ctx)
{
    MF_TRY(read_limit(ctx, &(int64_t){0}));
    return results_check_flags(ctx);
}

static mf_status apply_limit(const comparison *self)
{
    mf_context *ctx = self->ctx;
    int64_t limit = 0;
    MF_TRY(read_limit(ctx, &limit));
    const measure *headline = &self->measures.items[0];
    if (limit == MF_NULL_INT)
        return MF_OK;
    if (!self->has_common_workload || self->per == UNIT_SECOND) {
        mf_warn(ctx, "--fail-above was not checked: %s",
                self->has_common_workload ? "a scheduler trace has no wall or step time"
                                          : "no workload is in every run");
        return MF_OK;
    }
    if ((double)headline->delta * LIMIT_PARTS <= (double)limit * (double)headline->sides[BEFORE])
        return MF_OK;
    mf_fail(ctx, "%s grew by %.2f%%, more than the %s of --fail-above%s",
            self->per == UNIT_STEP   ? "step time"
            : has_samples(self->per) ? "wall time"
                                     : "the time per launch",
            100 * mf_ratio(headline->delta, headline->sides[BEFORE]),
            mf_option_text(ctx, "fail_above"),
            headline->verdict == NOISE ? "; that is within the noise, so measure more runs" : "");
    return MF_GATE_FAILED;
}

static bool is_on_a_side(const mf_source *source)
{
    return mf_equal(source->label, "before") || mf_equal(source->label, "after");
}

static mf_status record(mf_context *ctx)
{
    return is_on_a_side(ctx->source) ? record_source(ctx) : mf_skip(ctx, NO_SIDES);
}

static mf_status compare(mf_context *ctx)
{
    bool has_sides = false;
    for (size_t i = 0; i < ctx->source_count; i++)
        has_sides |= is_on_a_side(ctx->sources[i]);
    if (!has_sides)
        return mf_skip(ctx, NO_SIDES);
    comparison self;
    MF_TRY(match_sides(ctx, &self));
    MF_TRY(measure_sides(&self));
    publish_measures(&self);
    report_setup(&self);
    judge_change(&self);
    compare_findings(&self);
    describe_comparison(&self);
    chart_comparison(&self);
    return apply_limit(&self);
}

static int probe(mf_context *ctx, const char *path)
{
    (void)path;
    return mf_option_bool(ctx, "claim") ? MF_PROBE_IF_NAMED - 1 : MF_PROBE_NO;
}

static mf_status describe_path(mf_context *ctx)
{
    const mf_source_summary summary = mf_source_summary_create();
    mf_describe_source(ctx, &summary);
    return MF_OK;
}

static const mf_component runs_input = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "runs",
    .help = "Takes a file or a folder whole, for diff to analyze.",
    .options = MF_OPTIONS({"claim", MF_OPTION_BOOL, "false",
                           "Take every named path that no other input claims.", NULL}),
    .produces = MF_PRODUCES(&mf_sources_table),
    .probe = probe,
    .run = describe_path,
};

static const mf_option OPTIONS[] = {{"fail_above", MF_OPTION_TEXT, NULL,
                                     "Exit with 4 when the time grew by more, such as 5%.", NULL},
                                    {"flags", MF_OPTION_YAML, NULL,
                                     "Flags of analyze for each run, as a map without dashes.",
                                     NULL},
                                    {0}};

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = HELP,
    .options = OPTIONS,
    .produces = MF_PRODUCES(&runs_table, &units_table, &parts_table, &run_findings_table,
                            &mf_findings_table),
    .prepare = prepare,
    .run = record,
};

static const mf_component overall = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = NAME,
    .help = HELP,
    .options = OPTIONS,
    .needs =
        MF_NEEDS({RUNS_TABLE, NULL, MF_NEED_OPTIONAL}, {UNITS_TABLE, NULL, MF_NEED_OPTIONAL},
                 {PARTS_TABLE, NULL, MF_NEED_OPTIONAL}, {FINDINGS_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&diff_table, &diff_runs_table, &diff_findings_table, &diff_chart_table,
                            &diff_sides_table, MF_REPORT_TABLES),
    .run = compare,
};

MF_PLUGIN(MOEFLOW_VERSION, &runs_input, &per_source, &overall, &table_stream)
