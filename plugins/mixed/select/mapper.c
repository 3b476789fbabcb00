/* Marks the spans that --steps, --window, --rank and --only keep. */
#include "components.h"
#include "options.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/near_window.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/profile.h>
#include <moeflow/sdk/timeline/selection.h>
#include <moeflow/sdk/timeline/timeline.h>

static const mf_table_decl selected_table = {
    .name = "spans",
    .help = "The selection, when there is one.",
    .flags = MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(MF_INT_COLUMN("selected", "", "1 for a span that is kept, else 0.")),
};

const mf_table_decl selection_counts_table = {
    .name = "selection_counts",
    .help = "How much of each source the selection keeps.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_INT_COLUMN("kept", "", "Device tasks kept; without any, spans."),
                          MF_INT_COLUMN("total", "", "Spans in the source."),
                          MF_INT_COLUMN("kept_spans", "", "Spans kept.")),
};

typedef struct selector {
    mf_context *ctx;
    mf_selection asked;
    const mf_table *spans;
    const int64_t *starts;
    int64_t *selected;
    mf_groups choices; /* a rank and a step, one of them null */
} selector;

static void offer(selector *self, int64_t rank, int64_t step)
{
    mf_groups_add(&self->choices, MF_KEY(rank, step));
}

static void keep_window(const selector *self)
{
    const mf_interval window = mf_selected_window(self->ctx, &self->asked);
    for (size_t span = 0; span < self->spans->row_count; span++)
        self->selected[span] =
            self->starts[span] >= window.start_ns && self->starts[span] < window.end_ns;
}

/* `numbers` holds a rank or a launch for each span, in long runs. */
static void keep_numbers(selector *self, const int64_t *numbers, bool are_ranks)
{
    bool is_kept = false;
    for (size_t span = 0; span < self->spans->row_count; span++) {
        const int64_t number = numbers[span];
        if (span == 0 || number != numbers[span - 1]) {
            is_kept = are_ranks ? mf_selects_rank(&self->asked, number)
                                : mf_selects_step(&self->asked, number);
            offer(self, are_ranks ? number : MF_NULL_INT, are_ranks ? MF_NULL_INT : number);
        }
        self->selected[span] &= is_kept;
    }
}

static void keep_times(const selector *self, mf_intervals *times)
{
    mf_intervals_normalize(self->ctx, times);
    for (size_t span = 0; span < self->spans->row_count; span++) {
        const int64_t start_ns = self->starts[span];
        self->selected[span] &= mf_intervals_covered_ns(times, start_ns, mf_add_ns(start_ns, 1));
    }
}

static void keep_source_rank(selector *self)
{
    const int64_t *ranks = mf_find_ints(mf_table_find(self->ctx, "sources"), "rank");
    const int64_t rank =
        ranks && ranks[0] != MF_NULL_INT ? ranks[0] : (int64_t)self->ctx->source->index;
    offer(self, rank, MF_NULL_INT);
    if (!mf_selects_rank(&self->asked, rank))
        keep_times(self, &(mf_intervals){0});
}

/* For a trace of the host alone. */
static void keep_marked_steps(selector *self)
{
    const mf_str *names = mf_strs(self->ctx, self->spans, "name");
    const int64_t *ends = mf_ints(self->ctx, self->spans, "end_ns");
    mf_intervals times = {0};
    for (size_t span = 0; span < self->spans->row_count; span++) {
        int64_t step = 0;
        if (!mf_parse_step_mark(mf_text(self->ctx, names[span]), &step))
            continue;
        offer(self, MF_NULL_INT, step);
        if (mf_selects_step(&self->asked, step))
            mf_intervals_add(self->ctx, &times, self->starts[span], ends[span]);
    }
    keep_times(self, &times);
}

/* By span, where the profile names an arg that numbers a kernel's launches; else NULL. */
static const int64_t *launch_ids(const selector *self)
{
    const char *arg = mf_node_text(mf_node_get(mf_profile(self->ctx), "launches"), "id_arg", NULL);
    return arg ? mf_find_ints(self->spans, mf_format(self->ctx, "arg.%s", arg)) : NULL;
}

static void select_without_device(selector *self)
{
    const int64_t *ranks = mf_find_ints(self->spans, "rank");
    const int64_t *launches = launch_ids(self);
    if (ranks)
        keep_numbers(self, ranks, true);
    else
        keep_source_rank(self);
    if (self->asked.steps.count && launches)
        keep_numbers(self, launches, false);
    else if (self->asked.steps.count)
        keep_marked_steps(self);
    if (self->asked.mode)
        keep_times(self, &(mf_intervals){0});
}

/* The tasks are narrowed already. The host's spans follow the steps that are left. */
static void select_with_device(selector *self, const mf_table *tasks)
{
    mf_context *ctx = self->ctx;
    const mf_table *steps = mf_table_get(ctx, mf_device_steps_table.name);
    const int64_t *mark_starts = mf_ints(ctx, steps, "mark_start_ns");
    const int64_t *mark_ends = mf_ints(ctx, steps, "mark_end_ns");
    const int64_t *starts = mf_ints(ctx, steps, "start_ns");
    const int64_t *ends = mf_ints(ctx, steps, "end_ns");
    mf_intervals times = {0};
    for (size_t row = 0; row < steps->row_count; row++) {
        const bool is_marked = mark_starts[row] != MF_NULL_INT;
        mf_intervals_add(ctx, &times, is_marked ? mark_starts[row] : starts[row],
                         is_marked ? mark_ends[row] : ends[row]);
    }
    if (self->asked.steps.count || self->asked.mode || tasks->row_count == 0)
        keep_times(self, &times);

    const mf_table *left_out = mf_table_get(ctx, mf_device_left_out_table.name);
    const int64_t *left_out_spans = mf_ints(ctx, left_out, "span");
    for (size_t row = 0; row < left_out->row_count; row++)
        self->selected[left_out_spans[row]] = 0;
    const int64_t *task_spans = mf_ints(ctx, tasks, "span");
    for (size_t row = 0; row < tasks->row_count; row++)
        self->selected[task_spans[row]] = 1;
}

static void publish_counts(const selector *self, const mf_table *tasks)
{
    mf_context *ctx = self->ctx;
    size_t kept_count = 0;
    for (size_t span = 0; span < self->spans->row_count; span++)
        kept_count += (size_t)self->selected[span];
    MF_APPEND(ctx, mf_table_create(ctx, &selection_counts_table),
              mf_cell_count(tasks ? tasks->row_count : kept_count),
              mf_cell_count(mf_count_read_spans(ctx, self->spans)), mf_cell_count(kept_count));
    for (size_t i = 0; i < self->choices.count; i++) {
        const int64_t *choice = mf_groups_key(&self->choices, i);
        MF_APPEND(ctx, mf_table_create(ctx, &mf_selection_choices_table), mf_cell_int(choice[0]),
                  mf_cell_int(choice[1]));
    }
}

static mf_status run(mf_context *ctx)
{
    selector self = {.ctx = ctx, .asked = mf_selection_get(ctx)};
    if (!mf_selection_narrows(&self.asked))
        return mf_skip(ctx, "no steps, window, rank or mode is asked for");
    self.spans = mf_table_get(ctx, "spans");
    self.starts = mf_ints(ctx, self.spans, "start_ns");
    self.selected = mf_table_create(ctx, &selected_table)->columns[0].ints;
    self.choices = mf_groups_create(ctx, 2);
    keep_window(&self);
    const mf_table *tasks = mf_table_find(ctx, mf_device_tasks_table.name);
    /* A trace from inside a kernel has launches, which count as its steps. */
    if (tasks && launch_ids(&self))
        tasks = NULL;
    if (tasks)
        select_with_device(&self, tasks);
    else
        select_without_device(&self);
    publish_counts(&self, tasks);
    return MF_OK;
}

const mf_component select_mapper = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "select",
    .help = "Narrows a timeline to some steps, ranks or a window of time.",
    .options = MF_OPTIONS(
        {"steps", MF_OPTION_TEXT, NULL, "Steps or launches to keep, such as 3 or 0,2,4-7.", NULL},
        {"window", MF_OPTION_TEXT, NULL,
         "Keep what starts in FROM:TO, counted from the start of each source: 20ms:1.5s.", NULL},
        {"rank", MF_OPTION_TEXT, NULL, "Ranks to keep, such as 3 or 0,2,4-7.", NULL},
        {"only", MF_OPTION_TEXT, NULL, "Keep the serving steps of this mode.",
         "prefill,decode,mixed"}),
    .needs =
        MF_NEEDS({"spans", NULL, 0}, {"spans", "rank", MF_NEED_OPTIONAL},
                 {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}, {"sources", NULL, MF_NEED_OPTIONAL},
                 {"device_tasks", NULL, MF_NEED_OPTIONAL}, {"device_steps", NULL, MF_NEED_OPTIONAL},
                 {"device_left_out", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&selected_table, &mf_selection_table, &selection_counts_table,
                            &mf_selection_choices_table, &mf_wanted_args_table),
    .prepare = publish_selection,
    .brings = "selection",
    .run = run,
};
