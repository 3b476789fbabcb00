/* A gate for CI that reads the time ledger: it fails the run when anything but compute and
 * transfers takes more than its share of the steps.
 *
 *     moeflow analyze job/ --plugin budget.so --set budget.share=5% */
#include <moeflow/sdk.h>

static mf_status run(mf_context *ctx)
{
    const mf_table *ledger = mf_table_get(ctx, "time_ledger");
    const mf_str *causes = mf_strs(ctx, ledger, "cause");
    const double allowed = mf_option_real(ctx, "share");
    const mf_buckets by_cause = mf_group_by(ctx, ledger, "cause");
    mf_status status = MF_OK;
    for (size_t i = 0; i < by_cause.count; i++) {
        const uint32_t *rows = mf_bucket(&by_cause, i);
        const char *cause = mf_text(ctx, causes[rows[0]]);
        double share = 0;
        for (size_t j = 0; j < mf_bucket_size(&by_cause, i); j++)
            share += mf_reals(ctx, ledger, "share")[rows[j]];
        if (share <= allowed || mf_list_contains("compute,transfer", cause))
            continue;
        mf_finding finding = mf_finding_create(ctx, "budget.exceeded", MF_MEDIUM);
        mf_finding_subject_text(&finding, "cause", cause);
        finding.title = mf_tr(ctx, "%s takes %.0f%% of the time, and may take %.0f%%", cause,
                              100 * share, 100 * allowed);
        finding.advice = mf_tr(ctx, "See what `moeflow what-if --scale cause=%s:0` gains.", cause);
        /* The ledger has its largest rows first. */
        mf_finding_evidence(&finding, ledger->name,
                            mf_tr(ctx, "Its largest part takes %s.",
                                  mf_duration_text(ctx, mf_ints(ctx, ledger, "time_ns")[rows[0]])));
        mf_fail(ctx, "%s", finding.title);
        mf_finding_add(ctx, &finding);
        status = MF_GATE_FAILED;
    }
    return status;
}

static const mf_component analyzer = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "budget",
    .help = "Fails when a cause of lost time passes its share of the ledger.",
    .options = MF_OPTIONS({"share", MF_OPTION_REAL, "10%", "What each cause may take.", NULL}),
    .needs = MF_NEEDS({"time_ledger", "cause,time_ns,share", 0}),
    .produces = MF_PRODUCES(MF_REPORT_TABLES),
    .run = run,
    .brings = "wait-graph",
};

MF_PLUGIN("1.0", &analyzer)
