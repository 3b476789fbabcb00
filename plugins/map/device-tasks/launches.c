/* Gives each task its launch call and the framework operator that issued it. */
#include "work.h"

#include <string.h>

static uint32_t *no_spans(const timeline *line)
{
    uint32_t *spans = mf_realloc(line->ctx, NULL, line->span_count, sizeof *spans);
    return memset(spans, 0xff, line->span_count * sizeof *spans);
}

/* Kineto's ids also link the traces that have no flows. */
static void join_by_correlation(const timeline *line, const work *all)
{
    mf_context *ctx = line->ctx;
    const int64_t *ids = mf_find_ints(line->spans, "arg.correlation");
    if (!ids)
        return;
    MF_VECTOR(uint32_t) calls = {0};
    for (uint32_t span = 0; span < line->span_count; span++) {
        if (role_of(line, span) == ROLE_CALL && ids[span] != MF_NULL_INT)
            *MF_PUSH(ctx, &calls) = span;
    }
    mf_sort_rows_by_key(ctx, calls.items, calls.count, ids);
    size_t low = 0;
    for (task *at = all->tasks; at < all->tasks + all->task_count; at++) {
        const int64_t id = ids[at->span];
        /* Most tasks run in the order of their launches, so the next call is tried first. */
        const bool is_next =
            low + 1 < calls.count && ids[calls.items[low]] < id && ids[calls.items[low + 1]] == id;
        low = is_next ? low + 1 : 0;
        for (size_t high = is_next ? low : calls.count; low < high;) {
            const size_t middle = low + (high - low) / 2;
            if (ids[calls.items[middle]] < id)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < calls.count && ids[calls.items[low]] == id)
            at->launch_span = calls.items[low];
    }
    mf_free(ctx, calls.items);
}

/* Takes the flows that end at a task and start at a span of `role`. */
static void join_by_flows(const timeline *line, const work *all, span_role role)
{
    mf_context *ctx = line->ctx;
    const mf_table *links = mf_table_find(ctx, "links");
    if (!links || links->row_count == 0)
        return;
    const int64_t *from = mf_ints(ctx, links, "from_span");
    const int64_t *to = mf_ints(ctx, links, "to_span");
    uint32_t *origin_of = no_spans(line);
    for (size_t link = 0; link < links->row_count; link++) {
        if (role_of(line, (size_t)from[link]) == role)
            origin_of[to[link]] = (uint32_t)from[link];
    }
    for (task *at = all->tasks; at < all->tasks + all->task_count; at++) {
        uint32_t *origin = role == ROLE_CALL ? &at->launch_span : &at->op_span;
        if (*origin == NO_SPAN)
            *origin = origin_of[at->span];
    }
    mf_free(ctx, origin_of);
}

/* Kineto's "External id" is unreliable; the innermost operator around the call is not. */
static void join_by_nesting(const timeline *line, const work *all)
{
    mf_context *ctx = line->ctx;
    uint32_t *operator_of = no_spans(line);
    MF_VECTOR(uint32_t) open = {0};
    for (uint32_t span = 0; span < line->span_count; span++) {
        const span_role role = role_of(line, span);
        if (role != ROLE_OPERATOR && role != ROLE_CALL)
            continue;
        for (; open.count > 0; open.count--) {
            const uint32_t outer = open.items[open.count - 1];
            if (line->track_of_span[outer] == line->track_of_span[span] &&
                line->ends[outer] > line->starts[span])
                break;
        }
        if (role == ROLE_OPERATOR)
            *MF_PUSH(ctx, &open) = span;
        else if (open.count > 0)
            operator_of[span] = open.items[open.count - 1];
    }
    for (task *at = all->tasks; at < all->tasks + all->task_count; at++) {
        if (at->op_span == NO_SPAN && at->launch_span != NO_SPAN)
            at->op_span = operator_of[at->launch_span];
    }
    mf_free(ctx, operator_of);
}

void find_launches(const timeline *line, const work *all)
{
    join_by_correlation(line, all);
    join_by_flows(line, all, ROLE_CALL);
    if (line->is_ascend)
        join_by_flows(line, all, ROLE_OPERATOR);
    else
        join_by_nesting(line, all);
}
