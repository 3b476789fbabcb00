#include "read_ahead.h"

#include <moeflow/sdk.h>
#include <pthread.h>

#define BATCH_CELLS 16384
#define BATCH_BYTES ((size_t)256 * 1024)
/* Enough that neither thread has to wait while the other wakes up. */
#define BATCH_COUNT 16

typedef struct batch {
    row_cell *cells;
    size_t cell_count;
    mf_buffer bytes;
} batch;

typedef struct scanner {
    mf_context *ctx;
    size_t column_count;
    row_visitor *visit;
    void *user;
    batch ring[BATCH_COUNT];
    bool has_visitor;
    pthread_t visitor;

    pthread_mutex_t lock; /* for the fields below */
    pthread_cond_t has_moved;
    size_t handed_count, visited_count;
    bool has_ended;

    batch filled; /* a copy of the next one to be handed over */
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

static void visit_batch(const scanner *self, batch rows)
{
    for (size_t first = 0; first < rows.cell_count; first += self->column_count)
        self->visit(self->user, &(row){rows.cells + first, rows.bytes.data});
}

static void *visit_batches(void *user)
{
    scanner *self = user;
    pthread_mutex_lock(&self->lock);
    while (self->visited_count < self->handed_count || !self->has_ended) {
        if (self->visited_count == self->handed_count) {
            pthread_cond_wait(&self->has_moved, &self->lock);
            continue;
        }
        const batch rows = self->ring[self->visited_count % BATCH_COUNT];
        pthread_mutex_unlock(&self->lock);
        visit_batch(self, rows);
        pthread_mutex_lock(&self->lock);
        self->visited_count++;
        pthread_cond_signal(&self->has_moved);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void pass_to_visitor(scanner *self, bool is_last)
{
    pthread_mutex_lock(&self->lock);
    self->ring[self->handed_count++ % BATCH_COUNT] = self->filled;
    self->has_ended = is_last;
    pthread_cond_signal(&self->has_moved);
    while (self->handed_count - self->visited_count == BATCH_COUNT)
        pthread_cond_wait(&self->has_moved, &self->lock);
    self->filled = self->ring[self->handed_count % BATCH_COUNT];
    self->ring[self->handed_count % BATCH_COUNT] = (batch){0};
    pthread_mutex_unlock(&self->lock);
}

static void begin_batch(mf_context *ctx, batch *rows)
{
    if (!rows->cells)
        *rows =
            (batch){mf_realloc(ctx, NULL, BATCH_CELLS, sizeof(row_cell)), 0, mf_buffer_create(ctx)};
    rows->cell_count = rows->bytes.size_bytes = 0;
}

/* A table that fits one batch needs no thread. */
static void hand_over(scanner *self, bool is_last)
{
    if (!self->has_visitor && !is_last && self->ctx->thread_count > 1)
        self->has_visitor = pthread_create(&self->visitor, NULL, visit_batches, self) == 0;
    if (self->has_visitor)
        pass_to_visitor(self, is_last);
    else
        visit_batch(self, self->filled);
    begin_batch(self->ctx, &self->filled);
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
        hand_over(self, false);
}

static void batch_release(batch *rows)
{
    if (!rows->cells)
        return;
    mf_free(rows->bytes.ctx, rows->cells);
    mf_buffer_close(&rows->bytes);
}

void scan_ahead(mf_database *database, const char *table, const char *columns, size_t column_count,
                row_visitor *visit, void *user)
{
    mf_context *ctx = database->ctx;
    scanner self = {ctx,
                    column_count,
                    visit,
                    user,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .has_moved = PTHREAD_COND_INITIALIZER};
    begin_batch(ctx, &self.filled);
    mf_database_scan(database, table, columns, add_row, &self);
    hand_over(&self, true);
    if (self.has_visitor)
        pthread_join(self.visitor, NULL);
    batch_release(&self.filled);
    for (size_t i = 0; i < BATCH_COUNT; i++)
        batch_release(&self.ring[i]);
}
