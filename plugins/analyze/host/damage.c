/* What a trace lacks: events that were lost, and kinds of event that were not recorded. */
#include "parts.h"

#include <moeflow/sdk/general/stream.h>

/* Losing one event in so many asks for a new recording. */
#define LARGE_LOSS_ONE_IN 100

static mf_finding finding_on_file(mf_context *ctx, const char *rule, mf_level severity)
{
    mf_finding finding = mf_finding_create(ctx, rule, severity);
    mf_finding_subject_text(&finding, "path", mf_stream_name(ctx->source->path));
    return finding;
}

static void warn_and_add(mf_context *ctx, mf_finding *finding)
{
    mf_warn(ctx, "%s: %s", mf_stream_name(ctx->source->path), finding->title);
    mf_finding_add(ctx, finding);
}

static const char *larger_buffer_advice(mf_context *ctx)
{
    return mf_tr(ctx, "Record with a larger buffer, as in `trace-cmd record -b 40960`, or with "
                      "fewer events.");
}

static void report_holes(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    const int64_t lost = trace_fact(events, "lost_events");
    const size_t holes = events->counts[MF_SCHED_LOST];
    const bool is_large =
        MF_MAX(lost, books->dropped_slices) > (int64_t)events->event_count / LARGE_LOSS_ONE_IN;
    mf_finding finding = finding_on_file(ctx, "data.lost_events", is_large ? MF_MEDIUM : MF_LOW);
    mf_finding_subject_int(&finding, "count", lost);
    if (lost > 0)
        finding.title =
            mf_tr(ctx, "The scheduler trace lost at least %lld event(s).", (long long)lost);
    else
        finding.title = mf_tr(ctx, "The scheduler trace lost an unknown number of events.");
    mf_finding_evidence(&finding, summary_table.name,
                        mf_tr(ctx,
                              "%zu hole(s) are marked, and %lld run slice(s) were dropped for want "
                              "of an end. Run times are too low, and waits near a hole too high.",
                              holes, (long long)books->dropped_slices));
    finding.advice = larger_buffer_advice(ctx);
    warn_and_add(ctx, &finding);
}

static void report_overrun(mf_context *ctx, int64_t count)
{
    mf_finding finding = finding_on_file(ctx, "data.overwritten_events", MF_LOW);
    if (count == MF_NULL_INT) {
        finding.title = mf_tr(ctx, "The oldest events of the scheduler trace were overwritten.");
    } else {
        mf_finding_subject_int(&finding, "count", count);
        finding.title =
            mf_tr(ctx, "The oldest %lld event(s) of the scheduler trace were overwritten.",
                  (long long)count);
    }
    mf_finding_evidence(&finding, summary_table.name,
                        mf_tr(ctx, "Only the end of the recording is left, and the events of busy "
                                   "CPUs begin later than those of quiet ones."));
    finding.advice = larger_buffer_advice(ctx);
    warn_and_add(ctx, &finding);
}

static void report_shifted_states(mf_context *ctx)
{
    mf_finding finding = finding_on_file(ctx, "data.shifted_states", MF_MEDIUM);
    finding.title =
        mf_tr(ctx, "This kernel prints thread states wrongly, so preemptions, waits and "
                   "sleep are unknown.");
    mf_finding_evidence(&finding, coverage_table.name,
                        mf_tr(ctx, "The idle task, which never sleeps, always leaves in state S. "
                                   "Run times and counts are right."));
    finding.advice = mf_tr(ctx, "Record on a newer kernel.");
    warn_and_add(ctx, &finding);
}

static void report_conversion(mf_context *ctx)
{
    mf_finding finding = finding_on_file(ctx, "data.converted", MF_INFO);
    finding.title = mf_tr(ctx, "The scheduler trace was converted by MindStudio Insight, so its "
                               "totals are lower than those of the raw text.");
    mf_finding_evidence(&finding, summary_table.name,
                        mf_tr(ctx, "The converter leaves out kernel workers, migrations, wakers "
                                   "and unfinished slices."));
    finding.advice = mf_tr(ctx, "Analyze the text that it was made from, if you have it.");
    mf_finding_add(ctx, &finding);
}

static const char *reason_for(const trace *events, uint32_t bit, const char *event)
{
    mf_context *ctx = events->ctx;
    const bool rests_on_states = bit == KNOWS_STATES || bit == KNOWS_WAKES;
    if (rests_on_states && events->has_shifted_states)
        return mf_tr(ctx, "The kernel prints shifted states.");
    if (bit == KNOWS_PROCESSES)
        return mf_tr(ctx, "The trace has no tgid column.");
    const bool lacks_switches = rests_on_states && !(events->knowledge & KNOWS_SWITCHES);
    return mf_tr(ctx, "No %s event was recorded.", lacks_switches ? "sched_switch" : event);
}

static void publish_coverage(const trace *events)
{
    mf_context *ctx = events->ctx;
    const struct {
        uint32_t bit;
        const char *event, *figure;
    } figures[] = {
        {KNOWS_SWITCHES, "sched_switch", mf_tr(ctx, "run time and switches")},
        {KNOWS_STATES, "sched_switch", mf_tr(ctx, "preemptions")},
        {KNOWS_WAKES, "sched_wakeup", mf_tr(ctx, "sleep and wake-up wait")},
        {KNOWS_MIGRATIONS, "sched_migrate_task", mf_tr(ctx, "migrations")},
        {KNOWS_HARDIRQS, "irq_handler_entry/exit", mf_tr(ctx, "hard interrupts")},
        {KNOWS_SOFTIRQS, "softirq_entry/exit", mf_tr(ctx, "soft interrupts")},
        {KNOWS_PROCESSES, NULL, mf_tr(ctx, "processes")},
    };
    mf_table *table = mf_table_create(ctx, &coverage_table);
    mf_buffer unknowns = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_COUNT_OF(figures); i++) {
        const bool is_known = events->knowledge & figures[i].bit;
        MF_APPEND(
            ctx, table, mf_cell_text(figures[i].figure),
            mf_cell_text(is_known ? "known" : "unknown"),
            mf_cell_text(is_known ? NULL : reason_for(events, figures[i].bit, figures[i].event)));
        if (!is_known && figures[i].event)
            mf_putf(&unknowns, "%s%s", unknowns.size_bytes > 0 ? "; " : "", figures[i].figure);
    }
    if (unknowns.size_bytes == 0)
        return;
    mf_finding finding = finding_on_file(ctx, "data.not_recorded",
                                         events->knowledge & KNOWS_SWITCHES ? MF_INFO : MF_MEDIUM);
    finding.title = mf_tr(ctx, "Unknown in this scheduler trace: %s.", mf_buffer_text(&unknowns));
    mf_finding_evidence(&finding, coverage_table.name,
                        mf_tr(ctx, "The events that would tell are absent. Where the CSV files "
                                   "hold 0 for these, it means not measured."));
    finding.advice = mf_tr(ctx, "`trace-cmd record -C mono_raw -e sched -e irq` records them all.");
    if (events->knowledge & KNOWS_SWITCHES)
        mf_finding_add(ctx, &finding);
    else
        warn_and_add(ctx, &finding);
}

void report_damage(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    const int64_t overwritten = trace_fact(events, "overwritten_events");
    const bool is_converted = trace_fact(events, "is_converted");
    const bool has_holes =
        events->counts[MF_SCHED_LOST] > 0 || (books->dropped_slices > 0 && !is_converted);
    if (has_holes)
        report_holes(events, books);
    if (overwritten != 0)
        report_overrun(ctx, overwritten);
    if (events->has_shifted_states)
        report_shifted_states(ctx);
    if (is_converted)
        report_conversion(ctx);
    publish_coverage(events);
    MF_APPEND(ctx, mf_table_create(ctx, &traces_table),
              mf_cell_int(events->last_ns - events->first_ns), mf_cell_int(events->knowledge),
              mf_cell_int(!has_holes && overwritten == 0 && !is_converted));
}
