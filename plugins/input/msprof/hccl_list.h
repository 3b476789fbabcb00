/* The communication ops of a profile and their tasks, whichever form they come from. */
#ifndef MOEFLOW_MSPROF_HCCL_LIST_H
#define MOEFLOW_MSPROF_HCCL_LIST_H

#include <moeflow/sdk.h>

extern const mf_table_decl hccl_ops_table;
extern const mf_table_decl hccl_tasks_table;

enum { OP_RANK, OP_DEVICE, OP_STEP, OP_NAME, OP_GROUP, OP_FIRST_RUN, OP_ORIGIN };
enum {
    TASK_OP,
    TASK_PLANE,
    TASK_OFFSET,
    TASK_DURATION,
    TASK_IS_MASTER,
    TASK_SRC,
    TASK_DST,
    TASK_SIZE,
    TASK_NAME,
    TASK_TRANSPORT,
    TASK_LINK,
    TASK_RDMA_TYPE
};

#define HCCL_NO_RANK INT64_C(4294967295)
#define HCCL_PAYLOAD "RDMA_SEND_PAYLOAD"

typedef struct hccl_task {
    uint32_t op;
    int64_t plane;
    double offset_ns, duration_ns;
    int64_t is_master; /* 1, 0 or null */
    int64_t src_rank, dst_rank, size_bytes;
    mf_str name, transport, link, rdma_type;
} hccl_task;

typedef struct hccl_list {
    mf_context *ctx;
    mf_table *ops, *tasks; /* NULL until the first op */
    size_t task_count;     /* the table grows ahead of it */
    mf_groups runs, names;
    MF_VECTOR(uint32_t) first_run_of_name;
} hccl_list;

/* The row of the op, added on first use. Ops of one name and group differ in `run`. */
uint32_t hccl_op(hccl_list *list, int64_t device, mf_str name, mf_str group, int64_t run,
                 int64_t origin_ns);
void hccl_add_task(hccl_list *list, const hccl_task *task);
/* Call after the last task. */
void hccl_end(hccl_list *list);
/* The same for tasks that came in order of time: msprof lists an op's planes by number. */
void hccl_end_by_plane(hccl_list *list);
/* Forgets all that a failed form added. */
void hccl_discard(hccl_list *list);

/* For forms that do not record the master stream: an op's event spans just its master tasks, so
 * the plane that fits `event_of_op` best is marked. A null start leaves the op's master unknown. */
void hccl_infer_masters(hccl_list *list, const mf_interval *event_of_op);
/* By op, in epoch time: the extent of its master tasks, or of all when it has none. */
mf_interval *hccl_op_extents(const hccl_list *list);
mf_interval hccl_task_extent(const hccl_list *list, size_t task);

#endif
