/* Applies the run's selection, and fills the tables of tasks, steps and periods. */
#include "work.h"

#include <moeflow/sdk/timeline/selection.h>

const mf_table_decl stage_phases_table = {
    .name = "spans",
    .help = "For a profile with `phases_from: device-tasks`, stages take the place of phases.",
    .flags = MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(MF_STR_COLUMN("phase", "The stage of a device task; else null."),
                          MF_STR_COLUMN("category", "compute, communication or copy."),
                          MF_STR_COLUMN("core_group", "device, for a device task."),
                          MF_STR_COLUMN("normalized_name", "The op of a device task.")),
};

static bool keeps_step(const mf_selection *selection, const device *self, uint32_t index)
{
    const step *asked = index == NO_STEP ? NULL : &self->steps.items[index];
    return mf_selects_step(selection, asked ? asked->number : MF_NULL_INT) &&
           mf_selects_mode(selection, asked ? asked->load.mode : NULL);
}

/* Returns how many tasks each step keeps. */
static size_t *select_tasks(mf_context *ctx, const mf_selection *selection, mf_interval window,
                            const device *self)
{
    size_t *kept_counts = MF_NEW(ctx, size_t, self->steps.count);
    if (!mf_selects_rank(selection, self->rank))
        return kept_counts;
    const bool keeps_all = !mf_selection_narrows(selection);
    for (task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        at->is_kept =
            keeps_all || (at->start_ns >= window.start_ns && at->start_ns < window.end_ns &&
                          keeps_step(selection, self, at->step));
        if (at->is_kept && at->step != NO_STEP)
            kept_counts[at->step]++;
    }
    return kept_counts;
}

static void add_steps(mf_context *ctx, const device *self, const size_t *kept_counts,
                      mf_interval window)
{
    mf_table *table = mf_table_create(ctx, &mf_device_steps_table);
    for (size_t i = 0; i < self->steps.count; i++) {
        const step *at = &self->steps.items[i];
        if (kept_counts[i] == 0)
            continue;
        const int64_t start_ns = MF_MAX(at->window.start_ns, window.start_ns);
        MF_APPEND(ctx, table, mf_cell_int(self->rank), mf_cell_str(self->id),
                  mf_cell_int(at->number), mf_cell_text(self->step_origin),
                  mf_cell_text(at->load.mode), mf_cell_int(at->load.batch),
                  mf_cell_int(at->load.tokens), mf_cell_int(start_ns),
                  mf_cell_int(MF_MAX(start_ns, MF_MIN(at->window.end_ns, window.end_ns))),
                  mf_cell_int(at->mark.start_ns), mf_cell_int(at->mark.end_ns));
    }
}

/* A period ends where a task is left out. */
static void add_periods(mf_context *ctx, const device *self)
{
    mf_intervals periods = {0};
    int64_t start_ns = MF_NULL_INT;
    for (const task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        if (!at->is_kept) {
            start_ns = MF_NULL_INT;
            continue;
        }
        start_ns = start_ns == MF_NULL_INT ? at->start_ns : start_ns;
        mf_intervals_add(ctx, &periods, start_ns, at->end_ns);
    }
    mf_table *table = mf_table_create(ctx, &mf_device_periods_table);
    for (size_t i = 0; i < periods.count; i++)
        MF_APPEND(ctx, table, mf_cell_int(self->rank), mf_cell_str(self->id),
                  mf_cell_int(periods.items[i].start_ns), mf_cell_int(periods.items[i].end_ns));
    mf_intervals_release(ctx, &periods);
}

/* In the order of `mf_device_tasks_table`. */
enum task_column {
    RANK,
    DEVICE,
    SPAN,
    STREAM,
    START,
    END,
    NAME,
    OP,
    KIND,
    STAGE,
    STEP,
    LAYER,
    LAUNCH_SPAN,
    OP_SPAN,
    RANGE,
    GROUP,
    GROUP_RANKS,
    ROLE,
    TRAITS
};

typedef struct task_writer {
    const timeline *line;
    const mf_column *out;
    size_t row;
    mf_str kinds[MF_TASK_KIND_COUNT], peer_wait;
    mf_str *streams, *lane_groups;      /* by track */
    const mf_str *groups, *group_ranks; /* by span, or NULL */
} task_writer;

/* Ascend runs the operators of a group on a lane "Group G Communication". */
static void name_tracks(task_writer *self)
{
    mf_context *ctx = self->line->ctx;
    const size_t count = self->line->tracks->row_count;
    const mf_str *thread_names = mf_strs(ctx, self->line->tracks, "thread_name");
    self->streams = MF_NEW(ctx, mf_str, count);
    self->lane_groups = MF_NEW(ctx, mf_str, count);
    for (size_t track = 0; track < count; track++) {
        const char *tid = mf_text(ctx, self->line->tids[track]);
        const char *lane = mf_text(ctx, thread_names[track]);
        if (mf_starts_with(tid, "stream "))
            tid += sizeof "stream " - 1;
        const bool is_group_lane = self->line->is_ascend && mf_ends_with(lane, "Communication");
        self->streams[track] = mf_intern(ctx, is_group_lane ? lane : tid);
        if (is_group_lane && mf_starts_with(lane, "Group "))
            self->lane_groups[track] = mf_intern(ctx, mf_split(ctx, lane, ' ').items[1]);
    }
}

static int64_t row_or_null(uint32_t span)
{
    return span == NO_SPAN ? MF_NULL_INT : (int64_t)span;
}

static void write_task(task_writer *self, const device *owner, const task *at)
{
    const mf_column *out = self->out;
    const size_t row = self->row++;
    const int64_t track = self->line->track_of_span[at->span];
    out[RANK].ints[row] = owner->rank;
    out[DEVICE].strs[row] = owner->id;
    out[SPAN].ints[row] = at->span;
    out[STREAM].strs[row] = self->streams[track];
    out[START].ints[row] = at->start_ns;
    out[END].ints[row] = at->end_ns;
    out[NAME].strs[row] = self->line->names[at->span];
    out[OP].strs[row] = at->op;
    out[KIND].strs[row] = self->kinds[at->kind];
    out[STAGE].strs[row] = at->stage;
    out[STEP].ints[row] = at->step == NO_STEP ? MF_NULL_INT : owner->steps.items[at->step].number;
    out[LAYER].ints[row] = at->layer == NO_LAYER ? MF_NULL_INT : at->layer;
    out[LAUNCH_SPAN].ints[row] = row_or_null(at->launch_span);
    out[OP_SPAN].ints[row] = row_or_null(at->op_span);
    out[RANGE].strs[row] = at->range;
    out[TRAITS].ints[row] = at->traits;
    if (!mf_is_communication((mf_task_kind)at->kind))
        return;
    out[GROUP].strs[row] = self->groups ? self->groups[at->span] : self->lane_groups[track];
    if (self->group_ranks)
        out[GROUP_RANKS].strs[row] = self->group_ranks[at->span];
    if (at->traits & MF_KERNEL_ONLY_WAITS)
        out[ROLE].strs[row] = self->peer_wait;
}

static void add_tasks(const timeline *line, const work *all)
{
    mf_context *ctx = line->ctx;
    mf_table *left_out = mf_table_create(ctx, &mf_device_left_out_table);
    for (size_t i = 0; i < all->task_count; i++) {
        if (!all->tasks[i].is_kept)
            MF_APPEND(ctx, left_out, mf_cell_int(all->tasks[i].span));
    }
    mf_table *table = mf_table_create(ctx, &mf_device_tasks_table);
    mf_table_resize(ctx, table, all->task_count - left_out->row_count);
    task_writer writer = {.line = line,
                          .out = table->columns,
                          .peer_wait = mf_intern(ctx, "peer_wait"),
                          .groups = mf_find_strs(line->spans, "arg.Process Group Name"),
                          .group_ranks = mf_find_strs(line->spans, "arg.Process Group Ranks")};
    for (int kind = 0; kind < MF_TASK_KIND_COUNT; kind++)
        writer.kinds[kind] = mf_intern(ctx, mf_task_kind_name((mf_task_kind)kind));
    name_tracks(&writer);
    for (const device *owner = all->devices; owner < all->devices + all->device_count; owner++) {
        for (const task *at = owner->tasks; at < owner->tasks + owner->task_count; at++) {
            if (at->is_kept)
                write_task(&writer, owner, at);
        }
    }
}

/* Tells a user whose selection is empty what there is to choose from. */
static void add_choices(mf_context *ctx, const device *self)
{
    mf_table *table = mf_table_create(ctx, &mf_selection_choices_table);
    MF_APPEND(ctx, table, mf_cell_int(self->rank));
    for (const step *at = self->steps.items; at < self->steps.items + self->steps.count; at++) {
        if (at->task_count > 0)
            MF_APPEND(ctx, table, mf_cell_int(MF_NULL_INT), mf_cell_int(at->number),
                      mf_cell_text(at->load.mode));
    }
}

void publish_tasks(const timeline *line, const work *all)
{
    mf_context *ctx = line->ctx;
    const mf_selection selection = mf_selection_get(ctx);
    const mf_interval window = mf_selected_window(ctx, &selection);
    for (const device *at = all->devices; at < all->devices + all->device_count; at++) {
        add_steps(ctx, at, select_tasks(ctx, &selection, window, at), window);
        add_periods(ctx, at);
        if (mf_selection_narrows(&selection))
            add_choices(ctx, at);
    }
    add_tasks(line, all);
}

void publish_phases(const timeline *line, const work *all)
{
    mf_context *ctx = line->ctx;
    const mf_column *out = mf_table_create(ctx, &stage_phases_table)->columns;
    const mf_str communication = mf_intern(ctx, "communication");
    const mf_str compute = mf_intern(ctx, "compute");
    const mf_str copy = mf_intern(ctx, "copy");
    const mf_str group = mf_intern(ctx, "device");
    for (const task *at = all->tasks; at < all->tasks + all->task_count; at++) {
        out[0].strs[at->span] = at->stage;
        out[1].strs[at->span] = at->kind == MF_TASK_COPY ? copy : compute;
        if (mf_is_communication((mf_task_kind)at->kind))
            out[1].strs[at->span] = communication;
        out[2].strs[at->span] = group;
        out[3].strs[at->span] = at->op;
    }
}
