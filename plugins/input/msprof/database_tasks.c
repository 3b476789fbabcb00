/* The communication ops and tasks of the unified database. */
#include "database_form.h"

#define PAYLOAD_TYPE 1

typedef struct listed_op {
    mf_interval time;
    int64_t device, connection;
    mf_str name, group, type, data_type;
    int64_t element_count, rank_size;
} listed_op;

typedef struct op_list {
    id_map places; /* by opId */
    MF_VECTOR(listed_op) ops;
} op_list;

/* The names of an enumeration: the file's own, else the usual ones from 0. */
static id_map read_enumeration(unified *self, const char *table, const char *usual_names)
{
    mf_context *ctx = self->reading->ctx;
    id_map map = {.ids = mf_groups_create(ctx, 1)};
    if (mf_database_has_table(&self->database, table)) {
        sqlite3_stmt *query = mf_database_query(&self->database, "SELECT id, name FROM %s", table);
        while (mf_database_next(&self->database, query))
            id_map_put(&map, mf_database_int(query, 0), mf_database_str(&self->database, query, 1));
    }
    const mf_texts names = mf_split(ctx, usual_names, ',');
    for (size_t i = 0; i < names.count; i++)
        id_map_put(&map, (int64_t)i, mf_intern(ctx, names.items[i]));
    return map;
}

/* Older files do not say on which device an op ran. Its tasks do, or the file has only one. */
static int64_t only_device(unified *self)
{
    if (!mf_database_has_table(&self->database, "TASK"))
        return MF_NULL_INT;
    sqlite3_stmt *query = mf_database_query(&self->database, "SELECT deviceId FROM TASK LIMIT 1");
    return mf_database_next(&self->database, query) ? mf_database_int(query, 0) : MF_NULL_INT;
}

static op_list read_ops(unified *self)
{
    enum {
        ID_CELL = 2,
        CONNECTION_CELL,
        NAME_CELL,
        GROUP_CELL,
        TYPE_CELL,
        DEVICE_CELL,
        COUNT_CELL,
        DATA_TYPE_CELL,
        RANK_SIZE_CELL
    };
    mf_context *ctx = self->reading->ctx;
    mf_database *database = &self->database;
    const int64_t usual_device = only_device(self);
    op_list list = {.places.ids = mf_groups_create(ctx, 1)};
    id_map hashes = {.ids = mf_groups_create(ctx, 1)};
    const id_map data_types = read_enumeration(
        self, "ENUM_HCCL_DATA_TYPE",
        "INT8,INT16,INT32,FP16,FP32,INT64,UINT64,UINT8,UINT16,UINT32,FP64,BFP16,INT128");
    sqlite3_stmt *query = mf_database_query(
        database,
        "SELECT startNs, endNs, opId, connectionId, opName, groupName, %s, %s, %s, %s, %s "
        "FROM COMMUNICATION_OP",
        mf_database_column_or_null(database, "COMMUNICATION_OP", "opType"),
        mf_database_column_or_null(database, "COMMUNICATION_OP", "deviceId"),
        mf_database_column_or_null(database, "COMMUNICATION_OP", "count"),
        mf_database_column_or_null(database, "COMMUNICATION_OP", "dataType"),
        mf_database_column_or_null(database, "COMMUNICATION_OP", "rankSize"));
    while (mf_database_next(database, query)) {
        const mf_str group = string_cell(self, query, GROUP_CELL);
        const int64_t device = mf_database_int(query, DEVICE_CELL);
        if (group && !id_map_get(&hashes, group, MF_NULL_STR))
            id_map_put(&hashes, group,
                       mf_intern(ctx, mf_ascend_group_hash(ctx, mf_text(ctx, group))));
        id_map_put(&list.places, mf_database_int(query, ID_CELL), (uint32_t)list.ops.count);
        *MF_PUSH(ctx, &list.ops) =
            (listed_op){.time = time_cells(query),
                        .device = device != MF_NULL_INT ? device : usual_device,
                        .connection = mf_database_int(query, CONNECTION_CELL),
                        .name = string_cell(self, query, NAME_CELL),
                        .group = id_map_get(&hashes, group, MF_NULL_STR),
                        .type = string_cell(self, query, TYPE_CELL),
                        .data_type = id_map_get(&data_types, mf_database_int(query, DATA_TYPE_CELL),
                                                MF_NULL_STR),
                        .element_count = mf_database_int(query, COUNT_CELL),
                        .rank_size = mf_database_int(query, RANK_SIZE_CELL)};
    }
    return list;
}

enum {
    TASK_DEVICE_CELL = 2,
    OP_CELL,
    TASK_NAME_CELL,
    PLANE_CELL,
    SRC_CELL,
    DST_CELL,
    SIZE_CELL,
    TRANSPORT_CELL,
    LINK_CELL,
    RDMA_TYPE_CELL,
    IS_MASTER_CELL
};

typedef struct task_reader {
    unified *file;
    op_list *list;
    id_map transports, links;
    mf_str payload;
    MF_VECTOR(mf_interval) event_of_op;
} task_reader;

static void add_task(task_reader *reader, sqlite3_stmt *query, uint32_t place, mf_interval time)
{
    hccl_list *hccl = &reader->file->reading->hccl;
    const listed_op *op = &reader->list->ops.items[place];
    const int64_t origin_ns = MF_MAX(op->time.start_ns, 0);
    const hccl_task task = {
        .op = hccl_op(hccl, op->device, op->name, op->group, place, origin_ns),
        .plane = mf_database_int(query, PLANE_CELL),
        .offset_ns = (double)mf_length_ns(origin_ns, time.start_ns),
        .duration_ns = (double)mf_length_ns(time.start_ns, time.end_ns),
        .is_master = mf_database_int(query, IS_MASTER_CELL),
        .src_rank = mf_database_int(query, SRC_CELL),
        .dst_rank = mf_database_int(query, DST_CELL),
        .size_bytes = mf_database_int(query, SIZE_CELL),
        .name = string_cell(reader->file, query, TASK_NAME_CELL),
        .transport =
            id_map_get(&reader->transports, mf_database_int(query, TRANSPORT_CELL), MF_NULL_STR),
        .link = id_map_get(&reader->links, mf_database_int(query, LINK_CELL), MF_NULL_STR),
        .rdma_type =
            mf_database_int(query, RDMA_TYPE_CELL) == PAYLOAD_TYPE ? reader->payload : MF_NULL_STR};
    if (task.op == reader->event_of_op.count)
        *MF_PUSH(hccl->ctx, &reader->event_of_op) =
            op->time.end_ns < op->time.start_ns ? (mf_interval){MF_NULL_INT, 0} : op->time;
    hccl_add_task(hccl, &task);
}

static void add_task_span(unified *self, sqlite3_stmt *query, const listed_op *op, mf_interval time)
{
    reading *owner = self->reading;
    const mf_span_arg peer = {"dst rank", (const char *)sqlite3_column_text(query, DST_CELL)};
    mf_timeline_add_span(owner->timeline,
                         &(mf_span){.track = plane_track(owner, op->device, op->group,
                                                         mf_database_int(query, PLANE_CELL)),
                                    .start_ns = time.start_ns,
                                    .end_ns = time.end_ns,
                                    .name = string_cell(self, query, TASK_NAME_CELL),
                                    .cat = owner->cats.comm_task,
                                    .args = &peer,
                                    .arg_count = 1});
}

static void read_tasks(unified *self, op_list *list, bool wants_spans, bool wants_tasks)
{
    reading *owner = self->reading;
    mf_context *ctx = owner->ctx;
    task_reader reader = {
        .file = self,
        .list = list,
        .transports = read_enumeration(self, "ENUM_HCCL_TRANSPORT_TYPE", "SDMA,RDMA,LOCAL"),
        .links = read_enumeration(self, "ENUM_HCCL_LINK_TYPE",
                                  "ON_CHIP,HCCS,PCIE,ROCE,SIO,HCCS_SW,STANDARD_ROCE"),
        .payload = mf_intern(ctx, HCCL_PAYLOAD)};
    const bool has_masters =
        mf_database_has_column(&self->database, "COMMUNICATION_TASK_INFO", "isMaster");
    sqlite3_stmt *query = mf_database_query(
        &self->database,
        "SELECT t.startNs, t.endNs, t.deviceId, opId, c.taskType, planeId, srcRank, dstRank, size, "
        "transportType, linkType, rdmaType, %s FROM COMMUNICATION_TASK_INFO c "
        "LEFT JOIN TASK t USING (globalTaskId) ORDER BY t.startNs, c.rowid",
        has_masters ? "isMaster" : "NULL");
    size_t stray_count = 0;
    while (mf_database_next(&self->database, query)) {
        const uint32_t place = id_map_get(&list->places, mf_database_int(query, OP_CELL), NO_ROW);
        const mf_interval time = time_cells(query);
        if (place >= list->ops.count || time.start_ns == MF_NULL_INT ||
            time.end_ns < time.start_ns) {
            stray_count++;
            continue;
        }
        listed_op *op = &list->ops.items[place];
        op->device = mf_database_int(query, TASK_DEVICE_CELL);
        if (wants_spans)
            add_task_span(self, query, op, time);
        if (wants_tasks)
            add_task(&reader, query, place, time);
    }
    if (wants_tasks)
        hccl_end_by_plane(&owner->hccl);
    if (wants_tasks && !has_masters)
        hccl_infer_masters(&owner->hccl, reader.event_of_op.items);
    if (stray_count > 0)
        report_loss(ctx, "data.unpaired",
                    mf_tr(ctx,
                          "%s: %zu communication task(s) have no op or no time and are left out.",
                          self->database.path, stray_count),
                    mf_tr(ctx, "Export the profile again."));
}

/* With the args that the op has in a timeline. */
static uint32_t add_op_span(reading *owner, const listed_op *op)
{
    const uint32_t track = group_track(owner, op->device, op->group);
    if (op->time.start_ns == MF_NULL_INT || op->time.end_ns < op->time.start_ns)
        return add_span(owner, track, op->time, op->name, owner->cats.comm_op); /* which drops it */
    char count[MF_NUMBER_BYTES + 1] = {0};
    char rank_size[MF_NUMBER_BYTES + 1] = {0};
    mf_write_int(count, op->element_count);
    mf_write_int(rank_size, op->rank_size);
    const mf_span_arg args[] = {
        {"count", op->element_count >= 0 ? count : NULL},
        {"rank_size", op->rank_size >= 0 ? rank_size : NULL},
        {"data_type", op->data_type ? mf_text(owner->ctx, op->data_type) : NULL}};
    return mf_timeline_add_span(owner->timeline,
                                &(mf_span){track, op->time.start_ns, op->time.end_ns, op->name,
                                           owner->cats.comm_op, args, MF_COUNT_OF(args)});
}

void read_communication_tables(unified *self, bool wants_spans, bool wants_tasks)
{
    reading *owner = self->reading;
    if (!mf_database_has_table(&self->database, "COMMUNICATION_OP"))
        return;
    op_list list = read_ops(self);
    owner->has_ops = list.ops.count > 0;
    if (mf_database_has_table(&self->database, "COMMUNICATION_TASK_INFO"))
        read_tasks(self, &list, wants_spans, wants_tasks);
    const mf_str core_type = mf_intern(owner->ctx, "COMMUNICATION");
    for (size_t i = 0; i < list.ops.count && wants_spans; i++) {
        const listed_op *op = &list.ops.items[i];
        const uint32_t span = add_op_span(owner, op);
        link_launch(self, op->connection, span);
        if (span != NO_ROW)
            *MF_PUSH(owner->ctx, &owner->facts) =
                (span_facts){span, op->type, core_type, MF_NULL_INT};
    }
}
