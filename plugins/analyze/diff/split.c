#include "split.h"

#include <string.h>

/* What a source occupies in its run: ranks, a device, or the one place for a source without. */
typedef MF_VECTOR(int64_t) places;

/* Ascend profiles that name no rank are numbered, which says nothing. Their devices do. */
static void place_numbered_profiles(const results *all, const mf_groups *sources, places *taken)
{
    mf_context *ctx = all->ctx;
    const mf_table *metadata = results_table(all, "metadata", "source", "key,value");
    uint64_t *devices = MF_NEW(ctx, uint64_t, sources->count);
    bool *is_numbered = MF_NEW(ctx, bool, sources->count);
    for (size_t row = 0; metadata && row < metadata->row_count; row++) {
        const uint32_t source = mf_groups_find(sources, &mf_ints(ctx, metadata, "source")[row]);
        const char *key = mf_text(ctx, mf_strs(ctx, metadata, "key")[row]);
        const char *value = mf_text(ctx, mf_strs(ctx, metadata, "value")[row]);
        if (source == MF_NO_GROUP)
            continue;
        if (mf_list_contains("ascend.host,ascend.device", key))
            devices[source] = mf_hash_bytes(value, strlen(value), devices[source]);
        is_numbered[source] |= mf_equal(key, "ascend.rank_origin") && mf_equal(value, "numbered");
    }
    for (size_t source = 0; source < sources->count; source++) {
        if (is_numbered[source])
            *MF_PUSH(ctx, &taken[source]) = (int64_t)devices[source];
    }
}

static void place_by_table(const results *all, const char *name, const mf_groups *sources,
                           places *taken)
{
    mf_context *ctx = all->ctx;
    const mf_table *table = results_table(all, name, "source,rank", NULL);
    const mf_buckets ranks = table ? mf_group_by(ctx, table, "source,rank") : (mf_buckets){0};
    bool *is_open = MF_NEW(ctx, bool, sources->count);
    for (size_t source = 0; source < sources->count; source++)
        is_open[source] = taken[source].count == 0;
    for (size_t i = 0; i < ranks.count; i++) {
        const uint32_t row = mf_bucket(&ranks, i)[0];
        const uint32_t source = mf_groups_find(sources, &mf_ints(ctx, table, "source")[row]);
        const int64_t rank = mf_ints(ctx, table, "rank")[row];
        if (source != MF_NO_GROUP && is_open[source] && rank != MF_NULL_INT)
            *MF_PUSH(ctx, &taken[source]) = rank;
    }
}

/* The summary of a cluster is a few files, each with a name of its own. */
static void place_cluster_files(const results *all, const mf_table *rows, const mf_groups *sources,
                                places *taken)
{
    mf_context *ctx = all->ctx;
    for (size_t row = 0; row < rows->row_count; row++) {
        const char *name = mf_path_name(mf_text(ctx, mf_strs(ctx, rows, "path")[row]));
        places *own = &taken[mf_groups_find(sources, &mf_ints(ctx, rows, "source")[row])];
        if (mf_equal(mf_text(ctx, mf_strs(ctx, rows, "format")[row]), "cluster"))
            *MF_PUSH(ctx, own) = mf_intern(ctx, mf_ends_with(name, ".csv") ? ".csv" : name);
    }
}

static places *find_places(const results *all, const mf_table *rows, const mf_groups *sources)
{
    places *taken = MF_NEW(all->ctx, places, sources->count);
    place_cluster_files(all, rows, sources, taken);
    place_numbered_profiles(all, sources, taken);
    place_by_table(all, "sources", sources, taken);
    place_by_table(all, "rank_clocks", sources, taken);
    for (size_t source = 0; source < sources->count; source++) {
        if (taken[source].count == 0)
            *MF_PUSH(all->ctx, &taken[source]) = MF_NULL_INT;
    }
    return taken;
}

static bool fits(const mf_groups *occupied, size_t run, mf_str format, const places *wanted)
{
    for (size_t i = 0; i < wanted->count; i++) {
        if (mf_groups_find(occupied, MF_KEY((int64_t)run, format, wanted->items[i])) != MF_NO_GROUP)
            return false;
    }
    return true;
}

run_split split_into_runs(const results *all)
{
    mf_context *ctx = all->ctx;
    run_split self = {.sources = mf_groups_create(ctx, 1)};
    const mf_table *sources = results_table(all, "sources", "source", "path,format");
    if (!sources)
        return self;
    for (size_t row = 0; row < sources->row_count; row++)
        mf_groups_add(&self.sources, &mf_ints(ctx, sources, "source")[row]);
    self.run_of_source = MF_NEW(ctx, uint32_t, self.sources.count);
    const places *taken = find_places(all, sources, &self.sources);
    mf_groups occupied = mf_groups_create(ctx, 3);
    for (size_t row = 0; row < sources->row_count; row++) {
        const uint32_t source =
            mf_groups_find(&self.sources, &mf_ints(ctx, sources, "source")[row]);
        const mf_str format = mf_strs(ctx, sources, "format")[row];
        uint32_t run = 0;
        while (!fits(&occupied, run, format, &taken[source]))
            run++;
        for (size_t i = 0; i < taken[source].count; i++)
            mf_groups_add(&occupied, MF_KEY(run, format, taken[source].items[i]));
        if (run >= self.paths.count)
            *MF_PUSH(ctx, &self.paths) = (mf_texts){0};
        *MF_PUSH(ctx, &self.paths.items[run]) = mf_text(ctx, mf_strs(ctx, sources, "path")[row]);
        self.run_of_source[source] = run;
    }
    return self;
}
