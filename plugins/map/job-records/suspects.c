/* The kernels that may be exchanges although no name says so. The analyzer `job` decides. */
#include "capture.h"

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/timeline/device.h>

#define MAX_KERNELS 4
#define MAX_CALLS 16384 /* of one device; each is kept in the cross stage */
#define MIN_CALLS 8
#define MIN_TIME_SHARE 0.005

typedef struct kernel_sum {
    int64_t less_time_ns; /* negative, so that the longest sort first */
    size_t count;
    bool is_chosen;
} kernel_sum;

void add_suspects(mf_context *ctx, row_range rows, activity *work)
{
    const mf_table *tasks = mf_table_get(ctx, mf_device_tasks_table.name);
    const int64_t *starts = mf_ints(ctx, tasks, "start_ns"), *ends = mf_ints(ctx, tasks, "end_ns");
    const int64_t *steps = mf_ints(ctx, tasks, "step"), *traits = mf_ints(ctx, tasks, "traits");
    const mf_str *ops = mf_strs(ctx, tasks, "op");
    const mf_str *kinds = mf_strs(ctx, tasks, "kind");
    const mf_str compute = mf_intern(ctx, mf_task_kind_name(MF_TASK_COMPUTE));
    mf_groups kernels = mf_groups_create(ctx, 1);
    MF_VECTOR(kernel_sum) sums = {0};
    MF_VECTOR(uint32_t) unknown = {0};
    for (size_t row = rows.first; row < rows.end; row++) {
        if (kinds[row] != compute || traits[row] & MF_KERNEL_KNOWN)
            continue;
        const uint32_t place = mf_groups_add(&kernels, MF_KEY(ops[row]));
        kernel_sum *sum = place < sums.count ? &sums.items[place] : MF_PUSH(ctx, &sums);
        sum->less_time_ns = mf_add_ns(sum->less_time_ns, mf_length_ns(ends[row], starts[row]));
        sum->count++;
        *MF_PUSH(ctx, &unknown) = (uint32_t)row;
    }
    int64_t *keys = MF_NEW(ctx, int64_t, sums.count);
    for (size_t i = 0; i < sums.count; i++)
        keys[i] = sums.items[i].less_time_ns;
    uint32_t *order = mf_row_numbers(ctx, sums.count);
    mf_sort_rows_by_key(ctx, order, sums.count, keys);
    const int64_t busy_ns = mf_intervals_length_ns(&work->busy);
    for (size_t i = 0, chosen_count = 0, room = MAX_CALLS; i < sums.count; i++) {
        kernel_sum *sum = &sums.items[order[i]];
        sum->is_chosen = chosen_count < MAX_KERNELS && sum->count >= MIN_CALLS &&
                         sum->count <= room &&
                         -mf_ratio(sum->less_time_ns, busy_ns) >= MIN_TIME_SHARE;
        chosen_count += sum->is_chosen;
        room -= sum->is_chosen ? sum->count : 0;
    }
    for (size_t i = 0; i < unknown.count; i++) {
        const uint32_t row = unknown.items[i];
        if (sums.items[mf_groups_find(&kernels, MF_KEY(ops[row]))].is_chosen)
            *MF_PUSH(ctx, &work->calls) = (call){.start_ns = starts[row],
                                                 .end_ns = ends[row],
                                                 .step = steps[row],
                                                 .name = ops[row],
                                                 .flags = MF_EXCHANGE_FUSED | MF_EXCHANGE_INFERRED,
                                                 .task = row,
                                                 .bytes = MF_NULL_INT,
                                                 .issue_ns = starts[row]};
    }
    mf_free(ctx, unknown.items);
    mf_groups_release(&kernels);
}
