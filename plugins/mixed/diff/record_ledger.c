/* The ledger of a run: a mean step, split over the causes on its critical path. */
#include "records.h"

#include <math.h>

#define LEDGER_TABLE "time_ledger"

static void record_groups(const run_record *run, const mf_table *ledger, part kind, double scale)
{
    mf_context *ctx = run->from->ctx;
    const mf_buckets groups =
        mf_group_by(ctx, ledger, kind == PART_CAUSE ? "cause" : "cause,detail");
    for (size_t i = 0; i < groups.count; i++) {
        const uint32_t first = mf_bucket(&groups, i)[0];
        const double share_ns = scale * (double)group_sum(ctx, ledger, "time_ns", &groups, i);
        const int64_t time_ns = llround(MF_MIN(share_ns, 1e18));
        part_record record = {MF_NULL_STR,
                              kind,
                              LEDGER_TABLE,
                              "path_us",
                              .key = mf_strs(ctx, ledger, "cause")[first],
                              .name = mf_strs(ctx, ledger, "meaning")[first],
                              time_ns,
                              time_ns};
        if (kind == PART_CAUSE_DETAIL) {
            record.name = mf_strs(ctx, ledger, "detail")[first];
            if (record.name == MF_NULL_STR)
                continue;
            record.key =
                mf_intern(ctx, mf_format(ctx, "%s" DETAIL_SEPARATOR "%s", mf_text(ctx, record.key),
                                         mf_text(ctx, record.name)));
        }
        record_part(run, &record);
    }
}

/* The ledger covers all steps once, so its shares are those of a mean step. */
void record_ledger(run_record *run, int64_t unit_ns)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *ledger =
        results_table(run->from, LEDGER_TABLE, "time_ns", "cause,detail,meaning");
    int64_t whole_ns = 0;
    for (size_t row = 0; ledger && row < ledger->row_count; row++)
        whole_ns = mf_add_ns(whole_ns, MF_MAX(mf_ints(ctx, ledger, "time_ns")[row], 0));
    run->has_ledger = whole_ns > 0;
    if (!run->has_ledger)
        return;
    record_groups(run, ledger, PART_CAUSE, mf_ratio(unit_ns, whole_ns));
    record_groups(run, ledger, PART_CAUSE_DETAIL, mf_ratio(unit_ns, whole_ns));
}
