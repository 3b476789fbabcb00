/* The CommAnalyzer tables of analysis.db and communication_analyzer.db. */
#include "stored.h"

#include <math.h>
#include <moeflow/sdk/general/database.h>

#define NS_PER_US 1000
#define MILLION 1e6 /* from milliseconds to nanoseconds, and from megabytes to bytes */

enum { NAME_CELL, GROUP_CELL, STEP_CELL, FIRST_CELL };

typedef struct reader {
    stored_results *results;
    mf_database database;
    traffic_sums ops; /* the packets by step, group and name */
} reader;

/* NULL when there is no such table. */
static sqlite3_stmt *select_from(reader *self, const char *table, const char *columns)
{
    mf_database *database = &self->database;
    if (!mf_database_has_table(database, table))
        return NULL;
    return mf_database_query(database, "SELECT hccl_op_name, %s, %s, %s FROM %s",
                             mf_database_column_or_null(database, table, "group_name"),
                             mf_database_column_or_null(database, table, "step"), columns, table);
}

static const char *text_cell(reader *self, sqlite3_stmt *query, int cell)
{
    return mf_text(self->database.ctx, mf_database_str(&self->database, query, cell));
}

static bool next_entry(reader *self, sqlite3_stmt *query, stored_key *key)
{
    while (query && mf_database_next(&self->database, query)) {
        const char *name = text_cell(self, query, NAME_CELL);
        if (mf_starts_with(name, "Total "))
            continue;
        *key = stored_key_of(self->results, name, text_cell(self, query, GROUP_CELL),
                             text_cell(self, query, STEP_CELL));
        return true;
    }
    return false;
}

static int64_t millionths_cell(sqlite3_stmt *query, int cell)
{
    return rounded(mf_database_real(query, cell) * MILLION);
}

#define OP_KEY(ctx, key) MF_KEY((key).place.step, (key).place.group, mf_intern((ctx), (key).name))

static void read_packets(reader *self)
{
    enum { TRANSPORT_CELL = FIRST_CELL, SIZE_CELL, COUNT_CELL, TIME_CELL };
    sqlite3_stmt *query = select_from(self, "CommAnalyzerBandwidth",
                                      "transport_type, package_size, count, total_duration");
    for (stored_key key; next_entry(self, query, &key);) {
        const int64_t packet_bytes = millionths_cell(query, SIZE_CELL);
        const int64_t count = mf_database_int(query, COUNT_CELL);
        stored_add_packets(self->results, &key,
                           stored_transport(text_cell(self, query, TRANSPORT_CELL)), packet_bytes,
                           count, mf_database_real(query, TIME_CELL) * MILLION);
        const traffic moved = {
            .size_bytes = rounded((double)MF_MAX(packet_bytes, 0) * (double)MF_MAX(count, 0))};
        traffic_sums_add(&self->ops, OP_KEY(self->database.ctx, key), &moved);
    }
}

/* Multiplying the whole of an epoch time as a double would cost it 0.1 us more. */
static int64_t start_cell(sqlite3_stmt *query, int cell)
{
    const double start_us = mf_database_real(query, cell);
    if (!(fabs(start_us) < (double)(INT64_MAX / NS_PER_US / 2)))
        return MF_NULL_INT;
    const double whole_us = floor(start_us);
    return (int64_t)whole_us * NS_PER_US + rounded((start_us - whole_us) * NS_PER_US);
}

static void read_ops(reader *self)
{
    enum { START_CELL = FIRST_CELL, ELAPSE_CELL, TRANSIT_CELL, WAIT_CELL, SYNC_CELL };
    sqlite3_stmt *query =
        select_from(self, "CommAnalyzerTime",
                    "start_timestamp, elapse_time, transit_time, wait_time, synchronization_time");
    for (stored_key key; next_entry(self, query, &key);) {
        const uint32_t op = mf_groups_find(&self->ops.keys, OP_KEY(self->database.ctx, key));
        stored_add_op(self->results, &key,
                      (op_figures){.start_ns = start_cell(query, START_CELL),
                                   .elapse_ns = millionths_cell(query, ELAPSE_CELL),
                                   .transit_ns = millionths_cell(query, TRANSIT_CELL),
                                   .wait_ns = millionths_cell(query, WAIT_CELL),
                                   .sync_ns = millionths_cell(query, SYNC_CELL),
                                   .size_bytes = op == MF_NO_GROUP
                                                     ? 0
                                                     : self->ops.sums.items[op].size_bytes});
    }
}

static void read_links(reader *self)
{
    enum { SRC_CELL = FIRST_CELL, DST_CELL, TRANSPORT_CELL, SIZE_CELL, TIME_CELL };
    sqlite3_stmt *query =
        select_from(self, "CommAnalyzerMatrix",
                    "src_rank, dst_rank, transport_type, transit_size, transit_time");
    for (stored_key key; next_entry(self, query, &key);)
        stored_add_link(self->results, &key, mf_database_int(query, SRC_CELL),
                        mf_database_int(query, DST_CELL),
                        (traffic){stored_transport(text_cell(self, query, TRANSPORT_CELL)),
                                  millionths_cell(query, SIZE_CELL),
                                  mf_database_real(query, TIME_CELL) * MILLION});
}

mf_status read_stored_database(stored_results *self, const char *path)
{
    mf_context *ctx = self->out->ctx;
    reader state = {self, mf_database_open(ctx, path), {.keys = mf_groups_create(ctx, 3)}};
    read_packets(&state);
    read_ops(&state);
    read_links(&state);
    return mf_database_close(&state.database);
}
