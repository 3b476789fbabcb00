#include "hccl_list.h"

#include <math.h>

#define GROWTH_ROWS 1024
/* Keeps the conversion of a damaged time defined. */
#define MAX_OFFSET_NS 4e18

const mf_table_decl hccl_ops_table = {
    .name = "hccl_ops",
    .help = "Ascend communication ops that have tasks, in order of first appearance.",
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("rank", "", "The global rank."),
        MF_INT_COLUMN("device", "", "The device, local to its host."),
        MF_INT_COLUMN("step", "", "The step in which it starts."),
        MF_STR_COLUMN("name", "Such as hcom_allReduce__538_0_1."),
        MF_STR_COLUMN("group", "The communicator's hash, or the index that a timeline gives it."),
        MF_INT_COLUMN("first_run", "", "The first row with this device, name and group."),
        MF_NS_COLUMN("origin_ns", "The epoch time from which its tasks count their offsets.")),
};

/* A bandwidth to four decimals needs the fractions of a nanosecond that the profiler records. */
const mf_table_decl hccl_tasks_table = {
    .name = "hccl_tasks",
    .help = "The device tasks of hccl_ops, in their order within each plane.",
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("op", "", "A row of hccl_ops."),
                   MF_INT_COLUMN("plane", "", "The op's parallel lane."),
                   MF_REAL_COLUMN("offset_ns", "ns", "The start, after the op's origin_ns."),
                   MF_REAL_COLUMN("duration_ns", "ns", "The length, with its fraction."),
                   MF_INT_COLUMN("is_master", "", "1 on the master stream; null if unknown."),
                   MF_INT_COLUMN("src_rank", "", "Within the group; 4294967295 is none."),
                   MF_INT_COLUMN("dst_rank", "", "Within the group; 4294967295 is none."),
                   MF_INT_COLUMN("size_bytes", "bytes", "What it moves."),
                   MF_STR_COLUMN("name", "Such as Memcpy, Notify_Wait or RDMASend."),
                   MF_STR_COLUMN("transport", "SDMA, RDMA or LOCAL."),
                   MF_STR_COLUMN("link", "Such as ON_CHIP, HCCS or PCIE."),
                   MF_STR_COLUMN("rdma_type", "RDMA_SEND_PAYLOAD for data sent by RDMA.")),
};

uint32_t hccl_op(hccl_list *list, int64_t device, mf_str name, mf_str group, int64_t run,
                 int64_t origin_ns)
{
    mf_context *ctx = list->ctx;
    if (list->runs.key_width == 0) {
        list->ops = mf_table_create(ctx, &hccl_ops_table);
        list->tasks = mf_table_create(ctx, &hccl_tasks_table);
        list->runs = mf_groups_create(ctx, 4);
        list->names = mf_groups_create(ctx, 3);
    }
    const uint32_t op = mf_groups_add(&list->runs, MF_KEY(device, name, group, run));
    if (op < list->ops->row_count)
        return op;
    const uint32_t known_name = mf_groups_add(&list->names, MF_KEY(device, name, group));
    if (known_name >= list->first_run_of_name.count)
        *MF_PUSH(ctx, &list->first_run_of_name) = op;
    MF_APPEND(ctx, list->ops, mf_cell_int(MF_NULL_INT), mf_cell_int(device),
              mf_cell_int(MF_NULL_INT), mf_cell_str(name), mf_cell_str(group),
              mf_cell_int(list->first_run_of_name.items[known_name]), mf_cell_int(origin_ns));
    return op;
}

void hccl_add_task(hccl_list *list, const hccl_task *task)
{
    const size_t row = list->task_count++;
    if (row == list->tasks->row_count)
        mf_table_resize(list->ctx, list->tasks, row + GROWTH_ROWS);
    const mf_column *columns = list->tasks->columns;
    columns[TASK_OP].ints[row] = task->op;
    columns[TASK_PLANE].ints[row] = task->plane;
    columns[TASK_OFFSET].reals[row] = task->offset_ns;
    columns[TASK_DURATION].reals[row] = task->duration_ns;
    columns[TASK_IS_MASTER].ints[row] = task->is_master;
    columns[TASK_SRC].ints[row] = task->src_rank;
    columns[TASK_DST].ints[row] = task->dst_rank;
    columns[TASK_SIZE].ints[row] = MF_MAX(task->size_bytes, 0);
    columns[TASK_NAME].strs[row] = task->name;
    columns[TASK_TRANSPORT].strs[row] = task->transport;
    columns[TASK_LINK].strs[row] = task->link;
    columns[TASK_RDMA_TYPE].strs[row] = task->rdma_type;
}

void hccl_end(hccl_list *list)
{
    if (list->tasks)
        mf_table_resize(list->ctx, list->tasks, list->task_count);
}

void hccl_end_by_plane(hccl_list *list)
{
    hccl_end(list);
    if (!list->tasks)
        return;
    uint32_t *rows = mf_row_numbers(list->ctx, list->task_count);
    mf_sort_rows_by_key(list->ctx, rows, list->task_count, list->tasks->columns[TASK_PLANE].ints);
    mf_sort_rows_by_key(list->ctx, rows, list->task_count, list->tasks->columns[TASK_OP].ints);
    mf_table_select(list->ctx, list->tasks, rows, list->task_count);
    mf_free(list->ctx, rows);
}

void hccl_discard(hccl_list *list)
{
    if (!list->tasks)
        return;
    mf_table_resize(list->ctx, list->ops, 0);
    mf_table_resize(list->ctx, list->tasks, 0);
    *list = (hccl_list){.ctx = list->ctx};
}

mf_interval hccl_task_extent(const hccl_list *list, size_t task)
{
    const mf_column *columns = list->tasks->columns;
    const int64_t origin_ns = list->ops->columns[OP_ORIGIN].ints[columns[TASK_OP].ints[task]];
    const double offset_ns =
        fmax(fmin(columns[TASK_OFFSET].reals[task], MAX_OFFSET_NS), -MAX_OFFSET_NS);
    const int64_t start_ns = mf_add_ns(origin_ns, llround(offset_ns));
    return (mf_interval){
        start_ns,
        mf_add_ns(start_ns, llround(fmin(columns[TASK_DURATION].reals[task], MAX_OFFSET_NS)))};
}

static void widen(mf_interval *extent, mf_interval part, bool is_first)
{
    extent->start_ns = is_first ? part.start_ns : MF_MIN(extent->start_ns, part.start_ns);
    extent->end_ns = is_first ? part.end_ns : MF_MAX(extent->end_ns, part.end_ns);
}

mf_interval *hccl_op_extents(const hccl_list *list)
{
    enum { NO_TASK, OTHER_TASKS, MASTER_TASKS };
    const mf_column *columns = list->tasks->columns;
    mf_interval *extents = MF_NEW(list->ctx, mf_interval, list->ops->row_count);
    char *covers = MF_NEW(list->ctx, char, list->ops->row_count);
    for (size_t task = 0; task < list->task_count; task++) {
        const int64_t op = columns[TASK_OP].ints[task];
        const char standing = columns[TASK_IS_MASTER].ints[task] == 1 ? MASTER_TASKS : OTHER_TASKS;
        if (standing >= covers[op])
            widen(&extents[op], hccl_task_extent(list, task), standing > covers[op]);
        covers[op] = (char)MF_MAX(covers[op], standing);
    }
    return extents;
}

static int64_t distance_ns(int64_t a_ns, int64_t b_ns)
{
    return mf_length_ns(MF_MIN(a_ns, b_ns), MF_MAX(a_ns, b_ns));
}

static int compare_fit(mf_interval event, mf_interval a, mf_interval b)
{
    const int by_start = MF_COMPARE(distance_ns(a.start_ns, event.start_ns),
                                    distance_ns(b.start_ns, event.start_ns));
    return by_start != 0 ? by_start
                         : MF_COMPARE(distance_ns(a.end_ns, event.end_ns),
                                      distance_ns(b.end_ns, event.end_ns));
}

void hccl_infer_masters(hccl_list *list, const mf_interval *event_of_op)
{
    if (list->task_count == 0)
        return;
    mf_context *ctx = list->ctx;
    const int64_t *ops = list->tasks->columns[TASK_OP].ints;
    const int64_t *planes = list->tasks->columns[TASK_PLANE].ints;
    mf_groups lanes = mf_groups_create(ctx, 2);
    MF_VECTOR(mf_interval) extents = {0};
    for (size_t task = 0; task < list->task_count; task++) {
        const uint32_t lane = mf_groups_add(&lanes, MF_KEY(ops[task], planes[task]));
        const bool is_new = lane >= extents.count;
        widen(is_new ? MF_PUSH(ctx, &extents) : &extents.items[lane], hccl_task_extent(list, task),
              is_new);
    }
    uint32_t *best_plus_one = MF_NEW(ctx, uint32_t, list->ops->row_count);
    for (uint32_t lane = 0; lane < extents.count; lane++) {
        const int64_t *key = mf_groups_key(&lanes, lane);
        uint32_t *best = &best_plus_one[key[0]];
        if (event_of_op[key[0]].start_ns == MF_NULL_INT)
            continue;
        const int fit =
            *best ? compare_fit(event_of_op[key[0]], extents.items[lane], extents.items[*best - 1])
                  : -1;
        if (fit < 0 || (fit == 0 && key[1] < mf_groups_key(&lanes, *best - 1)[1]))
            *best = lane + 1;
    }
    for (size_t task = 0; task < list->task_count; task++) {
        const uint32_t best = best_plus_one[ops[task]];
        list->tasks->columns[TASK_IS_MASTER].ints[task] =
            best ? mf_groups_key(&lanes, best - 1)[1] == planes[task] : MF_NULL_INT;
    }
    mf_groups_release(&lanes);
}
