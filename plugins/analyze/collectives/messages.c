/* What each communication task is and how much it carries, from the args of its span or of a host
 * span around its launch. */
#include "parts.h"

#include <moeflow/sdk/draft/element_types.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

/* PyTorch's spans of a collective begin within so many spans before its launch. */
#define MAX_SPANS_BACK 24
#define MAX_SIZE_BYTES (INT64_C(1) << 50)

enum { IN_COUNT, OUT_COUNT, HCCL_COUNT, BYTES, GROUP_SIZE, RANK_SIZE, NUMBER_ARG_COUNT };
enum { COLLECTIVE, DTYPE, HCCL_TYPE, INPUT_DIMS, INPUT_TYPES, TEXT_ARG_COUNT };

static const char *const number_keys[NUMBER_ARG_COUNT] = {
    "In msg nelems", "Out msg nelems", "count", "bytes", "Group size", "rank_size"};
static const char *const text_keys[TEXT_ARG_COUNT] = {"Collective name", "dtype", "data_type",
                                                      "Input Dims", "Input type"};

static const char *column_of(mf_context *ctx, const char *key)
{
    return mf_format(ctx, "arg.%s", key);
}

void want_message_args(mf_context *ctx)
{
    for (size_t i = 0; i < NUMBER_ARG_COUNT; i++)
        mf_want_arg(ctx, column_of(ctx, number_keys[i]), number_keys[i], MF_INT, 0);
    for (size_t i = 0; i < TEXT_ARG_COUNT; i++)
        mf_want_arg(ctx, column_of(ctx, text_keys[i]), text_keys[i], MF_STR, 0);
}

typedef struct reader {
    mf_context *ctx;
    const int64_t *numbers[NUMBER_ARG_COUNT];
    const mf_str *texts[TEXT_ARG_COUNT];
    const int64_t *tracks, *ends_ns;
    const mf_str *names;
    const int64_t *ranks, *task_spans, *launches; /* these are of the tasks */
    const mf_str *stages, *ops, *groups, *streams;
    /* Work on texts is done once for each. */
    kind_cache kinds;
    mf_groups tensor_keys;
    MF_VECTOR(int64_t) tensor_bytes;
    int64_t only_group_size; /* of a job with a single group, or with two ranks */
    mf_str last_type;
    int64_t last_type_bytes;
} reader;

static int64_t number_at(const reader *self, int arg, int64_t span)
{
    return self->numbers[arg] ? self->numbers[arg][span] : MF_NULL_INT;
}

static mf_str text_at(const reader *self, int arg, int64_t span)
{
    return self->texts[arg] ? self->texts[arg][span] : MF_NULL_STR;
}

static const collective_kind *kind_of(reader *self, mf_str name)
{
    return look_up_kind(&self->kinds, name).kind;
}

static int64_t product(int64_t count, int64_t each)
{
    return count >= 0 && each > 0 && count <= MAX_SIZE_BYTES / each ? count * each : MF_NULL_INT;
}

static int64_t bytes_of(reader *self, int64_t count, mf_str type)
{
    if (type != self->last_type)
        self->last_type_bytes = mf_element_bytes(mf_text(self->ctx, type));
    self->last_type = type;
    return product(count, self->last_type_bytes);
}

static mf_json_items items_in(mf_buffer *text, mf_str list)
{
    mf_json_value value = {0};
    mf_put(text, mf_text(text->ctx, list));
    mf_put_char(text, ' ');
    mf_json_scanner scanner = mf_json_scan_buffer(text);
    if (mf_json_next_value(&scanner, &value) != MF_JSON_OK)
        value.kind = MF_JSON_ABSENT;
    return mf_json_items_of(&value);
}

/* Of the first argument that is a tensor. */
static int64_t parse_tensor_bytes(mf_context *ctx, mf_str dims, mf_str types)
{
    mf_buffer texts[] = {mf_buffer_create(ctx), mf_buffer_create(ctx)};
    mf_json_items shape = items_in(&texts[0], dims);
    mf_json_items type = items_in(&texts[1], types);
    int64_t size_bytes = 0;
    while (size_bytes == 0 && mf_json_advance(&shape) && mf_json_advance(&type))
        size_bytes = type.value.kind == MF_JSON_STRING
                         ? mf_element_bytes(mf_json_to_text(ctx, type.value))
                         : 0;
    size_bytes = size_bytes > 0 ? size_bytes : MF_NULL_INT;
    for (mf_json_items side = mf_json_items_of(&shape.value);
         size_bytes > 0 && mf_json_advance(&side);)
        size_bytes = product(mf_json_to_decimal(side.value, 0), size_bytes);
    mf_buffer_close(&texts[0]);
    mf_buffer_close(&texts[1]);
    return size_bytes;
}

static int64_t tensor_bytes(reader *self, int64_t span)
{
    const mf_str dims = text_at(self, INPUT_DIMS, span);
    const mf_str types = text_at(self, INPUT_TYPES, span);
    const uint32_t place = mf_groups_add(&self->tensor_keys, MF_KEY(dims, types));
    if (place == self->tensor_bytes.count)
        *MF_PUSH(self->ctx, &self->tensor_bytes) = parse_tensor_bytes(self->ctx, dims, types);
    return self->tensor_bytes.items[place];
}

static void set_size(message *out, int64_t size_bytes, size_basis basis)
{
    if (out->size_bytes == MF_NULL_INT && size_bytes >= 0 && size_bytes <= MAX_SIZE_BYTES) {
        out->size_bytes = size_bytes;
        out->basis = basis;
    }
}

/* Adds what the span says and `out` still lacks. */
static void read_span(reader *self, int64_t span, bool is_own, message *out)
{
    const collective_kind *kind = out->kind;
    const size_basis of_input = kind ? kind->of_input : SIZE_OF_MESSAGE;
    /* Most spans around a launch have no args. Their texts tell that without a look at the pages of
     * the sparse counts. */
    const bool is_described = is_own || text_at(self, DTYPE, span) ||
                              text_at(self, COLLECTIVE, span) || text_at(self, HCCL_TYPE, span);
    const int64_t in_count = is_described ? number_at(self, IN_COUNT, span) : MF_NULL_INT;
    const int64_t out_count = is_described ? number_at(self, OUT_COUNT, span) : MF_NULL_INT;
    /* An uneven exchange counts what it sends. Of all others the larger side is the message. */
    const bool is_by_input =
        in_count >= 0 && kind && kind->of_hccl_count == SIZE_OF_TRAFFIC && kind->passes > 0;
    set_size(out,
             bytes_of(self, is_by_input ? in_count : MF_MAX(in_count, out_count),
                      text_at(self, DTYPE, span)),
             out_count > in_count ? SIZE_OF_MESSAGE : of_input);
    if (kind && kind->of_hccl_count != SIZE_OF_TRAFFIC && text_at(self, HCCL_TYPE, span))
        set_size(out,
                 bytes_of(self, number_at(self, HCCL_COUNT, span), text_at(self, HCCL_TYPE, span)),
                 kind->of_hccl_count);
    set_size(out, number_at(self, BYTES, span), of_input);
    /* The operators of c10d have their output first; the spans of its backends have the input. */
    if (out->size_bytes == MF_NULL_INT && kind && kind_of(self, self->names[span]) &&
        !mf_starts_with(mf_text(self->ctx, self->names[span]), "c10d::"))
        set_size(out, tensor_bytes(self, span), of_input);
    if (!is_described)
        return;
    const int64_t group_size =
        MF_MAX(number_at(self, GROUP_SIZE, span), number_at(self, RANK_SIZE, span));
    if (out->group_size == MF_NULL_INT && group_size > 1)
        out->group_size = group_size;
}

/* The task's own span, then those around its launch from the inside out. Returns their number. */
static size_t list_spans(const reader *self, int64_t own, int64_t launch, int64_t *spans)
{
    size_t count = 0;
    spans[count++] = own;
    for (int64_t span = launch;
         span >= 0 && span > launch - MAX_SPANS_BACK && self->tracks[span] == self->tracks[launch];
         span--) {
        if (self->ends_ns[span] >= self->ends_ns[launch])
            spans[count++] = span;
    }
    return count;
}

/* NCCL runs an alltoall as sends and receives, so the framework's word comes first. */
static const collective_kind *find_kind(reader *self, const int64_t *spans, size_t count, mf_str op)
{
    for (size_t i = 0; i < count; i++) {
        const bool is_backend =
            i > 0 && mf_starts_with(mf_text(self->ctx, self->names[spans[i]]), "nccl:");
        const collective_kind *kind =
            kind_of(self, is_backend ? self->names[spans[i]] : text_at(self, COLLECTIVE, spans[i]));
        if (kind)
            return kind;
    }
    return kind_of(self, op);
}

static reader create_reader(mf_context *ctx, const mf_table *tasks)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    reader self = {ctx,
                   .tracks = mf_ints(ctx, spans, "track"),
                   .ends_ns = mf_ints(ctx, spans, "end_ns"),
                   .names = mf_strs(ctx, spans, "name"),
                   .ranks = mf_ints(ctx, tasks, "rank"),
                   .task_spans = mf_ints(ctx, tasks, "span"),
                   .launches = mf_ints(ctx, tasks, "launch_span"),
                   .stages = mf_strs(ctx, tasks, "stage"),
                   .ops = mf_strs(ctx, tasks, "op"),
                   .groups = mf_strs(ctx, tasks, "group"),
                   .streams = mf_strs(ctx, tasks, "stream"),
                   .kinds = kind_cache_create(ctx),
                   .tensor_keys = mf_groups_create(ctx, 2)};
    const char *world_size = mf_metadata_value(ctx, "distributedInfo.world_size");
    if (!world_size || !mf_parse_int(world_size, strlen(world_size), &self.only_group_size) ||
        self.only_group_size < 2 ||
        !(self.only_group_size == 2 ||
          mf_equal(mf_metadata_value(ctx, "distributedInfo.pg_count"), "1")))
        self.only_group_size = MF_NULL_INT;
    for (size_t i = 0; i < NUMBER_ARG_COUNT; i++)
        self.numbers[i] = mf_find_ints(spans, column_of(ctx, number_keys[i]));
    for (size_t i = 0; i < TEXT_ARG_COUNT; i++)
        self.texts[i] = mf_find_strs(spans, column_of(ctx, text_keys[i]));
    return self;
}

static message read_task(reader *self, size_t row, bool is_fused)
{
    mf_context *ctx = self->ctx;
    const mf_str stage = self->stages[row];
    const mf_str op = self->ops[row];
    const mf_str group = self->groups[row];
    message out = {.rank = self->ranks[row],
                   .group = group ? group : self->streams[row],
                   .group_size = MF_NULL_INT,
                   .size_bytes = MF_NULL_INT};
    /* The kernels that move tokens have words such as "send" in their names, but are no such kind.
     */
    if (is_fused && mf_list_contains("dispatch,combine", mf_text(ctx, stage))) {
        out.collective = stage;
        return out;
    }
    int64_t spans[MAX_SPANS_BACK + 1];
    const size_t count = list_spans(self, self->task_spans[row], self->launches[row], spans);
    out.kind = find_kind(self, spans, count, op);
    out.collective = out.kind ? mf_intern(ctx, out.kind->name) : op;
    for (size_t i = 0; i < count; i++)
        read_span(self, spans[i], i == 0, &out);
    if (out.group_size == MF_NULL_INT)
        out.group_size = self->only_group_size;
    return out;
}

source_messages read_messages(mf_context *ctx)
{
    const mf_table *tasks = mf_table_get(ctx, mf_device_tasks_table.name);
    const mf_str *devices = mf_strs(ctx, tasks, "device");
    uint8_t *task_kinds = mf_task_kinds(ctx, tasks);
    reader self = create_reader(ctx, tasks);
    source_messages found = {.of_task = MF_NEW(ctx, uint32_t, tasks->row_count)};
    mf_groups keys = mf_groups_create(ctx, 7);
    for (size_t row = 0; row < tasks->row_count; row++) {
        found.of_task[row] = MF_NO_GROUP;
        if (!mf_is_communication((mf_task_kind)task_kinds[row]))
            continue;
        const message next = read_task(&self, row, task_kinds[row] == MF_TASK_FUSED_COMM);
        found.of_task[row] =
            mf_groups_add(&keys, MF_KEY(next.rank, devices[row], next.collective, next.group,
                                        next.group_size, next.size_bytes, next.basis));
        if (found.of_task[row] == found.all.count)
            *MF_PUSH(ctx, &found.all) = next;
    }
    mf_groups_release(&keys);
    mf_free(ctx, task_kinds);
    return found;
}
