/* A worker without an accelerator: its outermost operators compute, and the spans in which a
 * backend such as gloo runs a collective communicate. */
#include "work.h"

/* Of the trace's length. A server's frontend runs a few operators too. */
#define MIN_OPERATOR_SHARE 0.1

static mf_status mark_exchanges(const timeline *line, const mf_catalogue *rules, bool *has_steps)
{
    bool *is_seen = MF_NEW(line->ctx, bool, line->string_count);
    bool *communicates = MF_NEW(line->ctx, bool, line->string_count);
    for (size_t span = 0; span < line->span_count; span++) {
        const mf_str name = line->names[span];
        if (role_of(line, span) != MF_SPAN_ANNOTATION && role_of(line, span) != MF_SPAN_OPERATOR)
            continue;
        if (!is_seen[name]) {
            mf_kernel_class found;
            MF_TRY(mf_catalogue_classify(rules, &(mf_kernel_names){mf_text(line->ctx, name)},
                                         MF_TASK_COMPUTE, &found));
            communicates[name] = mf_is_communication(found.kind);
            *has_steps |=
                communicates[name] || mf_parse_step_mark(mf_text(line->ctx, name), &(int64_t){0});
        }
        is_seen[name] = true;
        if (communicates[name])
            line->host_work[span] = MF_SPAN_COLLECTIVE;
    }
    return MF_OK;
}

/* An operator that starts a collective may also wait for it, so only its other parts compute. */
static bool *mark_callers(const timeline *line)
{
    mf_context *ctx = line->ctx;
    const mf_table *links = mf_table_find(ctx, "links");
    bool *is_caller = MF_NEW(ctx, bool, line->span_count);
    for (size_t link = 0; links && link < links->row_count; link++) {
        if (line->host_work[mf_ints(ctx, links, "to_span")[link]] == MF_SPAN_COLLECTIVE)
            is_caller[mf_ints(ctx, links, "from_span")[link]] = true;
    }
    int64_t next_call_ns = INT64_MAX;
    for (size_t span = line->span_count; span-- > 0;) {
        if (span + 1 < line->span_count &&
            line->track_of_span[span] != line->track_of_span[span + 1])
            next_call_ns = INT64_MAX;
        if (is_caller[span])
            next_call_ns = line->starts[span];
        is_caller[span] |= next_call_ns < line->ends[span];
    }
    return is_caller;
}

/* Returns their share of the trace's length. */
static double mark_operators(const timeline *line)
{
    bool *is_caller = mark_callers(line);
    int64_t total_ns = 0;
    mf_interval extent = {INT64_MAX, -INT64_MAX};
    for (size_t track = 0; track < line->tracks->row_count; track++) {
        int64_t taken_until_ns = INT64_MIN;
        for (uint32_t span = line->first_span[track]; span < line->first_span[track + 1]; span++) {
            extent = (mf_interval){MF_MIN(extent.start_ns, line->starts[span]),
                                   MF_MAX(extent.end_ns, line->ends[span])};
            if (role_of(line, span) != MF_SPAN_OPERATOR || is_caller[span] ||
                line->host_work[span] || line->starts[span] < taken_until_ns ||
                mf_parse_step_mark(mf_text(line->ctx, line->names[span]), &(int64_t){0}))
                continue;
            line->host_work[span] = MF_SPAN_KERNEL;
            taken_until_ns = line->ends[span];
            total_ns = mf_add_ns(total_ns, mf_length_ns(line->starts[span], line->ends[span]));
        }
    }
    mf_free(line->ctx, is_caller);
    return mf_ratio(total_ns, mf_length_ns(extent.start_ns, extent.end_ns));
}

mf_status find_host_work(timeline *line, const mf_catalogue *rules, bool *is_found)
{
    bool has_steps = false;
    line->host_work = MF_NEW(line->ctx, uint8_t, line->span_count);
    MF_TRY(mark_exchanges(line, rules, &has_steps));
    const double share = mark_operators(line);
    *is_found = share >= MIN_OPERATOR_SHARE || (has_steps && share > 0);
    return MF_OK;
}
