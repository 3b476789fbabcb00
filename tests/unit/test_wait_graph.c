/* The oracle plays a job forward in absolute times. The graph sees only the slacks of one play. */
#include "seeded.h"
#include "support.h"

#include <moeflow/sdk/draft/wait_graph.h>

enum { MAX_NODES = 12, MAX_WAITS = 3, ROUNDS = 2000 };

typedef struct work {
    int64_t start_ns; /* of one that waits for nothing */
    size_t wait_count;
    uint32_t awaited[MAX_WAITS];
} work;

typedef struct job {
    uint32_t count;
    work works[MAX_NODES];
    int64_t lengths_ns[MAX_NODES];
} job;

/* Without a cycle, a work waits only for those before it in a shuffled order. */
static job any_job(seeded *random, bool may_have_cycles)
{
    job made = {.count = (uint32_t)seeded_int(random, 1, MAX_NODES)};
    uint32_t order[MAX_NODES] = {0};
    for (uint32_t i = 0; i < made.count; i++) {
        const int64_t place = seeded_int(random, 0, i);
        order[i] = order[place];
        order[place] = i;
    }
    for (uint32_t i = 0; i < made.count; i++) {
        const uint32_t choices = may_have_cycles ? made.count : i;
        work *own = &made.works[order[i]];
        own->start_ns = seeded_int(random, -5, 5);
        own->wait_count = choices > 0 ? (size_t)seeded_int(random, 0, MAX_WAITS) : 0;
        for (size_t wait = 0; wait < own->wait_count; wait++)
            own->awaited[wait] = order[seeded_int(random, 0, choices - 1)];
        made.lengths_ns[i] = seeded_int(random, 0, 6);
    }
    return made;
}

typedef struct play {
    int64_t ends_ns[MAX_NODES];
    uint32_t blockers[MAX_NODES];
} play;

/* No path has more works than the job, so that many passes settle every end. */
static play play_job(const job *played, const bool *is_freed)
{
    play result = {0};
    for (uint32_t turn = 0; turn < played->count * played->count; turn++) {
        const uint32_t node = turn % played->count;
        const work *own = &played->works[node];
        const size_t count =
            is_freed && is_freed[node] ? MF_MIN(own->wait_count, 1) : own->wait_count;
        uint32_t last = MF_NO_NODE;
        for (size_t i = 0; i < count; i++) {
            if (last == MF_NO_NODE || result.ends_ns[own->awaited[i]] > result.ends_ns[last])
                last = own->awaited[i];
        }
        result.blockers[node] = last;
        result.ends_ns[node] =
            (last == MF_NO_NODE ? own->start_ns : result.ends_ns[last]) + played->lengths_ns[node];
    }
    return result;
}

static mf_wait_graph graph_of(const job *recorded, const play *times)
{
    mf_wait_graph graph = mf_wait_graph_create(test_context());
    for (uint32_t node = 0; node < recorded->count; node++) {
        const work *own = &recorded->works[node];
        const int64_t start_ns = times->ends_ns[node] - recorded->lengths_ns[node];
        ck_assert_uint_eq(mf_wait_graph_add_node(&graph), node);
        for (size_t i = 0; i < own->wait_count; i++)
            mf_wait_graph_add_wait(&graph, own->awaited[i],
                                   start_ns - times->ends_ns[own->awaited[i]]);
    }
    mf_wait_graph_finish(&graph);
    return graph;
}

START_TEST(a_replay_equals_a_second_play)
{
    seeded random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        const job recorded = any_job(&random, false);
        job changed = recorded;
        int64_t shifts_ns[MAX_NODES] = {0};
        bool marks[MAX_NODES] = {0};
        for (uint32_t node = 0; node < recorded.count; node++) {
            if (seeded_int(&random, 0, 2) == 0)
                changed.lengths_ns[node] = seeded_int(&random, 0, 12);
            shifts_ns[node] = changed.lengths_ns[node] - recorded.lengths_ns[node];
            marks[node] = seeded_int(&random, 0, 3) == 0;
        }
        const bool *is_freed = round % 2 ? marks : NULL;
        const play before = play_job(&recorded, NULL), after = play_job(&changed, is_freed);
        mf_wait_graph graph = graph_of(&recorded, &before);
        ck_assert_uint_eq(graph.cut_count, 0);
        mf_wait_graph_replay(&graph, shifts_ns, is_freed);
        for (uint32_t node = 0; node < recorded.count; node++) {
            ck_assert_int_eq(before.ends_ns[node] + shifts_ns[node], after.ends_ns[node]);
            ck_assert_uint_eq(mf_wait_graph_blocker(&graph, node, shifts_ns, is_freed),
                              after.blockers[node]);
        }
        mf_wait_graph_release(&graph);
    }
}
END_TEST

/* A bit for each node that `from` waits for, directly or not, and for itself. */
static uint32_t reached_from(const mf_wait_graph *graph, uint32_t from)
{
    uint32_t bits = 1U << from;
    for (size_t turn = 0; turn < graph->node_count * graph->node_count; turn++) {
        const uint32_t node = (uint32_t)(turn % graph->node_count);
        for (size_t wait = 0; wait < MAX_WAITS; wait++) {
            const uint32_t awaited = mf_wait_graph_awaited(graph, node, wait);
            if (bits >> node & 1 && awaited != MF_NO_NODE)
                bits |= 1U << awaited;
        }
    }
    return bits;
}

START_TEST(only_waits_that_close_a_cycle_are_cut)
{
    seeded random = {2};
    size_t all_cut_count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const job recorded = any_job(&random, true);
        mf_wait_graph graph = graph_of(&recorded, &(play){0});
        uint32_t ordered = 0;
        size_t cut_count = 0;
        for (const uint32_t *node = graph.order; node < graph.order + graph.node_count; node++) {
            const work *own = &recorded.works[*node];
            for (size_t i = 0; i < own->wait_count; i++) {
                const bool is_cut = mf_wait_graph_awaited(&graph, *node, i) == MF_NO_NODE;
                cut_count += is_cut;
                ck_assert(is_cut ? reached_from(&graph, own->awaited[i]) >> *node & 1
                                 : ordered >> own->awaited[i] & 1);
            }
            ordered |= 1U << *node;
        }
        ck_assert_uint_eq(ordered, (1U << recorded.count) - 1);
        ck_assert_uint_eq(graph.cut_count, cut_count);
        all_cut_count += cut_count;
        mf_wait_graph_release(&graph);
    }
    ck_assert_uint_gt(all_cut_count, ROUNDS);
}
END_TEST

/* Each node waits for the next, which is added later. */
static mf_wait_graph chain(uint32_t count, int64_t slack_ns)
{
    mf_wait_graph graph = mf_wait_graph_create(test_context());
    for (uint32_t node = 0; node < count; node++) {
        mf_wait_graph_add_node(&graph);
        if (node + 1 < count)
            mf_wait_graph_add_wait(&graph, node + 1, slack_ns);
    }
    mf_wait_graph_finish(&graph);
    return graph;
}

START_TEST(a_long_chain_needs_no_deep_stack)
{
    enum { COUNT = 500000 };
    const mf_wait_graph graph = chain(COUNT, 0);
    int64_t *shifts_ns = MF_NEW(test_context(), int64_t, COUNT);
    shifts_ns[COUNT - 1] = -7;
    mf_wait_graph_replay(&graph, shifts_ns, NULL);
    ck_assert_int_eq(shifts_ns[0], -7);
}
END_TEST

START_TEST(a_negative_slack_is_none)
{
    const mf_wait_graph graph = chain(2, -30);
    int64_t shifts_ns[] = {0, 4};
    mf_wait_graph_replay(&graph, shifts_ns, NULL);
    ck_assert_int_eq(shifts_ns[0], 4);
}
END_TEST

START_TEST(shifts_do_not_overflow)
{
    const mf_wait_graph tight = chain(2, 0), loose = chain(2, INT64_MAX);
    int64_t later_ns[] = {INT64_MAX, INT64_MAX}, earlier_ns[] = {-INT64_MAX, -INT64_MAX};
    mf_wait_graph_replay(&tight, later_ns, NULL);
    mf_wait_graph_replay(&loose, earlier_ns, NULL);
    ck_assert_int_eq(later_ns[0], INT64_MAX);
    ck_assert_int_le(earlier_ns[0], -INT64_MAX);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("wait_graph");
    tcase_add_test(cases, a_replay_equals_a_second_play);
    tcase_add_test(cases, only_waits_that_close_a_cycle_are_cut);
    tcase_add_test(cases, a_long_chain_needs_no_deep_stack);
    tcase_add_test(cases, a_negative_slack_is_none);
    tcase_add_test(cases, shifts_do_not_overflow);
    Suite *suite = suite_create("wait_graph");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
