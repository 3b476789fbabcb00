/* An op belongs to the last step whose work on the device began before it. */
#include "placing.h"

#include <moeflow/sdk/draft/search.h>
#include <stdlib.h>
#include <string.h>

/* The CSV and the sqlite database may round one start differently. */
#define START_TOLERANCE_NS 500

typedef struct step_mark {
    mf_interval time;
    int64_t step;
} step_mark;

typedef MF_VECTOR(step_mark) step_marks;

static int compare_marks(const void *a, const void *b)
{
    const step_mark *left = a;
    const step_mark *right = b;
    return left->time.start_ns != right->time.start_ns
               ? MF_COMPARE(left->time.start_ns, right->time.start_ns)
               : MF_COMPARE(left->step, right->step);
}

static void sort_marks(step_marks *marks)
{
    if (marks->count > 1)
        qsort(marks->items, marks->count, sizeof *marks->items, compare_marks);
}

static const step_mark *last_mark_until(const step_marks *marks, int64_t time_ns)
{
    const size_t begun = MF_COUNT_ITEMS_UP_TO(marks->items, marks->count, time.start_ns, time_ns);
    return begun > 0 ? &marks->items[begun - 1] : NULL;
}

static step_marks find_marks(const reading *self, mf_str cat, const char *prefix)
{
    const span_cells *spans = &self->spans;
    step_marks marks = {0};
    for (size_t row = 0; row < spans->count; row++) {
        const char *name = spans->cats[row] == cat ? mf_text(self->ctx, spans->names[row]) : "";
        int64_t step = 0;
        if (mf_starts_with(name, prefix) &&
            mf_parse_int(name + strlen(prefix), strlen(name) - strlen(prefix), &step))
            *MF_PUSH(self->ctx, &marks) = (step_mark){{spans->starts[row], spans->ends[row]}, step};
    }
    sort_marks(&marks);
    return marks;
}

static void begin_step_by(mf_groups *steps, step_marks *starts, int64_t step, int64_t time_ns)
{
    const uint32_t place = mf_groups_add(steps, &step);
    if (place >= starts->count)
        *MF_PUSH(steps->ctx, starts) = (step_mark){{time_ns, time_ns}, step};
    mf_interval *time = &starts->items[place].time;
    time->start_ns = MF_MIN(time->start_ns, time_ns);
}

static step_marks device_starts(const reading *self)
{
    mf_context *ctx = self->ctx;
    const span_cells *spans = &self->spans;
    const int64_t *csv_steps = mf_find_ints(mf_table_create(ctx, &mf_spans_table), "step");
    mf_groups steps = mf_groups_create(ctx, 1);
    step_marks starts = {0};
    for (size_t row = 0; csv_steps && row < spans->count; row++) {
        if (csv_steps[row] != MF_NULL_INT)
            begin_step_by(&steps, &starts, csv_steps[row], spans->starts[row]);
    }
    if (starts.count > 0)
        return starts;

    const step_marks host = find_marks(self, mf_intern(ctx, "cpu_op"), "ProfilerStep#");
    const mf_table *links = mf_table_create(ctx, &mf_links_table);
    const int64_t *launches = mf_ints(ctx, links, "from_span");
    const int64_t *targets = mf_ints(ctx, links, "to_span");
    for (size_t row = 0; row < links->row_count && host.count > 0; row++) {
        const mf_str cat = spans->cats[targets[row]];
        const step_mark *mark = last_mark_until(&host, spans->starts[launches[row]]);
        if (mark && (cat == self->cats.kernel || cat == self->cats.comm_op))
            begin_step_by(&steps, &starts, mark->step, spans->starts[targets[row]]);
    }
    if (starts.count > 0)
        return starts;
    return host.count > 0 ? host : find_marks(self, self->cats.step_trace, "Iteration ");
}

void assign_steps(reading *self)
{
    if (self->hccl.task_count == 0 || !self->timeline)
        return;
    step_marks starts = device_starts(self);
    sort_marks(&starts);
    const mf_interval *extents = starts.count > 0 ? hccl_op_extents(&self->hccl) : NULL;
    for (size_t op = 0; extents && op < self->hccl.ops->row_count; op++) {
        const step_mark *mark =
            last_mark_until(&starts, mf_add_ns(extents[op].start_ns, START_TOLERANCE_NS));
        self->hccl.ops->columns[OP_STEP].ints[op] = mark ? mark->step : MF_NULL_INT;
    }
}
