#include "split.h"

#include <moeflow/sdk/draft/roles.h>

/* What a source occupies in its run: ranks, a device, or the one place for a source without. */
typedef MF_VECTOR(int64_t) places;

/* The number of a worker that names no rank says nothing. Its host and device do. */
static void place_by_captures(const results *all, const mf_groups *sources, places *taken)
{
    mf_context *ctx = all->ctx;
    const mf_table *captures =
        results_table(all, "captures", "source,rank,device", "rank_origin,host,use");
    const mf_str numbered = mf_intern(ctx, "numbered"), summary = mf_intern(ctx, "summary");
    for (size_t row = 0; captures && row < captures->row_count; row++) {
        const uint32_t source = mf_groups_find(sources, &mf_ints(ctx, captures, "source")[row]);
        if (source == MF_NO_GROUP || mf_strs(ctx, captures, "use")[row] == summary)
            continue;
        const int64_t *device = &mf_ints(ctx, captures, "device")[row];
        *MF_PUSH(ctx, &taken[source]) =
            mf_strs(ctx, captures, "rank_origin")[row] == numbered
                ? (int64_t)mf_hash_bytes(device, sizeof *device,
                                         mf_strs(ctx, captures, "host")[row])
                : mf_ints(ctx, captures, "rank")[row];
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

/* A job's summary is a few files without intervals, each with a name of its own. */
static int64_t place_without_rank(mf_context *ctx, const mf_table *rows, size_t row)
{
    const char *name = mf_path_name(mf_text(ctx, mf_strs(ctx, rows, "path")[row]));
    if (mf_ints(ctx, rows, "intervals")[row] != MF_NULL_INT)
        return MF_NULL_INT;
    return mf_intern(ctx, mf_ends_with(name, ".csv") ? ".csv" : name);
}

/* A frontend's trace, or that of a graph's capture, is no run and so starts none. */
static void free_places_of_no_run(const results *all, const mf_groups *sources, places *taken)
{
    mf_context *ctx = all->ctx;
    const mf_table *metadata = results_table(all, "metadata", "source", "key");
    const mf_str no_run = mf_intern(ctx, MF_METADATA_NO_RUN);
    for (size_t row = 0; metadata && row < metadata->row_count; row++) {
        const uint32_t source = mf_groups_find(sources, &mf_ints(ctx, metadata, "source")[row]);
        if (source != MF_NO_GROUP && mf_strs(ctx, metadata, "key")[row] == no_run)
            taken[source].count = 0;
    }
}

/* Traces from inside a kernel, and results of version 1.0.0, have no captures. */
static places *find_places(const results *all, const mf_table *rows, const mf_groups *sources)
{
    mf_context *ctx = all->ctx;
    places *taken = MF_NEW(ctx, places, sources->count);
    place_by_captures(all, sources, taken);
    place_by_table(all, "sources", sources, taken);
    place_by_table(all, "rank_clocks", sources, taken);
    for (size_t row = 0; row < rows->row_count; row++) {
        places *own = &taken[mf_groups_find(sources, &mf_ints(ctx, rows, "source")[row])];
        if (own->count == 0)
            *MF_PUSH(ctx, own) = place_without_rank(ctx, rows, row);
    }
    free_places_of_no_run(all, sources, taken);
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
    const mf_table *sources = results_table(all, "sources", "source,intervals", "path,format");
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
