/* Divides a device's tasks into steps, by the best evidence that the trace has. */
#include "inference.h"

#include <moeflow/sdk/draft/merged.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define MAX_LAUNCH_LATENCY_NS 1000000

static const mf_interval NO_MARK = {MF_NULL_INT, MF_NULL_INT};
static const mf_step_load NO_LOAD = {NULL, MF_NULL_INT, MF_NULL_INT};

void add_step(mf_context *ctx, step_list *steps, int64_t number)
{
    *MF_PUSH(ctx, steps) = (step){.number = number, .mark = NO_MARK, .load = NO_LOAD};
}

static int compare_marks(const void *user, uint32_t a, uint32_t b)
{
    const step *steps = user;
    return MF_COMPARE(steps[a].mark.start_ns, steps[b].mark.start_ns);
}

/* In time order, without the marks that lie inside another. */
static step_list ordered_marks(mf_context *ctx, const step_list *marks)
{
    uint32_t *order = mf_row_numbers(ctx, marks->count);
    mf_sort_rows(ctx, order, marks->count, compare_marks, marks->items);
    step_list ordered = {0};
    for (size_t i = 0; i < marks->count; i++) {
        const step *mark = &marks->items[order[i]];
        const step *last = ordered.count ? &ordered.items[ordered.count - 1] : NULL;
        if (last && (mark->mark.end_ns <= last->mark.end_ns ||
                     (mark->number != MF_NULL_INT && mark->number == last->number)))
            continue;
        *MF_PUSH(ctx, &ordered) = *mark;
    }
    return ordered;
}

typedef struct host_marks {
    step_list profiler; /* ProfilerStep#N */
    step_list serving;
} host_marks;

/* Those of one rank, in a source whose ranks have host threads of their own. */
static mf_status find_host_marks(const timeline *line, const mf_catalogue *rules, int64_t rank,
                                 host_marks *marks)
{
    mf_context *ctx = line->ctx;
    bool *is_no_mark = MF_NEW(ctx, bool, line->string_count);
    for (size_t span = 0; span < line->span_count; span++) {
        if (rank != MF_NULL_INT && worker_of(line, span) != rank &&
            worker_of(line, span) != MF_NULL_INT) {
            span = line->first_span[line->track_of_span[span] + 1] - 1;
            continue;
        }
        const mf_span_role role = role_of(line, span);
        if ((role != MF_SPAN_ANNOTATION && role != MF_SPAN_OPERATOR) ||
            is_no_mark[line->names[span]])
            continue;
        const char *name = mf_text(ctx, line->names[span]);
        step mark = {MF_NULL_INT, {line->starts[span], line->ends[span]}, .load = NO_LOAD};
        if (mf_parse_step_mark(name, &mark.number)) {
            *MF_PUSH(ctx, &marks->profiler) = mark;
            continue;
        }
        MF_TRY(mf_catalogue_read_step(rules, name, &mark.load));
        if (mark.load.mode)
            *MF_PUSH(ctx, &marks->serving) = mark;
        is_no_mark[line->names[span]] = !mark.load.mode;
    }
    mf_free(ctx, is_no_mark);
    marks->profiler = ordered_marks(ctx, &marks->profiler);
    marks->serving = ordered_marks(ctx, &marks->serving);
    for (size_t i = 0; i < marks->serving.count; i++)
        marks->serving.items[i].number = (int64_t)i;
    return MF_OK;
}

/* How many of the marks have started by that time. */
static size_t marks_started(const step_list *marks, int64_t time_ns)
{
    return MF_COUNT_ITEMS_BELOW(marks->items, marks->count, mark.start_ns, mf_add_ns(time_ns, 1));
}

/* Lends each profiler step the load of the one serving step inside it. False when one holds more:
 * then the serving steps are the finer division. */
static bool lend_loads(const host_marks *marks)
{
    for (size_t i = 0; i < marks->serving.count; i++) {
        const step *serving = &marks->serving.items[i];
        const size_t started = marks_started(&marks->profiler, serving->mark.start_ns);
        if (started == 0)
            continue;
        step *around = &marks->profiler.items[started - 1];
        if (around->load.mode)
            return false;
        around->load = serving->load;
    }
    return marks->profiler.count > 0;
}

/* A task whose launch is unknown goes by its own time, as far as its neighbours allow: the device
 * may run steps behind the host. `places` holds `marks_started` of each launch. */
static void place_unlaunched(const timeline *line, const device *self, uint32_t *places)
{
    size_t launched_count = 0;
    uint32_t next = UINT32_MAX;
    for (size_t i = self->task_count; i-- > 0;) {
        if (issuing_span(line, &self->tasks[i]) == NO_SPAN) {
            places[i] = MF_MIN(places[i], next);
        } else {
            next = places[i];
            launched_count++;
        }
    }
    /* Where launches are on record, the first tasks without one are left from before the trace. */
    const bool is_on_record = !line->is_ascend && launched_count > self->task_count / 2;
    for (size_t i = 0; is_on_record && issuing_span(line, &self->tasks[i]) == NO_SPAN; i++)
        places[i] = 0;
}

/* Makes steps of the marks that the tasks name, and of no others: a source may have many devices,
 * each at work under a few marks. */
static void adopt_marks(mf_context *ctx, device *self, const step_list *marks)
{
    MF_VECTOR(int64_t) used = {0};
    for (const task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        if (at->step != NO_STEP && (at == self->tasks || at->step != at[-1].step))
            *MF_PUSH(ctx, &used) = at->step;
    }
    mf_sort_ints(ctx, used.items, used.count);
    mf_groups places = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < used.count; i++) {
        if (mf_groups_add(&places, &used.items[i]) == self->steps.count)
            *MF_PUSH(ctx, &self->steps) = marks->items[used.items[i]];
    }
    for (task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        if (at->step != NO_STEP)
            at->step = mf_groups_find(&places, MF_KEY(at->step));
    }
    mf_groups_release(&places);
    mf_free(ctx, used.items);
}

/* A step lasts until the next one starts. With `ends_with_mark`, the last ends where its mark does.
 */
static void assign_by_launch(const timeline *line, device *self, const step_list *marks,
                             bool ends_with_mark)
{
    const int64_t last_end_ns = marks->items[marks->count - 1].mark.end_ns;
    uint32_t *places = MF_NEW(line->ctx, uint32_t, self->task_count);
    for (size_t i = 0; i < self->task_count; i++) {
        const task *at = &self->tasks[i];
        const uint32_t issuer = issuing_span(line, at);
        const int64_t time_ns = issuer == NO_SPAN ? at->start_ns : line->starts[issuer];
        const bool is_exact = line->is_ascend ? at->op_span != NO_SPAN : issuer != NO_SPAN;
        places[i] = (uint32_t)marks_started(marks, time_ns);
        places[i] += ends_with_mark && is_exact && time_ns >= last_end_ns;
    }
    place_unlaunched(line, self, places);
    for (size_t i = 0; i < self->task_count; i++)
        self->tasks[i].step = places[i] > 0 && places[i] <= marks->count ? places[i] - 1 : NO_STEP;
    mf_free(line->ctx, places);
}

static bool has_a_step(device *self)
{
    for (size_t i = 0; i < self->task_count; i++) {
        if (self->tasks[i].step != NO_STEP)
            return true;
    }
    self->steps.count = 0;
    return false;
}

static bool use_marks(const timeline *line, device *self, const step_list *marks, bool are_profiler)
{
    if (marks->count == 0)
        return false;
    assign_by_launch(line, self, marks, are_profiler);
    adopt_marks(line->ctx, self, marks);
    return self->steps.count > 0;
}

/* kernel_details.csv states the step of each kernel. */
static bool use_step_column(const timeline *line, device *self)
{
    const int64_t *numbers = mf_find_ints(line->spans, "step");
    if (!numbers || !line->is_ascend)
        return false;
    mf_groups seen = mf_groups_create(line->ctx, 1);
    for (task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        if (numbers[at->span] == MF_NULL_INT)
            continue;
        at->step = mf_groups_add(&seen, &numbers[at->span]);
        if (at->step == self->steps.count)
            add_step(line->ctx, &self->steps, numbers[at->span]);
    }
    return has_a_step(self);
}

/* Ascend's graph mode marks "Iteration N" on the device. */
static bool use_iterations(const timeline *line, device *self)
{
    static const char PREFIX[] = "Iteration ";
    const int64_t *devices = mf_find_ints(line->tracks, "device");
    const int64_t own_track = line->track_of_span[self->tasks[0].span];
    step_list marks = {0};
    for (size_t span = 0; devices && span < line->span_count; span++) {
        if (role_of(line, span) != MF_SPAN_ITERATION ||
            devices[line->track_of_span[span]] != devices[own_track])
            continue;
        const char *name = mf_text(line->ctx, line->names[span]);
        step mark = {.mark = {line->starts[span], line->ends[span]}, .load = NO_LOAD};
        if (mf_starts_with(name, PREFIX) &&
            mf_parse_int(name + strlen(PREFIX), strlen(name) - strlen(PREFIX), &mark.number))
            *MF_PUSH(line->ctx, &marks) = mark;
    }
    self->steps = ordered_marks(line->ctx, &marks);
    for (task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        const size_t started = marks_started(&self->steps, at->start_ns);
        at->step = started ? (uint32_t)started - 1 : NO_STEP;
    }
    return has_a_step(self);
}

/* When no task of the first step starts soon after its launch, the device was not idle before
 * them: it was finishing work from before the trace. */
static bool starts_behind_unseen_work(const timeline *line, const device *self)
{
    bool has_launch = false;
    for (const task *at = self->tasks;
         at < self->tasks + self->task_count && at->step == self->tasks[0].step; at++) {
        if (at->launch_span == NO_SPAN)
            continue;
        if (mf_length_ns(line->ends[at->launch_span], at->start_ns) < MAX_LAUNCH_LATENCY_NS)
            return false;
        has_launch = true;
    }
    return has_launch;
}

/* A step takes the device's time from the end of the one before. Its mark may delay the start, and
 * put off the end: what the host does around the kernels belongs to the step too. */
static void measure_steps(const timeline *line, const device *self)
{
    int64_t previous_end_ns =
        starts_behind_unseen_work(line, self) ? self->tasks[0].start_ns : MF_NULL_INT;
    bool has_begun = false;
    for (const task *at = self->tasks; at < self->tasks + self->task_count; at++) {
        has_begun |= at->step != NO_STEP;
        if (!has_begun)
            previous_end_ns = MF_MAX(previous_end_ns, at->end_ns);
        if (at->step == NO_STEP)
            continue;
        step *owner = &self->steps.items[at->step];
        if (owner->task_count++ == 0)
            owner->window = (mf_interval){at->start_ns, at->end_ns};
        owner->window.end_ns = MF_MAX(owner->window.end_ns, at->end_ns);
    }
    bool is_first = true;
    for (step *at = self->steps.items; at < self->steps.items + self->steps.count; at++) {
        if (at->task_count == 0)
            continue;
        const bool is_marked = at->mark.start_ns != MF_NULL_INT;
        int64_t start_ns = is_first ? at->window.start_ns : previous_end_ns;
        if (is_first)
            previous_end_ns = MF_MIN(previous_end_ns, at->window.start_ns);
        if (is_marked)
            start_ns = MF_MAX(previous_end_ns, MF_MIN(at->mark.start_ns, at->window.start_ns));
        previous_end_ns = MF_MAX(start_ns, MF_MAX(at->window.end_ns, at->mark.end_ns));
        at->window = (mf_interval){start_ns, previous_end_ns};
        is_first = false;
    }
}

static const char *divide(const timeline *line, device *self, const host_marks *marks,
                          bool prefers_profiler, const bool *is_graph_launch)
{
    if (prefers_profiler && use_marks(line, self, &marks->profiler, true))
        return "marks";
    if (use_marks(line, self, &marks->serving, false))
        return "annotations";
    if (use_step_column(line, self))
        return "marks";
    if (use_iterations(line, self))
        return "iterations";
    if (infer_from_graphs(line, self, is_graph_launch))
        return "graph_launches";
    return infer_from_repetition(line, self) ? "repetition" : NULL;
}

mf_status find_steps(const timeline *line, const mf_catalogue *rules, const work *all)
{
    host_marks marks = {0};
    bool prefers_profiler = false;
    const bool has_own_hosts =
        line->ranks && (!line->is_ascend || mf_metadata_value(line->ctx, MF_METADATA_MERGED));
    bool *is_graph_launch = NULL;
    MF_TRY(rules_mark_names(line, rules, MF_CALL_GRAPH_LAUNCH, MF_SPAN_CALL, &is_graph_launch));
    for (device *at = all->devices; at < all->devices + all->device_count; at++) {
        if (at == all->devices || (has_own_hosts && at->rank != at[-1].rank)) {
            marks = (host_marks){0};
            MF_TRY(find_host_marks(line, rules, has_own_hosts ? at->rank : MF_NULL_INT, &marks));
            prefers_profiler = lend_loads(&marks);
        }
        at->step_origin = divide(line, at, &marks, prefers_profiler, is_graph_launch);
        if (at->step_origin)
            measure_steps(line, at);
    }
    return MF_OK;
}
