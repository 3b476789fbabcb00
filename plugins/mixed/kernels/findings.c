/* Findings on the top kernels, and on what limits the analysis. */
#include "rating.h"
#include "savings.h"
#include "summary.h"

#include <math.h>
#include <moeflow/sdk/general/next_command.h>

/* Shares of the kernel time. */
#define LOW_SAVING 0.02
#define MEDIUM_SAVING 0.10
#define MUCH_UNKNOWN 0.25
#define CLOCK_TOLERANCE 0.02

/* A kernel near one of its peaks works as it should, however long it takes. And the distance from a
 * roof is only a ceiling, which stands below the gains that can be expected and the causes of a
 * job. */
static mf_level severity_of(const summary *of, const explained *top)
{
    const kernel *named = top->kernel;
    const bool is_saturated = top->verdict.flags & FLAG_SATURATED;
    const double share =
        share_of_time(of, named->partition, saving_ns(&named->used, named->total_ns));
    if (!of->asked->is_standalone && top->tool & (MF_TOOL_TRACE | MF_TOOL_MSPROF))
        return share * fmin(kernel_share_of_wall(of->ctx), 1) >= MEDIUM_SAVING && !is_saturated
                   ? MF_LOW
                   : MF_INFO;
    if (top->verdict.bound == BOUND_LATENCY && share >= MEDIUM_SAVING &&
        !mf_table_find(of->ctx, savings_table.name))
        return MF_MEDIUM;
    return share >= LOW_SAVING && !is_saturated ? MF_LOW : MF_INFO;
}

static void add_kernel_finding(const summary *of, size_t place, const explained *top)
{
    static const char *const rules[] = {"kernels.compute_bound", "kernels.memory_bound",
                                        "kernels.latency_bound"};
    mf_context *ctx = of->ctx;
    const kernel *named = top->kernel;
    mf_finding finding = mf_finding_create(ctx, rules[top->verdict.bound], severity_of(of, top));
    mf_finding_subject_text(&finding, "kernel", kernel_label(ctx, named));
    mf_finding_subject_int(&finding, "place", (int64_t)place + 1);
    if (top->verdict.cause != CAUSE_NONE)
        mf_finding_subject_text(&finding, "cause", cause_names[top->verdict.cause]);
    if (named->partition != MF_NULL_STR)
        mf_finding_subject_text(&finding, "partition", mf_text(ctx, named->partition));
    if (named->used.evidence == EVIDENCE_MODEL || top->tool == MF_TOOL_MCU ||
        top->verdict.flags & FLAG_BALANCED)
        finding.confidence = MF_MEDIUM;
    finding.impact_ns = per_run_ns(of, saving_ns(&named->used, named->total_ns));
    finding.title = verdict_sentence(of, top);
    finding.advice = advice_sentence(of, top);
    mf_finding_evidence(&finding, ranking_table.name, evidence_sentence(of, top));
    const mf_texts remarks = remark_sentences(of, top);
    if (of->asked->is_standalone && lacks_tensor_work(top))
        mf_note(ctx, "%s", remarks.items[remarks.count - 1]);
    for (size_t i = 0; i < remarks.count; i++)
        mf_finding_evidence(
            &finding, place < of->asked->detail_count ? sections_table.name : ranking_table.name,
            remarks.items[i]);
    if (!of->asked->is_standalone)
        finding.next_command = mf_command_on_sources(ctx, "kernels", NULL);
    mf_finding_add(ctx, &finding);
}

static void report_unknown_time(const summary *of)
{
    mf_context *ctx = of->ctx;
    double unknown_ns = 0, total_ns = 0;
    size_t first_place = SIZE_MAX;
    for (size_t place = 0; place < of->parts_of.count; place++) {
        const kernel *named = &of->kernels[of->order[place]];
        const bool is_unknown =
            named->used.evidence == EVIDENCE_NONE && !named->rated.cost.is_communication;
        const double time_ns =
            named->rated.cost.is_communication ? 0 : (double)MF_MAX(named->total_ns, 1);
        total_ns += time_ns;
        unknown_ns += is_unknown ? time_ns : 0;
        first_place = is_unknown ? MF_MIN(first_place, place) : first_place;
    }
    if (!(unknown_ns / total_ns >= MUCH_UNKNOWN))
        return;
    const explained largest = explain(of, first_place);
    /* The lack of peaks has a finding of its own. */
    if (!isnan(largest.kernel->rated.cost.bytes) && isnan(ideal_ns(&largest.kernel->rated)))
        return;
    mf_finding finding = mf_finding_create(ctx, "kernels.unknown_bound", MF_INFO);
    finding.title =
        mf_tr(ctx, "The bound is unknown for %.0f %% of the time of the compute kernels",
              100 * unknown_ns / total_ns);
    mf_finding_evidence(
        &finding, bounds_table.name,
        mf_tr(ctx, "The largest such kernel is %s.", kernel_label(ctx, largest.kernel)));
    finding.advice = capture_advice(ctx, largest.tool);
    mf_finding_add(ctx, &finding);
}

void report_findings(const summary *of)
{
    for (size_t place = 0; place < MF_MIN(of->parts_of.count, FINDING_COUNT); place++) {
        const explained top = explain(of, place);
        if (top.verdict.bound <= BOUND_LATENCY)
            add_kernel_finding(of, place, &top);
    }
    report_unknown_time(of);
}

const char *device_advice(mf_context *ctx, const settings *asked, const char *name)
{
    const char *known = device_names(ctx, &asked->devices);
    const mf_texts names = mf_split(ctx, known, ',');
    const char *nearest = name ? mf_nearest_name(name, &names) : NULL;
    if (!asked->is_standalone)
        return mf_tr(ctx,
                     "Pass --device with one of %s. For another device, `moeflow kernels` takes "
                     "--peak and --bandwidth.",
                     known);
    if (nearest)
        return mf_tr(ctx,
                     "Pass --device with a known name, such as %s, or the peaks: --peak "
                     "fp16=TFLOPS --bandwidth GB_PER_S. The known devices are %s.",
                     nearest, known);
    return mf_tr(ctx,
                 "Pass --device NAME, or the peaks: --peak fp16=TFLOPS --bandwidth GB_PER_S. The "
                 "known devices are %s.",
                 known);
}

/* Where kernels are one part of a larger report, what they merely lack is no reason to warn. */
static void add_caveat(const summary *of, const char *rule, mf_level severity, const char *title,
                       const char *where, const char *advice)
{
    mf_context *ctx = of->ctx;
    mf_finding finding = mf_finding_create(ctx, rule, severity);
    finding.title = title;
    finding.advice = advice;
    mf_finding_evidence(&finding, groups_table.name, where);
    if (!of->asked->is_standalone)
        finding.next_command = mf_command_on_sources(ctx, "kernels", NULL);
    mf_finding_add(ctx, &finding);
    if (of->asked->is_standalone || severity > MF_INFO)
        mf_warn(ctx, "%s. %s %s", title, where, advice);
}

static size_t capture_of_source(const summary *of, int64_t source)
{
    size_t row = 0;
    while (row + 1 < of->run_count && mf_ints(of->ctx, of->captures, "source")[row] != source)
        row++;
    return row;
}

static void report_missing_peaks(const summary *of, long long count, int64_t source,
                                 const char *where)
{
    mf_context *ctx = of->ctx;
    const size_t row = capture_of_source(of, source);
    const char *name = ctx->host->text(ctx, mf_strs(ctx, of->captures, "device")[row]);
    if (mf_ints(ctx, of->captures, "recognition")[row] != UNRECOGNIZED) {
        add_caveat(
            of, "kernels.unknown_peak", MF_INFO,
            mf_tr(ctx, "%s has no known peak for the data type of %lld launch(es)", name, count),
            where,
            mf_tr(ctx,
                  "Pass it, as in --peak fp32=TFLOPS; for a cost of your own, pass --dtype too."));
        return;
    }
    const char *title =
        name ? mf_tr(ctx,
                     "The device \"%s\" is unknown, so %lld launch(es) are not rated against a "
                     "roofline",
                     name, count)
             : mf_tr(ctx,
                     "The device is unknown, so %lld launch(es) are not rated against a roofline",
                     count);
    add_caveat(of, "kernels.unknown_device", MF_INFO, title, where,
               device_advice(ctx, of->asked, name));
}

static void report_oddity(const summary *of, oddity which, long long count, int64_t source,
                          int64_t first_row)
{
    mf_context *ctx = of->ctx;
    const char *where = mf_tr(ctx, "The first is row %lld of %s.", (long long)first_row,
                              ctx->sources[source]->path);
    if (which == ODDITY_CORRUPT_CYCLES)
        add_caveat(
            of, "data.corrupt_cycles", MF_LOW,
            mf_tr(
                ctx,
                "%lld launch(es) have corrupt cycle totals: a core time of over twice the duration",
                count),
            where,
            mf_tr(ctx, "Their bounds rest on the pipe times; do not trust their ratios or "
                       "cube_utilization."));
    else if (which == ODDITY_SHAPE_MISMATCH)
        add_caveat(
            of, "data.shape_mismatch", of->asked->is_standalone ? MF_LOW : MF_INFO,
            mf_tr(ctx,
                  "%lld launch(es) have shapes that their operator cannot have, and get no FLOP or "
                  "bytes",
                  count),
            where,
            mf_tr(ctx, "If the shapes are right, give that operator its own rule with --costs."));
    else if (which == ODDITY_WRONG_TOKENS)
        add_caveat(
            of, "data.token_counts", MF_LOW,
            mf_tr(
                ctx,
                "The token counts do not fit %lld grouped matmul(s), which keep their upper bound",
                count),
            where,
            mf_tr(ctx, "Give a count for each local expert, with a sum of at most the rows of the "
                       "first input."));
    else if (which == ODDITY_NO_DURATION)
        add_caveat(
            of, "data.no_duration", MF_LOW,
            mf_tr(ctx, "%lld launch(es) have no duration, and add nothing to any time", count),
            where, mf_tr(ctx, "Capture the duration too."));
    else
        report_missing_peaks(of, count, source, where);
}

/* A device that the user named may be unknown, or not the one that was captured. */
static void check_named_device(const summary *of, bool has_missing_peaks)
{
    mf_context *ctx = of->ctx;
    const device *asked = &of->asked->devices.asked;
    const bool is_told = has_missing_peaks && of->asked->is_standalone;
    if (asked->name && !asked->entry && !is_told && isnan(asked->bandwidth_gb_s.value))
        mf_warn(ctx, "%s %s", mf_tr(ctx, "The device \"%s\" is unknown.", asked->name),
                device_advice(ctx, of->asked, asked->name));
    for (size_t row = 0; asked->entry && isnan(asked->clock_mhz.value) && row < of->run_count;
         row++) {
        const double rated_mhz = mf_reals(ctx, of->captures, "clock_mhz")[row];
        const double captured_mhz = mf_reals(ctx, of->captures, "captured_clock_mhz")[row];
        if (fabs(captured_mhz / rated_mhz - 1) > CLOCK_TOLERANCE) {
            mf_warn(ctx, "%s",
                    mf_tr(ctx,
                          "The capture ran at %.0f MHz, but the peaks of %s are for %.0f MHz. "
                          "Check --device, or pass --clock-mhz.",
                          captured_mhz, asked->name, rated_mhz));
            return;
        }
    }
}

void report_caveats(const summary *of)
{
    mf_context *ctx = of->ctx;
    const mf_table *oddities = mf_table_get(ctx, oddities_table.name);
    const mf_buckets kinds = mf_group_by(ctx, oddities, "oddity");
    bool has_missing_peaks = false;
    for (size_t i = 0; i < kinds.count; i++) {
        const uint32_t *rows = mf_bucket(&kinds, i);
        const oddity which = (oddity)mf_ints(ctx, oddities, "oddity")[rows[0]];
        long long count = 0;
        for (size_t j = 0; j < mf_bucket_size(&kinds, i); j++)
            count += mf_ints(ctx, oddities, "count")[rows[j]];
        report_oddity(of, which, count, mf_ints(ctx, oddities, "source")[rows[0]],
                      mf_ints(ctx, oddities, "first_row")[rows[0]]);
        has_missing_peaks |= which == ODDITY_NO_PEAK;
    }
    check_named_device(of, has_missing_peaks);
}
