/* A diagnosis: finds work that is steady as a rule, but now and then takes many times as long, as
 * it does on a garbage collection, a recompilation or a retransmission. */
#include <moeflow/sdk.h>

#define MIN_CALLS 8

static const mf_table_decl spikes = {
    .name = "spikes",
    .help = "The names of which a few calls take far longer than the rest.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("name", "The spans' name."),
                          MF_INT_COLUMN("spikes", "", "Its calls that are far above the median."),
                          MF_US_COLUMN("median_us", "The length of a usual call."),
                          MF_US_COLUMN("excess_us", "What the spikes take beyond that.")),
};

static void report(mf_context *ctx, const char *name, size_t count, int64_t median_ns,
                   int64_t excess_ns)
{
    MF_APPEND(ctx, mf_table_create(ctx, &spikes), mf_cell_text(name), mf_cell_count(count),
              mf_cell_int(median_ns), mf_cell_int(excess_ns));
    mf_finding finding = mf_finding_create(ctx, "spikes.slow_calls", MF_MEDIUM);
    mf_finding_subject_text(&finding, "name", name);
    mf_finding_subject_int(&finding, "source", (int64_t)ctx->source->index);
    finding.confidence = MF_MEDIUM; /* the slow calls may have had more to do */
    finding.impact_ns = excess_ns;
    finding.title = mf_tr(ctx, "%zu call(s) of %s take far longer than the rest", count, name);
    finding.advice = mf_tr(ctx, "Compare their input sizes, and see what else runs at that time.");
    mf_finding_evidence(&finding, spikes.name,
                        mf_tr(ctx, "A usual call takes %s.", mf_duration_text(ctx, median_ns)));
    mf_finding_add(ctx, &finding);
}

static void judge_name(mf_context *ctx, const char *name, const int64_t *lengths_ns, size_t count)
{
    const int64_t median_ns = mf_median(ctx, lengths_ns, count);
    const double limit_ns = mf_option_real(ctx, "factor") * (double)median_ns;
    size_t spike_count = 0;
    int64_t excess_ns = 0;
    for (size_t i = 0; i < count; i++) {
        if ((double)lengths_ns[i] > limit_ns) {
            spike_count++;
            excess_ns = mf_add_ns(excess_ns, lengths_ns[i] - median_ns);
        }
    }
    if (spike_count * MIN_CALLS <= count && excess_ns > mf_option_duration_ns(ctx, "min_excess"))
        report(ctx, name, spike_count, median_ns, excess_ns);
}

static mf_status run(mf_context *ctx)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const int64_t *starts_ns = mf_ints(ctx, spans, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, spans, "end_ns");
    const mf_str *names = mf_strs(ctx, spans, "name");
    const mf_buckets by_name = mf_group_by(ctx, spans, "name");
    int64_t *lengths_ns = MF_NEW(ctx, int64_t, spans->row_count);
    mf_table_create(ctx, &spikes); /* so that a healthy run has the file too */
    for (size_t group = 0; group < by_name.count; group++) {
        const uint32_t *rows = mf_bucket(&by_name, group);
        const size_t count = mf_bucket_size(&by_name, group);
        for (size_t i = 0; i < count; i++)
            lengths_ns[i] = mf_length_ns(starts_ns[rows[i]], ends_ns[rows[i]]);
        if (count >= MIN_CALLS)
            judge_name(ctx, mf_text(ctx, names[rows[0]]), lengths_ns, count);
    }
    return MF_OK;
}

static const mf_component analyzer = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "spikes",
    .help = "Finds calls that take many times as long as others of their name.",
    .options = MF_OPTIONS({"factor", MF_OPTION_REAL, "5", "Times the median make a spike.", NULL},
                          {"min_excess", MF_OPTION_DURATION, "1ms", "Report only more.", NULL}),
    .needs = MF_NEEDS({"spans", "start_ns,end_ns,name", 0}),
    .produces = MF_PRODUCES(&spikes, &mf_findings_table),
    .run = run,
};

MF_PLUGIN("1.0", &analyzer)
