/* device_<N>/sqlite/hccl_single_device.db, which is what msprof itself analyzes. */
#include "forms.h"

#include <math.h>
#include <moeflow/sdk/general/database.h>
#include <string.h>

#define CACHED_TEXTS 64

enum {
    OP_NAME_CELL,
    GROUP_CELL,
    NAME_CELL,
    TRANSPORT_CELL,
    LINK_CELL,
    RDMA_TYPE_CELL,
    TEXT_CELL_COUNT,
    PLANE_CELL = TEXT_CELL_COUNT,
    TIMESTAMP_CELL,
    DURATION_CELL,
    SRC_CELL,
    DST_CELL,
    SIZE_CELL,
    IS_MASTER_CELL,
    ITERATION_CELL
};

static const struct {
    const char *name;
    bool is_required;
} task_columns[] = {{"op_name", true},        {"group_name", false}, {"hccl_name", true},
                    {"transport_type", true}, {"link_type", true},   {"rdma_type", false},
                    {"plane_id", true},       {"timestamp", true},   {"duration", true},
                    {"local_rank", true},     {"remote_rank", true}, {"size", true},
                    {"is_master", false},     {"iteration", false}};

/* A column has few texts, or repeats each for many rows. */
typedef struct cached_text {
    const char *text;
    size_t size_bytes;
    mf_str id;
} cached_text;

typedef struct task_scan {
    reading *reading;
    const mf_ascend_device *device;
    mf_database database;
    sqlite3_value **cells; /* of the current row */
    cached_text texts[TEXT_CELL_COUNT][CACHED_TEXTS];
    mf_str op_name, group; /* of the previous row, and its op */
    int64_t iteration;
    uint32_t op;
    size_t early_count, bad_count;
} task_scan;

static mf_str text_cell(task_scan *scan, int cell)
{
    sqlite3_value *value = scan->cells[cell];
    const unsigned char *text = sqlite3_value_blob(value); /* which, unlike a text, is not copied */
    if (!text)
        return MF_NULL_STR;
    const size_t size_bytes = (size_t)sqlite3_value_bytes(value);
    cached_text *entry = &scan->texts[cell][(size_bytes * 7 + text[0]) % CACHED_TEXTS];
    if (entry->size_bytes != size_bytes || memcmp(entry->text, text, size_bytes) != 0) {
        entry->id = mf_value_str(scan->reading->ctx, value);
        entry->text = mf_text(scan->reading->ctx, entry->id);
        entry->size_bytes = strlen(entry->text);
    }
    return entry->id;
}

static uint32_t op_of_row(task_scan *scan, mf_str name)
{
    const mf_str group = text_cell(scan, GROUP_CELL);
    const int64_t iteration = mf_value_int(scan->cells[ITERATION_CELL]);
    if (name != scan->op_name || group != scan->group || iteration != scan->iteration) {
        const int64_t offset_ns = scan->device->clock_offset_ns;
        scan->op = hccl_op(&scan->reading->hccl, scan->device->id, name, group, iteration,
                           offset_ns == MF_NULL_INT ? 0 : offset_ns);
        scan->op_name = name;
        scan->group = group;
        scan->iteration = iteration;
    }
    return scan->op;
}

static void read_row(void *user, sqlite3_value **cells)
{
    task_scan *scan = user;
    scan->cells = cells;
    const double offset_ns = mf_value_real(cells[TIMESTAMP_CELL]);
    const double duration_ns = mf_value_real(cells[DURATION_CELL]);
    const mf_str op_name = text_cell(scan, OP_NAME_CELL);
    if (isnan(offset_ns) || !(duration_ns >= 0) || op_name == MF_NULL_STR) {
        scan->bad_count++;
        return;
    }
    if (offset_ns < (double)scan->device->start_monotonic_ns) {
        scan->early_count++;
        return;
    }
    const hccl_task task = {.op = op_of_row(scan, op_name),
                            .plane = mf_value_int(cells[PLANE_CELL]),
                            .offset_ns = offset_ns,
                            .duration_ns = duration_ns,
                            .is_master = mf_value_int(cells[IS_MASTER_CELL]),
                            .src_rank = mf_value_int(cells[SRC_CELL]),
                            .dst_rank = mf_value_int(cells[DST_CELL]),
                            .size_bytes = mf_value_int(cells[SIZE_CELL]),
                            .name = text_cell(scan, NAME_CELL),
                            .transport = text_cell(scan, TRANSPORT_CELL),
                            .link = text_cell(scan, LINK_CELL),
                            .rdma_type = text_cell(scan, RDMA_TYPE_CELL)};
    hccl_add_task(&scan->reading->hccl, &task);
}

/* Returns what is wrong with the table, or NULL. */
static const char *read_table(task_scan *scan, const char *table)
{
    mf_context *ctx = scan->reading->ctx;
    mf_buffer selected = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_COUNT_OF(task_columns); i++) {
        const char *name = mf_database_column_or_null(&scan->database, table, task_columns[i].name);
        if (task_columns[i].is_required && name != task_columns[i].name)
            return mf_format(ctx, "the table %s has no column %s", table, task_columns[i].name);
        mf_put_list_item(&selected, name);
    }
    mf_database_scan(&scan->database, table, mf_buffer_text(&selected), read_row, scan);
    return NULL;
}

static const char *read_tables(task_scan *scan)
{
    static const char *const names_by_age[] = {"HCCLTaskSingleDevice", "HCCLSingleDevice",
                                               "HCCLAllReduce"};
    const char *table = NULL;
    for (size_t i = 0; i < MF_COUNT_OF(names_by_age) && !table; i++)
        table = mf_database_has_table(&scan->database, names_by_age[i]) ? names_by_age[i] : NULL;
    const bool has_aicpu_tasks = mf_database_has_table(&scan->database, "KfcTask");
    if (!table && !has_aicpu_tasks)
        return "it has neither the table HCCLTaskSingleDevice nor KfcTask";
    const char *problem = table ? read_table(scan, table) : NULL;
    return problem || !has_aicpu_tasks ? problem : read_table(scan, "KfcTask");
}

static void report_scan(const task_scan *scan)
{
    mf_context *ctx = scan->reading->ctx;
    const char *path = scan->device->hccl_database;
    if (scan->device->clock_offset_ns == MF_NULL_INT)
        mf_warn(ctx,
                "%s has no start_info with it: start times are on the monotonic clock, and "
                "warm-up tasks are kept",
                path);
    if (scan->early_count > 0)
        mf_warn(ctx, "%s: %zu task(s) from before the collection began are left out, as by msprof",
                path, scan->early_count);
    if (scan->bad_count > 0)
        report_loss(ctx, "data.dropped",
                    mf_tr(ctx, "%s: %zu task(s) without an op, a start or a duration were dropped.",
                          path, scan->bad_count),
                    mf_tr(ctx, "Export the profile again."));
    scan->reading->dropped_task_count += (int64_t)(scan->bad_count + scan->early_count);
}

bool has_hccl_database(const reading *self)
{
    for (size_t i = 0; i < self->profile.devices.count; i++) {
        if (self->profile.devices.items[i].hccl_database)
            return true;
    }
    return false;
}

bool read_hccl_databases(reading *self, const char **problem)
{
    mf_context *ctx = self->ctx;
    const char *path = NULL;
    const char *fault = NULL;
    for (size_t i = 0; i < self->profile.devices.count && !fault; i++) {
        const mf_ascend_device *device = &self->profile.devices.items[i];
        if (!device->hccl_database)
            continue;
        path = device->hccl_database;
        task_scan scan = {
            .reading = self, .device = device, .database = mf_database_open(ctx, path)};
        fault = read_tables(&scan);
        if (!mf_database_close_quietly(&scan.database))
            fault = mf_format(ctx, "cannot read the database: %s", scan.database.error);
        if (!fault)
            report_scan(&scan);
    }
    hccl_end(&self->hccl);
    if (!fault && self->hccl.task_count == 0)
        fault = "its table HCCLTaskSingleDevice has no task from the time of the collection";
    if (!fault)
        return true;
    hccl_discard(&self->hccl);
    *problem = mf_format(ctx, "%s: %s", path, fault);
    return false;
}

void add_hccl_spans(reading *self)
{
    const hccl_list *list = &self->hccl;
    const int64_t *devices = list->ops->columns[OP_DEVICE].ints;
    const mf_str *groups = list->ops->columns[OP_GROUP].strs;
    const mf_interval *extents = hccl_op_extents(list);
    for (size_t op = 0; op < list->ops->row_count; op++)
        add_span(self, group_track(self, devices[op], groups[op]), extents[op],
                 list->ops->columns[OP_NAME].strs[op], self->cats.comm_op);
    const mf_column *columns = list->tasks->columns;
    for (size_t task = 0; task < list->task_count; task++) {
        const int64_t op = columns[TASK_OP].ints[task];
        add_span(self, plane_track(self, devices[op], groups[op], columns[TASK_PLANE].ints[task]),
                 hccl_task_extent(list, task), columns[TASK_NAME].strs[task], self->cats.comm_task);
    }
}
