/* Ascend records neither transposes nor layouts, so these models work them out from the sizes. */
#include "cost.h"

#include <math.h>

enum { NZ_RANK = 4, BIAS_SLOT = 2 };

const char *const quality_names[QUALITY_COUNT] = {
    "exact", "assumed_causal", "estimated", "upper_bound", "nominal", "shape_mismatch", "unknown"};

/* The length of an axis, which FRACTAL_NZ rounds up to whole tiles. */
typedef struct extent {
    double size, tile;
} extent;

typedef struct matrix {
    extent axes[2];
    double batch;
    int batch_rank;
    bool is_known, is_tiled;
} matrix;

work no_work(quality why)
{
    return (work){why, PEAK_NONE, NAN, NAN, NAN};
}

work gemm_work(const double mnk[3], data_type type)
{
    const double m = mnk[0], n = mnk[1], k = mnk[2];
    return (work){QUALITY_EXACT, type.peak, 2 * m * n * k, (m + n) * k * type.size_bytes,
                  m * n * type.size_bytes};
}

static bool is_whole(double value)
{
    return isfinite(value) && value >= 1 && value == floor(value);
}

/* FRACTAL_NZ stores R x C as [C / c0, R / 16, 16, c0]. */
static matrix matrix_of(const tensor *of)
{
    matrix result = {.batch = 1,
                     .is_known = of->elements > 0 && of->layout != LAYOUT_OTHER,
                     .is_tiled = of->layout == LAYOUT_NZ && of->rank >= NZ_RANK};
    for (int i = 0; i < 2; i++) {
        const double last = of->rank + i > 1 ? tensor_dim(of, i - 2) : 1;
        result.axes[i] =
            result.is_tiled ? (extent){tensor_dim(of, -3 - i) * last, last} : (extent){last, 1};
    }
    result.batch_rank = MF_MAX(of->rank - (result.is_tiled ? NZ_RANK : 2), 0);
    for (int axis = 0; axis < result.batch_rank; axis++)
        result.batch *= of->dims[axis];
    return result;
}

/* The largest length that both can stand for, or NaN. */
static double common_length(extent a, extent b)
{
    const double length = fmin(a.size, b.size);
    return length > a.size - a.tile && length > b.size - b.tile ? length : NAN;
}

/* M x N x K of a product that has these rows and columns; NaN when the operands cannot give it. */
static double multiply_adds(const matrix *a, const matrix *b, extent rows, extent columns)
{
    if (!a->is_tiled && !b->is_tiled && rows.tile == 1) {
        const double k = a->axes[0].size * a->axes[1].size / rows.size;
        const bool fits = is_whole(k) && b->axes[0].size * b->axes[1].size == k * columns.size;
        return fits ? rows.size * columns.size * k : NAN;
    }
    double count = NAN;
    for (int transposes = 0; transposes < 4 && isnan(count); transposes++) {
        const int i = transposes & 1, j = transposes >> 1;
        count = common_length(a->axes[i], rows) * common_length(a->axes[1 - i], b->axes[j]) *
                common_length(b->axes[1 - j], columns);
    }
    return count;
}

static work product_work(const operands *tensors, bool may_have_bias)
{
    const tensor *first = tensor_at(&tensors->inputs, 0);
    const matrix a = matrix_of(first);
    const matrix b = matrix_of(tensor_at(&tensors->inputs, 1));
    const matrix out = matrix_of(tensor_at(&tensors->outputs, 0));
    if (!a.is_known || !b.is_known || !out.is_known)
        return no_work(QUALITY_UNKNOWN);
    double flops = 2 * multiply_adds(&a, &b, out.axes[0], out.axes[1]);
    if (isnan(flops))
        return no_work(QUALITY_SHAPE_MISMATCH);
    if (may_have_bias && tensor_at(&tensors->inputs, BIAS_SLOT)->rank > 0)
        flops += out.axes[0].size * out.axes[1].size;
    return (work){QUALITY_EXACT, first->type.peak, out.batch * flops,
                  tensors_bytes(&tensors->inputs), tensors_bytes(&tensors->outputs)};
}

work matmul_work(const model_input *input)
{
    return product_work(input->tensors, true);
}

work quantized_matmul_work(const model_input *input)
{
    return product_work(input->tensors, false);
}

/* The operators differ in the slot of the weights, but they are always the largest input after the
 * tokens. A list of weights fills a slot for each expert. */
static const tensor *find_weights(const tensor_list *inputs, size_t *slot_count)
{
    size_t first = 1;
    for (size_t slot = 2; slot < inputs->count; slot++) {
        if (inputs->slots[slot].elements > inputs->slots[first].elements)
            first = slot;
    }
    const tensor *weight = tensor_at(inputs, first);
    *slot_count = 1;
    while (matrix_of(weight).batch_rank == 0 && first + *slot_count < inputs->count &&
           weight[*slot_count].elements == weight->elements)
        ++*slot_count;
    return weight;
}

/* The token buffer has room for more rows than are routed to it, and some experts get none. */
static work grouped_work(const model_input *input, double columns_per_output)
{
    const operands *tensors = input->tensors;
    const tensor *x = tensor_at(&tensors->inputs, 0);
    size_t weight_count = 0;
    const tensor *weight = find_weights(&tensors->inputs, &weight_count);
    const matrix a = matrix_of(x), b = matrix_of(weight);
    const matrix out = matrix_of(tensor_at(&tensors->outputs, 0));
    if (!a.is_known || !b.is_known || !out.is_known || a.batch_rank + out.batch_rank > 0 ||
        b.batch_rank != (weight_count == 1) ||
        (weight_count > 1 && tensor_at(&tensors->outputs, 1)->rank == 2))
        return no_work(QUALITY_UNKNOWN);
    const extent columns = {out.axes[1].size * columns_per_output, out.axes[1].tile};
    const double flops = 2 * multiply_adds(&a, &b, out.axes[0], columns);
    if (isnan(flops))
        return no_work(QUALITY_SHAPE_MISMATCH);

    const double capacity = out.axes[0].size, experts = b.batch * (double)weight_count;
    const double weight_bytes = tensor_bytes(weight) * (double)weight_count;
    token_counts counts = input->counts;
    if (counts.tokens > capacity || counts.active_experts > experts ||
        (counts.expert_count > 0 && (double)counts.expert_count != experts)) {
        *input->are_counts_wrong = true;
        counts.tokens = counts.active_experts = NAN;
    }
    const double tokens = fmin(counts.tokens, capacity);
    const double active = fmin(fmin(counts.active_experts, experts), tokens);
    const double other_bytes = tensors_bytes(&tensors->inputs) - tensor_bytes(x) - weight_bytes;
    const quality counted = counts.are_expected ? QUALITY_ESTIMATED : QUALITY_EXACT;
    return (work){isnan(counts.tokens + counts.active_experts) ? QUALITY_UPPER_BOUND : counted,
                  x->type.peak, flops / capacity * tokens,
                  other_bytes + tensor_bytes(x) / capacity * tokens +
                      weight_bytes / experts * active,
                  tensors_bytes(&tensors->outputs) / capacity * tokens};
}

work grouped_matmul_work(const model_input *input)
{
    return grouped_work(input, 1);
}

work grouped_swiglu_work(const model_input *input)
{
    return grouped_work(input, 2);
}

typedef struct attention_slots {
    const tensor *statistics; /* [B, H, Sq, 8] in every layout but the packed one */
    const tensor *result, *mask;
    double products_of_keys, products_of_values;
} attention_slots;

/* Leaves the bytes of the result, or of its gradient, to the caller. */
static work scores_work(const operands *tensors, attention_slots slots)
{
    const tensor *q = tensor_at(&tensors->inputs, 0);
    const tensor *k = tensor_at(&tensors->inputs, 1);
    if (slots.statistics->rank != 4 || !(q->elements * k->elements * slots.result->elements > 0))
        return no_work(QUALITY_UNKNOWN);
    const double queries = slots.statistics->dims[2];
    const double rows = slots.statistics->dims[0] * slots.statistics->dims[1] * queries;
    const double key_width = q->elements / rows, value_width = slots.result->elements / rows;
    double keys = NAN;
    for (int axis = 0; axis < q->rank && q->rank == k->rank && isnan(keys); axis++)
        keys = q->dims[axis] == queries ? k->dims[axis] : NAN;
    if (!is_whole(key_width) || !is_whole(value_width) || isnan(keys))
        return no_work(QUALITY_SHAPE_MISMATCH);
    const bool is_causal = slots.mask->rank > 0 && keys == queries;
    const double width =
        slots.products_of_keys * key_width + slots.products_of_values * value_width;
    return (work){is_causal ? QUALITY_ASSUMED_CAUSAL : QUALITY_EXACT, q->type.peak,
                  (is_causal ? 1 : 2) * rows * keys * width,
                  tensor_bytes(q) + tensor_bytes(k) + tensor_bytes(tensor_at(&tensors->inputs, 2)),
                  NAN};
}

work attention_work(const model_input *input)
{
    const operands *tensors = input->tensors;
    const attention_slots slots = {tensor_at(&tensors->outputs, 0), tensor_at(&tensors->outputs, 3),
                                   tensor_at(&tensors->inputs, 6), 1, 1};
    work result = scores_work(tensors, slots);
    result.written_bytes = tensor_bytes(slots.result);
    return result;
}

work attention_grad_work(const model_input *input)
{
    const tensor_list *inputs = &input->tensors->inputs;
    const attention_slots slots = {tensor_at(inputs, 5), tensor_at(inputs, 3), tensor_at(inputs, 4),
                                   3, 2};
    work result = scores_work(input->tensors, slots);
    result.written_bytes = result.read_bytes;
    result.read_bytes += tensor_bytes(slots.result);
    return result;
}
