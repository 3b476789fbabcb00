/* From the planes of a timeline to ops and their tasks. The file relates them only by position. */
#include "timeline_form.h"

#include <moeflow/sdk/draft/search.h>
#include <string.h>

#define END_TOLERANCE_NS 2
#define FS_PER_NS 1e6
/* A notification is an RDMA write of one word. */
#define NOTIFY_BYTES 4
#define NO_NOTIFY_ID 18446744073709551615.0
#define ANY_CONNECTION MF_NULL_INT

typedef struct lane {
    int64_t plane;         /* null for a lane of ops */
    uint32_t op_track;     /* of a plane; NO_ROW when it has none */
    mf_str group;          /* of a lane of ops */
    bool spans_all_planes; /* as ops did in 2023, which hides the master */
} lane;

/* The ops of a lane, and those of a lane that have one connection_id, each list by end. */
typedef struct op_lists {
    mf_groups keys;
    mf_buckets members; /* entries of `rows` */
    uint32_t *rows;
    int64_t *ends_ns; /* of `rows` */
} op_lists;

static int64_t number_in(const char *text)
{
    int64_t number = 0;
    return mf_parse_int(text, strlen(text), &number) ? number : MF_NULL_INT;
}

/* "Group <G> Communication" or "Group <G> Aicpu Communication". */
static mf_str group_of_lane(mf_context *ctx, const char *name)
{
    const char *suffix =
        mf_ends_with(name, " Aicpu Communication") ? " Aicpu Communication" : " Communication";
    if (!mf_starts_with(name, "Group ") || !mf_ends_with(name, suffix) ||
        strlen(name) <= strlen("Group ") + strlen(suffix))
        return MF_NULL_STR;
    name += strlen("Group ");
    return mf_intern(
        ctx, mf_ascend_group_hash(ctx, mf_copy_text(ctx, name, strlen(name) - strlen(suffix))));
}

/* A plane belongs to the lane of ops before it or, in 2023, to the only one, which comes last. */
static lane *find_lanes(const reading *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *tracks = mf_table_create(ctx, &mf_tracks_table);
    const size_t count = tracks->row_count;
    lane *lanes = MF_NEW(ctx, lane, count);
    int64_t *tids = MF_NEW(ctx, int64_t, count);
    for (size_t track = 0; track < count; track++)
        tids[track] = number_in(mf_text(ctx, mf_strs(ctx, tracks, "tid")[track]));
    const mf_buckets processes = mf_group_by(ctx, tracks, "pid");
    for (size_t process = 0; process < processes.count; process++) {
        uint32_t *members = processes.rows + processes.starts[process];
        const size_t member_count = mf_bucket_size(&processes, process);
        mf_sort_rows_by_key(ctx, members, member_count, tids);
        uint32_t op_track = NO_ROW;
        for (size_t i = 0; i < member_count; i++) {
            const char *name = mf_text(ctx, mf_strs(ctx, tracks, "thread_name")[members[i]]);
            lane *own = &lanes[members[i]];
            own->plane =
                mf_starts_with(name, "Plane ") ? number_in(name + strlen("Plane ")) : MF_NULL_INT;
            own->group = group_of_lane(ctx, name);
            own->spans_all_planes = mf_equal(name, "Communication Kernel");
            op_track = mf_starts_with(name, "Plane") ? op_track : members[i];
            own->op_track = op_track;
        }
        for (size_t i = 0;
             op_track != NO_ROW && lanes[op_track].spans_all_planes && i < member_count; i++)
            lanes[members[i]].op_track = op_track;
    }
    return lanes;
}

static op_lists list_ops(const reading *self, const device_events *events)
{
    mf_context *ctx = self->ctx;
    MF_VECTOR(uint32_t) ops = {0};
    MF_VECTOR(int64_t) ends = {0};
    for (uint32_t i = 0; i < events->count; i++) {
        if (events->items[i].is_op) {
            *MF_PUSH(ctx, &ops) = i;
            *MF_PUSH(ctx, &ends) = self->spans.ends[events->items[i].row];
        }
    }
    uint32_t *order = mf_row_numbers(ctx, ops.count);
    mf_sort_rows_by_key(ctx, order, ops.count, ends.items);
    op_lists lists = {.keys = mf_groups_create(ctx, 2),
                      .rows = MF_NEW(ctx, uint32_t, 2 * ops.count),
                      .ends_ns = MF_NEW(ctx, int64_t, 2 * ops.count)};
    uint32_t *list_of_entry = MF_NEW(ctx, uint32_t, 2 * ops.count);
    for (size_t i = 0; i < ops.count; i++) {
        const device_event *op = &events->items[ops.items[order[i]]];
        const int64_t track = self->spans.tracks[op->row];
        lists.rows[2 * i] = lists.rows[2 * i + 1] = op->row;
        lists.ends_ns[2 * i] = lists.ends_ns[2 * i + 1] = ends.items[order[i]];
        list_of_entry[2 * i] = mf_groups_add(&lists.keys, MF_KEY(track, ANY_CONNECTION));
        list_of_entry[2 * i + 1] = op->connection < 0
                                       ? MF_NO_GROUP
                                       : mf_groups_add(&lists.keys, MF_KEY(track, op->connection));
    }
    lists.members = mf_bucket_rows(ctx, list_of_entry, 2 * ops.count, lists.keys.count);
    return lists;
}

/* The earliest op that ends no earlier than the task. A side plane may outlast the last one. */
static uint32_t find_op(const reading *self, const op_lists *lists, uint32_t op_track,
                        int64_t connection, uint32_t task_row)
{
    uint32_t list = mf_groups_find(&lists->keys, MF_KEY(op_track, connection));
    const bool is_exact = list != MF_NO_GROUP && connection != ANY_CONNECTION;
    if (!is_exact)
        list = mf_groups_find(&lists->keys, MF_KEY(op_track, ANY_CONNECTION));
    if (list == MF_NO_GROUP)
        return NO_ROW;
    const uint32_t *entries = mf_bucket(&lists->members, list);
    const size_t count = mf_bucket_size(&lists->members, list);
    const int64_t *ends = self->spans.ends;
    const size_t first = mf_count_rows_below(lists->ends_ns, entries, count,
                                             mf_add_ns(ends[task_row], -END_TOLERANCE_NS));
    const uint32_t op = lists->rows[entries[MF_MIN(first, count - 1)]];
    return first < count || is_exact || self->spans.starts[task_row] < ends[op] ? op : NO_ROW;
}

/* The connection_id of the task's twin on its stream, which is then known to be no copy of its own.
 */
static int64_t claim_twin(const reading *self, const device_events *events, uint32_t row,
                          const mf_cell *args)
{
    const event_query query = {.start_ns = self->spans.starts[row],
                               .device = self->device_of_track[self->spans.tracks[row]],
                               .stream = args[ARG_PLANE_STREAM].integer,
                               .task = args[ARG_PLANE_TASK].integer,
                               .subtask = args[ARG_PLANE_CONTEXT].integer};
    const device_event *twin = claim_event(self, events, &query);
    if (!twin)
        return ANY_CONNECTION;
    mf_str *cat = &self->spans.cats[twin->row];
    if (*cat == self->cats.npu_memcpy)
        *cat = self->cats.npu_task;
    else if (*cat == self->cats.kernel)
        *cat = self->cats.comm_kernel;
    return twin->connection;
}

static bool is_payload(const mf_cell *args)
{
    const double notify_id = args[ARG_NOTIFY].real;
    return args[ARG_SIZE].integer > NOTIFY_BYTES || notify_id >= NO_NOTIFY_ID ||
           notify_id == (double)HCCL_NO_RANK;
}

static hccl_task task_of(const reading *self, uint32_t row, const mf_cell *args, int64_t origin_ns)
{
    const span_cells *spans = &self->spans;
    const int64_t rest_fs = args[ARG_DURATION_REST].integer;
    return (hccl_task){.offset_ns = (double)mf_length_ns(origin_ns, spans->starts[row]),
                       .duration_ns = (double)mf_length_ns(spans->starts[row], spans->ends[row]) +
                                      (rest_fs == MF_NULL_INT ? 0 : (double)rest_fs / FS_PER_NS),
                       .src_rank = args[ARG_SRC_RANK].integer,
                       .dst_rank = args[ARG_DST_RANK].integer,
                       .size_bytes = args[ARG_SIZE].integer,
                       .name = spans->names[row],
                       .transport = (mf_str)args[ARG_TRANSPORT].integer,
                       .link = (mf_str)args[ARG_LINK].integer};
}

/* Of two tasks that start together on a plane, the one without length ran first. */
static int compare_plane_tasks(const void *user, uint32_t a, uint32_t b)
{
    const span_cells *spans = user;
    if (spans->starts[a] != spans->starts[b])
        return MF_COMPARE(spans->starts[a], spans->starts[b]);
    return spans->tracks[a] != spans->tracks[b] ? MF_COMPARE(spans->tracks[a], spans->tracks[b])
                                                : MF_COMPARE(spans->ends[a], spans->ends[b]);
}

static size_t order_plane_tasks(const reading *self, uint32_t **order)
{
    MF_VECTOR(uint32_t) rows = {0};
    for (uint32_t row = 0; row < self->spans.count; row++) {
        if (self->spans.cats[row] == self->cats.comm_task)
            *MF_PUSH(self->ctx, &rows) = row;
    }
    mf_sort_rows(self->ctx, rows.items, rows.count, compare_plane_tasks, &self->spans);
    *order = rows.items;
    return rows.count;
}

void read_plane_tasks(reading *self, const device_events *events, bool wants_tasks)
{
    mf_context *ctx = self->ctx;
    const span_cells *spans = &self->spans;
    const lane *lanes = find_lanes(self);
    const op_lists lists = list_ops(self, events);
    const mf_str rdma_send = mf_intern(ctx, "RDMASend");
    const mf_str payload = mf_intern(ctx, HCCL_PAYLOAD);
    MF_VECTOR(mf_interval) event_of_op = {0};
    size_t stray_count = 0;
    uint32_t *order = NULL;
    const size_t count = order_plane_tasks(self, &order);
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = order[i];
        const lane *plane = &lanes[spans->tracks[row]];
        mf_cell args[ARG_COUNT];
        mf_timeline_private_args(self->timeline, row, args);
        const int64_t connection = claim_twin(self, events, row, args);
        const uint32_t op_row =
            wants_tasks ? find_op(self, &lists, plane->op_track, connection, row) : NO_ROW;
        stray_count += wants_tasks && op_row == NO_ROW;
        if (op_row == NO_ROW)
            continue;
        const lane *ops = &lanes[plane->op_track];
        hccl_task task = task_of(self, row, args, spans->starts[op_row]);
        task.plane = plane->plane;
        task.rdma_type = task.name == rdma_send && is_payload(args) ? payload : MF_NULL_STR;
        task.op = hccl_op(&self->hccl, self->device_of_track[plane->op_track], spans->names[op_row],
                          ops->group, op_row, spans->starts[op_row]);
        if (task.op == event_of_op.count)
            *MF_PUSH(ctx, &event_of_op) = (mf_interval){
                ops->spans_all_planes ? MF_NULL_INT : spans->starts[op_row], spans->ends[op_row]};
        hccl_add_task(&self->hccl, &task);
    }
    if (!wants_tasks)
        return;
    hccl_end_by_plane(&self->hccl);
    hccl_infer_masters(&self->hccl, event_of_op.items);
    if (stray_count > 0)
        report_loss(ctx, "data.unpaired",
                    mf_tr(ctx,
                          "%s: %zu communication task(s) belong to no op and are left out of the "
                          "communication figures.",
                          self->profile.timelines.items[0], stray_count),
                    mf_tr(ctx, "Check that the timeline is whole, with all its slices."));
}
