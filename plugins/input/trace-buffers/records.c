#include "records.h"

#include <moeflow/sdk/draft/torch_file.h>
#include <moeflow/sdk/timeline/cycles.h>

#define WORD_BYTES 8
#define DEFAULT_ROW_WORDS 2048
#define MIN_ROW_WORDS 8
#define MAX_ROW_WORDS 65536
#define MAX_CORE_TYPES 16
#define NONE UINT32_MAX

/* One core's buffer. Points grow from its front, and their cycle counts from its back. */
typedef struct core_row {
    const char *words;
    int64_t word_count, stride;
    int64_t rank, type, id;
    mf_str pid;
} core_row;

typedef struct open_record {
    const trace_point *point;
    int64_t cycle;
    uint32_t next; /* the later open record with the same key */
} open_record;

/* First in, first out, as the collector pairs them. */
typedef struct pairing {
    uint32_t first, last;
    int64_t closed_count;
} pairing;

static int64_t word(const core_row *row, int64_t index)
{
    return (int64_t)mf_little_endian(row->words + index * row->stride * WORD_BYTES, WORD_BYTES);
}

typedef struct number_text {
    char text[MF_NUMBER_BYTES + 1];
} number_text;

static number_text text_of(int64_t value)
{
    number_text result = {{0}};
    mf_write_int(result.text, value);
    return result;
}

static void add_span(collector *self, const core_row *row, uint32_t track, const open_record *begin,
                     int64_t end_cycle, int64_t extra, int64_t seq)
{
    mf_context *ctx = self->ctx;
    const int64_t first_cycle = word(row, row->word_count - 1);
    const number_text numbers[] = {text_of(row->rank), text_of(row->type), text_of(row->id),
                                   text_of(extra), text_of(first_cycle)};
    const mf_span_arg args[] = {
        {"rank_id", numbers[0].text},           {"core_type", numbers[1].text},
        {"core_id", numbers[2].text},           {"extra_id", numbers[3].text},
        {"initial_timestamp", numbers[4].text}, {"event_id", begin->point->event_id},
        {"file", begin->point->file},           {"line", begin->point->line}};
    char *name = mf_format(ctx, "%s [extra:%lld] #%lld", begin->point->label, (long long)extra,
                           (long long)seq);
    mf_timeline_add_span(
        self->timeline,
        &(mf_span){track, mf_cycles_to_ns(begin->cycle - first_cycle, self->counter_hz),
                   mf_cycles_to_ns(end_cycle - first_cycle, self->counter_hz), mf_intern(ctx, name),
                   mf_intern(ctx, "trace"), args, MF_COUNT_OF(args)});
    mf_free(ctx, name);
}

static uint32_t add_track(collector *self, const core_row *row)
{
    mf_context *ctx = self->ctx;
    const char *tid =
        mf_format(ctx, "type%lld_core%03lld", (long long)row->type, (long long)row->id);
    const uint32_t track = mf_timeline_track(self->timeline, row->pid, mf_intern(ctx, tid));
    mf_timeline_name_thread(self->timeline, track,
                            mf_intern(ctx, mf_format(ctx, "Core %lld", (long long)row->id)));
    return track;
}

/* Records past the capacity overwrite as many of the last ones that fit. */
static void collect_core(collector *self, const core_row *row)
{
    mf_context *ctx = self->ctx;
    const int64_t capacity = (row->word_count - 2) / 2;
    const int64_t written = MF_MAX(word(row, 0), 1) - 1;
    const int64_t count = MF_MIN(written, capacity);
    const int64_t first_cycle = word(row, row->word_count - 1);
    if (count <= 0)
        return;
    const uint32_t track = add_track(self, row);
    mf_groups keys = mf_groups_create(ctx, 2);
    pairing *pairings = MF_NEW(ctx, pairing, (size_t)count);
    open_record *opened = MF_NEW(ctx, open_record, (size_t)count);
    self->record_count += count;
    self->overflowed_core_count += written > capacity;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t record = (uint64_t)word(row, 1 + i);
        const int64_t cycle = word(row, row->word_count - 2 - i);
        const uint32_t value = (uint32_t)(record >> 32);
        const trace_point *point = point_map_find(&self->map, (uint32_t)record);
        if (!point || cycle < first_cycle || first_cycle < 0) {
            const bool is_overwritten = count - i <= written - capacity;
            *(point || is_overwritten ? &self->unpaired_count : &self->unmapped_count) += 1;
            continue;
        }
        if (point->type != 'B' && point->type != 'E') {
            self->other_count++;
            continue;
        }
        const size_t known_count = keys.count;
        pairing *pair = &pairings[mf_groups_add(&keys, MF_KEY(point->pair, value))];
        if (keys.count > known_count)
            pair->first = NONE;
        self->unpaired_count++;
        if (point->type == 'B') {
            opened[i] = (open_record){point, cycle, NONE};
            *(pair->first == NONE ? &pair->first : &opened[pair->last].next) = i;
            pair->last = i;
        } else if (pair->first != NONE && opened[pair->first].cycle <= cycle) {
            add_span(self, row, track, &opened[pair->first], cycle,
                     self->is_legacy ? (int32_t)value : (int64_t)(value & 255),
                     self->is_legacy ? pair->closed_count++ : value >> 8);
            pair->first = opened[pair->first].next;
            self->unpaired_count -= 2;
        }
    }
    mf_free(ctx, opened);
    mf_free(ctx, pairings);
    mf_groups_release(&keys);
}

static bool fits(const mf_tensor *shape, size_t size_bytes)
{
    const int64_t word_count = (int64_t)(size_bytes / WORD_BYTES);
    const int64_t fields[] = {shape->offset, shape->sizes[0], shape->sizes[1], shape->strides[0],
                              shape->strides[1]};
    for (size_t i = 0; i < MF_COUNT_OF(fields); i++) {
        if (fields[i] < 0 || fields[i] > MF_MAX(word_count, DEFAULT_ROW_WORDS))
            return false;
    }
    return shape->sizes[0] == 0 ||
           (shape->sizes[1] >= 4 && shape->sizes[0] * shape->sizes[1] <= word_count &&
            shape->offset + (shape->sizes[0] - 1) * shape->strides[0] +
                    (shape->sizes[1] - 1) * shape->strides[1] <
                word_count);
}

static mf_status fail_as_other_data(const mf_zip *zip, const char *why)
{
    mf_hint(zip->ctx,
            "save a list with one int64 tensor of shape (cores, words) for each core type");
    return mf_fail(zip->ctx, "%s: not trace buffers: %s", zip->path, why);
}

/* Whether some rows of this length have records, and each of those ends in rising cycle counts. */
static bool has_rows_of(mf_bytes storage, int64_t row_words)
{
    const size_t row_bytes = (size_t)row_words * WORD_BYTES;
    bool has_records = false;
    for (size_t at = 0; storage.size % row_bytes == 0 && at < storage.size; at += row_bytes) {
        const core_row row = {storage.data + at, row_words, 1};
        const int64_t count = MF_MAX(word(&row, 0), 1) - 1;
        const bool is_overflowed = count > (row_words - 2) / 2;
        if (count == 0)
            continue;
        const int64_t cycle = word(&row, row_words - 2);
        if (cycle < word(&row, row_words - 1) ||
            (is_overflowed ? row_words != DEFAULT_ROW_WORDS
                           : word(&row, row_words - 1 - count) < MF_MAX(cycle, 1)))
            return false;
        has_records = true;
    }
    return has_records;
}

/* The shortest length that fits, since several rows together look like one as well. */
static mf_status guess_row_words(const mf_zip *zip, const mf_zip_member *member, int64_t *row_words)
{
    mf_bytes storage = {0};
    MF_TRY(mf_zip_extract(zip, member, &storage));
    int64_t words = MIN_ROW_WORDS;
    while (words <= MAX_ROW_WORDS && !has_rows_of(storage, words))
        words++;
    *row_words = words <= MAX_ROW_WORDS ? words : DEFAULT_ROW_WORDS;
    mf_free(zip->ctx, (void *)storage.data);
    return MF_OK;
}

static bool are_matrices(const mf_tensors *tensors)
{
    for (size_t i = 0; i < tensors->count; i++) {
        if (tensors->items[i].dimension_count != 2)
            return false;
    }
    return true;
}

/* Where the pickle says nothing readable, the tensors are the members data/0, data/1, ... */
static mf_status find_tensors(const mf_zip *zip, mf_tensors *tensors)
{
    mf_context *ctx = zip->ctx;
    const mf_zip_member *member = mf_zip_find(zip, "data.pkl");
    mf_bytes pickle = {"", 0};
    if (member)
        MF_TRY(mf_zip_extract(zip, member, &pickle));
    if (mf_read_tensor_shapes(ctx, pickle, tensors) && are_matrices(tensors))
        return tensors->count <= MAX_CORE_TYPES ? MF_OK
                                                : fail_as_other_data(zip, "it has over 16 tensors");
    tensors->count = 0;
    int64_t row_words = 0;
    while (tensors->count < MAX_CORE_TYPES &&
           (member = mf_zip_find(zip, mf_format(ctx, "data/%zu", tensors->count))) != NULL) {
        if (row_words == 0)
            MF_TRY(guess_row_words(zip, member, &row_words));
        const uint64_t row_bytes = (uint64_t)row_words * WORD_BYTES;
        if (member->size_bytes % row_bytes != 0)
            return fail_as_other_data(zip,
                                      "its pickle gives no shapes, and its data shows no rows");
        const char *key = mf_format(ctx, "%zu", tensors->count);
        *MF_PUSH(ctx, tensors) = (mf_tensor){key,
                                             "LongStorage",
                                             0,
                                             2,
                                             {(int64_t)(member->size_bytes / row_bytes), row_words},
                                             {row_words, 1}};
    }
    if (tensors->count == 0)
        return fail_as_other_data(zip, "it holds no tensor");
    mf_warn(ctx,
            "%s: the pickle is not a plain list of tensors and is ignored; rows are taken to "
            "have %lld words",
            zip->path, (long long)row_words);
    return MF_OK;
}

mf_status collect_rank(collector *self, const char *path, int64_t rank, size_t position)
{
    mf_context *ctx = self->ctx;
    mf_zip zip;
    mf_tensors tensors = {0};
    MF_TRY(mf_zip_open(ctx, path, &zip));
    MF_TRY(find_tensors(&zip, &tensors));
    const mf_str pid = mf_intern(ctx, text_of((int64_t)position).text);
    mf_timeline_name_process(self->timeline, pid, mf_intern(ctx, "Rank"));
    for (size_t type = 0; type < tensors.count; type++) {
        const mf_tensor *shape = &tensors.items[type];
        const mf_zip_member *member =
            mf_zip_find(&zip, mf_format(ctx, "data/%s", shape->storage_key));
        mf_bytes storage = {0};
        if (!member || !mf_list_contains("LongStorage,uint64", shape->storage_type))
            return fail_as_other_data(&zip, mf_format(ctx, "tensor %zu has no int64 data", type));
        MF_TRY(mf_zip_extract(&zip, member, &storage));
        if (!fits(shape, storage.size))
            return fail_as_other_data(&zip,
                                      mf_format(ctx, "tensor %zu does not fit its data", type));
        for (int64_t id = 0; id < shape->sizes[0]; id++) {
            const char *words =
                storage.data + (shape->offset + id * shape->strides[0]) * WORD_BYTES;
            collect_core(self, &(core_row){words, shape->sizes[1], shape->strides[1], rank,
                                           (int64_t)type, id, pid});
        }
        mf_free(ctx, (void *)storage.data);
    }
    return mf_buffer_close(&zip.bytes);
}
