#include "readers.h"

#include <math.h>
#include <moeflow/sdk/draft/torch_file.h>
#include <moeflow/sdk/general/stream.h>
#include <string.h>

#define PEEK_BYTES 4096

/* The pickle is the first member, and is not compressed. A bare tensor says nothing of what it is,
 * so its file's name or the command must. */
bool is_tensor_matrix(mf_context *ctx, const char *path, bool is_expected)
{
    char start[PEEK_BYTES];
    const size_t size_bytes =
        mf_is_zip_file(ctx, path) ? mf_stream_peek(ctx, path, start, sizeof start) : 0;
    const char *name = mf_path_name(path);
    return memmem(start, size_bytes, "/data.pkl", strlen("/data.pkl")) &&
           (is_expected || memmem(start, size_bytes, LOAD_KEY, strlen(LOAD_KEY)) ||
            memmem(start, size_bytes, PLACEMENT_KEY, strlen(PLACEMENT_KEY)) ||
            strcasestr(name, "expert_load") || strcasestr(name, "moe_load"));
}

typedef struct element_type {
    const char *storage_type;
    size_t size_bytes;
    bool is_real;
} element_type;

static const element_type *find_type(const char *storage_type)
{
    static const element_type types[] = {{"IntStorage", 4},
                                         {"LongStorage", 8},
                                         {"FloatStorage", 4, true},
                                         {"DoubleStorage", 8, true}};
    for (size_t i = 0; i < MF_COUNT_OF(types); i++) {
        if (mf_equal(types[i].storage_type, storage_type))
            return &types[i];
    }
    return NULL;
}

static double element_at(const element_type *type, const char *storage, int64_t index)
{
    const uint64_t bits =
        mf_little_endian(storage + (size_t)index * type->size_bytes, type->size_bytes);
    const union {
        uint32_t bits;
        int32_t integer;
        float real;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        int64_t integer;
        double real;
    } wide = {bits};
    if (type->size_bytes == sizeof narrow)
        return type->is_real ? (double)narrow.real : (double)narrow.integer;
    return type->is_real ? wide.real : (double)wide.integer;
}

/* A view that repeats its elements is refused too, so the work is bounded by the file's size. */
static bool fits(const mf_tensor *tensor, int64_t element_count)
{
    int64_t last = tensor->offset;
    int64_t cell_count = 1;
    if (last < 0 || last >= element_count)
        return false;
    for (size_t i = 0; i < tensor->dimension_count; i++) {
        const int64_t size = tensor->sizes[i];
        const int64_t stride = tensor->strides[i];
        if (size < 1 || size > element_count / cell_count || stride < 0 || stride > element_count)
            return false;
        cell_count *= size;
        last += (size - 1) * stride;
    }
    return last < element_count;
}

static mf_status fail_as_other_data(mf_context *ctx, const char *path, const char *why)
{
    mf_hint(ctx,
            "record with SGLang's --expert-distribution-recorder-mode stat, or save one tensor "
            "of the shape (layers, experts) or (layers, ranks, slots)");
    return mf_fail(ctx, "%s: not an expert load: %s", path, why);
}

static const mf_tensor *choose_tensor(const mf_tensors *tensors, matrix *out)
{
    for (const mf_tensor *each = tensors->items; each < tensors->items + tensors->count; each++) {
        if (mf_equal(each->key, LOAD_KEY) || mf_equal(each->key, PLACEMENT_KEY)) {
            out->kind = mf_equal(each->key, LOAD_KEY) ? EXPERT_TOKENS : PLACEMENT;
            return each;
        }
    }
    if (tensors->count != 1)
        return NULL;
    out->kind = tensors->items->dimension_count == 3 ? SLOT_TOKENS : EXPERT_TOKENS;
    return tensors->items;
}

/* The first of three dimensions is the steps, to be added up, or else the layers. */
static mf_status copy_cells(mf_context *ctx, const char *path, const mf_tensor *tensor,
                            const char *storage, matrix *out)
{
    const element_type *type = find_type(tensor->storage_type);
    const size_t first = tensor->dimension_count - 2;
    const int64_t *sizes = tensor->sizes + first;
    const int64_t *strides = tensor->strides + first;
    const int64_t plane_count = first > 0 ? tensor->sizes[0] : 1;
    const bool has_ranks = out->kind == SLOT_TOKENS;
    out->layer_count = (size_t)(has_ranks ? plane_count : sizes[0]);
    out->column_count = (size_t)(has_ranks ? sizes[0] * sizes[1] : sizes[1]);
    out->rank_count = has_ranks ? sizes[0] : MF_NULL_INT;
    out->has_dense_layers = !has_ranks;
    MF_TRY(check_limits(ctx, path, out->layer_count, out->column_count));
    out->cells.count = out->cells.capacity = out->layer_count * out->column_count;
    out->cells.items = MF_NEW(ctx, double, out->cells.count);
    for (int64_t plane = 0; plane < plane_count; plane++) {
        double *cell = out->cells.items + (has_ranks ? (size_t)plane * out->column_count : 0);
        for (int64_t row = 0; row < sizes[0]; row++) {
            const int64_t start = tensor->offset + plane * tensor->strides[0] + row * strides[0];
            for (int64_t column = 0; column < sizes[1]; column++) {
                const double value = element_at(type, storage, start + column * strides[1]);
                *cell++ += value >= 0 ? value : NAN;
            }
        }
    }
    return MF_OK;
}

mf_status read_tensor_matrix(mf_context *ctx, const char *path, matrix *out)
{
    mf_zip zip;
    mf_tensors tensors = {0};
    mf_bytes content = {"", 0};
    MF_TRY(mf_zip_open(ctx, path, &zip));
    const mf_zip_member *member = mf_zip_find(&zip, "data.pkl");
    if (member)
        MF_TRY(mf_zip_extract(&zip, member, &content));
    const mf_tensor *tensor =
        mf_read_tensor_shapes(ctx, content, &tensors) ? choose_tensor(&tensors, out) : NULL;
    if (!tensor)
        return fail_as_other_data(ctx, path, "it has neither " LOAD_KEY " nor a single tensor");
    if (tensor->dimension_count != 2 && (tensor->dimension_count != 3 || out->kind == PLACEMENT))
        return fail_as_other_data(
            ctx, path, mf_format(ctx, "its tensor has %zu dimension(s)", tensor->dimension_count));
    const element_type *type = find_type(tensor->storage_type);
    if (!type)
        return fail_as_other_data(ctx, path, "its tensor is not int32, int64, float32 or float64");
    member = mf_zip_find(&zip, mf_format(ctx, "data/%s", tensor->storage_key));
    if (!member ||
        !fits(tensor, (int64_t)(MF_MIN(member->size_bytes, MF_MAX_ZIP_BYTES) / type->size_bytes)))
        return fail_as_other_data(ctx, path, "its tensor is empty or does not fit its data");
    MF_TRY(mf_zip_extract(&zip, member, &content));
    return copy_cells(ctx, path, tensor, content.data, out);
}
