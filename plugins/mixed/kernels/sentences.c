/* What is said of a top kernel: its bound, the evidence, and what to try. */
#include "summary.h"

#include <math.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

/* From these on, a figure is worth a remark. */
#define PADDED_WORK_FACTOR 1.5
#define CORE_IMBALANCE 1.2
#define LOW_OCCUPANCY_PCT 50
#define SHORT_KERNEL_NS 10000
#define REREAD_GAP_PCT 30

static bool is_ascend(const explained *top)
{
    return top->tool & (MF_TOOL_MSPROF | MF_TOOL_MSPROF_OP);
}

const char *bound_word(mf_context *ctx, bound limit)
{
    const char *const words[BOUND_COUNT] = {mf_tr(ctx, "compute"), mf_tr(ctx, "memory"),
                                            mf_tr(ctx, "latency"), mf_tr(ctx, "communication"),
                                            mf_tr(ctx, "unknown")};
    return words[limit];
}

const char *verdict_sentence(const summary *of, const explained *top)
{
    mf_context *ctx = of->ctx;
    const kernel *named = top->kernel;
    const char *label = kernel_label(ctx, named);
    const char *stated = NULL;
    if (top->verdict.bound == BOUND_COMPUTE)
        stated = mf_tr(ctx, "%s is bound by compute", label);
    else if (top->verdict.bound == BOUND_MEMORY)
        stated = mf_tr(ctx, "%s is bound by memory", label);
    else if (top->verdict.bound != BOUND_LATENCY)
        stated = mf_tr(ctx, "%s has an unknown bound", label);
    else if (top->verdict.cause == CAUSE_SMALL_GRID)
        stated =
            mf_tr(ctx, "%s is bound by latency, with too few blocks to fill the device", label);
    else if (top->verdict.cause == CAUSE_SCALAR)
        stated = mf_tr(ctx, "%s is bound by latency, in scalar instructions", label);
    else
        stated = mf_tr(ctx, "%s is bound by latency", label);
    const double pct = 100 * share_of_time(of, named->partition, named->total_ns);
    if (isnan(pct))
        return stated;
    const char *time = mf_duration_text(ctx, per_run_ns(of, named->total_ns));
    if (named->partition != MF_NULL_STR)
        return mf_tr(ctx, "%s: %s, %.1f %% of the kernel time of its Green Context (%s)", stated,
                     time, pct, mf_text(ctx, named->partition));
    return mf_tr(ctx, "%s: %s, %.1f %% of the kernel time", stated, time, pct);
}

const char *evidence_sentence(const summary *of, const explained *top)
{
    mf_context *ctx = of->ctx;
    const usage *used = &top->kernel->used;
    switch (used->evidence) {
    case EVIDENCE_SOL:
        return mf_tr(ctx,
                     "Speed Of Light: compute is at %.1f %% of its peak, and memory at %.1f %%.",
                     used->compute_pct, used->memory_pct);
    case EVIDENCE_PIPES:
        return mf_tr(ctx,
                     "Pipe times: the busiest arithmetic pipe works for %.1f %% of the duration, "
                     "and the busiest memory pipe for %.1f %%.",
                     used->compute_pct, used->memory_pct);
    case EVIDENCE_MODEL:
        return mf_tr(ctx,
                     "Cost model, without counters: compute is at %.1f %% of its peak, and memory "
                     "at %.1f %%.",
                     used->compute_pct, used->memory_pct);
    default:
        return mf_tr(
            ctx,
            "The capture gives neither both throughputs nor a cost with its time and its peaks.");
    }
}

static const char *roofline_remark(mf_context *ctx, const explained *top)
{
    const kernel *named = top->kernel;
    const cost *one = &named->rated.cost;
    const char *intensity = mf_display_number(ctx, one->flops / one->bytes);
    const double ridge = 1e3 * named->rated.peak_tflops / named->rated.bandwidth_gb_s;
    if (one->quality == QUALITY_UPPER_BOUND && named->executed_over_modelled > 0)
        return mf_tr(ctx,
                     "Its FLOP and bytes are upper bounds, so no rate is given; the cube cores "
                     "executed %.2f of that FLOP count. Pass --tokens to rate it.",
                     named->executed_over_modelled);
    if (one->quality == QUALITY_UPPER_BOUND)
        return mf_tr(ctx, "Its FLOP and bytes are upper bounds, so no rate is given. For a grouped "
                          "matmul, pass --tokens.");
    if (one->quality == QUALITY_UNKNOWN && strstr(mf_text(ctx, named->op), "FusedInferAttention"))
        return mf_tr(ctx, "Its work depends on the context length, which is not recorded. For "
                          "decoding, pass --context-length.");
    if (one->quality == QUALITY_SHAPE_MISMATCH)
        return mf_tr(ctx, "Its shapes are impossible for this operator, so it has no cost.");
    if (one->quality == QUALITY_NOMINAL && !isnan(kernel_gb_s(named)))
        return mf_tr(ctx, "Its least traffic amounts to %s GB/s.",
                     mf_display_number(ctx, kernel_gb_s(named)));
    if (!isfinite(kernel_tflops(named) + one->flops / one->bytes))
        return NULL;
    const char *rate = mf_display_number(ctx, kernel_tflops(named));
    if (isnan(ridge) || named->rated.other_bandwidth_gb_s > 0)
        return mf_tr(ctx, "It achieves %s TFLOP/s at %s FLOP/B.", rate, intensity);
    return mf_tr(ctx, "It achieves %s of %s TFLOP/s at %s FLOP/B; the ridge is at %s.", rate,
                 mf_display_number(ctx, named->rated.peak_tflops), intensity,
                 mf_display_number(ctx, ridge));
}

static const char *occupancy_remark(mf_context *ctx, const double *metrics)
{
    const double pct = metrics[MF_METRIC_THEORETICAL_OCCUPANCY_PCT];
    const double others = fmin(metrics[MF_METRIC_WARP_LIMIT], metrics[MF_METRIC_SM_LIMIT]);
    if (!(pct < LOW_OCCUPANCY_PCT))
        return NULL;
    if (metrics[MF_METRIC_REGISTER_LIMIT] <= fmin(metrics[MF_METRIC_SHARED_LIMIT], others))
        return mf_tr(ctx, "Registers hold its occupancy to %.1f %%.", pct);
    if (metrics[MF_METRIC_SHARED_LIMIT] <= others)
        return mf_tr(ctx, "Shared memory holds its occupancy to %.1f %%.", pct);
    return isnan(others) ? NULL : mf_tr(ctx, "Its block size holds its occupancy to %.1f %%.", pct);
}

bool lacks_tensor_work(const explained *top)
{
    const kernel *named = top->kernel;
    return top->tool == MF_TOOL_MCU && named->used.evidence == EVIDENCE_SOL &&
           isnan(kernel_tflops(named) / named->rated.peak_tflops);
}

static void remark(mf_context *ctx, mf_texts *remarks, const char *sentence)
{
    if (sentence)
        *MF_PUSH(ctx, remarks) = sentence;
}

mf_texts remark_sentences(const summary *of, const explained *top)
{
    mf_context *ctx = of->ctx;
    const kernel *named = top->kernel;
    const double *metrics = top->sample.metrics;
    mf_texts remarks = {0};
    remark(ctx, &remarks, roofline_remark(ctx, top));
    if (top->verdict.flags & FLAG_BALANCED && top->verdict.side != BOUND_UNKNOWN)
        remark(ctx, &remarks, mf_tr(ctx, "The two are close, so its side of the ridge decides."));
    if (top->verdict.flags & FLAG_ABOVE_PEAK && !isnan(top->verdict.efficiency_pct))
        remark(ctx, &remarks,
               mf_tr(ctx,
                     "It runs at %.0f %% of its roof: its data stays in cache, or the peaks are "
                     "too low for this device.",
                     top->verdict.efficiency_pct));
    if (named->executed_over_modelled >= PADDED_WORK_FACTOR)
        remark(ctx, &remarks,
               mf_tr(ctx,
                     "The cube cores execute %.1f times the operations that the shapes need; the "
                     "rest is padding.",
                     named->executed_over_modelled));
    if (top->verdict.bound == BOUND_LATENCY)
        remark(ctx, &remarks, occupancy_remark(ctx, metrics));
    if (metrics[MF_METRIC_CORE_IMBALANCE] >= CORE_IMBALANCE)
        remark(ctx, &remarks,
               mf_tr(ctx, "Its slowest core takes %.2f times the mean.",
                     metrics[MF_METRIC_CORE_IMBALANCE]));
    if (metrics[MF_METRIC_CLOCK_MHZ] < metrics[MF_METRIC_RATED_CLOCK_MHZ])
        remark(ctx, &remarks,
               mf_tr(ctx, "The device was throttled, to %.0f of %.0f MHz.",
                     metrics[MF_METRIC_CLOCK_MHZ], metrics[MF_METRIC_RATED_CLOCK_MHZ]));
    if (lacks_tensor_work(top))
        remark(ctx, &remarks,
               mf_tr(ctx, "mcu's compute throughput leaves out tensor-core work. Give the kernel's "
                          "work with --gemm or --flops, and --device, to correct it."));
    else if (top->tool == MF_TOOL_MCU && named->used.evidence == EVIDENCE_SOL)
        remark(ctx, &remarks,
               mf_tr(ctx, "mcu's compute throughput leaves out tensor-core work, so the larger of "
                          "it and the cost model's is used."));
    return remarks;
}

static const char *compute_advice(mf_context *ctx, const explained *top)
{
    const double *metrics = top->sample.metrics;
    if (metrics[MF_METRIC_VECTOR_US] > metrics[MF_METRIC_CUBE_US])
        return mf_tr(ctx, "The vector unit is the limit: do less arithmetic per element, drop "
                          "casts, or compute in a 16-bit type.");
    if (top->kernel->executed_over_modelled >= PADDED_WORK_FACTOR)
        return mf_tr(ctx, "Batch more rows into one launch, or align the shapes to the tiles, so "
                          "that less of the work is padding.");
    return mf_tr(ctx, "Execute less: do less work, use a lower precision, or move matrix work onto "
                      "the matrix units. Faster memory access will not help.");
}

static const char *memory_advice(mf_context *ctx, const explained *top)
{
    const kernel *named = top->kernel;
    const cost *one = &named->rated.cost;
    const double *metrics = top->sample.metrics;
    if (top->verdict.side == BOUND_COMPUTE &&
        metrics[MF_METRIC_STORE_US] > metrics[MF_METRIC_LOAD_US])
        return mf_tr(ctx, "Its shapes would allow it to be bound by compute, but its stores are "
                          "the limit: it writes intermediate results out. Use larger tiles, keep "
                          "partial results on the chip, and store them in a narrower type.");
    if (top->verdict.side == BOUND_COMPUTE)
        return mf_tr(ctx, "Its shapes would allow it to be bound by compute, so it loads the same "
                          "data many times: use larger tiles, an order of tiles that reuses the L2 "
                          "cache, and an operand layout that is read contiguously.");
    if (strstr(mf_text(ctx, named->op), "GroupedMatmul") ||
        mf_starts_with(mf_text(ctx, named->op), "experts::"))
        return mf_tr(
            ctx,
            "The time goes into streaming the experts' weights: route more tokens to each expert "
            "per launch (a larger batch, or fewer experts per rank), or quantize the weights.");
    if (one->quality < QUALITY_NOMINAL && named->input_dims != MF_NULL_STR)
        return mf_tr(ctx, "Each byte is used too few times: batch more rows into one launch, or "
                          "store the larger operand in a narrower type.");
    if (named->used.memory_pct - metrics[MF_METRIC_DRAM_PCT] >= REREAD_GAP_PCT)
        return mf_tr(
            ctx,
            "The limit is on the chip, in the caches or shared memory, not in DRAM: coalesce and "
            "vectorize the accesses, avoid bank conflicts, and keep reused data in registers.");
    return mf_tr(ctx, "Move fewer bytes: fuse it with its neighbours, use narrower types, reuse "
                      "what is loaded, and keep accesses contiguous.");
}

static const char *latency_advice(mf_context *ctx, const explained *top)
{
    if (top->verdict.cause == CAUSE_SMALL_GRID)
        return mf_tr(
            ctx, "Give it more parallel work: split it into more blocks (smaller tiles, or split-K "
                 "for a matmul), batch more per launch, or merge it with its neighbours.");
    if (top->verdict.cause == CAUSE_SCALAR)
        return mf_tr(ctx,
                     "The scalar unit holds up the other pipes: move index and tiling arithmetic "
                     "to the host or out of the inner loop, and issue fewer, larger copies.");
    if (kernel_mean_ns(top->kernel) < SHORT_KERNEL_NS)
        return mf_tr(ctx, "It is too short to reach either peak: fuse it with its neighbours, or "
                          "merge its launches.");
    if (is_ascend(top))
        return mf_tr(ctx,
                     "The pipes wait for each other: double-buffer the copies so that they overlap "
                     "the arithmetic, move more per copy, and remove needless synchronizations.");
    return mf_tr(ctx, "The warps wait: keep more loads in flight (higher occupancy, wider loads, "
                      "deeper pipelining), and remove needless synchronizations.");
}

const char *capture_advice(mf_context *ctx, mf_tool tool)
{
    if (tool == MF_TOOL_TRACE)
        return mf_tr(
            ctx,
            "A trace rates only operators that have a cost rule and were profiled "
            "with record_shapes=True. For kernels inside graphs, keep the trace of graph capture "
            "beside the run, or pass --model. Give other kernels a cost with --costs, or "
            "capture them with ncu or mcu.");
    if (tool == MF_TOOL_MSPROF)
        return mf_tr(ctx, "Profile at level 1 with the PipeUtilization metrics, which rate every "
                          "kernel, or give the operators a cost with --costs.");
    if (tool == MF_TOOL_MSPROF_OP)
        return mf_tr(
            ctx,
            "Give the whole folder of msprof op, with OpBasicInfo.csv and PipeUtilization.csv.");
    return mf_tr(ctx, "Capture again with --section SpeedOfLight --section MemoryWorkloadAnalysis "
                      "--section LaunchStats.");
}

const char *advice_sentence(const summary *of, const explained *top)
{
    switch (top->verdict.bound) {
    case BOUND_COMPUTE:
        return compute_advice(of->ctx, top);
    case BOUND_MEMORY:
        return memory_advice(of->ctx, top);
    case BOUND_LATENCY:
        return latency_advice(of->ctx, top);
    default:
        return capture_advice(of->ctx, top->tool);
    }
}
