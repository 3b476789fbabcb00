#include "result_database.h"

#include <moeflow/sdk/database.h>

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
    mf_context *ctx = self->ctx;
    execute(self,
            mf_format(ctx, "CREATE TABLE %s(%s)", schemas[table].name, schemas[table].columns));
    mf_buffer marks = mf_buffer_create(ctx);
    for (size_t i = mf_split(ctx, schemas[table].columns, ',').count; i > 0; i--)
        mf_put_list_item(&marks, "?");
    const char *sql =
        mf_format(ctx, "INSERT INTO %s VALUES (%s)", schemas[table].name, mf_buffer_text(&marks));
    check(self, sqlite3_prepare_v2(self->handle, sql, -1, &self->inserts[table], NULL));
}

static void insert_row(result_database *self, sqlite3_stmt *insert)
{
    check(self, sqlite3_step(insert));
    sqlite3_reset(insert);
}

static void keep_table(result_database *self, size_t table)
{
    mf_database earlier = mf_database_open(self->ctx, self->path);
    if (mf_database_has_table(&earlier, schemas[table].name)) {
        create_table(self, table);
        sqlite3_stmt *insert = self->inserts[table];
        sqlite3_stmt *query = mf_database_query(&earlier, "SELECT * FROM %s", schemas[table].name);
        if (query && sqlite3_column_count(query) != sqlite3_bind_parameter_count(insert))
            earlier.error = "it has other columns than msprof's";
        while (!self->error && mf_database_next(&earlier, query)) {
            for (int cell = 0; cell < sqlite3_column_count(query); cell++)
                check(self,
                      sqlite3_bind_value(insert, cell + 1, sqlite3_column_value(query, cell)));
            insert_row(self, insert);
        }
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
    execute(&self, "PRAGMA journal_mode = OFF; BEGIN");
    for (size_t table = 0; table < TABLE_COUNT && !self.error; table++) {
        if (table == MATRIX_TABLE ? has_matrix : has_times)
            create_table(&self, table);
        else if (mf_is_file(path))
            keep_table(&self, table);
    }
    return self;
}

/* Cells are bound from left to right, and stay bound for the next row. */
typedef struct row_cursor {
    sqlite3_stmt *insert;
    int bound_count;
} row_cursor;

static void bind_text(row_cursor *row, const char *text)
{
    sqlite3_bind_text(row->insert, ++row->bound_count, text, -1, SQLITE_STATIC);
}

static void bind_real(row_cursor *row, double value)
{
    sqlite3_bind_double(row->insert, ++row->bound_count, value);
}

static void bind_int(row_cursor *row, int64_t value)
{
    sqlite3_bind_int64(row->insert, ++row->bound_count, value);
}

static row_cursor begin_row(const result_database *self, size_t table, op_id id)
{
    row_cursor row = {self->inserts[table], 0};
    bind_text(&row, id.name);
    bind_text(&row, id.group);
    return row;
}

static void bind_volume(row_cursor *row, const char *transport, volume moved)
{
    bind_text(row, transport);
    bind_real(row, (double)moved.size_bytes / BYTES_PER_MB);
    bind_real(row, moved.time_ns / NS_PER_MS);
    bind_real(row, bandwidth_gb_s(moved));
}

static void add_size_row(result_database *self, row_cursor row, const packet_size *size)
{
    bind_real(&row, (double)size->size_bytes / BYTES_PER_MB);
    bind_int(&row, size->count);
    bind_real(&row, size->time_ns / NS_PER_MS);
    insert_row(self, row.insert);
}

static void add_bucket(result_database *self, op_id id, const op_times *op,
                       mf_hccl_transport transport)
{
    const bucket *own = &op->buckets[transport];
    if (own->moved.size_bytes == 0 && own->moved.time_ns == 0)
        return;
    row_cursor row = begin_row(self, BANDWIDTH_TABLE, id);
    bind_volume(&row, mf_hccl_transport_name(transport), own->moved);
    bind_real(&row, rounded_ratio((double)own->large_count, (double)own->packet_count));
    if (own->packet_count == 0)
        add_size_row(self, row, &(packet_size){0});
    for (size_t i = 0; i < op->sizes.count; i++) {
        if (op->sizes.items[i].bucket == transport)
            add_size_row(self, row, &op->sizes.items[i]);
    }
}

void result_database_add_times(result_database *self, op_id id, const op_times *op)
{
    if (self->error)
        return;
    const mf_hccl_times *times = &op->times;
    const int64_t whole_us = times->start_ns / NS_PER_US;
    row_cursor row = begin_row(self, TIME_TABLE, id);
    bind_real(&row, (double)whole_us + (double)(times->start_ns % NS_PER_US) / NS_PER_US);
    bind_real(&row, times->elapse_ns / NS_PER_MS);
    bind_real(&row, times->transit_ns / NS_PER_MS);
    bind_real(&row, times->wait_ns / NS_PER_MS);
    bind_real(&row, times->sync_ns / NS_PER_MS);
    bind_real(&row, idle_ns(times) / NS_PER_MS);
    insert_row(self, row.insert);
    for (mf_hccl_transport transport = 0; transport < BUCKET_COUNT; transport++)
        add_bucket(self, id, op, transport);
}

void result_database_add_matrix(result_database *self, op_id id, const op_matrix *op)
{
    for (size_t i = 0; i < op->links.count && !self->error; i++) {
        const link_figures *link = &op->links.items[i];
        row_cursor row = begin_row(self, MATRIX_TABLE, id);
        bind_int(&row, link->src_rank);
        bind_int(&row, link->dst_rank);
        bind_volume(&row, link_transport_name(link), link->moved);
        insert_row(self, row.insert);
    }
}

mf_status result_database_close(result_database *self)
{
    mf_context *ctx = self->ctx;
    for (size_t table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(self->inserts[table]);
    execute(self, "COMMIT");
    sqlite3_int64 size_bytes = 0;
    unsigned char *bytes =
        self->error ? NULL : sqlite3_serialize(self->handle, "main", &size_bytes, 0);
    sqlite3_close(self->handle);
    if (!bytes)
        return mf_fail(ctx, "cannot make %s: %s", self->path,
                       self->error ? self->error : "it exceeds the memory, or the limit of 2 GB");
    const mf_file_spec spec = {.name = self->path, .flags = MF_FILE_AT_PATH};
    const mf_status status =
        ctx->host->file_write(ctx, ctx->host->file_open(ctx, &spec), bytes, (size_t)size_bytes);
    sqlite3_free(bytes);
    return status;
}
