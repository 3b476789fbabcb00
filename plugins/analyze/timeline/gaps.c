#include "gaps.h"

/* A gap outlasts the code that causes it by the time of a launch. */
#define COVERING_SHARE 0.9
#define PAUSE_SHARE 0.5

const mf_table_decl gap_code_table = {
    .name = "idle_gaps",
    .help = "What the host was doing in each gap.",
    .flags = MF_TABLE_RESULT | MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(MF_STR_COLUMN(
        "host_code", "The deepest Python function, or else host span, that ran throughout it.")),
};

/* The operator's thread comes first: with a task queue, another thread makes the launch. */
static int64_t issuing_track(const trace *source, size_t task)
{
    static const char *const columns[] = {"op_span", "launch_span", "span"};
    for (size_t i = 0; i < MF_COUNT_OF(columns); i++) {
        const int64_t span = mf_ints(source->ctx, source->tasks, columns[i])[task];
        if (span != MF_NULL_INT && is_on_host(role_of(source, (size_t)span)))
            return source->span_tracks[span];
    }
    return -1;
}

static mf_str label_of_deepest(const trace *source, const row_list *stack, mf_interval gap)
{
    uint32_t deepest = MF_NO_GROUP;
    for (size_t depth = stack->count; depth-- > 0;) {
        const uint32_t span = stack->items[depth];
        const mf_span_role role = role_of(source, span);
        const double share = mf_ratio(overlap_ns(times_of(source, span), gap),
                                      mf_length_ns(gap.start_ns, gap.end_ns));
        /* "<built-in function sleep>" has no file to look into. */
        const bool has_file =
            role == MF_SPAN_FRAME && mf_text(source->ctx, source->names[span])[0] != '<';
        if ((role == MF_SPAN_PAUSE && share >= PAUSE_SHARE) ||
            (has_file && share >= COVERING_SHARE))
            return span_label(source, span);
        if (deepest == MF_NO_GROUP && share >= COVERING_SHARE)
            deepest = span;
    }
    return deepest == MF_NO_GROUP ? MF_NULL_STR : span_label(source, deepest);
}

static void drop_ended(const trace *source, row_list *stack, int64_t time_ns)
{
    while (stack->count > 0 && source->ends_ns[stack->items[stack->count - 1]] <= time_ns)
        stack->count--;
}

/* Whatever covers most of a gap is on the stack at its middle, so one sweep serves a thread. */
mf_str *covering_code(const trace *source, const row_list *gaps)
{
    mf_context *ctx = source->ctx;
    mf_str *labels = MF_NEW(ctx, mf_str, gaps->count);
    mf_interval *times = MF_NEW(ctx, mf_interval, gaps->count);
    int64_t *tracks = MF_NEW(ctx, int64_t, gaps->count);
    int64_t *middles_ns = MF_NEW(ctx, int64_t, gaps->count);
    for (size_t i = 0; i < gaps->count; i++) {
        const uint32_t row = gaps->items[i];
        times[i] = (mf_interval){mf_ints(ctx, source->gaps, "start_ns")[row],
                                 mf_ints(ctx, source->gaps, "end_ns")[row]};
        tracks[i] = issuing_track(source, (size_t)mf_ints(ctx, source->gaps, "next_task")[row]);
        middles_ns[i] = times[i].start_ns + mf_length_ns(times[i].start_ns, times[i].end_ns) / 2;
    }
    uint32_t *order = mf_row_numbers(ctx, gaps->count);
    mf_sort_rows_by_key(ctx, order, gaps->count, middles_ns);
    mf_sort_rows_by_key(ctx, order, gaps->count, tracks);
    row_list stack = {0};
    row_range spans = {0};
    for (size_t place = 0; place < gaps->count; place++) {
        const uint32_t gap = order[place];
        if (place == 0 || tracks[gap] != tracks[order[place - 1]]) {
            spans = rows_with(source->spans, "track", tracks[gap]);
            stack.count = 0;
        }
        for (; spans.first < spans.end && source->starts_ns[spans.first] <= middles_ns[gap];
             spans.first++) {
            if (source->ends_ns[spans.first] > middles_ns[gap])
                *MF_PUSH(ctx, &stack) = (uint32_t)spans.first;
        }
        labels[gap] = label_of_deepest(source, &stack, times[gap]);
        drop_ended(source, &stack, times[gap].end_ns);
    }
    return labels;
}

void name_listed_gaps(const trace *source)
{
    mf_context *ctx = source->ctx;
    const mf_table *listed = mf_table_find(ctx, gap_code_table.name);
    if (!listed || !source->gaps)
        return;
    uint32_t *listed_rows = mf_join_rows(ctx, source->gaps, listed, "rank,device,start_ns");
    row_list gaps = {0};
    for (uint32_t row = 0; row < source->gaps->row_count; row++) {
        if (listed_rows[row] != MF_NO_GROUP)
            *MF_PUSH(ctx, &gaps) = row;
    }
    const mf_str *labels = covering_code(source, &gaps);
    mf_str *cells = mf_table_create(ctx, &gap_code_table)->columns[0].strs;
    for (size_t i = 0; i < gaps.count; i++)
        cells[listed_rows[gaps.items[i]]] = labels[i];
    mf_free(ctx, listed_rows);
}
