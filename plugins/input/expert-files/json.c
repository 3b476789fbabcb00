#include "readers.h"

#include <math.h>
#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/general/json_file.h>
#include <string.h>

#define PEEK_BYTES 4096
#define DEPLOYMENT_KEY "layer_list"

bool is_json_matrix(mf_context *ctx, const char *path)
{
    mf_buffer start = mf_buffer_create(ctx);
    mf_put(&start, mf_peek_text(ctx, path, PEEK_BYTES));
    mf_json_scanner scanner = mf_json_scan_buffer(&start);
    mf_json_value item;
    if (mf_json_peek(&scanner) != '{')
        return false;
    for (bool is_first = true; mf_json_next_key(&scanner, is_first, &item) == MF_JSON_OK;
         is_first = false) {
        if (mf_json_is(&item, LOAD_KEY) || mf_json_is(&item, PLACEMENT_KEY) ||
            mf_json_is(&item, "moe_layer_count"))
            return true;
        if (mf_json_is(&item, DEPLOYMENT_KEY))
            return strstr(scanner.at, "\"device_expert\"") != NULL;
        if (mf_json_next_value(&scanner, &item) != MF_JSON_OK)
            break;
    }
    return false;
}

typedef struct reader {
    mf_context *ctx;
    const char *path;
    matrix *out;
} reader;

static mf_status fail_as_ragged(const reader *self, const char *place, size_t count,
                                const char *what, size_t expected_count)
{
    mf_hint(self->ctx, "give the file as the engine wrote it");
    return mf_fail(self->ctx, "%s: %s has %zu %s, but the first has %zu", self->path, place, count,
                   what, expected_count);
}

/* What is no number becomes NaN, which is refused with the other bad cells. */
static size_t append_numbers(const reader *self, const mf_json_value *list)
{
    size_t count = 0;
    for (mf_json_items it = mf_json_items_of(list);
         list->kind == MF_JSON_ARRAY && count <= MAX_COLUMNS && mf_json_advance(&it); count++)
        *MF_PUSH(self->ctx, &self->out->cells) = mf_json_to_real(it.value);
    return count;
}

static mf_status end_layer(const reader *self, size_t column_count)
{
    matrix *out = self->out;
    MF_TRY(check_limits(self->ctx, self->path, out->layer_count + 1, column_count));
    if (out->layer_count > 0 && column_count != out->column_count)
        return fail_as_ragged(self, mf_format(self->ctx, "layer %zu", out->layer_count),
                              column_count, "entries", out->column_count);
    out->column_count = column_count;
    out->layer_count++;
    return MF_OK;
}

static mf_status read_layers(const reader *self, const mf_json_value *layers)
{
    for (mf_json_items it = mf_json_items_of(layers); mf_json_advance(&it);)
        MF_TRY(end_layer(self, append_numbers(self, &it.value)));
    return MF_OK;
}

static mf_status add_steps(const reader *self, const mf_json_value *steps)
{
    matrix *sum = self->out;
    matrix step = {0};
    mf_json_items it = mf_json_items_of(steps);
    mf_json_advance(&it);
    MF_TRY(read_layers(self, &it.value));
    for (size_t index = 1; mf_json_advance(&it); index++) {
        step.layer_count = step.cells.count = 0;
        MF_TRY(read_layers(&(reader){self->ctx, self->path, &step}, &it.value));
        if (step.layer_count != sum->layer_count || step.cells.count != sum->cells.count)
            return fail_as_ragged(self, mf_format(self->ctx, "step %zu", index), step.cells.count,
                                  "counts", sum->cells.count);
        for (size_t i = 0; i < step.cells.count; i++)
            sum->cells.items[i] += step.cells.items[i] >= 0 ? step.cells.items[i] : NAN;
    }
    return MF_OK;
}

static bool has_steps(const mf_json_value *counts)
{
    const char *at = counts->text;
    size_t depth = 0;
    for (; at < counts->text + counts->size_bytes && strchr("[ \t\r\n", *at); at++)
        depth += *at == '[';
    return depth == 3;
}

/* The engines go by position, so a file whose ids say otherwise is ambiguous. */
static mf_status check_id(const reader *self, mf_json_value item, const char *key, size_t position)
{
    const int64_t id = mf_json_to_decimal(mf_json_get(item, key), 0);
    if (id == MF_NULL_INT || id == (int64_t)position)
        return MF_OK;
    mf_hint(self->ctx, "list the layers and the devices in order, from 0");
    return mf_fail(self->ctx, "%s: in layer %zu, %s is %lld at position %zu", self->path,
                   self->out->layer_count, key, (long long)id, position);
}

static mf_status read_deployed_layer(const reader *self, mf_json_value layer)
{
    matrix *out = self->out;
    const mf_json_value devices = mf_json_get(layer, "device_list");
    size_t device_count = 0;
    size_t slots_per_device = 0;
    MF_TRY(check_id(self, layer, "layer_id", out->layer_count));
    for (mf_json_items it = mf_json_items_of(&devices); mf_json_advance(&it); device_count++) {
        const mf_json_value experts = mf_json_get(it.value, "device_expert");
        const size_t count = append_numbers(self, &experts);
        MF_TRY(check_id(self, it.value, "device_id", device_count));
        if (device_count > 0 && count != slots_per_device)
            return fail_as_ragged(
                self,
                mf_format(self->ctx, "in layer %zu, device %zu", out->layer_count, device_count),
                count, "experts", slots_per_device);
        slots_per_device = count;
    }
    if (out->layer_count > 0 && (int64_t)device_count != out->rank_count)
        return fail_as_ragged(self, mf_format(self->ctx, "layer %zu", out->layer_count),
                              device_count, "devices", (size_t)out->rank_count);
    out->rank_count = (int64_t)device_count;
    return end_layer(self, device_count * slots_per_device);
}

mf_status read_json_matrix(mf_context *ctx, const char *path, matrix *out)
{
    const reader self = {ctx, path, out};
    mf_json_value root;
    MF_TRY(mf_json_load(ctx, path, &root));
    /* With both keys, SGLang too takes the placement. */
    const mf_json_value placement = mf_json_get(root, PLACEMENT_KEY);
    const mf_json_value counts = placement.kind ? placement : mf_json_get(root, LOAD_KEY);
    if (counts.kind == MF_JSON_ARRAY) {
        out->kind = placement.kind ? PLACEMENT : EXPERT_TOKENS;
        out->has_dense_layers = true;
        return !placement.kind && has_steps(&counts) ? add_steps(&self, &counts)
                                                     : read_layers(&self, &counts);
    }
    const mf_json_value layers = mf_json_get(root, DEPLOYMENT_KEY);
    if (layers.kind != MF_JSON_ARRAY) {
        mf_hint(ctx, "give a load or a placement of SGLang, vllm-ascend or MindIE");
        return mf_fail(ctx, "%s has no list " LOAD_KEY ", " PLACEMENT_KEY " or " DEPLOYMENT_KEY,
                       path);
    }
    out->kind = PLACEMENT;
    for (mf_json_items it = mf_json_items_of(&layers); mf_json_advance(&it);)
        MF_TRY(read_deployed_layer(&self, it.value));
    return MF_OK;
}
