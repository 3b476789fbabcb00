#include "facts.h"

#include <moeflow/sdk/report/display.h>
#include <moeflow/sdk/timeline/profile.h>

#define LISTED 4
#define NAME_CHARACTERS 80

static int compare_ranked(const void *user, uint32_t a, uint32_t b)
{
    const ranked *all = user;
    return MF_COMPARE(all[b].self_ns, all[a].self_ns);
}

ranking rank_by_self_time(mf_context *ctx, const char *column, keep kept)
{
    const mf_table *spread = mf_table_get(ctx, "core_spread");
    const mf_table *cores = mf_table_find(ctx, "core_time");
    const int64_t *self_ns = mf_ints(ctx, spread, "self_us");
    const mf_str *names = mf_strs(ctx, spread, column);
    const mf_str *roles = mf_strs(ctx, spread, "role");
    const mf_str container = mf_intern(ctx, "container");
    const mf_str wait = mf_intern(ctx, "wait");
    ranking result = {0};
    mf_groups keys = mf_groups_create(ctx, 1);
    MF_VECTOR(ranked) sums = {0};
    for (size_t row = 0; row < spread->row_count; row++) {
        result.core_time_ns = mf_add_ns(result.core_time_ns, self_ns[row]);
        if (kept == KEEP_WAITS ? roles[row] != wait : kept != KEEP_ALL && roles[row] == container)
            continue;
        const uint32_t key = mf_groups_add(&keys, MF_KEY(names[row]));
        if (key >= sums.count)
            MF_PUSH(ctx, &sums)->name = names[row];
        sums.items[key].self_ns = mf_add_ns(sums.items[key].self_ns, self_ns[row]);
    }
    const int64_t *idle_ns = mf_find_ints(cores, "idle_us");
    for (size_t row = 0; idle_ns && row < cores->row_count; row++)
        result.core_time_ns = mf_add_ns(result.core_time_ns, idle_ns[row]);
    uint32_t *order = mf_row_numbers(ctx, sums.count);
    mf_sort_rows(ctx, order, sums.count, compare_ranked, sums.items);
    for (size_t i = 0; i < MF_MIN(sums.count, LISTED); i++)
        *MF_PUSH(ctx, &result.names) = sums.items[order[i]];
    return result;
}

/* NULL when there is none. */
static const char *list_largest(mf_context *ctx, const char *column, keep kept)
{
    const ranking found = rank_by_self_time(ctx, column, kept);
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < found.names.count; i++) {
        const ranked *each = &found.names.items[i];
        mf_putf(&list, "%s%s %s (%.1f%%)", i > 0 ? ", " : "", mf_text(ctx, each->name),
                mf_duration_text(ctx, each->self_ns),
                100 * mf_ratio(each->self_ns, found.core_time_ns));
    }
    return found.names.count > 0 ? mf_buffer_text(&list) : NULL;
}

const char *phases_fact(mf_context *ctx)
{
    const char *list = list_largest(ctx, "phase", KEEP_ALL_BUT_CONTAINERS);
    return list ? mf_tr(ctx, "Phases by self time, with their share of core time: %s.", list)
                : NULL;
}

const char *categories_fact(mf_context *ctx)
{
    const char *list = list_largest(ctx, "category", KEEP_ALL);
    return list ? mf_tr(ctx, "Categories by self time: %s.", list) : NULL;
}

const char *waits_fact(mf_context *ctx)
{
    const char *list = list_largest(ctx, "phase", KEEP_WAITS);
    return list ? mf_tr(ctx, "Waits by self time: %s.", list) : NULL;
}

const char *groups_fact(mf_context *ctx)
{
    static const char *const columns[] = {"work_us", "mixed_us", "wait_us", "idle_us",
                                          "core_time_us"};
    const mf_table *cores = mf_table_find(ctx, "core_time");
    if (!cores || cores->row_count == 0)
        return NULL;
    const mf_buckets groups = mf_group_by(ctx, cores, "core_group");
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t group = 0; group < MF_MIN(groups.count, LISTED); group++) {
        const uint32_t *rows = mf_bucket(&groups, group);
        int64_t sums_ns[MF_COUNT_OF(columns)] = {0};
        for (size_t column = 0; column < MF_COUNT_OF(columns); column++) {
            const int64_t *values_ns = mf_ints(ctx, cores, columns[column]);
            for (size_t i = 0; i < mf_bucket_size(&groups, group); i++)
                sums_ns[column] = mf_add_ns(sums_ns[column], values_ns[rows[i]]);
        }
        mf_putf(&list, "%s%s", group > 0 ? "; " : "",
                mf_tr(ctx, "%s works %.0f%%, waits %.0f%% and is idle %.0f%%",
                      mf_text(ctx, mf_strs(ctx, cores, "core_group")[rows[0]]),
                      100 * mf_ratio(mf_add_ns(sums_ns[0], sums_ns[1]), sums_ns[4]),
                      100 * mf_ratio(sums_ns[2], sums_ns[4]),
                      100 * mf_ratio(sums_ns[3], sums_ns[4])));
    }
    return mf_tr(ctx, "Core groups, from each core's first span to its last: %s.",
                 mf_buffer_text(&list));
}

/* The first row with the largest value above 0, or SIZE_MAX. The table may be NULL. */
static size_t largest_row(const mf_table *table, const char *column)
{
    const int64_t *values = mf_find_ints(table, column);
    size_t largest = SIZE_MAX;
    for (size_t row = 0; values && row < table->row_count; row++) {
        if (values[row] > (largest == SIZE_MAX ? 0 : values[largest]))
            largest = row;
    }
    return largest;
}

static const char *core_name(mf_context *ctx, const mf_table *cores, size_t row)
{
    const int64_t id = mf_ints(ctx, cores, "core_id")[row];
    if (id == MF_NULL_INT)
        return mf_format(ctx, "tid %s", mf_text(ctx, mf_strs(ctx, cores, "tid")[row]));
    return mf_format(ctx, "%s %lld", mf_text(ctx, mf_strs(ctx, cores, "core_group")[row]),
                     (long long)id);
}

const char *busiest_core_fact(mf_context *ctx)
{
    const mf_table *cores = mf_table_find(ctx, "core_time");
    const size_t row = largest_row(cores, "work_us");
    if (row == SIZE_MAX || cores->row_count < 2)
        return NULL;
    const int64_t *work_ns = mf_ints(ctx, cores, "work_us");
    return mf_tr(ctx, "The busiest track is %s of rank %lld, with %s of work; the median is %s.",
                 core_name(ctx, cores, row), (long long)mf_ints(ctx, cores, "rank")[row],
                 mf_duration_text(ctx, work_ns[row]),
                 mf_duration_text(ctx, mf_median(ctx, work_ns, cores->row_count)));
}

static bool is_named_pair(mf_context *ctx, mf_str a, mf_str b)
{
    const mf_node *pairs = mf_node_get(mf_node_get(mf_profile(ctx), "overlap"), "pairs");
    for (size_t i = 0; i < mf_node_count(pairs); i++) {
        if (mf_phases_include(&pairs->items[i], mf_text(ctx, a)) &&
            mf_phases_include(&pairs->items[i], mf_text(ctx, b)))
            return true;
    }
    return false;
}

/* Two kinds of work can hide each other when they need different hardware: no core group runs
 * both, or one communicates while the other computes. */
static bool use_different_hardware(mf_context *ctx, mf_str a, mf_str b)
{
    const mf_table *spread = mf_table_get(ctx, "core_spread");
    const mf_str *phases = mf_strs(ctx, spread, "phase");
    const mf_str *groups = mf_strs(ctx, spread, "core_group");
    const mf_str *roles = mf_strs(ctx, spread, "role");
    MF_VECTOR(mf_str) groups_of_a = {0};
    const char *categories[2] = {NULL, NULL};
    bool is_work = true;
    for (size_t row = 0; row < spread->row_count; row++) {
        if (phases[row] != a && phases[row] != b)
            continue;
        const char *role = mf_text(ctx, roles[row]);
        is_work &= !mf_equal(role, "wait") && !mf_equal(role, "container");
        categories[phases[row] == b] = mf_text(ctx, mf_strs(ctx, spread, "category")[row]);
        if (phases[row] == a)
            *MF_PUSH(ctx, &groups_of_a) = groups[row];
    }
    bool is_shared = false;
    for (size_t row = 0; row < spread->row_count && !is_shared; row++) {
        for (size_t i = 0; phases[row] == b && i < groups_of_a.count; i++)
            is_shared |= groups_of_a.items[i] == groups[row];
    }
    mf_free(ctx, groups_of_a.items);
    const bool is_a_computing = mf_equal(categories[0], "compute");
    return is_work && (!is_shared || (mf_equal(categories[!is_a_computing], "compute") &&
                                      mf_equal(categories[is_a_computing], "communication")));
}

/* Within one rank, the pair that could overlap and whose smaller phase runs longest without the
 * other. On a device any kernel may hide communication, so pairs say nothing there. */
const char *overlap_fact(mf_context *ctx)
{
    const mf_table *pairs = mf_table_find(ctx, "rank_overlap");
    if (!pairs || mf_node_get(mf_profile(ctx), "phases_from"))
        return NULL;
    const mf_str *phases_a = mf_strs(ctx, pairs, "phase_a");
    const mf_str *phases_b = mf_strs(ctx, pairs, "phase_b");
    const int64_t *both_ns = mf_ints(ctx, pairs, "overlap_us");
    const int64_t *a_ns = mf_ints(ctx, pairs, "union_us_a");
    const int64_t *b_ns = mf_ints(ctx, pairs, "union_us_b");
    size_t worst = 0;
    int64_t apart_ns = 0;
    const mf_buckets same = mf_group_by(ctx, pairs, "phase_a,phase_b");
    for (size_t pair = 0; pair < same.count; pair++) {
        const uint32_t *rows = mf_bucket(&same, pair);
        if (!is_named_pair(ctx, phases_a[*rows], phases_b[*rows]) &&
            !use_different_hardware(ctx, phases_a[*rows], phases_b[*rows]))
            continue;
        for (const uint32_t *row = rows; row < rows + mf_bucket_size(&same, pair); row++) {
            if (MF_MIN(a_ns[*row], b_ns[*row]) - both_ns[*row] > apart_ns) {
                apart_ns = MF_MIN(a_ns[*row], b_ns[*row]) - both_ns[*row];
                worst = *row;
            }
        }
    }
    if (apart_ns == 0)
        return NULL;
    return mf_tr(ctx,
                 "Most overlap is missing between %s and %s: on rank %lld they share %s of a "
                 "possible %s.",
                 mf_text(ctx, phases_a[worst]), mf_text(ctx, phases_b[worst]),
                 (long long)mf_ints(ctx, pairs, "rank")[worst],
                 mf_duration_text(ctx, both_ns[worst]),
                 mf_duration_text(ctx, apart_ns + both_ns[worst]));
}

const char *bubble_fact(mf_context *ctx)
{
    const mf_table *cores = mf_table_find(ctx, "core_time");
    const size_t row = largest_row(cores, "bubble_us");
    if (row == SIZE_MAX)
        return NULL;
    const mf_str container = mf_strs(ctx, cores, "max_gap_in")[row];
    return mf_tr(ctx,
                 "The most time without a label is on %s of rank %lld: %s, with the longest "
                 "gap (%s) in %s.",
                 core_name(ctx, cores, row), (long long)mf_ints(ctx, cores, "rank")[row],
                 mf_duration_text(ctx, mf_ints(ctx, cores, "bubble_us")[row]),
                 mf_duration_text(ctx, mf_ints(ctx, cores, "max_gap_us")[row]),
                 container ? mf_text(ctx, container) : "idle");
}

const char *names_fact(mf_context *ctx, mf_str phase)
{
    const mf_table *names = mf_table_find(ctx, "name_summary");
    if (!names)
        return NULL;
    const int64_t *sources = mf_ints(ctx, names, "source");
    const mf_str *phases = mf_strs(ctx, names, "phase");
    mf_buffer list = mf_buffer_create(ctx);
    int64_t source = MF_NULL_INT;
    for (size_t row = 0, count = 0; row < names->row_count && count < LISTED; row++) {
        if (phases[row] != phase || (count > 0 && sources[row] != source))
            continue;
        source = sources[row];
        mf_putf(&list, "%s\"%s\" %s", count++ > 0 ? ", " : "",
                mf_shorten(ctx, mf_text(ctx, mf_strs(ctx, names, "name")[row]), NAME_CHARACTERS),
                mf_duration_text(ctx, mf_ints(ctx, names, "total_us")[row]));
    }
    return list.size_bytes > 0 ? mf_tr(ctx, "Raw names to look at, in %s: %s.", mf_text(ctx, phase),
                                       mf_buffer_text(&list))
                               : NULL;
}
