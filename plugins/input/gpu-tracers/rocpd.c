/* rocprofv3's SQLite form. Each process has tables of its own, whose names end in its UUID. The
 * views over them are not used: a view runs whatever the file says.
 *
 * From schema 4, times and places are in tables of their own. Every id is its table's rowid. */
#include "readers.h"

#include <string.h>

#define DISPATCHES "rocpd_kernel_dispatch"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { PID, START, END, CORRELATION, MORE };

typedef struct reader {
    mf_context *ctx;
    mf_database database;
    capture *into;
    const char *suffix;
    int64_t part; /* the place of the suffix */
    const char *missing;
} reader;

static mf_texts list_suffixes(mf_database *database)
{
    mf_texts suffixes = {0};
    sqlite3_stmt *query =
        mf_database_query(database, "SELECT name FROM sqlite_master WHERE type = 'table' AND "
                                    "name GLOB '" DISPATCHES "*' ORDER BY name");
    while (mf_database_next(database, query)) {
        const char *name = mf_text(database->ctx, mf_database_str(database, query, 0));
        if (name[strspn(name, NAME_LETTERS)] == '\0')
            *MF_PUSH(database->ctx, &suffixes) = name + strlen(DISPATCHES);
    }
    return suffixes;
}

bool is_rocpd(mf_context *ctx, const char *path)
{
    if (!mf_is_database(path))
        return false;
    mf_database database = mf_database_open(ctx, path);
    const size_t count = list_suffixes(&database).count;
    return mf_database_close_quietly(&database) ? count > 0 : mf_ends_with(path, "_results.db");
}

static const char *table(reader *self, const char *name)
{
    const char *full_name = mf_format(self->ctx, "rocpd_%s%s", name, self->suffix);
    if (!self->missing && !mf_database_has_table(&self->database, full_name))
        self->missing = full_name;
    return full_name;
}

static const char *join(reader *self, const char *name, const char *alias, const char *id)
{
    return mf_format(self->ctx, " LEFT JOIN %s %s ON %s.rowid = %s", table(self, name), alias,
                     alias, id);
}

/* The rows R of a table, each with its event E and its place T, or NULL without such a table. */
static sqlite3_stmt *select_rows(reader *self, const char *name, const char *columns,
                                 const char *joins)
{
    mf_context *ctx = self->ctx;
    const char *rows = mf_format(ctx, "rocpd_%s%s", name, self->suffix);
    if (!mf_database_has_table(&self->database, rows))
        return NULL;
    const bool has_tracks = mf_database_has_column(&self->database, rows, "start_id");
    const char *places = has_tracks
                             ? mf_format(ctx, "%s%s%s", join(self, "track", "T", "R.track_id"),
                                         join(self, "timestamp", "S", "R.start_id"),
                                         join(self, "timestamp", "F", "R.end_id"))
                             : join(self, name, "T", "R.rowid");
    const char *event = join(self, "event", "E", "R.event_id");
    const char *process = join(self, "info_process", "P", "T.pid");
    if (self->missing)
        return NULL;
    return mf_database_query(&self->database, "SELECT P.pid, %s, E.stack_id, %s FROM %s R%s%s%s%s",
                             has_tracks ? "S.value, F.value" : "R.start, R.\"end\"", columns, rows,
                             places, event, process, joins);
}

static bool next_row(reader *self, sqlite3_stmt *query)
{
    return query && mf_database_next(&self->database, query);
}

static uint32_t process_of(const reader *self, sqlite3_stmt *query)
{
    const int64_t key[] = {self->part, mf_database_int(query, PID)};
    return capture_process(self->into, (int64_t)mf_hash_bytes(key, sizeof key, 0), key[1]);
}

static gpu_task task_of(const reader *self, sqlite3_stmt *query)
{
    return (gpu_task){.process = process_of(self, query),
                      .correlation = mf_database_int(query, CORRELATION),
                      .start_ns = mf_database_int(query, START),
                      .end_ns = mf_database_int(query, END),
                      .stream = mf_database_int(query, MORE),
                      .device = mf_database_int(query, MORE + 1)};
}

static void read_agents(reader *self)
{
    const char *agents = table(self, "info_agent");
    sqlite3_stmt *query =
        self->missing
            ? NULL
            : mf_database_query(&self->database, "SELECT type_index, %s FROM %s WHERE type = 'GPU'",
                                mf_database_column_or_null(&self->database, agents, "product_name"),
                                agents);
    while (next_row(self, query))
        capture_name_device(self->into, mf_database_int(query, 0),
                            mf_text(self->ctx, mf_database_str(&self->database, query, 1)),
                            MF_NULL_INT);
}

static void read_kernels(reader *self)
{
    enum { QUEUE = MORE + 2, NAME, GRID, WORKGROUP = GRID + 3 };
    read_agents(self);
    sqlite3_stmt *query = select_rows(
        self, "kernel_dispatch",
        "T.stream_id, A.type_index, T.queue_id, coalesce(nullif(K.display_name, ''), "
        "K.kernel_name), R.grid_size_x, R.grid_size_y, R.grid_size_z, R.workgroup_size_x, "
        "R.workgroup_size_y, R.workgroup_size_z",
        mf_format(self->ctx, "%s%s", join(self, "info_agent", "A", "T.agent_id"),
                  join(self, "info_kernel_symbol", "K", "R.kernel_id")));
    while (next_row(self, query)) {
        gpu_task task = task_of(self, query);
        task.queue = mf_database_int(query, QUEUE);
        task.name = mf_database_str(&self->database, query, NAME);
        int64_t workgroup[3];
        for (int i = 0; i < 3; i++) {
            task.grid[i] = mf_database_int(query, GRID + i);
            workgroup[i] = mf_database_int(query, WORKGROUP + i);
        }
        add_rocm_kernel(self->ctx, self->into, &task, workgroup);
    }
}

static void read_copies(reader *self)
{
    enum { TARGET = MORE + 2, DIRECTION, SIZE };
    sqlite3_stmt *query = select_rows(
        self, "memory_copy", "T.stream_id, A.type_index, B.type_index, N.string, R.size",
        mf_format(self->ctx, "%s%s%s", join(self, "info_agent", "A", "R.src_agent_id"),
                  join(self, "info_agent", "B", "R.dst_agent_id"),
                  join(self, "string", "N", "R.name_id")));
    while (next_row(self, query)) {
        gpu_task task = task_of(self, query);
        task.size_bytes = mf_database_int(query, SIZE);
        add_rocm_copy(self->ctx, self->into, &task,
                      mf_text(self->ctx, mf_database_str(&self->database, query, DIRECTION)),
                      task.device, mf_database_int(query, TARGET));
    }
}

/* A marker's name is that of its ROCTx function. Its text is in its event. */
static void read_regions(reader *self)
{
    enum { THREAD = MORE, DOMAIN, NAME };
    mf_context *ctx = self->ctx;
    const bool has_categories = mf_database_has_table(
        &self->database, mf_format(ctx, "rocpd_info_category%s", self->suffix));
    const char *domain = has_categories ? "C.name" : "C.string";
    sqlite3_stmt *query = select_rows(
        self, "region",
        mf_format(ctx,
                  "H.tid, %s, coalesce(CASE WHEN %s GLOB 'MARKER*' AND json_valid(E.extdata) THEN "
                  "json_extract(E.extdata, '$.message') END, N.string)",
                  domain, domain),
        mf_format(ctx, "%s%s%s", join(self, "info_thread", "H", "T.tid"),
                  join(self, has_categories ? "info_category" : "string", "C", "E.category_id"),
                  join(self, "string", "N", "R.name_id")));
    while (next_row(self, query)) {
        const host_span span = {process_of(self, query), mf_database_int(query, THREAD),
                                mf_database_int(query, START), mf_database_int(query, END), false};
        add_rocm_region(
            ctx, self->into, &span, mf_text(ctx, mf_database_str(&self->database, query, DOMAIN)),
            mf_database_str(&self->database, query, NAME), mf_database_int(query, CORRELATION));
    }
}

static void read_all(reader *self, const mf_texts *suffixes, void (*read_part)(reader *))
{
    for (size_t i = 0; i < suffixes->count; i++) {
        self->suffix = suffixes->items[i];
        self->part = (int64_t)i;
        read_part(self);
    }
}

mf_status read_rocpd(mf_context *ctx, const char *path, capture *into)
{
    reader self = {.ctx = ctx, .database = mf_database_open(ctx, path), .into = into};
    const mf_texts suffixes = list_suffixes(&self.database);
    read_all(&self, &suffixes, read_kernels);
    read_all(&self, &suffixes, read_copies);
    capture_begin_host(into);
    read_all(&self, &suffixes, read_regions);
    if (self.missing || self.database.error)
        mf_hint(ctx, "schemas 3 and 4 of rocpd are read; `rocpd convert -i FILE -f csv` writes "
                     "files that can be analyzed instead");
    MF_TRY(mf_database_close(&self.database));
    return self.missing ? mf_fail(ctx, "%s has no table %s", path, self.missing) : MF_OK;
}
