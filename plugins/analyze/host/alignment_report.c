/* Keeps each profile's best alignment, and says why one has none. */
#include "parts.h"

#include <moeflow/sdk/general/stream.h>

/* From best to worst. */
static const char *const statuses[] = {"aligned", "mismatch", "no_threads", "no_overlap",
                                       "no_anchor"};

static size_t place_of(record attempt)
{
    size_t place = 0;
    while (!mf_equal(statuses[place], text_of(attempt, "status")))
        place++;
    return place;
}

static const char *path_of(record attempt, const char *column)
{
    return mf_stream_name(attempt.ctx->sources[int_of(attempt, column)]->path);
}

const char *alignment_text(record attempt)
{
    mf_context *ctx = attempt.ctx;
    const char *clock = text_of(attempt, "clock");
    const long long offset_ns = int_of(attempt, "offset_ns");
    if (int_of(attempt, "checked") == 0)
        return mf_tr(ctx,
                     "The clock offset is %lld ns (%s); no event of the profile could check it.",
                     offset_ns, clock);
    return mf_tr(ctx,
                 "At a clock offset of %lld ns (%s), %.1f %% of %lld events of the profile start "
                 "while their thread is on a CPU.",
                 offset_ns, clock, 100 * real_of(attempt, "on_cpu_share"),
                 (long long)int_of(attempt, "checked"));
}

static void explain_failure(record attempt, mf_finding *finding)
{
    mf_context *ctx = attempt.ctx;
    const char *status = text_of(attempt, "status");
    const char *trace_path = path_of(attempt, "trace");
    const char *profile_path = path_of(attempt, "profile");
    const char *evidence = NULL;
    finding->advice = mf_tr(ctx, "Record both at the same time on the same host, with `trace-cmd "
                                 "record -C mono_raw`. For another clock, give epoch time less "
                                 "trace time with --clock-offset.");
    if (mf_equal(status, "no_overlap")) {
        finding->title =
            mf_tr(ctx, "The time windows of %s and %s do not overlap, so no gap is blamed.",
                  trace_path, profile_path);
        evidence = mf_tr(ctx, "By the nearest clock offset, %lld ns (%s), they are %s apart.",
                         (long long)int_of(attempt, "offset_ns"), text_of(attempt, "clock"),
                         mf_duration_text(ctx, -int_of(attempt, "overlap_us")));
    } else if (mf_equal(status, "no_anchor")) {
        finding->title =
            mf_tr(ctx, "The clock offset between %s and %s is unknown, so no gap is blamed.",
                  trace_path, profile_path);
        evidence = mf_tr(ctx, "The profile has no monotonic anchor, the trace has no clock marker, "
                              "and as they are their time windows do not overlap.");
    } else if (mf_equal(status, "no_threads")) {
        finding->title = mf_tr(ctx,
                               "%s has none of the threads that launch the work of %s, so no gap "
                               "is blamed.",
                               trace_path, profile_path);
        evidence = mf_tr(ctx, "The two overlap for %s.", duration_of(attempt, "overlap_us"));
        finding->advice =
            mf_tr(ctx, "If the job ran in a container, map its thread ids with "
                       "--pid-mapping. Also check that the profile has host activity, "
                       "and that the trace covers the job's CPUs.");
    } else {
        finding->title =
            mf_tr(ctx, "The thread activity in %s contradicts %s, so no gap is blamed.", trace_path,
                  profile_path);
        evidence = alignment_text(attempt);
    }
    mf_finding_evidence(finding, alignment_table.name, evidence);
}

/* One finding for all profiles that fail alike. Beside aligned ones they are other hosts' ranks. */
static void report_failures(const records *failed, bool has_aligned)
{
    const record first = failed->items[0];
    mf_context *ctx = first.ctx;
    mf_finding finding =
        mf_finding_create(ctx, "data.not_aligned", has_aligned ? MF_LOW : MF_MEDIUM);
    mf_finding_subject_text(&finding, "path", path_of(first, "profile"));
    mf_finding_subject_text(&finding, "status", text_of(first, "status"));
    mf_finding_subject_int(&finding, "count", (int64_t)failed->count);
    explain_failure(first, &finding);
    if (failed->count > 1)
        mf_finding_evidence(
            &finding, alignment_table.name,
            mf_tr(ctx, "The same goes for %zu more profile(s).", failed->count - 1));
    mf_warn(ctx, "%s", finding.title);
    mf_finding_add(ctx, &finding);
}

static void report_doubt(record attempt)
{
    mf_context *ctx = attempt.ctx;
    mf_finding finding = mf_finding_create(ctx, "data.doubtful_offset", MF_MEDIUM);
    mf_finding_subject_text(&finding, "path", path_of(attempt, "profile"));
    finding.title = mf_tr(ctx, "The thread activity in %s contradicts the given clock offset.",
                          path_of(attempt, "trace"));
    mf_finding_evidence(&finding, alignment_table.name, alignment_text(attempt));
    finding.advice =
        mf_tr(ctx, "The offset is used all the same. Check it, or leave --clock-offset out.");
    mf_warn(ctx, "%s", finding.title);
    mf_finding_add(ctx, &finding);
}

records report_alignment(mf_context *ctx, const mf_table *attempts)
{
    record *best = MF_NEW(ctx, record, ctx->source_count); /* by profile */
    records aligned = {0};
    mf_table *kept = mf_table_create(ctx, &alignment_table);
    for (uint32_t row = 0; row < attempts->row_count; row++) {
        const record attempt = {ctx, attempts, row};
        record *so_far = &best[int_of(attempt, "profile")];
        if (!so_far->table || place_of(attempt) < place_of(*so_far))
            *so_far = attempt;
        if (place_of(attempt) > 0)
            continue;
        *MF_PUSH(ctx, &aligned) = attempt;
        mf_table_copy_rows(ctx, kept, attempts, &row, 1);
        if (int_of(attempt, "checked") > 0 && mf_equal(text_of(attempt, "confidence"), "low"))
            report_doubt(attempt);
    }
    for (size_t place = 1; place < MF_COUNT_OF(statuses); place++) {
        records failed = {0};
        for (size_t source = 0; source < ctx->source_count; source++) {
            if (!best[source].table || place_of(best[source]) != place)
                continue;
            *MF_PUSH(ctx, &failed) = best[source];
            mf_table_copy_rows(ctx, kept, attempts, &(uint32_t){(uint32_t)best[source].row}, 1);
        }
        if (failed.count > 0)
            report_failures(&failed, aligned.count > 0);
    }
    mf_table_sort(ctx, kept, "profile,trace");
    return aligned;
}
