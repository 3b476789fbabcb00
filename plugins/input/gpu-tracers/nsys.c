/* The SQLite export of Nsight Systems. A table is absent when it would be empty, and columns come
 * and go between versions. The tables that hold the environment and the command are never read. */
#include "read_ahead.h"
#include "readers.h"

#include <inttypes.h>
#include <string.h>

#define ACTIVITY "CUPTI_ACTIVITY_KIND_"
#define KERNELS ACTIVITY "KERNEL"
#define EVENTS ACTIVITY "CUDA_EVENT"
#define WAITS ACTIVITY "SYNCHRONIZATION"
#define NEWEST_SCHEMA 3

/* A global id holds a host, a process and a thread, the last two in 24 bits each. */
#define ID_BITS 24
#define ID_MASK 0xffffff

#define TASK_COLUMNS "start,end,deviceId,streamId,correlationId,globalPid"
enum { START, END, DEVICE, STREAM, CORRELATION, GLOBAL_PID, TASK_MORE };
#define HOST_COLUMNS "start,end,globalTid"
enum { GLOBAL_TID = 2, HOST_MORE };

enum { NVTX_MARK = 34, NVTX_PUSH_POP = 59, NVTX_START_END = 60 };
enum { NVTXT_PUSH_POP = 70, NVTXT_START_END = 71 };

typedef struct reader {
    mf_context *ctx;
    mf_database database;
    mf_database for_strings; /* the same file, for the thread that visits rows */
    capture *into;
    sqlite3_stmt *string_query;
    mf_groups string_ids, copy_kinds;
    MF_VECTOR(mf_str) strings, copy_names;
    payload_schemas schemas;
    bool knows_processes;
    int64_t last_key;
    uint32_t last_process;
    const char *missing; /* what a table lacks */
} reader;

int probe_nsys(mf_context *ctx, const char *path)
{
    if (!mf_is_database(path))
        return MF_PROBE_NO;
    mf_database database = mf_database_open(ctx, path);
    const bool has_strings =
        mf_database_has_table(&database, "StringIds") || mf_database_has_table(&database, KERNELS);
    if (mf_database_close_quietly(&database))
        return has_strings ? MF_PROBE_CERTAIN : MF_PROBE_NO;
    return mf_ends_with(path, ".sqlite") ? MF_PROBE_LIKELY : MF_PROBE_NO;
}

/* Each of the comma-separated `columns` is the first of its `|`-separated names that the table has,
 * else null. Only the first `required_count` must be there. */
static void scan(reader *self, const char *table, const char *columns, size_t required_count,
                 row_visitor *visit)
{
    mf_context *ctx = self->ctx;
    if (!mf_database_has_table(&self->database, table))
        return;
    const mf_texts wanted = mf_split(ctx, columns, ',');
    mf_buffer selected = mf_buffer_create(ctx);
    for (size_t i = 0; i < wanted.count; i++) {
        const mf_texts names = mf_split(ctx, wanted.items[i], '|');
        const char *found = "NULL";
        for (size_t j = 0; j < names.count && mf_equal(found, "NULL"); j++)
            found = mf_database_column_or_null(&self->database, table, names.items[j]);
        if (i < required_count && mf_equal(found, "NULL")) {
            self->missing = mf_format(ctx, "the table %s has no column %s", table, names.items[0]);
            return;
        }
        mf_put_list_item(&selected, found);
    }
    scan_ahead(&self->database, table, mf_buffer_text(&selected), wanted.count, visit, self);
    sqlite3_reset(self->string_query);
}

/* Valid until the next look-up. Strings are fetched one by one, since most belong to tables that
 * are not read. */
static sqlite3_value *look_up(reader *self, int64_t id)
{
    if (!self->string_query)
        return NULL;
    sqlite3_reset(self->string_query);
    sqlite3_bind_int64(self->string_query, 1, id);
    return mf_database_next(&self->for_strings, self->string_query)
               ? sqlite3_column_value(self->string_query, 0)
               : NULL;
}

/* cudaLaunchKernel_v7000, cudaStreamGetCaptureInfo_v2_v11030 and cudaLaunchKernel_ptsz_v7000. */
static mf_str without_version(mf_context *ctx, mf_str name)
{
    const char *text = mf_text(ctx, name);
    const char *suffix = strchr(text, '_');
    const bool is_versioned = suffix && mf_starts_with(text, "cu") &&
                              (mf_starts_with(suffix, "_pt") ||
                               (suffix[1] == 'v' && suffix[2] >= '0' && suffix[2] <= '9'));
    return is_versioned ? mf_intern_bytes(ctx, text, (size_t)(suffix - text)) : name;
}

static mf_str string_of(reader *self, const row *next, size_t column, bool is_call)
{
    const int64_t id = next->cells[column].number;
    if (id == MF_NULL_INT)
        return row_text(self->ctx, next, column);
    const uint32_t known = mf_groups_add(&self->string_ids, MF_KEY(id, is_call));
    if (known == self->strings.count) {
        sqlite3_value *value = look_up(self, id);
        const mf_str text =
            value ? mf_value_str(self->ctx, value)
                  : mf_intern(self->ctx, mf_format(self->ctx, "(string %" PRId64 ")", id));
        *MF_PUSH(self->ctx, &self->strings) = is_call ? without_version(self->ctx, text) : text;
    }
    return self->strings.items[known];
}

static uint32_t process_of(reader *self, int64_t global_id)
{
    const int64_t key = self->knows_processes ? (int64_t)((uint64_t)global_id >> ID_BITS) : 0;
    if (key != self->last_key) {
        self->last_key = key;
        self->last_process = capture_process(self->into, key, key & ID_MASK);
    }
    return self->last_process;
}

static gpu_task task_of(reader *self, const row *next, task_kind kind)
{
    return (gpu_task){.process = process_of(self, next->cells[GLOBAL_PID].number),
                      .kind = kind,
                      .device = next->cells[DEVICE].number,
                      .stream = next->cells[STREAM].number,
                      .queue = MF_NULL_INT,
                      .correlation = next->cells[CORRELATION].number,
                      .start_ns = next->cells[START].number,
                      .end_ns = next->cells[END].number};
}

static void visit_kernel(void *user, const row *next)
{
    reader *self = user;
    gpu_task task = task_of(self, next, TASK_KERNEL);
    task.name = string_of(self, next, TASK_MORE, false);
    for (size_t i = 0; i < MF_COUNT_OF(task.grid); i++)
        task.grid[i] = next->cells[TASK_MORE + 1 + i].number;
    capture_add_task(self->into, &task);
}

static void visit_graph(void *user, const row *next)
{
    reader *self = user;
    gpu_task task = task_of(self, next, TASK_GRAPH);
    char *name =
        mf_format(self->ctx, "CUDA graph %" PRId64, MF_MAX(next->cells[TASK_MORE].number, 0));
    task.name = mf_intern(self->ctx, name);
    mf_free(self->ctx, name);
    /* CUPTI gives no device to a graph whose first node runs on the host. */
    task.device = task.device == INT32_MAX ? MF_NULL_INT : task.device;
    capture_add_task(self->into, &task);
}

static const char *memory_name(int64_t kind)
{
    static const char *const NAMES[] = {"Pageable", "Pinned",        "Device",        "Array",
                                        "Managed",  "Device Static", "Managed Static"};
    return kind >= 0 && kind < (int64_t)MF_COUNT_OF(NAMES) ? NAMES[kind] : "Unknown";
}

/* The last three are migrations of unified memory. */
static const char *direction_name(int64_t kind)
{
    static const char *const NAMES[] = {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
                                        "DtoA",    "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD"};
    return kind >= 0 && kind < (int64_t)MF_COUNT_OF(NAMES) ? NAMES[kind] : NAMES[0];
}

static void add_transfer(reader *self, const row *next, task_kind kind)
{
    mf_context *ctx = self->ctx;
    const int64_t key[] = {kind, next->cells[TASK_MORE + 1].number,
                           kind == TASK_COPY ? next->cells[TASK_MORE + 2].number : 0,
                           kind == TASK_COPY ? next->cells[TASK_MORE + 3].number : 0};
    const uint32_t known = mf_groups_add(&self->copy_kinds, key);
    if (known == self->copy_names.count)
        *MF_PUSH(ctx, &self->copy_names) = mf_intern(
            ctx, kind == TASK_COPY ? mf_format(ctx, "Memcpy %s (%s -> %s)", direction_name(key[1]),
                                               memory_name(key[2]), memory_name(key[3]))
                                   : mf_format(ctx, "Memset (%s)", memory_name(key[1])));
    gpu_task task = task_of(self, next, kind);
    task.name = self->copy_names.items[known];
    task.size_bytes = next->cells[TASK_MORE].number;
    capture_add_task(self->into, &task);
}

static void visit_copy(void *user, const row *next)
{
    add_transfer(user, next, TASK_COPY);
}

static void visit_fill(void *user, const row *next)
{
    add_transfer(user, next, TASK_FILL);
}

#define WAIT_COLUMNS "globalPid,deviceId,streamId,correlationId,eventId"

static void add_wait(reader *self, const row *next, wait_kind kind)
{
    capture_add_wait(self->into, &(gpu_wait){process_of(self, next->cells[0].number), kind,
                                             next->cells[1].number, next->cells[2].number,
                                             next->cells[3].number, next->cells[4].number});
}

static void visit_event(void *user, const row *next)
{
    add_wait(user, next, WAIT_RECORD);
}

static void visit_wait(void *user, const row *next)
{
    static const wait_kind KINDS[] = {WAIT_HOST_FOR_EVENT, WAIT_STREAM_FOR_EVENT,
                                      WAIT_HOST_FOR_STREAM, WAIT_HOST_FOR_DEVICE};
    const int64_t type = next->cells[5].number;
    if (type >= 1 && type <= (int64_t)MF_COUNT_OF(KINDS))
        add_wait(user, next, KINDS[type - 1]);
}

static host_span span_of(reader *self, const row *next)
{
    const int64_t global_id = next->cells[GLOBAL_TID].number;
    return (host_span){.process = process_of(self, global_id),
                       .thread = global_id & ID_MASK,
                       .start_ns = next->cells[START].number,
                       .end_ns = next->cells[END].number};
}

static void visit_call(void *user, const row *next)
{
    reader *self = user;
    const host_span span = span_of(self, next);
    capture_add_call(self->into, &span, string_of(self, next, HOST_MORE, true),
                     next->cells[HOST_MORE + 1].number);
}

/* CUPTI files some of the driver's own work under overhead. It happens without a profiler too. */
static void visit_overhead(void *user, const row *next)
{
    static const char *const DRIVER_WORK[] = {[2] = "Driver Compiler",
                                              [6] = "Runtime Triggered Module Loading",
                                              [7] = "Lazy Function Loading",
                                              [8] = "Command Buffer Full"};
    reader *self = user;
    const host_span span = span_of(self, next);
    const int64_t type = next->cells[HOST_MORE + 1].number;
    if (type >= 0 && type < (int64_t)MF_COUNT_OF(DRIVER_WORK) && DRIVER_WORK[type])
        capture_add_call(self->into, &span, mf_intern(self->ctx, DRIVER_WORK[type]), MF_NULL_INT);
    else
        capture_add_overhead(self->into, &span, string_of(self, next, HOST_MORE, false));
}

static void visit_range(void *user, const row *next)
{
    enum { TYPE = HOST_MORE, TEXT, TEXT_ID, END_THREAD, PAYLOAD };
    reader *self = user;
    const int64_t type = next->cells[TYPE].number;
    if (type != NVTX_PUSH_POP && type != NVTX_START_END && type != NVTXT_PUSH_POP &&
        type != NVTXT_START_END && type != NVTX_MARK && type != MF_NULL_INT)
        return;
    const char *text = row_bytes(next, TEXT).data;
    if (!text)
        text = mf_text(self->ctx, row_text(self->ctx, next, TEXT));
    if (!text || !*text)
        text = mf_text(self->ctx, string_of(self, next, TEXT_ID, false));
    host_span span = span_of(self, next);
    if (type == NVTX_MARK) {
        capture_add_mark(self->into, span.process, text);
        return;
    }
    const int64_t end_id = next->cells[END_THREAD].number;
    span.ends_elsewhere = end_id > 0 && (end_id & ID_MASK) != span.thread;
    collective_facts facts;
    const bool has_facts = read_payload(&self->schemas, row_bytes(next, PAYLOAD), &facts);
    capture_add_range(self->into, &span, text, has_facts ? &facts : NULL);
}

static void visit_thread(void *user, const row *next)
{
    reader *self = user;
    const int64_t global_id = next->cells[0].number;
    if (self->knows_processes)
        capture_name_thread(self->into, process_of(self, global_id), global_id & ID_MASK,
                            string_of(self, next, 1, false));
}

static void visit_device(void *user, const row *next)
{
    reader *self = user;
    const int64_t cuda_id = next->cells[1].number;
    capture_name_device(self->into, cuda_id >= 0 ? cuda_id : next->cells[0].number,
                        mf_text(self->ctx, row_text(self->ctx, next, 2)), next->cells[3].number);
}

static void visit_session(void *user, const row *next)
{
    reader *self = user;
    const int64_t start_ns = next->cells[0].number;
    if (start_ns > 0)
        mf_timeline_set_metadata(capture_timeline(self->into), "baseTimeNanoseconds",
                                 mf_format(self->ctx, "%" PRId64, start_ns));
}

static void visit_export_fact(void *user, const row *next)
{
    reader *self = user;
    const int64_t major = next->cells[1].number;
    if (mf_equal(row_bytes(next, 0).data, "EXPORT_SCHEMA_VERSION_MAJOR") && major > NEWEST_SCHEMA)
        mf_warn(self->ctx,
                "%s: schema version %" PRId64 " is newer than the known %d; the tables and "
                "columns that still have their names are read",
                self->database.path, major, NEWEST_SCHEMA);
}

static void read_tables(reader *self)
{
    scan(self, "META_DATA_EXPORT", "name,value", 0, visit_export_fact);
    scan(self, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", 0, visit_session);
    scan(self, "TARGET_INFO_GPU", "id,cuDevice,name,smCount", 0, visit_device);
    scan(self, KERNELS, TASK_COLUMNS ",demangledName|shortName|name,gridX,gridY,gridZ", 2,
         visit_kernel);
    scan(self, ACTIVITY "GRAPH_TRACE", TASK_COLUMNS ",graphId", 2, visit_graph);
    scan(self, ACTIVITY "MEMCPY", TASK_COLUMNS ",bytes,copyKind,srcKind,dstKind", 2, visit_copy);
    scan(self, ACTIVITY "MEMSET", TASK_COLUMNS ",bytes,memKind", 2, visit_fill);
    capture_begin_host(self->into);
    scan(self, EVENTS, WAIT_COLUMNS, 0, visit_event);
    scan(self, WAITS, WAIT_COLUMNS ",syncType", 0, visit_wait);
    scan(self, ACTIVITY "RUNTIME", HOST_COLUMNS ",nameId,correlationId", 2, visit_call);
    scan(self, ACTIVITY "DRIVER", HOST_COLUMNS ",nameId,correlationId", 2, visit_call);
    scan(self, "NVTX_EVENTS", HOST_COLUMNS ",eventType,text,textId,endGlobalTid,binaryData", 2,
         visit_range);
    scan(self, "PROFILER_OVERHEAD", HOST_COLUMNS ",nameId,overheadType", 2, visit_overhead);
    scan(self, ACTIVITY "OVERHEAD", HOST_COLUMNS ",nameId,overheadType", 2, visit_overhead);
    scan(self, "ThreadNames", "globalTid,nameId", 0, visit_thread);
}

mf_status read_nsys(mf_context *ctx, const char *path, capture *into)
{
    reader self = {.ctx = ctx,
                   .database = mf_database_open(ctx, path),
                   .for_strings = mf_database_open(ctx, path),
                   .into = into,
                   .string_ids = mf_groups_create(ctx, 2),
                   .copy_kinds = mf_groups_create(ctx, 4),
                   .last_key = MF_NULL_INT};
    mf_database *database = &self.database;
    self.knows_processes = !mf_database_has_table(database, KERNELS) ||
                           mf_database_has_column(database, KERNELS, "globalPid");
    self.schemas = read_payload_schemas(database);
    if (mf_database_has_table(database, "StringIds"))
        self.string_query =
            mf_database_query(&self.for_strings, "SELECT value FROM StringIds WHERE id = ?");
    else if (!database->error)
        mf_warn(ctx, "%s has no table StringIds: times are read, but names are only numbers", path);
    read_tables(&self);
    if (!mf_database_close_quietly(&self.for_strings) && !database->error)
        database->error = self.for_strings.error;
    MF_TRY(mf_database_close(database));
    if (!self.missing)
        return MF_OK;
    mf_hint(ctx, "export it again with `nsys export --type sqlite`; the CSV files of `nsys stats` "
                 "can be analyzed too");
    return mf_fail(ctx, "%s: %s", path, self.missing);
}
