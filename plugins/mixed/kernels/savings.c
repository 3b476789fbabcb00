#include "savings.h"

#include <math.h>
#include <moeflow/sdk/draft/ledger.h>

/* A saving below this share of the kernel time is not worth anybody's work. */
#define LEAST_SHARE 0.01

#define HIDDEN(name, type, help)                                                                   \
    {                                                                                              \
        (name), (type), 0, MF_COLUMN_HIDDEN, "", (help)                                            \
    }

const mf_table_decl savings_table = {
    "kernel_savings",
    "Chains of kernels that could be fused, and kernels far slower than their like.",
    MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_STR_COLUMN("cause", "unfused_chain or slow_kernel."),
        MF_STR_COLUMN("detail", "The chain or the kernel."),
        MF_INT_COLUMN("runs", "", "How often it runs."),
        MF_US_COLUMN("time_us", "The time of all runs."),
        MF_US_COLUMN("saving_us", "The kernel time that the change is expected to save."),
        MF_STR_COLUMN("kernels", "The operations of a chain, or the slow kernel's function."),
        MF_STR_COLUMN("module", "The module that launches it."),
        MF_INT_COLUMN("bytes", "byte", "The traffic of one run."),
        MF_INT_COLUMN("fused_bytes", "byte", "The traffic of one run of the fused chain."),
        MF_STR_COLUMN("like", "The kernel that a slow kernel is compared with."),
        HIDDEN("launch_count", MF_INT, "The launches of one run"),
        HIDDEN("run_ns", MF_INT, "The time of one run"),
        HIDDEN("fused", MF_STR, "Known fused forms"),
        HIDDEN("like_share", MF_REAL, "Its work over that of its like"),
        HIDDEN("like_ns", MF_INT, "The time of its like"),
        HIDDEN("like_bytes", MF_REAL, "The traffic of its like"))};

const mf_table_decl stage_times_table = {
    "kernels:stage_times", "The time of the compute kernels by stage and function.",
    MF_TABLE_CROSSES,
    MF_COLUMNS(MF_STR_COLUMN("stage", "The stage."),
               MF_STR_COLUMN("op", "The function or operator."),
               MF_NS_COLUMN("time_ns", "Its time."))};

const mf_table_decl totals_table = {
    "kernels:totals", "The times of each source, summed over its devices.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("devices", "", "Its devices."),
               MF_NS_COLUMN("wall_ns",
                            "From the first kernel to the last; without a timeline, their sum."),
               MF_NS_COLUMN("kernel_ns", "The time of all kernels."),
               MF_NS_COLUMN("compute_ns", "The time of the compute kernels."),
               MF_NS_COLUMN("unrated_ns", "The time of those without a bound."))};

uint32_t saving_named(review *self, const char *cause_id, mf_str detail)
{
    const uint32_t index =
        mf_groups_add(&self->keys, MF_KEY(mf_intern(self->ctx, cause_id), detail));
    if (index == self->savings.count)
        *MF_PUSH(self->ctx, &self->savings) = (saving){cause_id, detail};
    return index;
}

void book_run(review *self, uint32_t index, const uint32_t *rows, size_t count, int64_t saved_ns)
{
    int64_t run_ns = 0;
    for (size_t i = 0; i < count; i++)
        run_ns = mf_add_ns(run_ns, self->durations_ns[rows[i]]);
    saving *booked = &self->savings.items[index];
    booked->run_count++;
    booked->time_ns = mf_add_ns(booked->time_ns, run_ns);
    booked->saved_ns = mf_add_ns(booked->saved_ns, saved_ns);
    for (size_t i = 0; saved_ns > 0 && i < count; i++) {
        const uint32_t task = task_of_launch(self, rows[i]);
        if (task != NO_TASK)
            *MF_PUSH(self->ctx, &self->tasks) = (task_saving){
                task, index,
                scaled_int(mf_ratio(saved_ns, run_ns), (double)self->durations_ns[rows[i]])};
    }
}

static void add_totals(const review *self, int64_t kernel_ns, int64_t compute_ns,
                       int64_t unrated_ns)
{
    mf_context *ctx = self->ctx;
    const mf_table *periods = self->all->tasks ? mf_table_find(ctx, "device_periods") : NULL;
    int64_t wall_ns = 0;
    for (size_t row = 0; periods && row < periods->row_count; row++)
        wall_ns = mf_add_ns(wall_ns, mf_length_ns(mf_ints(ctx, periods, "start_ns")[row],
                                                  mf_ints(ctx, periods, "end_ns")[row]));
    MF_APPEND(ctx, mf_table_create(ctx, &totals_table),
              mf_cell_count(wall_ns > 0 ? mf_group_by(ctx, periods, "rank,device").count : 1),
              mf_cell_int(wall_ns > 0 ? wall_ns : kernel_ns), mf_cell_int(kernel_ns),
              mf_cell_int(compute_ns), mf_cell_int(MF_MIN(unrated_ns, compute_ns)));
}

/* Returns the time of the compute kernels. */
static int64_t add_stage_times(const review *self, int64_t unrated_ns, bool *has_stage)
{
    mf_context *ctx = self->ctx;
    const mf_str *task_ops = mf_find_strs(self->all->tasks, "op");
    const mf_str other = mf_intern(ctx, MF_STAGE_NAME_OTHER),
                 transfer = mf_intern(ctx, MF_CORE_TRANSFER);
    mf_groups keys = mf_groups_create(ctx, 1);
    MF_VECTOR(int64_t) times_ns = {0};
    int64_t kernel_ns = 0, compute_ns = 0;
    for (size_t row = 0; row < self->all->launches.count; row++) {
        const launch_kind *kind = kind_of_launch(self->index, row);
        const int64_t duration_ns = MF_MAX(self->durations_ns[row], 0);
        kernel_ns = mf_add_ns(kernel_ns, kind->is_twin ? 0 : duration_ns);
        if (kind->rated.cost.is_communication ||
            mf_launch_text_at(&self->all->launches, MF_LAUNCH_CORE, row) == transfer)
            continue;
        const uint32_t task = task_of_launch(self, row);
        const uint32_t index =
            mf_groups_add(&keys, MF_KEY((int64_t)stage_of_launch(self, row) << 32 |
                                        (task == NO_TASK ? kind->op : task_ops[task])));
        while (times_ns.count <= index)
            (void)MF_PUSH(ctx, &times_ns);
        times_ns.items[index] = mf_add_ns(times_ns.items[index], duration_ns);
        compute_ns = mf_add_ns(compute_ns, duration_ns);
    }
    for (size_t i = 0; i < times_ns.count; i++) {
        const int64_t key = *mf_groups_key(&keys, i);
        *has_stage |= (mf_str)(key >> 32) != other;
        MF_APPEND(ctx, mf_table_create(ctx, &stage_times_table), mf_cell_str((mf_str)(key >> 32)),
                  mf_cell_str((mf_str)key), mf_cell_int(times_ns.items[i]));
    }
    add_totals(self, kernel_ns, compute_ns, unrated_ns);
    return compute_ns;
}

static void publish_task_savings(const review *self, int64_t least_ns)
{
    mf_context *ctx = self->ctx;
    if (self->tasks.count == 0)
        return;
    const int64_t *starts = mf_ints(ctx, self->all->tasks, "start_ns"),
                  *ends = mf_ints(ctx, self->all->tasks, "end_ns");
    mf_table *table = mf_table_create(ctx, &mf_task_savings_table);
    for (const task_saving *at = self->tasks.items; at < self->tasks.items + self->tasks.count;
         at++) {
        const saving *booked = &self->savings.items[at->saving];
        if (booked->saved_ns >= least_ns)
            MF_APPEND(
                ctx, table, mf_cell_int(at->task), mf_cell_text(booked->cause),
                mf_cell_str(booked->detail),
                mf_cell_int(MF_MIN(at->saved_ns, mf_length_ns(starts[at->task], ends[at->task]))));
    }
    mf_table_sort(ctx, table, "task");
}

/* Returns whether any is worth it. */
static bool publish_savings(const review *self, int64_t least_ns)
{
    mf_context *ctx = self->ctx;
    mf_table *table = NULL;
    for (size_t i = 0; i < self->savings.count; i++) {
        const saving *booked = &self->savings.items[i];
        const saving_example *one = &booked->example;
        if (booked->saved_ns < least_ns)
            continue;
        table = mf_table_create(ctx, &savings_table);
        MF_APPEND(ctx, table, mf_cell_text(booked->cause), mf_cell_str(booked->detail),
                  mf_cell_int(booked->run_count), mf_cell_int(booked->time_ns),
                  mf_cell_int(booked->saved_ns), mf_cell_str(one->kernels),
                  mf_cell_str(one->module), mf_cell_int(scaled_int(one->bytes, 1)),
                  mf_cell_int(scaled_int(one->bytes_after, 1)), mf_cell_str(one->like),
                  mf_cell_int(one->launch_count), mf_cell_int(one->run_ns),
                  mf_cell_text(one->fused), mf_cell_real(one->like_share),
                  mf_cell_int(one->like_ns), mf_cell_real(one->like_bytes));
    }
    if (!table)
        return false;
    mf_table_sort(ctx, table, "-saving_us");
    publish_task_savings(self, least_ns);
    return true;
}

bool review_launches(const kind_index *index, const gathered *all, int64_t unrated_ns)
{
    mf_context *ctx = index->ctx;
    review self = {ctx,
                   index,
                   all,
                   all->launches.duration_ns,
                   mf_find_strs(all->tasks, "stage"),
                   mf_groups_create(ctx, 2)};
    bool has_stage = false;
    const int64_t compute_ns = add_stage_times(&self, unrated_ns, &has_stage);
    /* The other tools record chosen kernels, and one at a time. */
    if (all->launches.capture.tool & (MF_TOOL_TRACE | MF_TOOL_MSPROF)) {
        find_chains(&self);
        find_slow_kernels(&self);
    }
    return publish_savings(&self, MF_MAX(scaled_int((double)compute_ns, LEAST_SHARE), 1)) ||
           has_stage;
}
