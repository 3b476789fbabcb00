/* rocprofv3's JSON: one long line, with an object for each process. Records name things by number,
 * so they wait in a compact form until their process has been read. */
#include "json_cursor.h"
#include "readers.h"

#include <inttypes.h>
#include <string.h>

#define ROOT_KEY "rocprofiler-sdk-tool"
#define PROBE_BYTES 256
#define GPU_AGENT 2

typedef struct record {
    int64_t start_ns, end_ns, thread, correlation, kind, operation;
    int64_t agent, target_agent, queue, stream, kernel, size_bytes;
    int64_t grid[3], workgroup[3];
} record;

/* Of the host; most records are. */
typedef struct region {
    int64_t start_ns, end_ns, thread, correlation, kind, operation;
} region;

typedef enum naming { NAME_KERNEL, NAME_DOMAIN, NAME_OPERATION, NAME_MARKER, NAME_AGENT } naming;

typedef struct process_data {
    int64_t pid;
    mf_groups keys;
    MF_VECTOR(int64_t) values; /* a string id, or the device of an agent */
    MF_VECTOR(record) kernels, copies;
    MF_VECTOR(region) regions;
} process_data;

typedef struct reader {
    mf_context *ctx;
    json_cursor cursor;
    capture *into;
    MF_VECTOR(process_data) processes;
    process_data *process; /* the one being read */
} reader;

bool is_rocprof_json(mf_context *ctx, const char *path)
{
    char head[PROBE_BYTES + 1] = {0};
    mf_stream_peek(ctx, path, head, PROBE_BYTES);
    const char *key = strchr(head, '"');
    return key && mf_starts_with(key + 1, ROOT_KEY "\"");
}

static void define(reader *self, naming what, int64_t id, int64_t part, int64_t value)
{
    process_data *process = self->process;
    if (mf_groups_add(&process->keys, MF_KEY(what, id, part)) == process->values.count)
        *MF_PUSH(self->ctx, &process->values) = value;
}

static int64_t value_of(const process_data *process, naming what, int64_t id, int64_t part)
{
    const uint32_t known = mf_groups_find(&process->keys, MF_KEY(what, id, part));
    return known == MF_NO_GROUP ? MF_NULL_INT : process->values.items[known];
}

static mf_str name_of(const process_data *process, naming what, int64_t id, int64_t part)
{
    const int64_t name = value_of(process, what, id, part);
    return name == MF_NULL_INT ? MF_NULL_STR : (mf_str)name;
}

static mf_str text_of(mf_context *ctx, mf_json_value value)
{
    if (value.kind != MF_JSON_STRING || value.size_bytes == 0)
        return MF_NULL_STR;
    mf_buffer text = mf_buffer_create(ctx);
    mf_json_put_text(&text, &value);
    const mf_str id = mf_intern(ctx, mf_buffer_text(&text));
    mf_buffer_close(&text);
    return id;
}

static int64_t number_in(mf_json_value object, const char *key)
{
    return mf_json_to_decimal(mf_json_get(object, key), 0);
}

static void read_agent(reader *self, mf_json_value agent, int64_t index)
{
    (void)index;
    if (number_in(agent, "type") != GPU_AGENT)
        return;
    int64_t device = number_in(agent, "gpu_index");
    if (device < 0)
        device = number_in(agent, "logical_node_type_id");
    define(self, NAME_AGENT, number_in(mf_json_get(agent, "id"), "handle"), 0, device);
    capture_name_device(self->into, device,
                        mf_json_to_text(self->ctx, mf_json_get(agent, "product_name")),
                        number_in(agent, "cu_count"));
}

static void read_symbol(reader *self, mf_json_value symbol, int64_t index)
{
    (void)index;
    mf_str name = text_of(self->ctx, mf_json_get(symbol, "formatted_kernel_name"));
    if (name == MF_NULL_STR)
        name = text_of(self->ctx, mf_json_get(symbol, "kernel_name"));
    define(self, NAME_KERNEL, number_in(symbol, "kernel_id"), 0, name);
}

static void read_domain(reader *self, mf_json_value domain, int64_t index)
{
    define(self, NAME_DOMAIN, index, 0, text_of(self->ctx, mf_json_get(domain, "kind")));
    const mf_json_value operations = mf_json_get(domain, "operations");
    int64_t operation = 0;
    for (mf_json_items it = mf_json_items_of(&operations); mf_json_advance(&it);)
        define(self, NAME_OPERATION, index, operation++, text_of(self->ctx, it.value));
}

static void read_marker_text(reader *self, mf_json_value entry, int64_t index)
{
    (void)index;
    define(self, NAME_MARKER, number_in(entry, "key"), 0,
           text_of(self->ctx, mf_json_get(entry, "value")));
}

static const struct {
    const char *key, *inner_key;
    size_t offset;
} FIELDS[] = {{"kind", NULL, offsetof(record, kind)},
              {"operation", NULL, offsetof(record, operation)},
              {"thread_id", NULL, offsetof(record, thread)},
              {"correlation_id", "internal", offsetof(record, correlation)},
              {"start_timestamp", NULL, offsetof(record, start_ns)},
              {"end_timestamp", NULL, offsetof(record, end_ns)},
              {"agent_id", "handle", offsetof(record, agent)},
              {"src_agent_id", "handle", offsetof(record, agent)},
              {"dst_agent_id", "handle", offsetof(record, target_agent)},
              {"queue_id", "handle", offsetof(record, queue)},
              {"stream_id", "handle", offsetof(record, stream)},
              {"kernel_id", NULL, offsetof(record, kernel)},
              {"bytes", NULL, offsetof(record, size_bytes)}};

static void read_sizes(mf_json_value object, int64_t sizes[3])
{
    sizes[0] = number_in(object, "x");
    sizes[1] = number_in(object, "y");
    sizes[2] = number_in(object, "z");
}

static void read_fields(mf_json_value object, record *fields, bool is_outer)
{
    for (mf_json_items it = mf_json_items_of(&object);
         object.kind == MF_JSON_OBJECT && mf_json_advance(&it);) {
        size_t i = 0;
        while (i < MF_COUNT_OF(FIELDS) && !mf_json_is(&it.key, FIELDS[i].key))
            i++;
        if (i < MF_COUNT_OF(FIELDS))
            *(int64_t *)(void *)((char *)fields + FIELDS[i].offset) =
                FIELDS[i].inner_key ? number_in(it.value, FIELDS[i].inner_key)
                                    : mf_json_to_decimal(it.value, 0);
        else if (is_outer && mf_json_is(&it.key, "dispatch_info"))
            read_fields(it.value, fields, false);
        else if (mf_json_is(&it.key, "grid_size"))
            read_sizes(it.value, fields->grid);
        else if (mf_json_is(&it.key, "workgroup_size"))
            read_sizes(it.value, fields->workgroup);
    }
}

static record record_of(mf_json_value object)
{
    record fields = {.start_ns = MF_NULL_INT, .end_ns = MF_NULL_INT, .correlation = MF_NULL_INT};
    read_fields(object, &fields, true);
    return fields;
}

static void read_kernel(reader *self, mf_json_value object, int64_t index)
{
    (void)index;
    *MF_PUSH(self->ctx, &self->process->kernels) = record_of(object);
}

static void read_copy(reader *self, mf_json_value object, int64_t index)
{
    (void)index;
    *MF_PUSH(self->ctx, &self->process->copies) = record_of(object);
}

static void read_region(reader *self, mf_json_value object, int64_t index)
{
    (void)index;
    const record all = record_of(object);
    *MF_PUSH(self->ctx, &self->process->regions) =
        (region){all.start_ns, all.end_ns, all.thread, all.correlation, all.kind, all.operation};
}

static const struct {
    const char *section, *key;
    void (*read_item)(reader *self, mf_json_value item, int64_t index);
} LISTS[] = {{"", "agents", read_agent},
             {"", "kernel_symbols", read_symbol},
             {"strings", "buffer_records", read_domain},
             {"strings", "marker_api", read_marker_text},
             {"buffer_records", "kernel_dispatch", read_kernel},
             {"buffer_records", "memory_copy", read_copy},
             {"buffer_records", "hip_api", read_region},
             {"buffer_records", "marker_api", read_region},
             {"buffer_records", "rccl_api", read_region}};

static void read_list(reader *self, size_t list)
{
    int64_t index = 0;
    for (bool is_first = true; cursor_next_item(&self->cursor, &is_first); index++) {
        const mf_json_value item = cursor_take(&self->cursor);
        if (item.kind != MF_JSON_ABSENT)
            LISTS[list].read_item(self, item, index);
    }
}

/* Of the metadata, which holds the command and its settings, only the pid is read. */
static void read_section(reader *self, const char *section)
{
    mf_json_value key;
    for (bool is_first = true; cursor_next_key(&self->cursor, &is_first, &key);) {
        size_t list = 0;
        while (list < MF_COUNT_OF(LISTS) &&
               !(mf_equal(section, LISTS[list].section) && mf_json_is(&key, LISTS[list].key)))
            list++;
        if (list < MF_COUNT_OF(LISTS))
            read_list(self, list);
        else if (!*section && mf_json_is(&key, "metadata"))
            self->process->pid = number_in(cursor_take(&self->cursor), "pid");
        else if (!*section && mf_json_is(&key, "strings"))
            read_section(self, "strings");
        else if (!*section && mf_json_is(&key, "buffer_records"))
            read_section(self, "buffer_records");
        else
            cursor_skip(&self->cursor);
    }
}

static void read_process(reader *self)
{
    self->process = MF_PUSH(self->ctx, &self->processes);
    self->process->keys = mf_groups_create(self->ctx, 3);
    read_section(self, "");
}

static gpu_task task_of(uint32_t number, const process_data *process, const record *from)
{
    return (gpu_task){.process = number,
                      .device = value_of(process, NAME_AGENT, from->agent, 0),
                      .stream = from->stream,
                      .queue = from->queue,
                      .correlation = from->correlation,
                      .start_ns = from->start_ns,
                      .end_ns = from->end_ns,
                      .size_bytes = from->size_bytes,
                      .grid = {from->grid[0], from->grid[1], from->grid[2]}};
}

static void add_kernels(const reader *self, uint32_t number, const process_data *process)
{
    mf_context *ctx = self->ctx;
    for (size_t i = 0; i < process->kernels.count; i++) {
        const record *from = &process->kernels.items[i];
        gpu_task task = task_of(number, process, from);
        task.name = name_of(process, NAME_KERNEL, from->kernel, 0);
        if (task.name == MF_NULL_STR)
            task.name = mf_intern(ctx, mf_format(ctx, "kernel %" PRId64, from->kernel));
        add_rocm_kernel(ctx, self->into, &task, from->workgroup);
    }
    mf_free(ctx, process->kernels.items);
}

static void add_copies(const reader *self, uint32_t number, const process_data *process)
{
    for (size_t i = 0; i < process->copies.count; i++) {
        const record *from = &process->copies.items[i];
        gpu_task task = task_of(number, process, from);
        const mf_str direction = name_of(process, NAME_OPERATION, from->kind, from->operation);
        add_rocm_copy(self->ctx, self->into, &task, mf_text(self->ctx, direction), task.device,
                      value_of(process, NAME_AGENT, from->target_agent, 0));
    }
}

static void add_regions(const reader *self, uint32_t number, const process_data *process)
{
    for (size_t i = 0; i < process->regions.count; i++) {
        const region *from = &process->regions.items[i];
        const char *domain = mf_text(self->ctx, name_of(process, NAME_DOMAIN, from->kind, 0));
        const mf_str name = mf_starts_with(domain, "MARKER")
                                ? name_of(process, NAME_MARKER, from->correlation, 0)
                                : name_of(process, NAME_OPERATION, from->kind, from->operation);
        add_rocm_region(self->ctx, self->into,
                        &(host_span){number, from->thread, from->start_ns, from->end_ns, false},
                        domain, name, from->correlation);
    }
    mf_free(self->ctx, process->regions.items);
}

static void for_each_process(const reader *self,
                             void (*add)(const reader *, uint32_t, const process_data *))
{
    for (size_t i = 0; i < self->processes.count; i++) {
        const process_data *process = &self->processes.items[i];
        add(self, capture_process(self->into, (int64_t)i, process->pid), process);
    }
}

static mf_status judge_fault(const reader *self, const char *path, bool is_damaged)
{
    mf_context *ctx = self->ctx;
    const json_cursor *cursor = &self->cursor;
    const unsigned long long offset_bytes = cursor_offset_bytes(cursor);
    const bool is_cut = cursor->fault == MF_JSON_INCOMPLETE && cursor->is_at_end;
    if (cursor->fault == MF_JSON_OK && !is_damaged)
        return MF_OK;
    if (cursor->fault != MF_JSON_OK &&
        (!is_cut || !self->process || self->processes.items[0].kernels.count == 0)) {
        mf_hint(ctx, "copy the file again, or record again and let rocprofv3 finish writing");
        if (is_cut)
            return mf_fail(ctx, "%s: the file is cut off before its first kernel", path);
        if (cursor->fault == MF_JSON_INCOMPLETE)
            return mf_fail(ctx, "%s: a value near byte %llu is larger than %zu MiB", path,
                           offset_bytes, CURSOR_MAX_VALUE_BYTES >> 20);
        return mf_fail(ctx, "%s: not rocprofv3's JSON at byte %llu", path, offset_bytes);
    }
    mf_finding finding = mf_finding_create(ctx, "data.truncated", MF_MEDIUM);
    finding.title = mf_tr(ctx, "The capture is cut off or corrupt; every whole record before the "
                               "fault was kept.");
    finding.advice = mf_tr(ctx, "Kernels come first in the file, then calls, ranges and copies. "
                                "Copy it again, or let rocprofv3 finish writing.");
    mf_finding_evidence(&finding, "sources",
                        mf_tr(ctx, "%s can be read up to byte %llu.", path, offset_bytes));
    mf_warn(ctx, "%s: %s", path, finding.title);
    mf_finding_add(ctx, &finding);
    return MF_OK;
}

mf_status read_rocprof_json(mf_context *ctx, const char *path, capture *into)
{
    reader self = {.ctx = ctx, .into = into};
    json_cursor *cursor = &self.cursor;
    MF_TRY(cursor_open(ctx, path, cursor));
    mf_json_value key;
    for (bool is_first = true; cursor_next_key(cursor, &is_first, &key);) {
        if (!mf_json_is(&key, ROOT_KEY))
            cursor_skip(cursor);
        else if (mf_json_peek(&cursor->scanner) == '{')
            read_process(&self);
        else
            for (bool is_first_item = true; cursor_next_item(cursor, &is_first_item);)
                read_process(&self);
    }
    const bool is_damaged = mf_stream_damage_of(cursor->stream) != MF_STREAM_INTACT;
    MF_TRY(mf_stream_close(cursor->stream));
    MF_TRY(judge_fault(&self, path, is_damaged));
    for_each_process(&self, add_kernels);
    for_each_process(&self, add_copies);
    capture_begin_host(into);
    for_each_process(&self, add_regions);
    return MF_OK;
}
