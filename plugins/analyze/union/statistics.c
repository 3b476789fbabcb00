#include "statistics.h"

#include <moeflow/sdk.h>

/* Counts strings within one group after another, without clearing in between. */
typedef struct tally {
    uint32_t group; /* from 1 */
    uint32_t count;
} tally;

typedef struct scratch {
    tally *pids, *tids, *values;
    uint32_t values_round;
    mf_intervals covered;
} scratch;

static uint32_t count_in(tally *entry, uint32_t group)
{
    if (entry->group != group)
        *entry = (tally){group, 0};
    return ++entry->count;
}

mf_str core_group_of(const timeline *all, uint32_t row)
{
    return all->core_group && all->core_group[row] ? all->core_group[row] : all->unknown;
}

/* On a tie, the first seen. */
static mf_str most_frequent(scratch *work, const mf_str *column, const uint32_t *rows, size_t count)
{
    const uint32_t round = ++work->values_round;
    uint32_t best_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t seen_count = count_in(&work->values[column[rows[i]]], round);
        best_count = MF_MAX(best_count, seen_count);
    }
    size_t first = 0;
    while (work->values[column[rows[first]]].count != best_count)
        first++;
    return column[rows[first]];
}

static group_statistics measure(const timeline *all, scratch *work, uint32_t group,
                                const uint32_t *rows, size_t count)
{
    group_statistics sums = {.first_row = rows[0],
                             .count = (int64_t)count,
                             .min_ns = INT64_MAX,
                             .first_ns = INT64_MAX,
                             .last_ns = -INT64_MAX,
                             .category = all->category[rows[0]],
                             .phase = all->phase[rows[0]]};
    bool has_one_phase = true;
    int64_t last_track = -1;
    mf_intervals_clear(&work->covered);
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const int64_t start_ns = all->phased.start_ns[row];
        const int64_t end_ns = all->phased.end_ns[row];
        const int64_t length_ns = mf_length_ns(start_ns, end_ns);
        sums.total_ns = mf_add_ns(sums.total_ns, length_ns);
        sums.max_ns = MF_MAX(sums.max_ns, length_ns);
        sums.min_ns = MF_MIN(sums.min_ns, length_ns);
        sums.first_ns = MF_MIN(sums.first_ns, start_ns);
        sums.last_ns = MF_MAX(sums.last_ns, end_ns);
        mf_intervals_add(all->ctx, &work->covered, start_ns, end_ns);
        has_one_phase &= all->phase[row] == sums.phase && all->category[row] == sums.category;
        if (!sums.core_type && all->core)
            sums.core_type = all->type_of_core[all->core[row]];
        if (all->track[row] == last_track)
            continue;
        last_track = all->track[row];
        sums.pid_count += count_in(&work->pids[all->pid_of_track[last_track]], group + 1) == 1;
        sums.tid_count += count_in(&work->tids[all->tid_of_track[last_track]], group + 1) == 1;
    }
    mf_intervals_normalize(all->ctx, &work->covered);
    sums.union_ns = mf_intervals_length_ns(&work->covered);
    if (!has_one_phase) {
        sums.category = most_frequent(work, all->category, rows, count);
        sums.phase = most_frequent(work, all->phase, rows, count);
    }
    return sums;
}

/* The second part of the key changes only between tracks, or rarely, so the last group of each
 * first part is remembered and few keys are looked up. */
static mf_buckets group_rows(const timeline *all, const mf_str *key, split by)
{
    typedef struct last_group {
        int64_t part; /* from 1 */
        uint32_t group;
    } last_group;
    mf_context *ctx = all->ctx;
    const mf_phased *phased = &all->phased;
    last_group *last = MF_NEW(ctx, last_group, all->string_count);
    uint32_t *group_of = MF_NEW(ctx, uint32_t, phased->row_count);
    mf_groups groups = mf_groups_create(ctx, 2);
    uint32_t group_count = 0;
    for (size_t i = 0; i < phased->row_count; i++) {
        const uint32_t row = phased->rows[i];
        const mf_str name = key ? key[row] : MF_NULL_STR;
        int64_t part = 1;
        if (by != WHOLE)
            part += by == BY_TRACK ? all->track[row] : core_group_of(all, row);
        if (last[name].part != part) {
            const uint32_t group =
                by == BY_CORE_GROUP ? mf_groups_add(&groups, MF_KEY(name, part)) : group_count;
            group_count += group == group_count;
            last[name] = (last_group){part, group};
        }
        group_of[i] = last[name].group;
    }
    mf_buckets buckets = mf_bucket_rows(ctx, group_of, phased->row_count, group_count);
    for (size_t i = 0; i < phased->row_count; i++)
        buckets.rows[i] = phased->rows[buckets.rows[i]];
    mf_groups_release(&groups);
    mf_free(ctx, group_of);
    mf_free(ctx, last);
    return buckets;
}

statistics_list summarize(const timeline *all, const mf_str *key, split by)
{
    mf_context *ctx = all->ctx;
    mf_buckets buckets = group_rows(all, key, by);
    tally *tallies = MF_NEW(ctx, tally, 3 * all->string_count);
    scratch work = {tallies, tallies + all->string_count, tallies + 2 * all->string_count};
    statistics_list list = {MF_NEW(ctx, group_statistics, buckets.count), buckets.count,
                            buckets.count};
    for (uint32_t group = 0; group < buckets.count; group++)
        list.items[group] =
            measure(all, &work, group, mf_bucket(&buckets, group), mf_bucket_size(&buckets, group));
    mf_intervals_release(ctx, &work.covered);
    mf_free(ctx, tallies);
    mf_buckets_release(ctx, &buckets);
    return list;
}
