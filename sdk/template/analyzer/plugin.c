/* An analyzer turns tables into results and findings. This one has a part in each stage: the first
 * sees the spans of one source and keeps little, the second sees what all sources kept. */
#include <moeflow/sdk.h>

static const mf_table_decl longest = {
    .name = "my_plugin",
    .help = "The longest span of each source.",
    .flags = MF_TABLE_RESULT, /* crosses to the second part, and becomes my_plugin.csv */
    .columns = MF_COLUMNS(MF_STR_COLUMN("name", "The span's name."),
                          MF_US_COLUMN("duration_us", "Its length.")),
};

static mf_status measure(mf_context *ctx)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const int64_t *starts_ns = mf_ints(ctx, spans, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, spans, "end_ns");
    size_t best_row = 0;
    int64_t best_ns = -1;
    for (size_t row = 0; row < spans->row_count; row++) {
        const int64_t duration_ns = mf_length_ns(starts_ns[row], ends_ns[row]);
        if (duration_ns > best_ns) {
            best_row = row;
            best_ns = duration_ns;
        }
    }
    if (best_ns < 0)
        return mf_skip(ctx, "there are no spans");
    MF_APPEND(ctx, mf_table_create(ctx, &longest),
              mf_cell_str(mf_strs(ctx, spans, "name")[best_row]), mf_cell_int(best_ns));
    return MF_OK;
}

static mf_status judge(mf_context *ctx)
{
    const mf_table *kept = mf_table_get(ctx, longest.name);
    if (kept->row_count == 0)
        return mf_skip(ctx, "no source has spans");
    const uint32_t row = mf_table_order(ctx, kept, "-duration_us")[0];
    const char *name = mf_text(ctx, mf_strs(ctx, kept, "name")[row]);
    const int64_t duration_ns = mf_ints(ctx, kept, "duration_us")[row];
    if (duration_ns < mf_option_duration_ns(ctx, "threshold"))
        return MF_OK;

    mf_report_section(ctx, &(mf_section){.order = MF_ORDER_EVIDENCE,
                                         .title = "Longest Spans",
                                         .table = longest.name,
                                         .sort = "-duration_us"});
    mf_finding finding = mf_finding_create(ctx, "my_plugin.long_span", MF_LOW);
    mf_finding_subject_text(&finding, "name", name);
    finding.title = mf_tr(ctx, "%s takes %s in one call", name, mf_duration_text(ctx, duration_ns));
    finding.impact_ns = duration_ns;
    finding.advice = mf_tr(ctx, "Add trace points inside it to see where its time goes.");
    mf_finding_evidence(&finding, longest.name, mf_tr(ctx, "No span of any source is longer."));
    mf_finding_add(ctx, &finding);
    return MF_OK;
}

static const mf_component per_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "my-plugin",
    .help = "Finds the longest span of a source.",
    .needs = MF_NEEDS({"spans", "start_ns,end_ns,name", 0}),
    .produces = MF_PRODUCES(&longest),
    .run = measure,
};

static const mf_component across_sources = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "my-plugin",
    .help = "Reports the longest span of all.",
    .options = MF_OPTIONS({"threshold", MF_OPTION_DURATION, "0us", "Report none below it.", NULL}),
    .needs = MF_NEEDS({"my_plugin", "name,duration_us", 0}),
    .produces = MF_PRODUCES(MF_REPORT_TABLES), /* findings, sections and charts */
    .run = judge,
};

MF_PLUGIN("0.1", &per_source, &across_sources)
