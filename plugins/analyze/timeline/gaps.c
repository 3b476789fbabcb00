#include "gaps.h"

#include <moeflow/sdk/timeline/device.h>

/* A gap outlasts the code that causes it by the time of a launch. */
#define COVERING_SHARE 0.9
#define MOST_SHARE 0.5

const mf_table_decl gap_code_table = {
    .name = "idle_gaps",
    .help = "What the host was doing in each gap.",
    .flags = MF_TABLE_RESULT | MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(MF_STR_COLUMN(
        "host_code", "The deepest Python function, or else host span, that ran throughout it.")),
};

/* With a task queue one thread issues the next task and another launches it. The first is to blame
 * unless it had issued the task by the middle of the gap. */
static int64_t late_track(const trace *source, uint32_t gap, int64_t middle_ns)
{
    static const char *const columns[] = {"op_span", "launch_span", "op_span", "span"};
    mf_context *ctx = source->ctx;
    const int64_t task = mf_ints(ctx, source->gaps, "next_task")[gap];
    const bool was_issued = mf_ints(ctx, source->gaps, "issue_ns")[gap] <= middle_ns;
    for (size_t i = was_issued; i < MF_COUNT_OF(columns); i++) {
        const int64_t span = mf_ints(ctx, source->tasks, columns[i])[task];
        if (span != MF_NULL_INT && is_on_host(role_of(source, (size_t)span)))
            return source->span_tracks[span];
    }
    return -1;
}

/* How well a span explains a gap; 0 for not at all. */
static int fitness(const trace *source, uint32_t span, mf_interval gap)
{
    enum { NONE, COVERS_MOST, COVERS, IS_COVERING_FRAME, IS_PAUSE };
    const mf_span_role role = role_of(source, span);
    const char *name = mf_text(source->ctx, source->names[span]);
    const double share =
        mf_ratio(overlap_ns(times_of(source, span), gap), mf_length_ns(gap.start_ns, gap.end_ns));
    int64_t step = 0;
    if (share < MOST_SHARE || mf_parse_step_mark(name, &step))
        return NONE;
    if (role == MF_SPAN_PAUSE)
        return IS_PAUSE;
    if (share < COVERING_SHARE)
        return COVERS_MOST;
    /* "<built-in function sleep>" has no file to look into. */
    return role == MF_SPAN_FRAME && name[0] != '<' ? IS_COVERING_FRAME : COVERS;
}

static mf_str label_of_deepest(const trace *source, const row_list *stack, mf_interval gap)
{
    uint32_t best = 0;
    int best_fitness = 0;
    for (size_t depth = stack->count; depth-- > 0;) {
        const int own = fitness(source, stack->items[depth], gap);
        best = own > best_fitness ? stack->items[depth] : best;
        best_fitness = MF_MAX(best_fitness, own);
    }
    return best_fitness > 0 ? span_label(source, best) : MF_NULL_STR;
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
        middles_ns[i] = times[i].start_ns + mf_length_ns(times[i].start_ns, times[i].end_ns) / 2;
        tracks[i] = late_track(source, row, middles_ns[i]);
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
