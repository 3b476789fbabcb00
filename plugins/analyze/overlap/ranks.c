#include "overlap.h"
#include <moeflow/sdk.h>

#define DEFAULT_PHASE_COUNT 6

const mf_table_decl rank_overlap_table = {
    "rank_overlap", "How long two phases run at the same time within one rank.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_INT_COLUMN("rank", "", "The rank."), MF_STR_COLUMN("phase_a", "One phase."),
               MF_STR_COLUMN("phase_b", "The other phase."),
               MF_US_COLUMN("overlap_us", "The time that both cover on this rank's cores."),
               MF_REAL_COLUMN("overlap_ratio_min", "", "The overlap over the smaller union."),
               MF_US_COLUMN("union_us_a", "The union of phase_a on this rank."),
               MF_US_COLUMN("union_us_b", "The union of phase_b on this rank."))};

typedef struct pair {
    uint32_t a, b;
} pair;

typedef MF_VECTOR(pair) pair_list;

static pair_list choose_pairs(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                              const mf_node *named)
{
    pair_list pairs = {0};
    for (size_t i = 0; i < mf_node_count(named); i++) {
        const pair found = {mf_phased_find(ctx, phased, named->items[i].items[0].text),
                            mf_phased_find(ctx, phased, named->items[i].items[1].text)};
        if (found.a != MF_NO_GROUP && found.b != MF_NO_GROUP)
            *MF_PUSH(ctx, &pairs) = found;
    }
    if (pairs.count > 0)
        return pairs;
    const size_t count = MF_MIN(phased->phases.count, DEFAULT_PHASE_COUNT);
    const uint32_t *phases = top_phases(ctx, phased, unions, count);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++)
            *MF_PUSH(ctx, &pairs) = (pair){phases[a], phases[b]};
    }
    return pairs;
}

void write_rank_overlap(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                        const mf_node *pairs)
{
    const int64_t *ranks = mf_ints(ctx, phased->spans, "rank");
    const pair_list chosen = choose_pairs(ctx, phased, unions, pairs);
    bool *is_paired = MF_NEW(ctx, bool, phased->phases.count);
    for (size_t i = 0; i < chosen.count; i++)
        is_paired[chosen.items[i].a] = is_paired[chosen.items[i].b] = true;

    mf_groups rank_phases = mf_groups_create(ctx, 2);
    MF_VECTOR(mf_intervals) sets = {0};
    for (size_t i = 0; i < phased->row_count; i++) {
        const uint32_t row = phased->rows[i];
        if (!is_paired[phased->phase_of_span[row]])
            continue;
        const uint32_t set =
            mf_groups_add(&rank_phases, MF_KEY(ranks[row], phased->phase_of_span[row]));
        if (set >= sets.count)
            *MF_PUSH(ctx, &sets) = (mf_intervals){0};
        mf_intervals_add(ctx, &sets.items[set], phased->start_ns[row], phased->end_ns[row]);
    }
    for (size_t set = 0; set < sets.count; set++)
        mf_intervals_normalize(ctx, &sets.items[set]);

    mf_table *table = mf_table_create(ctx, &rank_overlap_table);
    for (size_t i = 0; i < chosen.count; i++) {
        const pair each = chosen.items[i];
        for (size_t a = 0; a < sets.count; a++) {
            const int64_t *key = mf_groups_key(&rank_phases, a);
            const uint32_t b = mf_groups_find(&rank_phases, MF_KEY(key[0], each.b));
            if (key[1] != each.a || b == MF_NO_GROUP)
                continue;
            const int64_t a_ns = mf_intervals_length_ns(&sets.items[a]);
            const int64_t b_ns = mf_intervals_length_ns(&sets.items[b]);
            const int64_t both_ns = mf_intervals_overlap_ns(&sets.items[a], &sets.items[b]);
            MF_APPEND(ctx, table, mf_cell_int(key[0]),
                      mf_cell_str(phased->phases.items[each.a].name),
                      mf_cell_str(phased->phases.items[each.b].name), mf_cell_int(both_ns),
                      mf_cell_real(mf_ratio(both_ns, MF_MIN(a_ns, b_ns))), mf_cell_int(a_ns),
                      mf_cell_int(b_ns));
        }
    }
    mf_table_sort(ctx, table, "rank");
}
