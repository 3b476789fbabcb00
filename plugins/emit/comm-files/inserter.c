#include "inserter.h"

#include <moeflow/sdk/general/text.h>

#define BATCH_ROWS 64

static void check(inserter *self, int code)
{
    if (self->code == SQLITE_OK && code != SQLITE_DONE)
        self->code = code;
}

inserter inserter_create(mf_context *ctx, sqlite3 *handle, const char *table, const char *columns)
{
    inserter self = {ctx, handle, table, (int)mf_split(ctx, columns, ',').count};
    mf_buffer sql = mf_buffer_create(ctx);
    mf_putf(&sql, "INSERT INTO %s VALUES ", table);
    for (int cell = 0; cell < BATCH_ROWS * self.column_count; cell++)
        mf_put(&sql, cell == 0 ? "(?" : cell % self.column_count == 0 ? "),(?" : ",?");
    mf_put_char(&sql, ')');
    check(&self, sqlite3_exec(handle, mf_format(ctx, "CREATE TABLE %s(%s)", table, columns), NULL,
                              NULL, NULL));
    check(&self, sqlite3_prepare_v2(handle, mf_buffer_text(&sql), -1, &self.batch, NULL));
    return self;
}

static void flush(inserter *self)
{
    if (self->code == SQLITE_OK)
        check(self, sqlite3_step(self->batch));
    sqlite3_reset(self->batch);
    self->bound_count = 0;
}

static void count_cell(inserter *self, int code)
{
    check(self, code);
    if (++self->bound_count == BATCH_ROWS * self->column_count)
        flush(self);
}

void insert_text(inserter *self, const char *text)
{
    count_cell(self,
               sqlite3_bind_text(self->batch, self->bound_count + 1, text, -1, SQLITE_STATIC));
}

void insert_int(inserter *self, int64_t value)
{
    count_cell(self, sqlite3_bind_int64(self->batch, self->bound_count + 1, value));
}

void insert_real(inserter *self, double value)
{
    count_cell(self, sqlite3_bind_double(self->batch, self->bound_count + 1, value));
}

void insert_value(inserter *self, const sqlite3_value *value)
{
    count_cell(self, sqlite3_bind_value(self->batch, self->bound_count + 1, value));
}

/* The last batch goes in whole, and its spare rows are taken out again. */
int inserter_end(inserter *self)
{
    if (self->bound_count > 0) {
        const char *sql =
            mf_format(self->ctx, "DELETE FROM %s WHERE rowid > last_insert_rowid() - %d",
                      self->table, BATCH_ROWS - self->bound_count / self->column_count);
        while (self->bound_count > 0)
            insert_text(self, NULL);
        check(self, sqlite3_exec(self->handle, sql, NULL, NULL, NULL));
    }
    sqlite3_finalize(self->batch);
    self->batch = NULL;
    return self->code;
}
