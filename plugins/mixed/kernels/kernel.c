#include "kernel.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>
#include <moeflow/sdk/timeline/kernel_names.h>
#include <string.h>

#define MAX_OP_CHARACTERS 70
#define MAX_SHAPE_CHARACTERS 44

void usage_add(usage_sum *sum, const usage *used, int64_t duration_ns)
{
    if (used->evidence == EVIDENCE_NONE)
        return;
    const double weight = (double)MF_MAX(duration_ns, 1);
    sum->weight += weight;
    /* A running mean stays exactly at a value that all launches share. */
    sum->compute += (used->compute_pct - sum->compute) * (weight / sum->weight);
    sum->memory += (used->memory_pct - sum->memory) * (weight / sum->weight);
    sum->evidence = used->evidence;
}

void usage_take_mean(const usage_sum *sum, usage *used)
{
    if (sum->weight > 0)
        *used = (usage){sum->evidence, sum->compute, sum->memory, used->cause};
}

double kernel_mean_ns(const kernel *of)
{
    return of->timed_count > 0 ? (double)of->total_ns / (double)of->timed_count : NAN;
}

verdict kernel_verdict(const kernel *of, const thresholds *limits)
{
    return judge(&of->used, &of->rated, kernel_mean_ns(of), limits);
}

static double per_ns(const kernel *of, double amount)
{
    return of->rated.cost.quality == QUALITY_UPPER_BOUND || of->total_ns <= 0
               ? NAN
               : amount / kernel_mean_ns(of);
}

double kernel_tflops(const kernel *of)
{
    return per_ns(of, of->rated.cost.flops) / 1e3;
}

double kernel_gb_s(const kernel *of)
{
    return per_ns(of, of->rated.cost.bytes);
}

const char *kernel_op_text(mf_context *ctx, const kernel *of)
{
    if (of->op == MF_NULL_STR)
        return mf_tr(ctx, "unnamed kernel");
    return mf_shorten(ctx, mf_gpu_function_name(ctx, mf_text(ctx, of->op)), MAX_OP_CHARACTERS);
}

/* Where the last size of the first `slot_count` slots ends. */
static const char *end_of_slots(const char *dims, int slot_count)
{
    const char *end = dims;
    for (const char *at = dims; *at && slot_count > 0; at++) {
        end = *at >= '0' && *at <= '9' ? at + 1 : end;
        slot_count -= (*at == ';' || *at == ']') && at == end;
    }
    return end;
}

const char *kernel_label(mf_context *ctx, const kernel *of)
{
    const char *op = kernel_op_text(ctx, of);
    const char *dims = mf_text(ctx, of->input_dims);
    const bool is_json = *dims == '[';
    const char *all_end = end_of_slots(dims, MAX_SLOTS);
    if (all_end == dims && of->grid == MF_NULL_STR)
        return op;
    if (all_end == dims)
        return mf_format(ctx, "%s %s", op,
                         mf_shorten(ctx, mf_text(ctx, of->grid), MAX_SHAPE_CHARACTERS));
    const char *end = all_end - dims > MAX_SHAPE_CHARACTERS ? end_of_slots(dims, 2) : all_end;
    const char *shapes = mf_copy_text(ctx, dims + is_json, (size_t)(end - dims) - is_json);
    return mf_format(ctx, "%s %s%s]%s", op, is_json ? "" : "[",
                     mf_shorten(ctx, shapes, MAX_SHAPE_CHARACTERS), end < all_end ? "..." : "");
}

uint32_t *kernels_by_saving(mf_context *ctx, const kernel *kernels, size_t count)
{
    uint32_t *order = mf_row_numbers(ctx, count);
    int64_t *keys = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = -MF_MAX(kernels[i].total_ns, 0);
    mf_sort_rows_by_key(ctx, order, count, keys);
    /* After those with a saving come those without evidence, and then communication. */
    for (size_t i = 0; i < count; i++) {
        const int64_t saved_ns = saving_ns(&kernels[i].used, kernels[i].total_ns);
        keys[i] = saved_ns == MF_NULL_INT ? 1 + kernels[i].rated.cost.is_communication : -saved_ns;
    }
    mf_sort_rows_by_key(ctx, order, count, keys);
    mf_free(ctx, keys);
    return order;
}

int64_t scaled_int(double value, double scale)
{
    const double product = value * scale;
    if (!(fabs(product) <= 9e18))
        return MF_NULL_INT;
    const int64_t whole = llrint(product);
    if (fabs(product - (double)whole) != 0.5)
        return whole;
    /* The product's own rounding may have made the tie. */
    return llrint(product +
                  copysign(fma(value, scale, -product) != 0, fma(value, scale, -product)) / 4);
}

mf_cell rounded_cell(double value, int decimals)
{
    if (!isfinite(value) || value == 0)
        return mf_cell_real(value == 0 ? 0 : NAN);
    const double scale = pow(10, fmin(fmax(decimals, 2 - floor(log10(fabs(value)))), 15));
    return mf_cell_real(round(value * scale) / scale);
}

void kernel_judged_cells(const kernel *of, const thresholds *limits,
                         mf_cell cells[VERDICT_CELL_COUNT + RATE_CELL_COUNT])
{
    const verdict judged = kernel_verdict(of, limits);
    *cells++ = mf_cell_text(judged.side == BOUND_UNKNOWN ? NULL : bound_names[judged.side]);
    *cells++ = mf_cell_text(evidence_names[of->used.evidence]);
    *cells++ = mf_cell_int(scaled_int(of->used.compute_pct, 100));
    *cells++ = mf_cell_int(scaled_int(of->used.memory_pct, 100));
    *cells++ = mf_cell_text(bound_names[judged.bound]);
    *cells++ = mf_cell_text(cause_names[judged.cause]);
    *cells++ = mf_cell_text(flag_names[judged.flags]);
    *cells++ = rounded_cell(of->rated.cost.flops / of->rated.cost.bytes, 3);
    *cells++ = rounded_cell(kernel_tflops(of), 3);
    *cells++ = rounded_cell(kernel_gb_s(of), 1);
    *cells = mf_cell_int(scaled_int(judged.efficiency_pct, 100));
}
