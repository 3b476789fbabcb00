/* Gives each process that did any work its rank. */
#include "state.h"

#include <inttypes.h>
#include <moeflow/sdk/draft/merged.h>

typedef struct worker {
    uint32_t process;
    int64_t pid, device, task_count; /* of its busiest stream */
} worker;

typedef MF_VECTOR(worker) workers;

static workers list_workers(const capture *self)
{
    mf_groups processes = mf_groups_create(self->ctx, 1);
    workers found = {0};
    for (const lane *at = self->lanes.items; at < self->lanes.items + self->lanes.count; at++) {
        const uint32_t number = mf_groups_add(&processes, MF_KEY(at->process));
        const worker candidate = {at->process, self->processes.items[at->process].pid, at->device,
                                  at->task_count};
        if (number >= found.count)
            *MF_PUSH(self->ctx, &found) = candidate;
        else if (candidate.task_count > found.items[number].task_count)
            found.items[number] = candidate;
    }
    return found;
}

/* Two instances of a model in one file both have a rank 0. */
static bool are_ranks_stated(const capture *self, const workers *all)
{
    mf_groups ranks = mf_groups_create(self->ctx, 1);
    for (size_t i = 0; i < all->count; i++) {
        const int64_t rank = self->processes.items[all->items[i].process].rank;
        if (rank == MF_NULL_INT || mf_groups_add(&ranks, &rank) != i)
            return false;
    }
    return true;
}

static int compare_workers(const void *user, uint32_t a, uint32_t b)
{
    const worker *left = (const worker *)user + a, *right = (const worker *)user + b;
    return left->device != right->device ? MF_COMPARE(left->device, right->device)
                                         : MF_COMPARE(left->pid, right->pid);
}

/* As launchers do: node by node, and on a node in the order of the devices. */
static void number_workers(capture *self, const workers *all)
{
    mf_context *ctx = self->ctx;
    uint32_t *order = mf_row_numbers(ctx, all->count);
    mf_sort_rows(ctx, order, all->count, compare_workers, all->items);
    for (size_t i = 0; i < all->count; i++)
        self->processes.items[all->items[order[i]].process].rank =
            (int64_t)(ctx->source->index * all->count + i);
    mf_timeline_set_metadata(self->timeline, MF_METADATA_RANK_ORIGIN, "numbered");
    mf_note(ctx, "The capture names no ranks: its processes are numbered by file, then by GPU.");
}

void place_tracks(capture *self)
{
    mf_context *ctx = self->ctx;
    const workers all = list_workers(self);
    if (all.count == 0)
        return;
    const process *first = &self->processes.items[all.items[0].process];
    const bool are_stated = are_ranks_stated(self, &all);
    if (are_stated && first->rank_count != RANK_IS_NAMED)
        mf_timeline_set_metadata(self->timeline, "distributedInfo.world_size",
                                 mf_format(ctx, "%" PRId64, first->rank_count));
    if (all.count == 1) {
        mf_timeline_set_rank(self->timeline,
                             are_stated ? first->rank : mf_rank_in_path(ctx, ctx->source->path));
    } else if (!are_stated) {
        number_workers(self, &all);
    }
    for (uint32_t track = 0; track < self->lanes.count; track++) {
        const lane *place = &self->lanes.items[track];
        mf_timeline_place_track(self->timeline, track,
                                all.count == 1 ? MF_NULL_INT
                                               : self->processes.items[place->process].rank,
                                place->device);
    }
}
