/* Device time per stage, with the communication that each leaves exposed. */
#include "parts.h"

typedef struct stage {
    mf_str name;
    int64_t count, total_ns, own_ns, union_ns, comm_ns, exposed_ns, peer_wait_ns;
    mf_intervals all, comm; /* of the device in hand */
} stage;

typedef struct stage_list {
    mf_groups names;
    MF_VECTOR(stage) items;
} stage_list;

static void add_device(const view *source, const device *owner, stage_list *stages)
{
    mf_context *ctx = source->ctx;
    const mf_str *roles = mf_strs(ctx, source->tasks, "role");
    for (size_t task = owner->tasks.first; task < owner->tasks.end; task++) {
        const uint32_t index = mf_groups_add(&stages->names, MF_KEY(source->stages[task]));
        if (index >= stages->items.count)
            MF_PUSH(ctx, &stages->items)->name = source->stages[task];
        stage *sum = &stages->items.items[index];
        sum->count++;
        add_ns(&sum->total_ns, duration_ns(source, task));
        add_ns(&sum->own_ns, source->own_ns[task]);
        if (roles[task] != MF_NULL_STR)
            add_ns(&sum->peer_wait_ns, source->own_ns[task]);
        mf_intervals_add(ctx, &sum->all, source->starts[task], source->ends[task]);
        if (communicates(source, task))
            mf_intervals_add(ctx, &sum->comm, source->starts[task], source->ends[task]);
    }
    for (size_t i = 0; i < stages->items.count; i++) {
        stage *sum = &stages->items.items[i];
        const int64_t comm_ns = mf_intervals_length_ns(&sum->comm);
        add_ns(&sum->union_ns, mf_intervals_length_ns(&sum->all));
        add_ns(&sum->comm_ns, comm_ns);
        add_ns(&sum->exposed_ns, comm_ns - mf_intervals_overlap_ns(&sum->comm, &owner->compute));
        mf_intervals_release(ctx, &sum->all);
        mf_intervals_release(ctx, &sum->comm);
    }
}

void write_stages(const view *source, const rank_view *rank)
{
    mf_context *ctx = source->ctx;
    stage_list stages = {.names = mf_groups_create(ctx, 1)};
    for (size_t i = 0; i < rank->device_count; i++)
        add_device(source, &rank->devices[i], &stages);
    for (size_t i = 0; i < stages.items.count; i++) {
        const stage *sum = &stages.items.items[i];
        MF_APPEND(ctx, mf_table_create(ctx, &mf_stage_summary_table), mf_cell_int(rank->number),
                  mf_cell_str(sum->name), mf_cell_int(sum->count), mf_cell_int(sum->total_ns),
                  mf_cell_int(sum->own_ns), mf_cell_real(mf_ratio(sum->own_ns, rank->own_ns)),
                  mf_cell_int(sum->union_ns), mf_cell_int(sum->comm_ns),
                  mf_cell_int(sum->exposed_ns), mf_cell_int(sum->peer_wait_ns));
    }
}
