#include <moeflow/sdk/draft/gains.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>

mf_gain mf_find_gain(mf_context *ctx, const char *cause, const char *detail)
{
    const mf_table *gains = mf_table_find(ctx, mf_cause_gains_table.name);
    mf_gain best = {.is_replayed = gains != NULL};
    for (size_t row = 0; gains && row < gains->row_count; row++) {
        if (!mf_equal(mf_text(ctx, mf_strs(ctx, gains, "cause")[row]), cause) ||
            (detail && !mf_equal(mf_text(ctx, mf_strs(ctx, gains, "detail")[row]), detail)))
            continue;
        const int64_t before_ns = mf_ints(ctx, gains, "before_ns")[row];
        const int64_t gone_ns = mf_ints(ctx, gains, "gone_ns")[row];
        const int64_t gain_ns =
            gone_ns == MF_NULL_INT ? 0 : MF_MAX(mf_length_ns(gone_ns, before_ns), 0);
        if (!best.is_found || gain_ns > best.gain_ns)
            best = (mf_gain){true, true, gain_ns, before_ns,
                             MF_MAX(mf_ints(ctx, gains, "steps")[row], 0)};
    }
    return best;
}
