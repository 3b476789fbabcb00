/* step_trace_time.csv as torch_npu computes it. Fused kernels count as computing there, and a
 * stretch of computing, communication or free time belongs wholly to the step in which it starts.
 */
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/draft/step_tables.h>
#include <moeflow/sdk/timeline/device.h>

enum { COMPUTING, COMMUNICATION, NOT_OVERLAPPED, FREE, LANE_COUNT };

typedef struct step_span {
    int64_t number, mark_start_ns;
    mf_interval range;
    int64_t bubble_ns;
} step_span;

typedef struct device {
    mf_context *ctx;
    const mf_table *tasks;
    size_t first, end;
    mf_groups step_numbers;
    MF_VECTOR(step_span) steps; /* in time order */
    mf_intervals lanes[LANE_COUNT];
    size_t next[LANE_COUNT];
} device;

/* The device's rows of a table of device.h, which follow each other. */
static size_t own_rows(const device *self, const mf_table *table, size_t *end)
{
    mf_context *ctx = self->ctx;
    const int64_t rank = mf_ints(ctx, self->tasks, "rank")[self->first];
    const mf_str id = mf_strs(ctx, self->tasks, "device")[self->first];
    const int64_t *ranks = mf_find_ints(table, "rank");
    const mf_str *ids = mf_find_strs(table, "device");
    const size_t count = ranks && ids ? table->row_count : 0;
    size_t first = 0;
    while (first < count && (ranks[first] != rank || ids[first] != id))
        first++;
    for (*end = first; *end < count && ranks[*end] == rank && ids[*end] == id;)
        ++*end;
    return first;
}

/* A step runs from its first kernel to the end of its last one or of its mark. */
static void open_steps(device *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *steps = mf_table_find(ctx, mf_device_steps_table.name);
    size_t end = 0;
    for (size_t row = own_rows(self, steps, &end); row < end; row++) {
        const int64_t number = mf_ints(ctx, steps, "step")[row];
        if (mf_groups_add(&self->step_numbers, &number) == self->steps.count)
            *MF_PUSH(ctx, &self->steps) =
                (step_span){number,
                            mf_ints(ctx, steps, "mark_start_ns")[row],
                            {INT64_MAX, mf_ints(ctx, steps, "mark_end_ns")[row]}};
    }
    if (self->steps.count > 0)
        return;
    mf_groups_add(&self->step_numbers, MF_KEY(MF_NULL_INT));
    *MF_PUSH(ctx, &self->steps) = (step_span){MF_NULL_INT, MF_NULL_INT, {INT64_MAX, MF_NULL_INT}};
}

static void add_tasks(device *self)
{
    mf_context *ctx = self->ctx;
    const int64_t *starts = mf_ints(ctx, self->tasks, "start_ns");
    const int64_t *ends = mf_ints(ctx, self->tasks, "end_ns");
    const int64_t *steps = mf_ints(ctx, self->tasks, "step");
    const int64_t *traits = mf_ints(ctx, self->tasks, "traits");
    const mf_str *kinds = mf_strs(ctx, self->tasks, "kind");
    const mf_str copy = mf_intern(ctx, mf_task_kind_name(MF_TASK_COPY));
    const mf_str comm = mf_intern(ctx, mf_task_kind_name(MF_TASK_COMM));
    const mf_str p2p = mf_intern(ctx, mf_task_kind_name(MF_TASK_P2P));
    for (size_t task = self->first; task < self->end; task++) {
        if (kinds[task] == copy)
            continue;
        const bool is_operator = kinds[task] == comm || kinds[task] == p2p;
        mf_intervals_add(ctx, &self->lanes[is_operator ? COMMUNICATION : COMPUTING], starts[task],
                         ends[task]);
        const uint32_t place = mf_groups_find(&self->step_numbers, &steps[task]);
        if (place >= self->steps.count)
            continue;
        step_span *step = &self->steps.items[place];
        step->range.start_ns = MF_MIN(step->range.start_ns, starts[task]);
        step->range.end_ns = MF_MAX(step->range.end_ns, ends[task]);
        if (kinds[task] == p2p &&
            (traits[task] & (MF_KERNEL_SENDS | MF_KERNEL_RECEIVES)) == MF_KERNEL_RECEIVES)
            step->bubble_ns = mf_add_ns(step->bubble_ns, mf_length_ns(starts[task], ends[task]));
    }
}

/* Free time lies between the first work and the last, within what the selection keeps. */
static void derive_lanes(device *self)
{
    mf_context *ctx = self->ctx;
    mf_intervals *lanes = self->lanes;
    lanes[NOT_OVERLAPPED] = mf_intervals_subtract(ctx, &lanes[COMMUNICATION], &lanes[COMPUTING]);
    mf_intervals work = {0}, kept = {0};
    mf_intervals_add_all(ctx, &work, &lanes[COMPUTING]);
    mf_intervals_add_all(ctx, &work, &lanes[NOT_OVERLAPPED]);
    mf_intervals_normalize(ctx, &work);
    const mf_table *periods = mf_table_find(ctx, mf_device_periods_table.name);
    size_t end = 0;
    for (size_t row = own_rows(self, periods, &end); row < end && work.count > 0; row++)
        mf_intervals_add(
            ctx, &kept, MF_MAX(mf_ints(ctx, periods, "start_ns")[row], work.items->start_ns),
            MF_MIN(mf_ints(ctx, periods, "end_ns")[row], work.items[work.count - 1].end_ns));
    lanes[FREE] = mf_intervals_subtract(ctx, &kept, &work);
    mf_intervals_release(ctx, &work);
}

/* Adds up the stretches of a lane that start in `range`, and widens `extent` to hold them. */
static int64_t take_lane_ns(device *self, size_t lane, mf_interval range, mf_interval *extent)
{
    const mf_intervals *set = &self->lanes[lane];
    int64_t sum_ns = 0;
    size_t *next = &self->next[lane];
    for (; *next < set->count && set->items[*next].start_ns < range.end_ns; ++*next) {
        const mf_interval stretch = set->items[*next];
        if (stretch.start_ns < range.start_ns)
            continue;
        sum_ns = mf_add_ns(sum_ns, mf_length_ns(stretch.start_ns, stretch.end_ns));
        extent->start_ns = MF_MIN(extent->start_ns, stretch.start_ns);
        extent->end_ns = MF_MAX(extent->end_ns, stretch.end_ns);
    }
    return sum_ns;
}

static mf_step_row take_step(device *self, const step_span *step)
{
    mf_interval extent = {INT64_MAX, -INT64_MAX};
    int64_t sums_ns[LANE_COUNT];
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        sums_ns[lane] = take_lane_ns(self, lane, step->range, &extent);
    const int64_t length_ns = MF_MAX(mf_length_ns(extent.start_ns, extent.end_ns), 0);
    return (mf_step_row){
        .device = MF_NULL_INT,
        .step = step->number,
        .times_ns = {
            [MF_STEP_COMPUTING] = sums_ns[COMPUTING],
            [MF_STEP_NOT_OVERLAPPED] = sums_ns[NOT_OVERLAPPED],
            [MF_STEP_OVERLAPPED] = sums_ns[COMMUNICATION] - sums_ns[NOT_OVERLAPPED],
            [MF_STEP_COMMUNICATION] = sums_ns[COMMUNICATION],
            [MF_STEP_FREE] = sums_ns[FREE],
            [MF_STEP_STAGE] = length_ns - step->bubble_ns,
            [MF_STEP_BUBBLE] = step->bubble_ns,
            [MF_STEP_EXCLUDING_RECEIVE] = MF_MAX(sums_ns[NOT_OVERLAPPED] - step->bubble_ns, 0),
            [MF_STEP_PREPARING] = step->mark_start_ns == MF_NULL_INT
                                      ? MF_NULL_INT
                                      : mf_length_ns(step->mark_start_ns, step->range.start_ns)}};
}

mf_step_rows mf_step_times_measure(mf_context *ctx, size_t first, size_t end)
{
    mf_step_rows rows = {0};
    if (first >= end)
        return rows;
    device self = {ctx, mf_table_get(ctx, mf_device_tasks_table.name), first, end,
                   mf_groups_create(ctx, 1)};
    open_steps(&self);
    add_tasks(&self);
    derive_lanes(&self);
    for (size_t i = 0; i < self.steps.count; i++) {
        if (self.steps.items[i].range.start_ns != INT64_MAX)
            *MF_PUSH(ctx, &rows) = take_step(&self, &self.steps.items[i]);
    }
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        mf_intervals_release(ctx, &self.lanes[lane]);
    mf_groups_release(&self.step_numbers);
    mf_free(ctx, self.steps.items);
    return rows;
}
