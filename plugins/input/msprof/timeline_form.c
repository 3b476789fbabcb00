/* trace_view.json and msprof_*.json, joined with the kernel CSV. */
#include "timeline_form.h"

#include <moeflow/sdk/draft/merged.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <string.h>

#define START_TOLERANCE_NS 1000
/* More tasks than a device starts within the tolerance. */
#define MAX_CANDIDATES 512

static const mf_private_arg private_args[ARG_COUNT] = {
    {"Task Type", MF_STR},      {"Physic Stream Id", MF_INT},
    {"Stream Id", MF_INT},      {"Task Id", MF_INT},
    {"Subtask Id", MF_INT},     {"connection_id", MF_INT},
    {"stream id", MF_INT},      {"task id", MF_INT},
    {"context id", MF_INT},     {"src rank", MF_INT},
    {"dst rank", MF_INT},       {"size(Byte)", MF_INT},
    {"transport type", MF_STR}, {"link type", MF_STR},
    {"notify_id", MF_REAL},     {NULL, MF_INT}};

static bool differ(int64_t a, int64_t b)
{
    return a != b && a != MF_NULL_INT && b != MF_NULL_INT;
}

static bool fits(const reading *self, const device_event *event, const event_query *query)
{
    if (event->is_joined || event->is_op != query->is_op ||
        differ(self->device_of_track[self->spans.tracks[event->row]], query->device))
        return false;
    if (query->is_op || query->task == MF_NULL_INT || event->task == MF_NULL_INT)
        return self->spans.names[event->row] == query->name;
    return event->task == query->task && !differ(event->stream, query->stream) &&
           !differ(event->subtask, query->subtask);
}

device_event *claim_event(const reading *self, const device_events *events,
                          const event_query *query)
{
    const size_t first = MF_COUNT_ITEMS_BELOW(events->items, events->count, start_ns,
                                              mf_add_ns(query->start_ns, -START_TOLERANCE_NS));
    device_event *best = NULL;
    int64_t best_distance_ns = START_TOLERANCE_NS + 1;
    for (size_t i = first; i < MF_MIN(events->count, first + MAX_CANDIDATES); i++) {
        const int64_t lead_ns = mf_length_ns(query->start_ns, events->items[i].start_ns);
        if (lead_ns >= best_distance_ns)
            break;
        if (fits(self, &events->items[i], query) && MF_MAX(lead_ns, -lead_ns) < best_distance_ns) {
            best = &events->items[i];
            best_distance_ns = MF_MAX(lead_ns, -lead_ns);
        }
    }
    if (best)
        best->is_joined = true;
    return best;
}

/* What all spans of a track are; npu_task for a stream, and null where they keep their own. */
static mf_str category_of_track(const reading *self, const char *process, const char *thread)
{
    if (mf_equal(process, HARDWARE_PROCESS))
        return mf_starts_with(thread, "Step Trace") ? self->cats.step_trace : self->cats.npu_task;
    if (mf_equal(process, "Communication") || mf_equal(process, "HCCL"))
        return mf_starts_with(thread, "Plane") ? self->cats.comm_task : self->cats.comm_op;
    if (mf_equal(process, "CANN"))
        return self->cats.cann_api;
    return mf_equal(process, "Overlap Analysis") ? self->cats.overlap_analysis : MF_NULL_STR;
}

typedef struct classifier {
    mf_groups kinds; /* by name and type */
    MF_VECTOR(mf_str) cats;
    MF_VECTOR(device_event) events;
} classifier;

static void classify_device_event(reading *self, classifier *state, uint32_t row, bool is_op)
{
    mf_context *ctx = self->ctx;
    mf_cell args[ARG_COUNT];
    mf_timeline_private_args(self->timeline, row, args);
    const int64_t stream = args[ARG_PHYSIC_STREAM].integer;
    *MF_PUSH(ctx, &state->events) =
        (device_event){.start_ns = self->spans.starts[row],
                       .stream = stream != MF_NULL_INT ? stream : args[ARG_STREAM].integer,
                       .task = args[ARG_TASK].integer,
                       .subtask = args[ARG_SUBTASK].integer,
                       .connection = args[ARG_CONNECTION].integer,
                       .row = row,
                       .is_op = is_op};
    if (is_op)
        return;
    const mf_str name = self->spans.names[row];
    const mf_str type = (mf_str)args[ARG_TASK_TYPE].integer;
    const uint32_t kind = mf_groups_add(&state->kinds, MF_KEY(name, type));
    if (kind >= state->cats.count)
        *MF_PUSH(ctx, &state->cats) =
            stream_task_category(self, mf_text(ctx, name), mf_text(ctx, type));
    self->spans.cats[row] = state->cats.items[kind];
    if (self->spans.cats[row] == self->cats.kernel && !mf_equal(mf_text(ctx, type), "Other"))
        *MF_PUSH(ctx, &self->facts) = (span_facts){row, .core_type = type, .step = MF_NULL_INT};
}

static device_events order_events(mf_context *ctx, device_event *events, size_t count)
{
    int64_t *starts = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        starts[i] = events[i].start_ns;
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows_by_key(ctx, order, count, starts);
    mf_free(ctx, starts);
    const device_events ordered = {MF_NEW(ctx, device_event, count), count};
    for (size_t i = 0; i < count; i++)
        ordered.items[i] = events[order[i]];
    mf_free(ctx, order);
    mf_free(ctx, events);
    return ordered;
}

/* Spans that came from a CSV have their category already. */
static device_events classify_spans(reading *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *tracks = mf_table_create(ctx, &mf_tracks_table);
    const span_cells *spans = &self->spans;
    classifier state = {.kinds = mf_groups_create(ctx, 2)};
    mf_str cat = MF_NULL_STR;
    for (uint32_t row = 0; row < spans->count; row++) {
        const int64_t track = spans->tracks[row];
        if (row == 0 || track != spans->tracks[row - 1]) {
            const char *process = mf_text(ctx, mf_strs(ctx, tracks, "process_name")[track]);
            const char *pid = mf_text(ctx, mf_strs(ctx, tracks, "pid")[track]);
            const char *thread = mf_text(ctx, mf_strs(ctx, tracks, "thread_name")[track]);
            cat = mf_starts_with(pid, process) ? MF_NULL_STR
                                               : category_of_track(self, process, thread);
        }
        if (cat != MF_NULL_STR)
            spans->cats[row] = cat;
        if (cat == self->cats.npu_task || cat == self->cats.comm_op)
            classify_device_event(self, &state, row, cat == self->cats.comm_op);
    }
    return order_events(ctx, state.events.items, state.events.count);
}

static void move_to_epoch(const reading *self)
{
    const span_cells *spans = &self->spans;
    for (size_t row = 0; row < spans->count && self->profile.clock_offset_ns != MF_NULL_INT;
         row++) {
        const int64_t shift_ns = epoch_shift_ns(self, spans->starts[row]);
        spans->starts[row] = mf_add_ns(spans->starts[row], shift_ns);
        spans->ends[row] = mf_add_ns(spans->ends[row], shift_ns);
    }
}

static void join_kernel_rows(reading *self, const device_events *events, const kernel_rows *rows,
                             bool only_ops)
{
    mf_context *ctx = self->ctx;
    size_t missing_count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const kernel_row *row = &rows->items[i];
        const event_query query = {row->time.start_ns, row->device, row->stream,         row->task,
                                   MF_NULL_INT,        row->name,   is_op_row(self, row)};
        if (only_ops && !query.is_op)
            continue;
        const device_event *event = claim_event(self, events, &query);
        const bool is_communication = is_communication_type(mf_text(ctx, row->core_type));
        missing_count += !event && (query.is_op || !is_communication);
        if (!event)
            continue;
        mf_str *cat = &self->spans.cats[event->row];
        if (!query.is_op && *cat != self->cats.comm_kernel)
            *cat = is_communication ? self->cats.comm_kernel : self->cats.kernel;
        *MF_PUSH(ctx, &self->facts) =
            (span_facts){event->row, row->op_type, row->core_type, row->step};
        if (self->profile.device == MF_NULL_INT)
            self->profile.device = row->device;
    }
    if (missing_count > 0)
        report_loss(ctx, "data.mismatch",
                    mf_tr(ctx,
                          "%s: %zu of its %zu rows have no task in the timeline and are left out.",
                          self->profile.kernel_csvs.items[0], missing_count, rows->count),
                    mf_tr(ctx, "Check that both files are whole and of one export, or name the CSV "
                               "to analyze it alone."));
}

static int64_t merged_rank(const reading *self, size_t span)
{
    if (!self->is_merged)
        return 0;
    return mf_ints(self->ctx, mf_table_create(self->ctx, &mf_tracks_table),
                   "rank")[self->spans.tracks[span]];
}

/* Flows are missing for many tasks, but a task has the connection_id of the call that launched it.
 */
static void link_launches(reading *self, const device_events *events)
{
    mf_context *ctx = self->ctx;
    mf_groups connections = mf_groups_create(ctx, 2);
    MF_VECTOR(uint32_t) calls = {0};
    for (uint32_t row = 0; row < self->spans.count; row++) {
        if (self->spans.cats[row] != self->cats.cann_api)
            continue;
        mf_cell args[ARG_COUNT];
        mf_timeline_private_args(self->timeline, row, args);
        const int64_t connection = args[ARG_CONNECTION].integer;
        if (connection >= 0 && connection != HCCL_NO_RANK &&
            mf_groups_add(&connections, MF_KEY(connection, merged_rank(self, row))) == calls.count)
            *MF_PUSH(ctx, &calls) = row;
    }
    mf_table *links = mf_table_create(ctx, &mf_links_table);
    const size_t flow_count = links->row_count;
    bool *is_linked = MF_NEW(ctx, bool, self->spans.count);
    const int64_t *targets = mf_ints(ctx, links, "to_span");
    const mf_str *cats = mf_strs(ctx, links, "cat");
    for (size_t row = 0; row < flow_count; row++)
        is_linked[targets[row]] |= cats[row] == self->cats.host_to_device;
    for (size_t i = 0; i < events->count && calls.count > 0; i++) {
        const device_event *event = &events->items[i];
        const uint32_t call =
            mf_groups_find(&connections, MF_KEY(event->connection, merged_rank(self, event->row)));
        if (call != MF_NO_GROUP && !is_linked[event->row])
            MF_APPEND(ctx, links, mf_cell_int(calls.items[call]), mf_cell_int(event->row),
                      mf_cell_str(self->cats.host_to_device));
    }
    if (links->row_count > flow_count)
        mf_table_sort(ctx, links, "from_span,to_span");
    mf_free(ctx, is_linked);
    mf_groups_release(&connections);
}

/* The timeline can do without them. */
static kernel_rows read_optional_rows(reading *self)
{
    kernel_rows rows = {0};
    if (read_kernel_csvs(self, &self->profile.kernel_csvs, &rows) == MF_OK)
        return rows;
    mf_recover(self->ctx);
    report_loss(self->ctx, "data.unreadable",
                mf_tr(self->ctx, "%s cannot be read, so kernels have no operator types.",
                      self->profile.kernel_csvs.items[0]),
                mf_tr(self->ctx, "Analyze that file alone to see what is wrong with it."));
    return (kernel_rows){0};
}

mf_status read_timeline_form(reading *self, bool wants_spans, bool wants_tasks)
{
    mf_context *ctx = self->ctx;
    const mf_texts *paths = &self->profile.timelines;
    MF_TRY(begin_timeline(self));
    mf_timeline_keep_args(self->timeline, private_args, ARG_COUNT);
    for (size_t i = 0; i < paths->count; i++)
        MF_TRY(mf_timeline_read_chrome(self->timeline, paths->items[i]));
    self->is_merged = mf_timeline_split_merged(self->timeline);

    const kernel_rows rows = wants_spans ? read_optional_rows(self) : (kernel_rows){0};
    const bool has_streams =
        mf_timeline_has_process(self->timeline, mf_intern(ctx, HARDWARE_PROCESS));
    const bool has_ops = mf_timeline_has_process(self->timeline, mf_intern(ctx, "Communication")) ||
                         mf_timeline_has_process(self->timeline, mf_intern(ctx, "HCCL"));
    self->has_ops = has_ops;
    if (!has_streams)
        add_kernel_spans(self, &rows, has_ops);
    if (mf_timeline_span_count(self->timeline) == 0)
        return mf_fail(ctx, "%s: nothing to analyze: the timeline has no task", paths->items[0]);

    sort_timeline(self);
    move_to_epoch(self);
    const device_events events = classify_spans(self);
    if (has_streams || has_ops)
        join_kernel_rows(self, &events, &rows, !has_streams);
    mf_free(ctx, rows.items);
    read_plane_tasks(self, &events, wants_tasks);
    if (wants_spans)
        link_launches(self, &events);
    mf_free(ctx, events.items);
    return MF_OK;
}
