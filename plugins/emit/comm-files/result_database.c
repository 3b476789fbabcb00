#include "result_database.h"

#include <moeflow/sdk/general/database.h>

#define NS_PER_US 1000
#define OP_COLUMNS "hccl_op_name TEXT, group_name TEXT, "
#define VOLUME_COLUMNS                                                                             \
    "transport_type TEXT, transit_size NUMERIC, transit_time NUMERIC, bandwidth NUMERIC"

static const struct {
    const char *name, *columns;
} schemas[TABLE_COUNT] = {
    {"CommAnalyzerTime",
     OP_COLUMNS "start_timestamp NUMERIC, elapse_time NUMERIC, transit_time NUMERIC, "
                "wait_time NUMERIC, synchronization_time NUMERIC, idle_time NUMERIC"},
    {"CommAnalyzerBandwidth",
     OP_COLUMNS VOLUME_COLUMNS ", large_packet_ratio NUMERIC, package_size NUMERIC, "
                               "count NUMERIC, total_duration NUMERIC"},
    {"CommAnalyzerMatrix", OP_COLUMNS "src_rank TEXT, dst_rank TEXT, " VOLUME_COLUMNS}};

static void check(result_database *self, int code)
{
    if (code != SQLITE_OK && code != SQLITE_DONE && !self->error)
        self->error = sqlite3_errstr(code);
}

static void execute(result_database *self, const char *sql)
{
    check(self, sqlite3_exec(self->handle, sql, NULL, NULL, NULL));
}

static void create_table(result_database *self, size_t table)
{
    self->tables[table] =
        inserter_create(self->ctx, self->handle, schemas[table].name, schemas[table].columns);
    check(self, self->tables[table].code);
}

static void keep_table(result_database *self, size_t table)
{
    mf_database earlier = mf_database_open(self->ctx, self->path);
    if (mf_database_has_table(&earlier, schemas[table].name)) {
        create_table(self, table);
        inserter *rows = &self->tables[table];
        sqlite3_stmt *query = mf_database_query(&earlier, "SELECT * FROM %s", schemas[table].name);
        if (query && sqlite3_column_count(query) != rows->column_count)
            earlier.error = "it has other columns than msprof's";
        while (!self->error && mf_database_next(&earlier, query)) {
            for (int cell = 0; cell < rows->column_count; cell++)
                insert_value(rows, sqlite3_column_value(query, cell));
        }
        check(self, inserter_end(rows));
    }
    if (mf_database_close_quietly(&earlier))
        return;
    execute(self, mf_format(self->ctx, "DROP TABLE IF EXISTS %s", schemas[table].name));
    mf_warn(self->ctx, "%s: the earlier table %s cannot be kept (%s); run both rules to renew it",
            self->path, schemas[table].name, earlier.error);
}

result_database result_database_open(mf_context *ctx, const char *path, bool has_times,
                                     bool has_matrix)
{
    result_database self = {.ctx = ctx, .path = path};
    check(&self, sqlite3_open_v2(":memory:", &self.handle,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    /* This keeps the pages in one block, which can be written without a copy. */
    const unsigned flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE;
    if (!self.error)
        check(&self, sqlite3_deserialize(self.handle, "main", NULL, 0, 0, flags));
    execute(&self, "PRAGMA journal_mode = OFF; BEGIN");
    for (size_t table = 0; table < TABLE_COUNT && !self.error; table++) {
        if (table == MATRIX_TABLE ? has_matrix : has_times)
            create_table(&self, table);
        else if (mf_is_file(path))
            keep_table(&self, table);
    }
    return self;
}

static inserter *begin_row(result_database *self, size_t table, op_id id)
{
    inserter *row = &self->tables[table];
    insert_text(row, id.name);
    insert_text(row, id.group);
    return row;
}

static void insert_volume(inserter *row, const char *transport, volume moved)
{
    insert_text(row, transport);
    insert_real(row, (double)moved.size_bytes / BYTES_PER_MB);
    insert_real(row, moved.time_ns / NS_PER_MS);
    insert_real(row, bandwidth_gb_s(moved));
}

static void add_size_row(result_database *self, op_id id, const bucket *own,
                         const packet_size *size)
{
    inserter *row = begin_row(self, BANDWIDTH_TABLE, id);
    insert_volume(row, mf_hccl_transport_name(size->bucket), own->moved);
    insert_real(row, rounded_ratio((double)own->large_count, (double)own->packet_count));
    insert_real(row, (double)size->size_bytes / BYTES_PER_MB);
    insert_int(row, size->count);
    insert_real(row, size->time_ns / NS_PER_MS);
}

static void add_bucket(result_database *self, op_id id, const op_times *op,
                       mf_hccl_transport transport)
{
    const bucket *own = &op->buckets[transport];
    if (own->moved.size_bytes == 0 && own->moved.time_ns == 0)
        return;
    if (own->packet_count == 0)
        add_size_row(self, id, own, &(packet_size){transport});
    for (size_t i = 0; i < op->sizes.count; i++) {
        if (op->sizes.items[i].bucket == transport)
            add_size_row(self, id, own, &op->sizes.items[i]);
    }
}

void result_database_add_times(result_database *self, op_id id, const op_times *op)
{
    if (self->error)
        return;
    const mf_hccl_times *times = &op->times;
    const int64_t whole_us = times->start_ns / NS_PER_US;
    inserter *row = begin_row(self, TIME_TABLE, id);
    insert_real(row, (double)whole_us + (double)(times->start_ns % NS_PER_US) / NS_PER_US);
    insert_real(row, times->elapse_ns / NS_PER_MS);
    insert_real(row, times->transit_ns / NS_PER_MS);
    insert_real(row, times->wait_ns / NS_PER_MS);
    insert_real(row, times->sync_ns / NS_PER_MS);
    insert_real(row, idle_ns(times) / NS_PER_MS);
    for (mf_hccl_transport transport = 0; transport < BUCKET_COUNT; transport++)
        add_bucket(self, id, op, transport);
}

void result_database_add_matrix(result_database *self, op_id id, const op_matrix *op)
{
    for (size_t i = 0; i < op->links.count && !self->error; i++) {
        const link_figures *link = &op->links.items[i];
        inserter *row = begin_row(self, MATRIX_TABLE, id);
        insert_int(row, link->src_rank);
        insert_int(row, link->dst_rank);
        insert_volume(row, link_transport_name(link), link->moved);
    }
}

mf_status result_database_close(result_database *self)
{
    mf_context *ctx = self->ctx;
    for (size_t table = 0; table < TABLE_COUNT; table++)
        check(self, inserter_end(&self->tables[table]));
    execute(self, "COMMIT");
    sqlite3_int64 size_bytes = 0;
    const unsigned char *bytes =
        self->error ? NULL
                    : sqlite3_serialize(self->handle, "main", &size_bytes, SQLITE_SERIALIZE_NOCOPY);
    const mf_file_spec spec = {.name = self->path, .flags = MF_FILE_AT_PATH};
    const mf_status status =
        bytes ? ctx->host->file_write(ctx, ctx->host->file_open(ctx, &spec), bytes,
                                      (size_t)size_bytes)
              : mf_fail(ctx, "cannot make %s in memory, where it may take up to 1 GB: %s",
                        self->path, self->error ? self->error : "out of memory");
    sqlite3_close(self->handle);
    return status;
}
