#include "read_ahead.h"

#include <moeflow/sdk.h>
#include <pthread.h>

/* A batch fits the second-level cache. */
#define BATCH_CELLS 49152
#define BATCH_BYTES ((size_t)512 * 1024)

typedef struct batch {
    row_cell *cells;
    size_t cell_count;
    mf_buffer bytes;
} batch;

typedef struct scanner {
    mf_context *ctx;
    size_t column_count;
    batch filled, visited;
    row_visitor *visit;
    void *user;
    pthread_t visitor;
    bool has_visitor;
} scanner;

mf_str row_text(mf_context *ctx, const row *of, size_t column)
{
    const mf_bytes bytes = row_bytes(of, column);
    if (!bytes.data && of->cells[column].number == MF_NULL_INT)
        return MF_NULL_STR;
    mf_buffer text = mf_buffer_create(ctx);
    if (bytes.data)
        mf_put_valid_utf8(&text, bytes.data, bytes.size);
    else
        mf_putf(&text, "%lld", (long long)of->cells[column].number);
    const mf_str id = mf_intern(ctx, mf_buffer_text(&text));
    mf_buffer_close(&text);
    return id;
}

static void *visit_batch(void *user)
{
    /* A copy, since the other thread writes next to it. */
    const scanner *self = user;
    const batch rows = self->visited;
    const size_t column_count = self->column_count;
    row_visitor *visit = self->visit;
    user = self->user;
    for (size_t first = 0; first < rows.cell_count; first += column_count)
        visit(user, &(row){rows.cells + first, rows.bytes.data});
    return NULL;
}

static void hand_over(scanner *self, bool may_go_on)
{
    if (self->has_visitor)
        pthread_join(self->visitor, NULL);
    const batch emptied = self->visited;
    self->visited = self->filled;
    self->filled = (batch){emptied.cells, 0, emptied.bytes};
    self->filled.bytes.size_bytes = 0;
    self->has_visitor = may_go_on && self->ctx->thread_count > 1 &&
                        pthread_create(&self->visitor, NULL, visit_batch, self) == 0;
    if (!self->has_visitor)
        visit_batch(self);
}

static void add_row(void *user, sqlite3_value **values)
{
    scanner *self = user;
    batch *rows = &self->filled;
    for (size_t i = 0; i < self->column_count; i++) {
        row_cell *cell = &rows->cells[rows->cell_count++];
        const int type = sqlite3_value_type(values[i]);
        *cell = (row_cell){type == SQLITE_INTEGER ? sqlite3_value_int64(values[i])
                           : type == SQLITE_NULL  ? MF_NULL_INT
                                                  : mf_value_int(values[i])};
        if (type != SQLITE_TEXT && type != SQLITE_BLOB)
            continue;
        const void *data =
            type == SQLITE_TEXT ? sqlite3_value_text(values[i]) : sqlite3_value_blob(values[i]);
        cell->size_bytes = (uint32_t)sqlite3_value_bytes(values[i]);
        cell->bytes_offset = (uint32_t)rows->bytes.size_bytes + 1;
        mf_put_bytes(&rows->bytes, data, cell->size_bytes);
        mf_put_char(&rows->bytes, '\0');
        if (rows->bytes.size_bytes >= UINT32_MAX)
            mf_panic(self->ctx, "a row of the database is larger than the limit of 4 GiB");
    }
    if (rows->cell_count + self->column_count > BATCH_CELLS || rows->bytes.size_bytes > BATCH_BYTES)
        hand_over(self, true);
}

static batch batch_create(mf_context *ctx)
{
    return (batch){mf_realloc(ctx, NULL, BATCH_CELLS, sizeof(row_cell)), 0, mf_buffer_create(ctx)};
}

static void batch_release(batch *rows)
{
    mf_free(rows->bytes.ctx, rows->cells);
    mf_buffer_close(&rows->bytes);
}

void scan_ahead(mf_database *database, const char *table, const char *columns, size_t column_count,
                row_visitor *visit, void *user)
{
    mf_context *ctx = database->ctx;
    scanner self = {ctx, column_count, batch_create(ctx), batch_create(ctx), visit, user};
    mf_database_scan(database, table, columns, add_row, &self);
    hand_over(&self, false);
    batch_release(&self.filled);
    batch_release(&self.visited);
}
