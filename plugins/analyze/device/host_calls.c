/* Where the host's time goes, by operator and runtime call. */
#include "parts.h"

#include <moeflow/sdk/draft/roles.h>

typedef struct call_sum {
    mf_str name;
    mf_span_role role;
    int64_t count, total_ns, self_ns;
} call_sum;

typedef struct open_call {
    int64_t end_ns;
    uint32_t sum;
} open_call;

typedef MF_VECTOR(call_sum) call_sums;

static call_sums add_up_calls(mf_context *ctx, const mf_table *spans)
{
    const mf_roles roles = mf_roles_read(ctx);
    const mf_str *names = mf_strs(ctx, spans, "name"), *cats = mf_strs(ctx, spans, "cat");
    const int64_t *starts = mf_ints(ctx, spans, "start_ns"), *ends = mf_ints(ctx, spans, "end_ns");
    const int64_t *tracks = mf_ints(ctx, spans, "track");
    const int64_t *selected = mf_find_ints(spans, "selected");
    mf_groups seen = mf_groups_create(ctx, 1);
    call_sums sums = {0};
    MF_VECTOR(open_call) open = {0};
    for (size_t span = 0; span < spans->row_count; span++) {
        if (span > 0 && tracks[span] != tracks[span - 1])
            open.count = 0;
        const mf_span_role role = mf_role_of_cat(&roles, cats[span]);
        if ((role != MF_SPAN_OPERATOR && role != MF_SPAN_CALL) || (selected && !selected[span]))
            continue;
        const uint32_t sum = mf_groups_add(&seen, MF_KEY(names[span]));
        if (sum >= sums.count)
            *MF_PUSH(ctx, &sums) = (call_sum){names[span], role};
        while (open.count > 0 && open.items[open.count - 1].end_ns <= starts[span])
            open.count--;
        int64_t end_ns = ends[span];
        if (open.count > 0) {
            const open_call outer = open.items[open.count - 1];
            end_ns = MF_MIN(end_ns, outer.end_ns);
            add_ns(&sums.items[outer.sum].self_ns, -mf_length_ns(starts[span], end_ns));
        }
        sums.items[sum].count++;
        add_ns(&sums.items[sum].total_ns, mf_length_ns(starts[span], ends[span]));
        add_ns(&sums.items[sum].self_ns, mf_length_ns(starts[span], end_ns));
        *MF_PUSH(ctx, &open) = (open_call){end_ns, sum};
    }
    mf_groups_release(&seen);
    return sums;
}

/* One process drives all the devices of a source, so its calls go under the first rank. */
void write_host_calls(const view *source)
{
    mf_context *ctx = source->ctx;
    const call_sums sums = add_up_calls(ctx, source->spans);
    mf_table *table = NULL;
    for (size_t i = 0; i < sums.count; i++) {
        const call_sum *sum = &sums.items[i];
        /* Ascend files the step marks under the operators. */
        if (mf_parse_step_mark(mf_text(ctx, sum->name), &(int64_t){0}))
            continue;
        table = mf_table_create(ctx, &mf_host_calls_table);
        MF_APPEND(ctx, table, mf_cell_int(source->ranks.items[0].number), mf_cell_str(sum->name),
                  mf_cell_text(sum->role == MF_SPAN_OPERATOR ? "operator" : "runtime"),
                  mf_cell_int(sum->count), mf_cell_int(sum->total_ns), mf_cell_int(sum->self_ns));
    }
    if (table)
        mf_table_sort(ctx, table, "-self_us,name");
}
