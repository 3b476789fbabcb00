/* msprof_<T>.db and ascend_pytorch_profiler_<rank>.db: the tasks on the streams. */
#include "database_form.h"

void id_map_put(id_map *map, int64_t id, uint32_t value)
{
    if (id != MF_NULL_INT && mf_groups_add(&map->ids, &id) == map->values.count)
        *MF_PUSH(map->ids.ctx, &map->values) = value;
}

uint32_t id_map_get(const id_map *map, int64_t id, uint32_t fallback)
{
    const uint32_t place = mf_groups_find(&map->ids, &id);
    return place < map->values.count ? map->values.items[place] : fallback;
}

mf_str string_cell(const unified *self, sqlite3_stmt *query, int column)
{
    return id_map_get(&self->strings, mf_database_int(query, column), MF_NULL_STR);
}

mf_interval time_cells(sqlite3_stmt *query)
{
    return (mf_interval){mf_database_int(query, 0), mf_database_int(query, 1)};
}

static void read_strings(unified *self)
{
    sqlite3_stmt *query = mf_database_query(&self->database, "SELECT id, value FROM STRING_IDS");
    while (mf_database_next(&self->database, query))
        id_map_put(&self->strings, mf_database_int(query, 0),
                   mf_database_str(&self->database, query, 1));
}

void link_launch(unified *self, int64_t connection, uint32_t span)
{
    const reading *owner = self->reading;
    const uint32_t call = id_map_get(&self->calls, connection, NO_ROW);
    const uint32_t python_op = id_map_get(&self->python_ops, connection, NO_ROW);
    if (span != NO_ROW && call != NO_ROW)
        mf_timeline_add_link(owner->timeline, call, span, owner->cats.host_to_device);
    if (span != NO_ROW && python_op != NO_ROW)
        mf_timeline_add_link(owner->timeline, python_op, span, owner->cats.python_to_device);
}

static id_map ids_in(unified *self, const char *table, const char *value)
{
    id_map map = {.ids = mf_groups_create(self->reading->ctx, 1)};
    if (!mf_database_has_table(&self->database, table))
        return map;
    sqlite3_stmt *query =
        mf_database_query(&self->database, "SELECT globalTaskId, %s FROM %s", value, table);
    while (mf_database_next(&self->database, query))
        id_map_put(&map, mf_database_int(query, 0), string_cell(self, query, 1));
    return map;
}

enum {
    DEVICE_CELL = 2,
    STREAM_CELL,
    CONNECTION_CELL,
    ID_CELL,
    TYPE_CELL,
    NAME_CELL,
    CORE_CELL,
    OP_TYPE_CELL
};

static mf_str known_or_null(mf_context *ctx, mf_str text)
{
    return mf_equal(mf_text(ctx, text), "N/A") ? MF_NULL_STR : text;
}

static void read_tasks(unified *self)
{
    reading *owner = self->reading;
    mf_context *ctx = owner->ctx;
    const categories *cats = &owner->cats;
    const id_map plane_tasks = ids_in(self, "COMMUNICATION_TASK_INFO", "name");
    const id_map drivers = ids_in(self, "COMMUNICATION_SCHEDULE_TASK_INFO", "name");
    sqlite3_stmt *query = mf_database_query(
        &self->database,
        "SELECT startNs, endNs, deviceId, streamId, connectionId, t.globalTaskId, t.taskType, %s",
        mf_database_has_table(&self->database, "COMPUTE_TASK_INFO")
            ? "c.name, c.taskType, c.opType FROM TASK t LEFT JOIN COMPUTE_TASK_INFO c USING "
              "(globalTaskId)"
            : "NULL, NULL, NULL FROM TASK t");
    while (mf_database_next(&self->database, query)) {
        const int64_t id = mf_database_int(query, ID_CELL);
        const mf_str core = known_or_null(ctx, string_cell(self, query, CORE_CELL));
        const mf_str kernel = string_cell(self, query, NAME_CELL);
        const mf_str driver = id_map_get(&drivers, id, MF_NULL_STR);
        const mf_str name = kernel ? kernel : driver ? driver : string_cell(self, query, TYPE_CELL);
        const bool is_in_op = mf_groups_find(&plane_tasks.ids, &id) != MF_NO_GROUP;
        mf_str cat =
            stream_task_category(owner, mf_text(ctx, name), mf_text(ctx, kernel ? core : name));
        if (kernel || driver)
            cat = driver || is_in_op || cat == cats->comm_kernel ? cats->comm_kernel : cats->kernel;
        else if (is_in_op)
            cat = cats->npu_task;
        const uint32_t track = stream_track(owner, mf_database_int(query, DEVICE_CELL),
                                            mf_database_int(query, STREAM_CELL));
        const uint32_t span = add_span(owner, track, time_cells(query), name, cat);
        link_launch(self, mf_database_int(query, CONNECTION_CELL), span);
        if (kernel && span != NO_ROW)
            *MF_PUSH(ctx, &owner->facts) =
                (span_facts){span, known_or_null(ctx, string_cell(self, query, OP_TYPE_CELL)), core,
                             MF_NULL_INT};
    }
}

static const char *missing_table(unified *self)
{
    if (!mf_database_has_table(&self->database, "STRING_IDS"))
        return "STRING_IDS";
    const bool lists_tasks = mf_database_has_table(&self->database, "COMPUTE_TASK_INFO") ||
                             mf_database_has_table(&self->database, "COMMUNICATION_TASK_INFO");
    if (lists_tasks && !mf_database_has_table(&self->database, "TASK"))
        return "TASK";
    if (mf_database_has_table(&self->database, "COMMUNICATION_TASK_INFO") &&
        !mf_database_has_table(&self->database, "COMMUNICATION_OP"))
        return "COMMUNICATION_OP";
    return NULL;
}

static void read_tables(unified *self, bool wants_spans, bool wants_tasks)
{
    read_strings(self);
    if (wants_spans)
        read_host_tables(self);
    if (wants_spans && mf_database_has_table(&self->database, "TASK"))
        read_tasks(self);
    else if (wants_spans && !self->database.error)
        mf_warn(self->reading->ctx,
                "%s has no table TASK, so it shows no work of the device; profile "
                "with the NPU activity on",
                self->database.path);
    read_communication_tables(self, wants_spans, wants_tasks);
}

mf_status read_database_form(reading *owner, bool wants_spans, bool wants_tasks)
{
    mf_context *ctx = owner->ctx;
    const char *path = owner->profile.database;
    if (wants_spans)
        MF_TRY(begin_timeline(owner));
    unified self = {.reading = owner,
                    .database = mf_database_open(ctx, path),
                    .strings.ids = mf_groups_create(ctx, 1),
                    .calls.ids = mf_groups_create(ctx, 1),
                    .python_ops.ids = mf_groups_create(ctx, 1)};
    const char *missing = missing_table(&self);
    if (!missing)
        read_tables(&self, wants_spans, wants_tasks);
    if (!mf_database_close_quietly(&self.database))
        return mf_fail(ctx, "%s: cannot read the database: %s", path, self.database.error);
    if (missing)
        return mf_fail(ctx, "%s: the table %s is missing", path, missing);
    if (!wants_spans)
        return MF_OK;
    if (mf_timeline_span_count(owner->timeline) == 0)
        return mf_fail(ctx, "%s: nothing to analyze: it has no task and no host call", path);
    const int64_t bad_count = mf_timeline_count_of(owner->timeline, "damage.bad_row");
    if (bad_count > 0)
        report_loss(ctx, "data.dropped",
                    mf_tr(ctx,
                          "%s: %zu row(s) without a start, or with an end before it, were dropped.",
                          path, (size_t)bad_count),
                    mf_tr(ctx, "Export the profile again."));
    sort_timeline(owner);
    return MF_OK;
}
