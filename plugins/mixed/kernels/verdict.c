#include "verdict.h"

#include <math.h>

const char *const bound_names[BOUND_COUNT] = {"compute", "memory", "latency", "communication",
                                              "unknown"};
const char *const evidence_names[EVIDENCE_COUNT] = {"sol", "pipes", "model"};
const char *const cause_names[CAUSE_COUNT] = {"small_grid", "scalar", "stall"};
const char *const flag_names[FLAG_SET_COUNT] = {NULL,
                                                "balanced",
                                                "saturated",
                                                "balanced saturated",
                                                "above_peak",
                                                "balanced above_peak",
                                                "saturated above_peak",
                                                "balanced saturated above_peak"};

/* "60%" reads as 0.6, so the sign decides what the number means. */
static mf_status read_percentage(mf_context *ctx, const char *name, double *pct)
{
    const mf_node *node = mf_option_node(ctx, name);
    *pct = mf_option_real(ctx, name);
    if (node && mf_ends_with(node->text, "%"))
        *pct = round(*pct * 1e8) / 1e6;
    if (*pct >= 0 && *pct <= 100)
        return MF_OK;
    return mf_bad_config(ctx, node, "%s is a percentage from 0 to 100", name);
}

mf_status thresholds_load(mf_context *ctx, thresholds *limits)
{
    MF_TRY(read_percentage(ctx, "latency_below", &limits->floor));
    MF_TRY(read_percentage(ctx, "model_latency_below", &limits->model_floor));
    MF_TRY(read_percentage(ctx, "balanced_within", &limits->balanced));
    MF_TRY(read_percentage(ctx, "saturated_from", &limits->saturated));
    MF_TRY(read_percentage(ctx, "scalar_from", &limits->scalar));
    MF_TRY(read_percentage(ctx, "stable_cv", &limits->stable));
    MF_TRY(read_percentage(ctx, "noisy_cv", &limits->noisy));
    return read_percentage(ctx, "clock_drift", &limits->clock_drift);
}

/* A nominal count of operations says nothing of how busy the units are. */
static double compute_ns(const rated_work *rated)
{
    return rated->cost.quality == QUALITY_NOMINAL ? 0
                                                  : rated->cost.flops / rated->peak_tflops / 1e3;
}

static double memory_ns(const rated_work *rated)
{
    return rated->cost.bytes / rated->bandwidth_gb_s;
}

/* The same work on the second device that fits the capture, or on the only one. */
static rated_work on_other_device(const rated_work *rated)
{
    rated_work other = *rated;
    if (rated->other_bandwidth_gb_s > 0)
        other.bandwidth_gb_s = rated->other_bandwidth_gb_s;
    return other;
}

bound roofline_side(const rated_work *rated)
{
    if (rated->cost.quality == QUALITY_NOMINAL)
        return BOUND_MEMORY;
    if (isnan(ideal_ns(rated)))
        return BOUND_UNKNOWN;
    const rated_work other = on_other_device(rated);
    const bool is_compute = compute_ns(rated) >= memory_ns(rated);
    if (is_compute != (compute_ns(&other) >= memory_ns(&other)))
        return BOUND_UNKNOWN;
    return is_compute ? BOUND_COMPUTE : BOUND_MEMORY;
}

double ideal_ns(const rated_work *rated)
{
    const double compute = compute_ns(rated), memory = memory_ns(rated);
    return isnan(compute + memory) ? NAN : MF_MAX(compute, memory);
}

static cause latency_cause(const mf_launches *launches, size_t row, double usable_cores,
                           const thresholds *limits)
{
    const double waves = mf_metric_at(launches, MF_METRIC_WAVES, row);
    if (waves < 1 ||
        (isnan(waves) && mf_metric_at(launches, MF_METRIC_SMALL_GRID_NOTED, row) > 0) ||
        mf_metric_at(launches, MF_METRIC_BLOCKS_PER_SM, row) < 1 ||
        mf_metric_at(launches, MF_METRIC_BLOCKS, row) <= usable_cores / 2)
        return CAUSE_SMALL_GRID;
    const double scalar_ns = mf_metric_at(launches, MF_METRIC_SCALAR_US, row) * 1e3;
    return 100 * scalar_ns >= limits->scalar * (double)launches->duration_ns[row] ? CAUSE_SCALAR
                                                                                  : CAUSE_STALL;
}

static usage pipe_usage(const mf_launches *launches, size_t row, double duration_us)
{
    const double compute_us = fmax(mf_metric_at(launches, MF_METRIC_CUBE_US, row),
                                   mf_metric_at(launches, MF_METRIC_VECTOR_US, row));
    const double memory_us = fmax(mf_metric_at(launches, MF_METRIC_LOAD_US, row),
                                  mf_metric_at(launches, MF_METRIC_STORE_US, row));
    if (!(compute_us > 0 || memory_us > 0 || mf_metric_at(launches, MF_METRIC_SCALAR_US, row) > 0))
        return (usage){EVIDENCE_NONE, NAN, NAN};
    return (usage){EVIDENCE_PIPES, 100 * compute_us / duration_us, 100 * memory_us / duration_us};
}

static bool is_complete(const usage *used)
{
    return isfinite(used->compute_pct + used->memory_pct);
}

static usage modelled_usage(const rated_work *rated, double duration_ns, const thresholds *limits)
{
    const double model_ns = rated->cost.quality == QUALITY_UPPER_BOUND ? NAN : duration_ns;
    usage used = {EVIDENCE_MODEL, 100 * compute_ns(rated) / model_ns,
                  100 * memory_ns(rated) / model_ns};
    if (!(rated->other_bandwidth_gb_s > 0) || !is_complete(&used))
        return used;
    /* Of two devices, the busier one leaves the least to save; a bound must hold on both. */
    const rated_work other = on_other_device(rated);
    const usage other_used = {EVIDENCE_MODEL, used.compute_pct, 100 * memory_ns(&other) / model_ns};
    const bool agree = judge(&used, rated, duration_ns, limits).bound ==
                       judge(&other_used, rated, duration_ns, limits).bound;
    used.memory_pct = agree ? MF_MAX(used.memory_pct, other_used.memory_pct) : NAN;
    return used;
}

usage launch_usage(const mf_launches *launches, size_t row, const rated_work *rated,
                   double usable_cores, const thresholds *limits)
{
    if (rated->cost.quality == QUALITY_NONE)
        return (usage){EVIDENCE_NONE, NAN, NAN, CAUSE_NONE};
    const double duration_ns =
        launches->duration_ns[row] > 0 ? (double)launches->duration_ns[row] : NAN;
    const usage modelled = modelled_usage(rated, duration_ns, limits);
    usage counted = {EVIDENCE_SOL, mf_metric_at(launches, MF_METRIC_COMPUTE_PCT, row),
                     mf_metric_at(launches, MF_METRIC_MEMORY_PCT, row)};
    /* An export of chosen metrics may have only the last level of the memory. */
    if (isnan(counted.memory_pct))
        counted.memory_pct = mf_metric_at(launches, MF_METRIC_DRAM_PCT, row);
    if (isnan(counted.compute_pct) && isnan(counted.memory_pct))
        counted = pipe_usage(launches, row, duration_ns / 1e3);
    /* mcu's counter leaves out the tensor cores. */
    else if (launches->capture.tool == MF_TOOL_MCU && modelled.compute_pct > counted.compute_pct)
        counted.compute_pct = modelled.compute_pct;

    usage used = !is_complete(&counted) && is_complete(&modelled) ? modelled : counted;
    if (!is_complete(&used))
        used.evidence = EVIDENCE_NONE;
    used.cause = latency_cause(launches, row, usable_cores, limits);
    return used;
}

verdict judge(const usage *used, const rated_work *rated, double duration_ns,
              const thresholds *limits)
{
    verdict result = {rated->cost.is_communication ? BOUND_COMMUNICATION : BOUND_UNKNOWN,
                      roofline_side(rated), CAUSE_NONE, 0, NAN};
    if (rated->cost.quality != QUALITY_UPPER_BOUND && duration_ns > 0)
        result.efficiency_pct = 100 * ideal_ns(rated) / duration_ns;
    if (result.efficiency_pct > 100)
        result.flags |= FLAG_ABOVE_PEAK;
    if (rated->other_bandwidth_gb_s > 0) {
        const rated_work other = on_other_device(rated);
        if (!(ideal_ns(&other) > duration_ns))
            result.flags = 0;
        if (ideal_ns(&other) != ideal_ns(rated))
            result.efficiency_pct = NAN;
    }
    if (used->evidence == EVIDENCE_NONE)
        return result;

    const double most_pct = MF_MAX(used->compute_pct, used->memory_pct);
    if (most_pct < (used->evidence == EVIDENCE_MODEL ? limits->model_floor : limits->floor)) {
        result.bound = BOUND_LATENCY;
        result.cause = used->cause;
        return result;
    }
    result.bound = used->compute_pct >= used->memory_pct ? BOUND_COMPUTE : BOUND_MEMORY;
    if (fabs(used->compute_pct - used->memory_pct) < limits->balanced) {
        result.flags |= FLAG_BALANCED;
        result.bound = result.side == BOUND_UNKNOWN ? result.bound : result.side;
    }
    if (most_pct >= limits->saturated)
        result.flags |= FLAG_SATURATED;
    return result;
}

int64_t saving_ns(const usage *used, int64_t duration_ns)
{
    if (used->evidence == EVIDENCE_NONE || duration_ns == MF_NULL_INT)
        return MF_NULL_INT;
    const double busy_share = fmin(MF_MAX(used->compute_pct, used->memory_pct), 100) / 100;
    return duration_ns - MF_MIN(llround(fmin((double)duration_ns * busy_share, 9e18)), duration_ns);
}
