/* Gives each task its launch call and the framework operator that issued it. */
#include "work.h"

#include <moeflow/sdk/draft/search.h>
#include <string.h>

static uint32_t *no_spans(const timeline *line)
{
    uint32_t *spans = mf_realloc(line->ctx, NULL, line->span_count, sizeof *spans);
    return memset(spans, 0xff, line->span_count * sizeof *spans);
}

/* One host thread may feed the devices of several ranks. */
static bool is_same_worker(const timeline *line, size_t call, size_t task_span)
{
    return worker_of(line, call) == worker_of(line, task_span) ||
           worker_of(line, call) == MF_NULL_INT || line->is_ascend;
}

/* Ids also link the traces that have no flows. Each worker numbers its own. */
static void join_by_correlation(const timeline *line, const work *all)
{
    mf_context *ctx = line->ctx;
    const int64_t *ids = mf_find_ints(line->spans, "arg.correlation");
    if (!ids)
        return;
    MF_VECTOR(uint32_t) calls = {0};
    for (uint32_t span = 0; span < line->span_count; span++) {
        if (role_of(line, span) == MF_SPAN_CALL && ids[span] != MF_NULL_INT)
            *MF_PUSH(ctx, &calls) = span;
    }
    mf_sort_rows_by_key(ctx, calls.items, calls.count, ids);
    size_t low = 0;
    for (task *at = all->tasks; at < all->tasks + all->task_count; at++) {
        const int64_t id = ids[at->span];
        /* Most tasks run in the order of their launches, so the next call is tried first. */
        const bool is_next =
            low + 1 < calls.count && ids[calls.items[low]] < id && ids[calls.items[low + 1]] == id;
        low = is_next ? low + 1 : mf_count_rows_below(ids, calls.items, calls.count, id);
        for (size_t i = low;
             i < calls.count && ids[calls.items[i]] == id && at->launch_span == NO_SPAN; i++) {
            if (is_same_worker(line, calls.items[i], at->span))
                at->launch_span = calls.items[i];
        }
    }
    mf_free(ctx, calls.items);
}

/* A flow of no declared type is a launch too when it leads from a call to a task. */
static void join_by_links(const timeline *line, const work *all, mf_link_type type)
{
    mf_context *ctx = line->ctx;
    const mf_table *links = mf_table_find(ctx, "links");
    if (!links || links->row_count == 0)
        return;
    const int64_t *from = mf_ints(ctx, links, "from_span");
    const int64_t *to = mf_ints(ctx, links, "to_span");
    const mf_str *cats = mf_strs(ctx, links, "cat");
    uint32_t *origin_of = no_spans(line);
    for (size_t link = 0; link < links->row_count; link++) {
        const mf_link_type declared = mf_type_of_link(&line->roles, cats[link]);
        const mf_span_role role = role_of(line, (size_t)from[link]);
        const bool fits = type == MF_LINK_ISSUE
                              ? declared == type && role == MF_SPAN_OPERATOR
                              : role == MF_SPAN_CALL || (declared == type && line->host_work);
        if (fits && is_same_worker(line, (size_t)from[link], (size_t)to[link]))
            origin_of[to[link]] = (uint32_t)from[link];
    }
    for (task *at = all->tasks; at < all->tasks + all->task_count; at++) {
        uint32_t *origin = type == MF_LINK_LAUNCH ? &at->launch_span : &at->op_span;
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
        const mf_span_role role = role_of(line, span);
        if (role != MF_SPAN_OPERATOR && role != MF_SPAN_CALL)
            continue;
        for (; open.count > 0; open.count--) {
            const uint32_t outer = open.items[open.count - 1];
            if (line->track_of_span[outer] == line->track_of_span[span] &&
                line->ends[outer] > line->starts[span])
                break;
        }
        if (role == MF_SPAN_OPERATOR)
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
    join_by_links(line, all, MF_LINK_LAUNCH);
    if (line->is_ascend)
        join_by_links(line, all, MF_LINK_ISSUE);
    else
        join_by_nesting(line, all);
    /* On the host an operator is its own launch. */
    for (task *at = all->tasks; line->host_work && at < all->tasks + all->task_count; at++) {
        if (at->launch_span == NO_SPAN)
            at->launch_span = at->span;
        at->op_span = at->launch_span;
    }
}
