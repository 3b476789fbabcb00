/* A clock that has dropped. Only the time in which kernels run counts: an idle chip may rest. */
#include "checks.h"

#include <math.h>
#include <moeflow/sdk/draft/gains.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/timeline/device.h>
#include <string.h>

#define CAUSE "low_clock"
/* Of the full clock, as in msprof-analyze. */
#define LEAST_DROP 0.05

const mf_table_decl clocks_table = {
    .name = "ascend_clocks",
    .help = "The clock of each rank's AI Cores while its kernels run.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("rank", "", "The rank."),
        MF_REAL_COLUMN("mean_mhz", "MHz", "The mean over the time of the kernels."),
        MF_REAL_COLUMN("min_mhz", "MHz", "The lowest mean of one kernel."),
        MF_REAL_COLUMN("max_mhz", "MHz", "The highest sample."),
        MF_REAL_COLUMN("rated_mhz", "MHz", "The chip's clock, where the profile states it."),
        MF_US_COLUMN("compute_us", "The time of the kernels.")),
};

/* The samples of one device, by time. */
typedef struct device_clock {
    int64_t *times_ns;
    double *mhz;
    size_t count;
    double max_mhz;
} device_clock;

static device_clock clock_of(mf_context *ctx, const clock_samples *samples, int64_t device)
{
    int64_t *times_ns = MF_NEW(ctx, int64_t, samples->count);
    for (size_t i = 0; i < samples->count; i++)
        times_ns[i] = samples->items[i].time_ns;
    uint32_t *order = mf_row_numbers(ctx, samples->count);
    mf_sort_rows_by_key(ctx, order, samples->count, times_ns);
    device_clock out = {times_ns, MF_NEW(ctx, double, samples->count)};
    for (size_t i = 0; i < samples->count; i++) {
        const clock_sample *sample = &samples->items[order[i]];
        if (device != MF_NULL_INT && sample->device != device)
            continue;
        out.times_ns[out.count] = sample->time_ns;
        out.mhz[out.count++] = sample->mhz;
        out.max_mhz = fmax(out.max_mhz, sample->mhz);
    }
    return out;
}

/* The first sample also stands for the time before it. */
static double mean_mhz(const device_clock *clock, int64_t start_ns, int64_t end_ns)
{
    size_t next = MF_MAX(mf_count_below(clock->times_ns, clock->count, start_ns), 1);
    double cycles = 0;
    int64_t from_ns = start_ns;
    for (; next < clock->count && clock->times_ns[next] < end_ns; next++) {
        cycles += clock->mhz[next - 1] * (double)mf_length_ns(from_ns, clock->times_ns[next]);
        from_ns = clock->times_ns[next];
    }
    cycles += clock->mhz[next - 1] * (double)mf_length_ns(from_ns, end_ns);
    return cycles / (double)mf_length_ns(start_ns, end_ns);
}

static void weigh_device(mf_context *ctx, const mf_table *tasks, const uint8_t *kinds, size_t first,
                         size_t end, const device_clock *clock, double rated_mhz)
{
    const int64_t *starts_ns = mf_ints(ctx, tasks, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, tasks, "end_ns");
    const double full_mhz = fmax(rated_mhz, clock->max_mhz);
    int64_t compute_ns = 0;
    double cycles = 0;
    double min_mhz = INFINITY;
    for (size_t row = first; row < end; row++) {
        const int64_t time_ns = mf_length_ns(starts_ns[row], ends_ns[row]);
        if (kinds[row] != MF_TASK_COMPUTE || time_ns <= 0)
            continue;
        const double mhz = mean_mhz(clock, starts_ns[row], ends_ns[row]);
        compute_ns = mf_add_ns(compute_ns, time_ns);
        cycles += mhz * (double)time_ns;
        min_mhz = fmin(min_mhz, mhz);
        if (mhz <= full_mhz * (1 - LEAST_DROP))
            MF_APPEND(ctx, mf_table_create(ctx, &mf_task_savings_table), mf_cell_count(row),
                      mf_cell_text(CAUSE), mf_cell_text(NULL),
                      mf_cell_int(llround((double)time_ns * (1 - mhz / full_mhz))));
    }
    if (compute_ns > 0)
        MF_APPEND(ctx, mf_table_create(ctx, &clocks_table),
                  mf_cell_int(mf_ints(ctx, tasks, "rank")[first]),
                  mf_cell_real(round(cycles / (double)compute_ns)), mf_cell_real(round(min_mhz)),
                  mf_cell_real(clock->max_mhz), mf_cell_real(rated_mhz > 0 ? rated_mhz : NAN),
                  mf_cell_int(compute_ns));
}

void weigh_clocks(mf_context *ctx, const mf_ascend_profile *profile)
{
    const mf_table *tasks = mf_table_find(ctx, mf_device_tasks_table.name);
    const clock_samples samples = tasks ? read_clock_samples(ctx, profile) : (clock_samples){0};
    if (!tasks || samples.count == 0)
        return;
    const double rated_mhz = read_rated_mhz(ctx, profile);
    const mf_str *devices = mf_strs(ctx, tasks, "device");
    const uint8_t *kinds = mf_task_kinds(ctx, tasks);
    bool has_one_device = true;
    for (size_t i = 0; i < samples.count; i++)
        has_one_device &= samples.items[i].device == samples.items->device;
    for (size_t first = 0, end = 0; first < tasks->row_count; first = end) {
        while (end < tasks->row_count && devices[end] == devices[first])
            end++;
        const char *name = mf_text(ctx, devices[first]);
        int64_t device = MF_NULL_INT;
        if (!has_one_device || end - first < tasks->row_count)
            mf_parse_int(name, strlen(name), &device);
        const device_clock clock = clock_of(ctx, &samples, device);
        if (clock.count > 0)
            weigh_device(ctx, tasks, kinds, first, end, &clock, rated_mhz);
    }
}

/* Where a profile states no clock, the highest of any rank stands for it. */
void report_clocks(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, clocks_table.name);
    if (!table)
        return;
    const double *means = mf_reals(ctx, table, "mean_mhz");
    const double *highest = mf_reals(ctx, table, "max_mhz");
    const double *rated = mf_reals(ctx, table, "rated_mhz");
    const int64_t *ranks = mf_ints(ctx, table, "rank");
    double peers_mhz = 0;
    for (size_t row = 0; row < table->row_count; row++)
        peers_mhz = fmax(peers_mhz, highest[row]);
    MF_VECTOR(int64_t) slow_ranks = {0};
    size_t worst = 0;
    double worst_drop = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const double drop =
            1 - means[row] / (isnan(rated[row]) ? peers_mhz : fmax(rated[row], highest[row]));
        if (drop >= LEAST_DROP)
            *MF_PUSH(ctx, &slow_ranks) = ranks[row];
        worst = drop > worst_drop ? row : worst;
        worst_drop = fmax(worst_drop, drop);
    }
    if (slow_ranks.count == 0)
        return;
    const mf_gain gain = mf_find_gain(ctx, CAUSE, NULL);
    const int64_t compute_ns = mf_ints(ctx, table, "compute_us")[worst];
    const bool is_replayed = gain.is_found;
    mf_finding finding =
        mf_finding_create(ctx, "ascend.low_clock",
                          is_replayed ? mf_severity_of_gain(gain.gain_ns, gain.before_ns) : MF_LOW);
    finding.impact_ns = is_replayed ? gain.gain_ns : llround((double)compute_ns * worst_drop);
    mf_finding_subject_int(&finding, "rank", ranks[worst]);
    mf_finding_subject_ints(&finding, "ranks", slow_ranks.items, slow_ranks.count);
    finding.title =
        mf_tr(ctx, "The clock of rank %d has dropped: its AI Cores run at %.0f MHz instead of %.0f",
              (int)ranks[worst], means[worst], means[worst] / (1 - worst_drop));
    mf_finding_evidence(&finding, table->name,
                        mf_tr(ctx,
                              "That is the mean over %s of kernels; the lowest is %.0f MHz. On %zu "
                              "of %zu rank(s) the mean is 5%% or more too low. Kernels that wait "
                              "for memory lose less than the clock.",
                              mf_duration_text(ctx, compute_ns),
                              mf_reals(ctx, table, "min_mhz")[worst], slow_ranks.count,
                              table->row_count));
    finding.advice =
        mf_tr(ctx, "Check that device's temperature and power with `npu-smi info`, and its "
                   "cooling. If only it is affected, move the rank to another.");
    mf_finding_add(ctx, &finding);
}
