/* The host's tables of the unified database. */
#include "database_form.h"

#include <inttypes.h>

#define STEP_PREFIX "ProfilerStep#"

enum { API_OP = 50001, API_QUEUE = 50002, API_TRACE = 50003, API_MSTX = 50004 };
enum { THREAD_CELL = 2, NAME_CELL, TYPE_CELL, CONNECTION_CELL };

static uint32_t add_call(unified *self, sqlite3_stmt *query, const char *process, mf_str name,
                         mf_str cat)
{
    const int64_t thread = MF_MAX(mf_database_int(query, THREAD_CELL), 0);
    const uint32_t track = host_track(self->reading, process, thread >> 32, thread & UINT32_MAX);
    return add_span(self->reading, track, time_cells(query), name, cat);
}

/* The timeline's name for a call, such as "Node@launch". */
static mf_str cann_name(mf_context *ctx, int64_t level, mf_str name)
{
    static const struct {
        int64_t level;
        const char *prefix;
    } levels[] = {
        {5000, "Runtime"}, {5500, "Hccl"}, {10000, "Node"}, {15000, "Model"}, {20000, "AscendCL"}};
    for (size_t i = 0; i < MF_COUNT_OF(levels); i++) {
        if (levels[i].level == level)
            return mf_intern(ctx, mf_format(ctx, "%s@%s", levels[i].prefix, mf_text(ctx, name)));
    }
    return name;
}

static void read_cann_calls(unified *self)
{
    mf_context *ctx = self->reading->ctx;
    mf_groups kinds = mf_groups_create(ctx, 2);
    MF_VECTOR(mf_str) names = {0};
    sqlite3_stmt *query = mf_database_query(
        &self->database,
        "SELECT startNs, endNs, globalTid, name, type, connectionId FROM CANN_API");
    while (mf_database_next(&self->database, query)) {
        const int64_t level = mf_database_int(query, TYPE_CELL);
        const mf_str name = string_cell(self, query, NAME_CELL);
        const uint32_t kind = mf_groups_add(&kinds, MF_KEY(level, name));
        if (kind >= names.count)
            *MF_PUSH(ctx, &names) = cann_name(ctx, level, name);
        const uint32_t span =
            add_call(self, query, "CANN", names.items[kind], self->reading->cats.cann_api);
        id_map_put(&self->calls, mf_database_int(query, CONNECTION_CELL), span);
    }
}

/* The spans that have a connection, by the id under which CONNECTION_IDS lists it. */
typedef struct python_calls {
    id_map ops, autograd_ops, enqueues, dequeues;
    bool has_steps;
} python_calls;

static python_calls read_python_calls(unified *self)
{
    enum { SEQUENCE_CELL = CONNECTION_CELL + 1 };
    mf_context *ctx = self->reading->ctx;
    const id_map empty = {.ids = mf_groups_create(ctx, 1)};
    python_calls calls = {empty,
                          {.ids = mf_groups_create(ctx, 1)},
                          {.ids = mf_groups_create(ctx, 1)},
                          {.ids = mf_groups_create(ctx, 1)},
                          false};
    const mf_str op = mf_intern(ctx, "cpu_op");
    const mf_str function = mf_intern(ctx, "python_function");
    const mf_str enqueue = mf_intern(ctx, "enqueue");
    const mf_str dequeue = mf_intern(ctx, "dequeue");
    sqlite3_stmt *query = mf_database_query(
        &self->database,
        "SELECT startNs, endNs, globalTid, name, type, connectionId, %s FROM PYTORCH_API",
        mf_database_column_or_null(&self->database, "PYTORCH_API", "sequenceNumber"));
    while (mf_database_next(&self->database, query)) {
        const int64_t type = mf_database_int(query, TYPE_CELL);
        const mf_str name = string_cell(self, query, NAME_CELL);
        mf_str cat = op;
        id_map *connected =
            mf_database_int(query, SEQUENCE_CELL) >= 0 ? &calls.autograd_ops : &calls.ops;
        if (type == API_QUEUE) {
            cat = mf_starts_with(mf_text(ctx, name), "Enqueue") ? enqueue : dequeue;
            connected = cat == enqueue ? &calls.enqueues : &calls.dequeues;
        } else if (type == API_TRACE || type == API_MSTX) {
            cat = type == API_TRACE ? function : self->reading->cats.mstx;
        }
        calls.has_steps |= mf_starts_with(mf_text(ctx, name), STEP_PREFIX);
        id_map_put(connected, mf_database_int(query, CONNECTION_CELL),
                   add_call(self, query, "Python", name, cat));
    }
    return calls;
}

/* Queue ids, autograd ids and launch ids are separate series that share one column. */
static void connect_python_calls(unified *self, const python_calls *calls)
{
    mf_context *ctx = self->reading->ctx;
    const mf_str queue_cat = mf_intern(ctx, "async_task_queue");
    id_map enqueues = {.ids = mf_groups_create(ctx, 1)};
    sqlite3_stmt *query =
        mf_database_query(&self->database, "SELECT id, connectionId FROM CONNECTION_IDS");
    while (mf_database_next(&self->database, query)) {
        const uint32_t op = id_map_get(&calls->ops, mf_database_int(query, 0), NO_ROW);
        const uint32_t enqueue = id_map_get(&calls->enqueues, mf_database_int(query, 0), NO_ROW);
        if (op != NO_ROW)
            id_map_put(&self->python_ops, mf_database_int(query, 1), op);
        if (enqueue != NO_ROW)
            id_map_put(&enqueues, mf_database_int(query, 1), enqueue);
    }
    while (mf_database_next(&self->database, query)) {
        const uint32_t op = id_map_get(&calls->autograd_ops, mf_database_int(query, 0), NO_ROW);
        const uint32_t dequeue = id_map_get(&calls->dequeues, mf_database_int(query, 0), NO_ROW);
        const uint32_t enqueue = id_map_get(&enqueues, mf_database_int(query, 1), NO_ROW);
        if (op != NO_ROW)
            id_map_put(&self->python_ops, mf_database_int(query, 1), op);
        if (enqueue != NO_ROW && dequeue != NO_ROW)
            mf_timeline_add_link(self->reading->timeline, enqueue, dequeue, queue_cat);
    }
}

static void read_steps(unified *self)
{
    reading *owner = self->reading;
    mf_context *ctx = owner->ctx;
    sqlite3_stmt *query =
        mf_database_query(&self->database, "SELECT startNs, endNs, id FROM STEP_TIME");
    while (mf_database_next(&self->database, query))
        add_span(owner, host_track(owner, "Python", MF_NULL_INT, MF_NULL_INT), time_cells(query),
                 mf_intern(ctx, mf_format(ctx, STEP_PREFIX "%" PRId64, mf_database_int(query, 2))),
                 mf_intern(ctx, "cpu_op"));
}

static void read_ranges(unified *self)
{
    sqlite3_stmt *query = mf_database_query(
        &self->database,
        "SELECT startNs, endNs, globalTid, message FROM MSTX_EVENTS WHERE endNs > startNs");
    while (mf_database_next(&self->database, query))
        add_call(self, query, "Python", string_cell(self, query, NAME_CELL),
                 self->reading->cats.mstx);
}

static void read_collections(unified *self)
{
    mf_context *ctx = self->reading->ctx;
    sqlite3_stmt *query =
        mf_database_query(&self->database, "SELECT startNs, endNs, globalTid FROM GC_RECORD");
    while (mf_database_next(&self->database, query))
        add_call(self, query, "Python GC", mf_intern(ctx, "GC"), mf_intern(ctx, "GC"));
}

void read_host_tables(unified *self)
{
    mf_database *database = &self->database;
    bool has_steps = false;
    if (mf_database_has_table(database, "CANN_API"))
        read_cann_calls(self);
    if (mf_database_has_table(database, "PYTORCH_API")) {
        const python_calls calls = read_python_calls(self);
        has_steps = calls.has_steps;
        if (mf_database_has_table(database, "CONNECTION_IDS"))
            connect_python_calls(self, &calls);
    }
    if (!has_steps && mf_database_has_table(database, "STEP_TIME"))
        read_steps(self);
    if (mf_database_has_table(database, "MSTX_EVENTS"))
        read_ranges(self);
    if (mf_database_has_table(database, "GC_RECORD"))
        read_collections(self);
}
