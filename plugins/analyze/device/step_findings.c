/* Findings on steps: that they were inferred, and that some are slow for their workload. */
#include "sums.h"

#include <moeflow/sdk/general/next_command.h>

#define SLOW_FACTOR 1.5
#define SLOW_SIGMAS 5
#define NOTABLE_SHARE 0.05
#define MOST_SHARE 0.8

enum { MIN_STEPS_COMPARED = 5 };

static void report_inference(mf_context *ctx, const mf_table *steps)
{
    const mf_str *origins = mf_strs(ctx, steps, "origin");
    const mf_str graphs = mf_intern(ctx, "graph_launches");
    const mf_str repetition = mf_intern(ctx, "repetition");
    size_t graph_count = 0, repeated_count = 0;
    for (size_t row = 0; row < steps->row_count; row++) {
        graph_count += origins[row] == graphs;
        repeated_count += origins[row] == repetition;
    }
    if (graph_count + repeated_count == 0)
        return;
    mf_finding finding = mf_finding_create(ctx, "device.inferred_steps", MF_INFO);
    finding.confidence = repeated_count ? MF_MEDIUM : MF_HIGH;
    finding.title = mf_tr(ctx, "The trace marks no steps, so they were inferred");
    if (graph_count)
        mf_finding_evidence(&finding, steps->name,
                            mf_tr(ctx, "Steps inferred from graph launches: %zu.", graph_count));
    if (repeated_count)
        mf_finding_evidence(
            &finding, steps->name,
            mf_tr(ctx, "Steps inferred from the repeating kernel sequence: %zu.", repeated_count));
    finding.advice = mf_tr(ctx, "For exact steps, call the profiler's step() after each one.");
    mf_finding_add(ctx, &finding);
}

static const char *const PARTS[] = {"step_us", "compute_us", "exposed_comm_us", "idle_us"};
enum { WHOLE, COMPUTE, EXPOSED, IDLE, PART_COUNT };

typedef struct slow_steps {
    mf_groups numbers;
    int64_t excess_ns, idle_excess_ns; /* of all devices */
    uint32_t worst_row;
    int64_t worst_excess_ns[PART_COUNT];
} slow_steps;

static int64_t *gather(mf_context *ctx, const int64_t *cells, const uint32_t *rows, size_t count)
{
    int64_t *values = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        values[i] = cells[rows[i]];
    return values;
}

static void find_slow(mf_context *ctx, const mf_table *steps, const uint32_t *rows, size_t count,
                      slow_steps *found)
{
    int64_t *times_ns[PART_COUNT], medians_ns[PART_COUNT];
    for (size_t part = 0; part < PART_COUNT; part++) {
        times_ns[part] = gather(ctx, mf_ints(ctx, steps, PARTS[part]), rows, count);
        medians_ns[part] = mf_median(ctx, times_ns[part], count);
    }
    const int64_t sigma_ns = mf_robust_sigma(ctx, times_ns[WHOLE], count);
    for (size_t i = 0; i < count; i++) {
        const int64_t excess_ns = times_ns[WHOLE][i] - medians_ns[WHOLE];
        if (mf_ratio(times_ns[WHOLE][i], medians_ns[WHOLE]) <= SLOW_FACTOR ||
            excess_ns / SLOW_SIGMAS <= sigma_ns)
            continue;
        mf_groups_add(&found->numbers, &mf_ints(ctx, steps, "step")[rows[i]]);
        add_ns(&found->excess_ns, excess_ns);
        add_ns(&found->idle_excess_ns, MF_MAX(times_ns[IDLE][i] - medians_ns[IDLE], 0));
        if (excess_ns <= found->worst_excess_ns[WHOLE])
            continue;
        found->worst_row = rows[i];
        for (size_t part = 0; part < PART_COUNT; part++)
            found->worst_excess_ns[part] = times_ns[part][i] - medians_ns[part];
    }
    for (size_t part = 0; part < PART_COUNT; part++)
        mf_free(ctx, times_ns[part]);
}

static void explain_slow_step(mf_context *ctx, const int64_t *excess_ns, mf_finding *finding)
{
    size_t part = excess_ns[EXPOSED] > excess_ns[COMPUTE] ? EXPOSED : COMPUTE;
    part = excess_ns[IDLE] > excess_ns[part] ? IDLE : part;
    const char *time = mf_duration_text(ctx, excess_ns[part]);
    const char *text = NULL;
    if (part == IDLE) {
        text = mf_tr(ctx, "The device is idle %s longer in it than in the median step.", time);
        finding->advice = mf_tr(ctx, "Look for what the host does only now and then: garbage "
                                     "collection, loading data, logging, checkpoints, compiling.");
    } else if (part == EXPOSED) {
        text = mf_tr(ctx, "It has %s more exposed communication than the median step.", time);
        finding->advice = mf_tr(ctx, "Another rank was probably late in that step. Compare the "
                                     "ranks in it with `moeflow ranks`.");
    } else {
        text = mf_tr(ctx, "It computes %s longer than the median step.", time);
        finding->advice = mf_tr(ctx, "That step has more work: longer sequences, hot experts or "
                                     "extra kernels. Compare its kernels with those of another.");
    }
    mf_finding_evidence(finding, steps_table.name, text);
}

/* A slow first step is mostly a warm-up, and the steps after it are the ones to judge. */
static void tell_warm_up(mf_context *ctx, const mf_table *steps, int64_t slow_step,
                         mf_finding *finding)
{
    const int64_t *numbers = mf_ints(ctx, steps, "step");
    int64_t last_step = slow_step;
    for (size_t row = 0; row < steps->row_count; row++) {
        if (numbers[row] < slow_step)
            return;
        last_step = MF_MAX(last_step, numbers[row]);
    }
    if (slow_step < 0 || last_step == slow_step)
        return;
    finding->advice = mf_tr(ctx, "It is the first step, so this may be warm-up: loading kernels, "
                                 "tuning, compiling or connecting. Analyze the steps after it.");
    finding->next_command = mf_command_on_sources(
        ctx, "analyze",
        mf_format(ctx, "--steps %lld-%lld", (long long)slow_step + 1, (long long)last_step));
}

static void report_slow_steps(mf_context *ctx, const mf_table *steps)
{
    slow_steps found = {.numbers = mf_groups_create(ctx, 1)};
    /* The first step then holds a wait for the other profilers. */
    const size_t skipped_count = mf_table_find(ctx, "start_up_waits") != NULL;
    const mf_buckets alike = mf_group_by(ctx, steps, "source,rank,device,mode,batch,tokens");
    for (size_t i = 0; i < alike.count; i++) {
        if (mf_bucket_size(&alike, i) >= MIN_STEPS_COMPARED)
            find_slow(ctx, steps, mf_bucket(&alike, i) + skipped_count,
                      mf_bucket_size(&alike, i) - skipped_count, &found);
    }
    if (found.excess_ns == 0)
        return;
    const double share = mf_ratio(found.excess_ns, sum_column(ctx, steps, "step_us"));
    const long long number = mf_ints(ctx, steps, "step")[found.worst_row];
    const int64_t worst_ns = mf_ints(ctx, steps, "step_us")[found.worst_row];
    mf_finding finding =
        mf_finding_create(ctx, "device.slow_step", share >= NOTABLE_SHARE ? MF_MEDIUM : MF_LOW);
    mf_finding_subject_int(&finding, "step", number);
    finding.symptom = "slow_step";
    finding.impact_ns =
        mean_ns(found.excess_ns, mf_group_by(ctx, steps, "source,rank,device").count);
    finding.title = mf_tr(ctx, "Step %lld takes %s, against a median of %s", number,
                          mf_duration_text(ctx, worst_ns),
                          mf_duration_text(ctx, worst_ns - found.worst_excess_ns[WHOLE]));
    explain_slow_step(ctx, found.worst_excess_ns, &finding);
    mf_finding_evidence(&finding, steps->name,
                        mf_tr(ctx,
                              "Steps that take over %.1f times the median of their workload: %zu. "
                              "Their excess is %.1f%% of all step time.",
                              SLOW_FACTOR, found.numbers.count, 100 * share));
    finding.next_command =
        mf_command_on_sources(ctx, "analyze", mf_format(ctx, "--steps %lld", number));
    tell_warm_up(ctx, steps, number, &finding);
    /* Then the other steps are not host-bound, whatever the whole trace looks like. */
    if (mf_ratio(found.idle_excess_ns, sum_column(ctx, steps, "idle_us")) >= MOST_SHARE)
        finding.explains = "idle";
    mf_finding_add(ctx, &finding);
}

void judge_steps(mf_context *ctx)
{
    const mf_table *steps = mf_table_get(ctx, steps_table.name);
    report_inference(ctx, steps);
    report_slow_steps(ctx, steps);
}
