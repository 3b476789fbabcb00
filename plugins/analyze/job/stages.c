/* Pipeline stages do different work by design, so only the ranks of one stage are peers. */
#include "job.h"

#include <string.h>

typedef struct rank_set {
    indexes ranks;
    bool is_p2p, is_all_to_all;
} rank_set;

typedef MF_VECTOR(rank_set) rank_sets;

static void unite(uint32_t *parents, const indexes *items)
{
    for (size_t i = 1; i < items->count; i++)
        parents[root_of(parents, items->items[i])] = root_of(parents, items->items[0]);
}

/* Those of a declared group that were captured. */
static indexes workers_of(const job *self, const mf_job_group *group)
{
    indexes workers = {0};
    for (size_t i = 0; i < group->ranks.count; i++) {
        const uint32_t worker = mf_job_find_worker(&self->model, group->ranks.items[i]);
        if (worker != MF_NO_GROUP)
            *MF_PUSH(self->ctx, &workers) = worker;
    }
    return workers;
}

/* The groups whose members are certain: those named by operators, found by timing, or declared. */
static rank_sets known_groups(const job *self)
{
    mf_context *ctx = self->ctx;
    mf_groups keys = mf_groups_create(ctx, 2);
    rank_sets sets = {0};
    for (size_t i = 0; i < self->series.count; i++) {
        const series *next = &self->series.items[i];
        const bool is_grouped = next->flags & MF_EXCHANGE_GROUPED;
        const bool is_pair = !is_grouped && next->flags & MF_EXCHANGE_P2P;
        /* Without a direction, such calls may as well be the parts of an all-to-all. */
        if (!is_grouped &&
            (next->cohort == MF_NO_GROUP ||
             (is_pair && !(next->flags & (MF_EXCHANGE_SENDS | MF_EXCHANGE_RECEIVES)))))
            continue;
        const uint32_t set =
            mf_groups_add(&keys, MF_KEY(is_pair ? -1 : (int64_t)next->channel_number,
                                        is_grouped ? 0 : next->cohort));
        if (set >= sets.count)
            *MF_PUSH(ctx, &sets) =
                (rank_set){.is_p2p = next->flags & MF_EXCHANGE_P2P,
                           .is_all_to_all = next->flags & MF_EXCHANGE_ALL_TO_ALL};
        /* A worker's series follow each other, and it may have several in one group. */
        indexes *ranks = &sets.items[set].ranks;
        if (ranks->count == 0 || ranks->items[ranks->count - 1] != next->worker)
            *MF_PUSH(ctx, ranks) = next->worker;
    }
    const mf_job_groups groups = mf_job_read_groups(&self->model);
    for (const mf_job_group *at = groups.items; at < groups.items + groups.count; at++) {
        *MF_PUSH(ctx, &sets) =
            (rank_set){workers_of(self, at), mf_list_contains("pp,p2p", at->role)};
        mf_free(ctx, at->ranks.items);
    }
    return sets;
}

/* Point-to-point groups make pipelines. The groups that hold no two ranks of one pipeline make the
 * stages. Ranks that exchange tokens do the same work, whatever else they send to each other. */
static bool infer_stages(const job *self, int64_t *stage_of)
{
    mf_context *ctx = self->ctx;
    const rank_sets sets = known_groups(self);
    uint32_t *pipelines = mf_row_numbers(ctx, self->model.workers.count);
    bool has_pipeline = false;
    for (size_t i = 0; i < sets.count; i++) {
        if (sets.items[i].is_p2p && !sets.items[i].is_all_to_all) {
            unite(pipelines, &sets.items[i].ranks);
            has_pipeline |= sets.items[i].ranks.count > 1;
        }
    }
    if (!has_pipeline)
        return false;
    uint32_t *stages = mf_row_numbers(ctx, self->model.workers.count);
    size_t *seen_in = MF_NEW(ctx, size_t, self->model.workers.count);
    for (size_t i = 0; i < sets.count; i++) {
        const rank_set *set = &sets.items[i];
        bool crosses_stages = false;
        for (size_t j = 0; j < set->ranks.count; j++) {
            size_t *seen = &seen_in[root_of(pipelines, set->ranks.items[j])];
            crosses_stages |= *seen == i + 1;
            *seen = i + 1;
        }
        if (!crosses_stages || set->is_all_to_all)
            unite(stages, &set->ranks);
    }
    mf_groups roots = mf_groups_create(ctx, 1);
    for (uint32_t i = 0; i < self->model.workers.count; i++)
        stage_of[i] = mf_groups_add(&roots, MF_KEY(root_of(stages, i)));
    return true;
}

/* Where no group shows a pipeline, ranks that run different numbers of MoE layers do. */
static bool infer_stages_from_layers(const job *self, int64_t *stage_of)
{
    mf_context *ctx = self->ctx;
    int64_t *counts = MF_NEW(ctx, int64_t, self->cohorts.count);
    for (size_t i = 0; i < self->cohorts.count; i++) {
        const series *base = &self->series.items[self->cohorts.items[i].reference];
        if (base->flags & MF_EXCHANGE_ALL_TO_ALL && self->cohorts.items[i].members.count > 1)
            counts[i] = series_calls_per_step(self, base);
    }
    mf_groups kinds = mf_groups_create(ctx, 1);
    int64_t *kind_of = MF_NEW(ctx, int64_t, self->model.workers.count);
    uint32_t *main_cohorts = MF_NEW(ctx, uint32_t, self->model.workers.count);
    memset(main_cohorts, 0xff, self->model.workers.count * sizeof *main_cohorts);
    for (const series *at = self->series.items; at < self->series.items + self->series.count;
         at++) {
        if (at->flags & MF_EXCHANGE_MAIN &&
            at->capture == self->model.workers.items[at->worker].capture)
            main_cohorts[at->worker] = at->cohort;
    }
    for (size_t i = 0; i < self->model.workers.count; i++) {
        const uint32_t number = main_cohorts[i];
        if (number == MF_NO_GROUP || counts[number] == 0)
            return false;
        kind_of[i] = mf_groups_add(&kinds, &counts[number]);
    }
    if (kinds.count > 1)
        memcpy(stage_of, kind_of, self->model.workers.count * sizeof *stage_of);
    return kinds.count > 1;
}

void learn_listed_stages(job *self)
{
    mf_context *ctx = self->ctx;
    const mf_job_groups groups = mf_job_read_groups(&self->model);
    mf_ranks firsts = {0};
    uint32_t *list_of = MF_NEW(ctx, uint32_t, self->model.workers.count); /* from 1 */
    for (const mf_job_group *at = groups.items; at < groups.items + groups.count; at++) {
        if (mf_equal(at->role, MF_GROUP_IS_STAGE) && at->ranks.count > 0) {
            *MF_PUSH(ctx, &firsts) = at->ranks.items[0];
            const indexes workers = workers_of(self, at);
            for (size_t i = 0; i < workers.count; i++)
                list_of[workers.items[i]] = (uint32_t)firsts.count;
        }
        mf_free(ctx, at->ranks.items);
    }
    uint32_t *order = mf_row_numbers(ctx, firsts.count);
    mf_sort_rows_by_key(ctx, order, firsts.count, firsts.items);
    int64_t *number_of = MF_NEW(ctx, int64_t, firsts.count);
    for (size_t i = 0; i < firsts.count; i++)
        number_of[order[i]] = (int64_t)i;
    for (size_t i = 0; i < self->model.workers.count; i++) {
        if (list_of[i] > 0 && self->model.workers.items[i].stage == MF_NULL_INT)
            self->model.workers.items[i].stage = number_of[list_of[i] - 1];
    }
}

void find_stages(job *self)
{
    mf_context *ctx = self->ctx;
    int64_t *stage_of = MF_NEW(ctx, int64_t, self->model.workers.count);
    bool are_declared = true;
    for (size_t i = 0; i < self->model.workers.count; i++)
        are_declared &= self->model.workers.items[i].stage != MF_NULL_INT;
    for (size_t i = 0; are_declared && i < self->model.workers.count; i++)
        stage_of[i] = self->model.workers.items[i].stage;
    self->model.knows_stages =
        are_declared || infer_stages(self, stage_of) || infer_stages_from_layers(self, stage_of);
    uint32_t *order = mf_row_numbers(ctx, self->model.workers.count);
    mf_sort_rows_by_key(ctx, order, self->model.workers.count, stage_of);
    for (size_t i = 0; i < self->model.workers.count; i++) {
        self->model.peer_set_count += i == 0 || stage_of[order[i]] != stage_of[order[i - 1]];
        self->model.workers.items[order[i]].stage = stage_of[order[i]];
        self->model.workers.items[order[i]].peer_set = self->model.peer_set_count - 1;
    }
}
