#include "scale/sharing.h"

#include "run/discover.h"
#include <moeflow/sdk.h>

/* Starting a worker costs about as much as reading this. */
#define SOURCE_OVERHEAD_BYTES (1 << 20)

static int compare_places(const void *user, uint32_t a, uint32_t b)
{
    const roster_entry *entries = user;
    const int order = MF_COMPARE(entries[a].path_index, entries[b].path_index);
    return order != 0 ? order : discover_compare_paths(entries[a].path, entries[b].path);
}

/* Nodes may hold different data under one path, so the content counts too. */
static mf_buckets group_by_source(mf_context *ctx, const roster *sightings)
{
    mf_groups sources = mf_groups_create(ctx, 3);
    uint32_t *source_of = MF_NEW(ctx, uint32_t, sightings->count);
    for (size_t i = 0; i < sightings->count; i++) {
        const roster_entry *seen = &sightings->items[i];
        source_of[i] =
            mf_groups_add(&sources, MF_KEY((int64_t)seen->input_step, mf_intern(ctx, seen->path),
                                           (int64_t)seen->stamp.content));
    }
    return mf_bucket_rows(ctx, source_of, sightings->count, sources.count);
}

/* Sources that few processes see go first, as they leave no choice. */
static roster assign_owners(mf_context *ctx, const roster *sightings, size_t process_count)
{
    const mf_buckets sources = group_by_source(ctx, sightings);
    roster assigned = {MF_NEW(ctx, roster_entry, sources.count), sources.count};
    uint64_t *load_bytes = MF_NEW(ctx, uint64_t, process_count);
    int64_t *viewer_counts = MF_NEW(ctx, int64_t, sources.count);
    for (size_t i = 0; i < sources.count; i++)
        viewer_counts[i] = (int64_t)mf_bucket_size(&sources, i);
    uint32_t *turns = mf_row_numbers(ctx, sources.count);
    mf_sort_rows_by_key(ctx, turns, sources.count, viewer_counts);
    for (size_t i = 0; i < sources.count; i++) {
        const uint32_t *viewers = mf_bucket(&sources, turns[i]);
        roster_entry *chosen = &assigned.items[turns[i]];
        *chosen = sightings->items[viewers[0]];
        for (size_t j = 1; j < mf_bucket_size(&sources, turns[i]); j++) {
            const size_t process = sightings->items[viewers[j]].owner;
            if (load_bytes[process] < load_bytes[chosen->owner])
                chosen->owner = process;
        }
        load_bytes[chosen->owner] += chosen->stamp.size_bytes + SOURCE_OVERHEAD_BYTES;
    }
    return assigned;
}

/* A path whose sources an earlier one has named has no sighting of its own, but it exists. */
static mf_status check_paths(const run *self, const roster *agreed)
{
    mf_context *ctx = self->ctx;
    mf_groups found = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < agreed->count; i++)
        mf_groups_add(&found, MF_KEY((int64_t)agreed->items[i].path_index));
    int64_t path_index = 0;
    for (size_t i = 0; i < self->pipeline->inputs.count; i++) {
        const node_list *paths = &self->pipeline->inputs.items[i].paths;
        for (size_t j = 0; j < paths->count; j++, path_index++) {
            const char *path = mf_node_path(ctx, &paths->items[j], paths->items[j].text);
            if (mf_groups_find(&found, &path_index) != MF_NO_GROUP)
                continue;
            if (j > 0 && (mf_is_file(path) || mf_is_folder(path))) {
                mf_warn(ctx, "%s adds no source", path);
                continue;
            }
            mf_hint(ctx, "check the path, and that a process runs on each node that holds data");
            return mf_fail(ctx, "no process finds anything to analyze at %s", path);
        }
    }
    return MF_OK;
}

mf_status sharing_decide(const run *self, const roster *sightings, size_t process_count,
                         roster *agreed)
{
    mf_context *ctx = self->ctx;
    const roster assigned = assign_owners(ctx, sightings, process_count);
    uint32_t *order = mf_row_numbers(ctx, assigned.count);
    mf_sort_rows(ctx, order, assigned.count, compare_places, assigned.items);
    *agreed = (roster){0};
    for (size_t i = 0; i < assigned.count; i++)
        *MF_PUSH(ctx, agreed) = assigned.items[order[i]];
    return check_paths(self, agreed);
}
