#include "pairing.h"

#include "timeline_state.h"

/* The open begins of a lane form a stack, and those of one name a chain through it. */
typedef struct open_begin {
    const pair_mark *mark; /* NULL once it is closed */
    uint32_t previous_of_name;
} open_begin;

typedef struct pairer {
    mf_context *ctx;
    MF_VECTOR(open_begin) stack;
    uint32_t *latest_of_name; /* by string id: a place in the stack plus 1, or 0 */
    void (*paired)(void *user, const pair_mark *begin, const pair_mark *end);
    void *user;
} pairer;

static int compare_marks(const void *user, uint32_t a, uint32_t b)
{
    const pair_mark *marks = user;
    return MF_COMPARE(marks[a].time_ns, marks[b].time_ns);
}

/* Closes the begin at `place`, counted from 1, which is the latest of its name. */
static void close_begin(pairer *state, size_t place, const pair_mark *end)
{
    open_begin *begin = &state->stack.items[place - 1];
    state->latest_of_name[begin->mark->name] = begin->previous_of_name;
    state->paired(state->user, begin->mark, end);
    begin->mark = NULL;
    while (state->stack.count > 0 && !state->stack.items[state->stack.count - 1].mark)
        state->stack.count--;
}

static void take_mark(pairer *state, const pair_mark *mark)
{
    uint32_t *latest = &state->latest_of_name[mark->name];
    if (!mark->is_end) {
        *MF_PUSH(state->ctx, &state->stack) = (open_begin){mark, *latest};
        *latest = (uint32_t)state->stack.count;
        return;
    }
    const size_t place = mark->name == MF_NULL_STR ? state->stack.count : *latest;
    if (place > 0 && place <= state->stack.count)
        close_begin(state, place, mark);
    else
        state->paired(state->user, NULL, mark);
}

void mf_pair_marks(mf_context *ctx, pair_marks *marks, size_t lane_count,
                   void (*paired)(void *user, const pair_mark *begin, const pair_mark *end),
                   void *user)
{
    if (marks->count == 0)
        return;
    uint32_t *lanes = MF_NEW(ctx, uint32_t, marks->count);
    for (size_t i = 0; i < marks->count; i++)
        lanes[i] = marks->items[i].lane;
    mf_buckets by_lane = mf_bucket_rows(ctx, lanes, marks->count, lane_count);
    mf_free(ctx, lanes);
    mf_sort_buckets(ctx, &by_lane, compare_marks, marks->items);

    pairer state = {.ctx = ctx,
                    .latest_of_name = MF_NEW(ctx, uint32_t, mf_string_count(ctx)),
                    .paired = paired,
                    .user = user};
    for (size_t lane = 0; lane < lane_count; lane++) {
        for (size_t i = 0; i < mf_bucket_size(&by_lane, lane); i++)
            take_mark(&state, &marks->items[mf_bucket(&by_lane, lane)[i]]);
        while (state.stack.count > 0)
            close_begin(&state, state.stack.count, NULL);
    }
    mf_free(ctx, state.stack.items);
    mf_free(ctx, state.latest_of_name);
    mf_buckets_release(ctx, &by_lane);
    mf_free(ctx, marks->items);
    *marks = (pair_marks){0};
}
