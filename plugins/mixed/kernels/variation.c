/* How much a kernel's time differs between runs. Each run counts once, with its median. */
#include "summary.h"

#include <math.h>
#include <moeflow/sdk/draft/student.h>
#include <stdlib.h>

const mf_table_decl variation_table = {
    "kernel_variation", "Each kernel's median time over the sources.", MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_STR_COLUMN("kernel", "The operator or function, with its shapes or its grid."),
        MF_INT_COLUMN("runs", "", "The sources that have a time for it."),
        MF_REAL_COLUMN("mean_us", "us", "The mean of their medians."),
        MF_US_COLUMN("median_us", "The median of their medians."),
        MF_US_COLUMN("min_us", "The least."), MF_US_COLUMN("max_us", "The most."),
        MF_REAL_COLUMN("std_us", "us", "The sample standard deviation."),
        MF_REAL_COLUMN("cv_pct", "%", "The standard deviation over the mean."),
        MF_US_COLUMN("mad_us", "The median absolute deviation."),
        MF_REAL_COLUMN("ci95_us", "us",
                       "The true mean lies within this of the mean, with 95 % confidence."),
        MF_STR_COLUMN("stability", "stable, noisy or unstable; empty for one run."),
        MF_REAL_COLUMN("launch_cv_pct", "%",
                       "The variation between the launches of one run, on average."),
        MF_STR_COLUMN("differences", "What else differs between the runs: missing, bound, clock."),
        PARTITION_COLUMN, MF_STR_COLUMN("op", "The operator, or the kernel where none is known."),
        DIMS_COLUMN)};

typedef enum stability { STABLE, NOISY, UNSTABLE, SINGLE_RUN } stability;
typedef enum difference { IS_MISSING, BOUND_DIFFERS, CLOCK_DIFFERS, DIFFERENCE_COUNT } difference;

typedef struct spread {
    size_t run_count;
    int64_t *medians_ns; /* ascending */
    double mean_ns, deviation_ns, cv_pct, launch_cv_pct;
    stability stability;
    bool differs[DIFFERENCE_COUNT];
} spread;

/* The kernels of which something holds, and the first in the ranking. */
typedef struct tally {
    size_t count;
    const kernel *first;
    spread spread;
} tally;

static void compare_runs(const summary *of, const uint32_t *rows, size_t count, spread *result)
{
    const thresholds *limits = &of->asked->limits;
    const bound first_bound = kernel_verdict(&of->parts[rows[0]], limits).bound;
    double least_mhz = NAN, most_mhz = NAN, launch_cv_sum = 0, launch_cv_count = 0;
    for (size_t i = 0; i < count; i++) {
        const kernel *part = &of->parts[rows[i]];
        const double launch_cv = part->deviation_ns / kernel_mean_ns(part);
        if (part->timed_count > 0)
            result->medians_ns[result->run_count++] = part->median_ns;
        launch_cv_sum += isnan(launch_cv) ? 0 : launch_cv;
        launch_cv_count += !isnan(launch_cv);
        least_mhz = fmin(least_mhz, part->clock_mhz);
        most_mhz = fmax(most_mhz, part->clock_mhz);
        result->differs[BOUND_DIFFERS] |= kernel_verdict(part, limits).bound != first_bound;
    }
    result->differs[IS_MISSING] = count < of->run_count;
    result->differs[CLOCK_DIFFERS] = 100 * (most_mhz - least_mhz) > limits->clock_drift * most_mhz;
    result->launch_cv_pct = 100 * launch_cv_sum / launch_cv_count;
}

static spread spread_of(const summary *of, size_t pooled)
{
    const thresholds *limits = &of->asked->limits;
    const size_t part_count = mf_bucket_size(&of->parts_of, pooled);
    spread result = {.medians_ns = MF_NEW(of->ctx, int64_t, part_count), .stability = SINGLE_RUN};
    compare_runs(of, mf_bucket(&of->parts_of, pooled), part_count, &result);
    mf_sort_ints(of->ctx, result.medians_ns, result.run_count);
    const double count = (double)result.run_count;
    double sum_ns = 0, squares = 0;
    for (size_t i = 0; i < result.run_count; i++)
        sum_ns += (double)result.medians_ns[i];
    result.mean_ns = sum_ns / count;
    for (size_t i = 0; i < result.run_count; i++)
        squares += pow((double)result.medians_ns[i] - result.mean_ns, 2);
    result.deviation_ns = result.run_count > 1 ? sqrt(squares / (count - 1)) : NAN;
    result.cv_pct = 100 * result.deviation_ns / result.mean_ns;
    if (result.cv_pct <= limits->stable)
        result.stability = STABLE;
    else if (!isnan(result.cv_pct))
        result.stability = result.cv_pct <= limits->noisy ? NOISY : UNSTABLE;
    return result;
}

static double interval_ns(const spread *of)
{
    return mf_student_t95((double)(of->run_count - 1)) * of->deviation_ns /
           sqrt((double)of->run_count);
}

static void add_row(mf_context *ctx, const kernel *named, const spread *of)
{
    static const char *const stabilities[] = {"stable", "noisy", "unstable", NULL};
    static const char *const differences[] = {"missing", "bound", "clock"};
    const int64_t median_ns = mf_quantile_sorted(of->medians_ns, of->run_count, 0.5);
    int64_t *distances_ns = MF_NEW(ctx, int64_t, of->run_count);
    for (size_t i = 0; i < of->run_count; i++)
        distances_ns[i] = llabs(of->medians_ns[i] - median_ns);
    mf_buffer differing = mf_buffer_create(ctx);
    for (difference i = 0; i < DIFFERENCE_COUNT; i++) {
        if (of->differs[i])
            mf_put_list_item(&differing, differences[i]);
    }
    MF_APPEND(
        ctx, mf_table_create(ctx, &variation_table), mf_cell_text(kernel_label(ctx, named)),
        mf_cell_count(of->run_count), rounded_cell(of->mean_ns / 1e3, 4), mf_cell_int(median_ns),
        mf_cell_int(of->medians_ns[0]), mf_cell_int(of->medians_ns[of->run_count - 1]),
        rounded_cell(of->deviation_ns / 1e3, 4), rounded_cell(of->cv_pct, 3),
        mf_cell_int(of->run_count > 1 ? mf_median(ctx, distances_ns, of->run_count) : MF_NULL_INT),
        rounded_cell(interval_ns(of) / 1e3, 3), mf_cell_text(stabilities[of->stability]),
        rounded_cell(of->launch_cv_pct, 3),
        mf_cell_text(differing.size_bytes > 0 ? mf_buffer_text(&differing) : NULL),
        mf_cell_str(named->partition), mf_cell_str(named->op), mf_cell_str(named->input_dims));
    mf_free(ctx, distances_ns);
}

static void count_in(tally *into, const kernel *named, const spread *found)
{
    if (into->count++ == 0)
        *into = (tally){1, named, *found};
}

static const char *spread_sentence(mf_context *ctx, const tally *of)
{
    return mf_tr(ctx, "%s takes %.2f us, +-%.3f us at 95 %% confidence over %zu runs (CV %.2f %%).",
                 kernel_label(ctx, of->first), of->spread.mean_ns / 1e3,
                 interval_ns(&of->spread) / 1e3, of->spread.run_count, of->spread.cv_pct);
}

static void report_repeats(const summary *of, const tally *by_stability, const tally *by_difference)
{
    mf_context *ctx = of->ctx;
    if (by_difference[IS_MISSING].count > 0)
        mf_warn(ctx, "%s",
                mf_tr(ctx, "%zu kernel(s) are missing from some runs, such as %s.",
                      by_difference[IS_MISSING].count,
                      kernel_label(ctx, by_difference[IS_MISSING].first)));
    if (by_difference[BOUND_DIFFERS].count > 0)
        mf_warn(ctx, "%s",
                mf_tr(ctx,
                      "The bound of %zu kernel(s) differs between the runs, such as that of %s.",
                      by_difference[BOUND_DIFFERS].count,
                      kernel_label(ctx, by_difference[BOUND_DIFFERS].first)));
    if (by_difference[CLOCK_DIFFERS].count > 0)
        mf_warn(ctx, "%s",
                mf_tr(ctx,
                      "The clock differs by more than %g %% between the runs of %zu kernel(s), "
                      "such as %s.",
                      of->asked->limits.clock_drift, by_difference[CLOCK_DIFFERS].count,
                      kernel_label(ctx, by_difference[CLOCK_DIFFERS].first)));
    if (of->asked->is_standalone)
        mf_note(ctx, "Over %zu runs, %zu kernel(s) are stable, %zu noisy and %zu unstable.",
                of->run_count, by_stability[STABLE].count, by_stability[NOISY].count,
                by_stability[UNSTABLE].count);
    if (by_stability[UNSTABLE].count == 0)
        return;
    mf_finding finding = mf_finding_create(ctx, "kernels.unstable", MF_LOW);
    mf_finding_subject_text(&finding, "kernel", kernel_label(ctx, by_stability[UNSTABLE].first));
    finding.title =
        mf_tr(ctx, "The time of %zu kernel(s) varies by more than %g %% between the runs",
              by_stability[UNSTABLE].count, of->asked->limits.noisy);
    mf_finding_evidence(&finding, variation_table.name,
                        spread_sentence(ctx, &by_stability[UNSTABLE]));
    finding.advice = mf_tr(ctx, "Before comparing versions, lock the clocks, warm the device up, "
                                "keep other jobs off it, and make at least five runs.");
    mf_finding_add(ctx, &finding);
}

void report_variation(const summary *of)
{
    mf_context *ctx = of->ctx;
    tally by_stability[SINGLE_RUN + 1] = {0}, by_difference[DIFFERENCE_COUNT] = {0}, repeated = {0};
    for (size_t place = 0; place < of->parts_of.count; place++) {
        const kernel *named = &of->kernels[of->order[place]];
        const spread found = spread_of(of, of->order[place]);
        if (found.run_count == 0)
            continue;
        add_row(ctx, named, &found);
        count_in(&by_stability[found.stability], named, &found);
        if (found.run_count > 1)
            count_in(&repeated, named, &found);
        for (difference i = 0; i < DIFFERENCE_COUNT; i++) {
            if (found.differs[i])
                count_in(&by_difference[i], named, &found);
        }
    }
    if (of->are_repeats)
        report_repeats(of, by_stability, by_difference);
    if (of->are_repeats && of->asked->is_standalone && repeated.count > 0)
        mf_note(ctx, "%s", spread_sentence(ctx, &repeated));
    const char *text = mf_tr(ctx,
                             "Each source counts once, with the median of its launches. A kernel "
                             "is stable up to a CV of %g %% and noisy up to %g %%.",
                             of->asked->limits.stable, of->asked->limits.noisy);
    report_filled_section(
        ctx, mf_table_create(ctx, &variation_table),
        (mf_section){
            of->are_repeats ? ORDER_RUNS : MF_ORDER_DETAIL + 79,
            of->are_repeats ? "Kernels: Repeated Runs" : "Kernels: Variation Between Sources", text,
            .columns = "kernel,partition,runs,mean_us,median_us,min_us,max_us,std_us,cv_pct,mad_us,"
                       "ci95_us,stability,launch_cv_pct,differences"});
}
