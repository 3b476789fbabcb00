#include "comparison.h"

#include <moeflow/sdk/draft/search.h>
#include <string.h>

/* A larger job has several rounds in a cell. */
#define MAX_ROUND_CELLS 300000

/* A capture's cells lie together, in time order. */
typedef struct cell_range {
    size_t first, end;
} cell_range;

static void add_to_cell(void *user, uint32_t label, int64_t time_ns)
{
    const struct {
        const graph *graph;
        cell *cell;
    } *target = user;
    const work_class work = target->graph->entries.items[label].work;
    if (work != WORK_CLASS_COUNT)
        target->cell->own_ns[work] = mf_add_ns(target->cell->own_ns[work], time_ns);
}

/* A thread that feeds a device runs ahead of it, so its time is in no cell. */
static void fill_cells(const graph *self, comparison *made)
{
    cell_range *ranges = MF_NEW(self->ctx, cell_range, self->job.captures.count);
    for (size_t i = 0; i < made->cells.count; i++) {
        cell_range *range = &ranges[made->cells.items[i].capture];
        *range = (cell_range){range->end ? range->first : i, i + 1};
    }
    mf_packer cell_of_row = mf_packer_create(self->ctx, 1);
    for (const lane *own = self->lanes.items; own < self->lanes.items + self->lanes.count; own++) {
        cell_range range = ranges[own->capture];
        for (size_t row = (size_t)own->first_row; row < (size_t)own->end_row && !own->is_thread;
             row++) {
            const stretch at = stretch_at(self, own, row);
            const int64_t time_ns = mf_length_ns(at.length_ns / 2, at.end_ns);
            while (range.first < range.end && made->cells.items[range.first].time.end_ns < time_ns)
                range.first++;
            if (range.first == range.end || made->cells.items[range.first].time.start_ns > time_ns)
                continue;
            struct {
                const graph *graph;
                cell *cell;
            } target = {self, &made->cells.items[range.first]};
            mf_packer_skip_to(&cell_of_row, row);
            mf_packer_add(&cell_of_row, MF_KEY((int64_t)range.first));
            visit_with_call(self, &at, add_to_cell, &target);
        }
    }
    mf_packer_skip_to(&cell_of_row, self->row_count);
    made->cell_of_row = mf_packer_finish(&cell_of_row);
    mf_free(self->ctx, ranges);
}

static void find_peers(const graph *self, comparison *made, size_t slice_count)
{
    mf_context *ctx = self->ctx;
    uint32_t *slices = MF_NEW(ctx, uint32_t, made->cells.count);
    for (size_t i = 0; i < made->cells.count; i++)
        slices[i] = made->cells.items[i].slice;
    const mf_buckets by_slice = mf_bucket_rows(ctx, slices, made->cells.count, slice_count);
    made->slices = by_slice;
    mf_free(ctx, slices);
    int64_t *sorted_ns = MF_NEW(ctx, int64_t, made->cells.count);
    for (size_t slice = 0; slice < slice_count; slice++) {
        const uint32_t *members = mf_bucket(&by_slice, slice);
        const size_t count = mf_bucket_size(&by_slice, slice);
        for (size_t work = 0; work < WORK_CLASS_COUNT && count > 1; work++) {
            for (size_t i = 0; i < count; i++)
                sorted_ns[i] = made->cells.items[members[i]].own_ns[work];
            mf_sort_ints(ctx, sorted_ns, count);
            for (size_t i = 0; i < count; i++) {
                cell *own = &made->cells.items[members[i]];
                own->peers_ns[work] = mf_median_of_others(sorted_ns, count, own->own_ns[work]);
            }
        }
    }
    mf_free(ctx, sorted_ns);
}

static comparison finish(const graph *self, comparison made, mf_groups *slices)
{
    if (made.cells.count > 0)
        fill_cells(self, &made);
    find_peers(self, &made, slices->count);
    mf_groups_release(slices);
    for (size_t i = 0; i < made.cells.count; i++) {
        if (is_compared(&made, &made.cells.items[i]))
            return made;
    }
    made.cells.count = made.slices.count = 0;
    return made;
}

/* Steps with another number of calls than their peers' are cut by the capture's start or end. */
comparison compare_steps(const graph *self)
{
    const mf_job *job = &self->job;
    comparison made = {.kind = BY_STEP};
    mf_groups slices = mf_groups_create(self->ctx, 4);
    bool are_comparable = true;
    for (const mf_series *at = job->series.items; at < job->series.items + job->series.count; at++)
        are_comparable &= at->worker == MF_NO_GROUP || at->team == MF_NO_GROUP ||
                          !(at->flags & MF_EXCHANGE_MAIN) || at->shares_steps;
    for (const step *at = self->steps.items;
         are_comparable && at < self->steps.items + self->steps.count; at++) {
        const mf_job_capture *capture = &job->captures.items[at->capture];
        if (capture->flags & MF_CAPTURE_INFERRED_STEPS || !self->is_joined[at->capture])
            continue;
        const uint32_t slice = mf_groups_add(
            &slices, MF_KEY(capture->cycle, at->number,
                            job->workers.items[capture->worker].peer_set, at->call_count));
        *MF_PUSH(self->ctx, &made.cells) =
            (cell){slice, at->capture, capture->worker, {at->start_ns, at->end_ns}, at->elements};
    }
    return finish(self, made, &slices);
}

static void add_rounds(const graph *self, const mf_series *series, uint32_t round_count,
                       mf_groups *slices, comparison *made)
{
    const mf_job *job = &self->job;
    const uint32_t first_exchange = job->teams.items[series->team].first_exchange;
    const uint32_t end = (uint32_t)series->first_call + series->call_count;
    for (uint32_t call = (uint32_t)series->first_call + round_count; call < end; call++) {
        const uint32_t exchange = job->exchange_of_call[call], before = call - round_count;
        if (exchange == MF_NO_GROUP || (exchange - first_exchange) % round_count != 0 ||
            self->row_of_call[call] == NONE || self->row_of_call[before] == NONE)
            continue;
        const uint32_t slice =
            mf_groups_add(slices, MF_KEY(exchange, job->workers.items[series->worker].peer_set));
        *MF_PUSH(self->ctx, &made->cells) = (cell){
            slice,
            series->capture,
            series->worker,
            {mf_add_ns(call_time(self, before).start_ns, 1), call_time(self, call).start_ns}};
    }
}

/* A capture's main series, else its longest one of kernels that behave like an exchange. */
static bool makes_better_rounds(const mf_series *series, const mf_series *best)
{
    if (series->flags & MF_EXCHANGE_MAIN)
        return true;
    return series->flags & MF_EXCHANGE_INFERRED &&
           (!best || (!(best->flags & MF_EXCHANGE_MAIN) && series->call_count > best->call_count));
}

comparison compare_rounds(const graph *self)
{
    const mf_job *job = &self->job;
    comparison made = {.kind = BY_ROUND};
    mf_groups slices = mf_groups_create(self->ctx, 2);
    const uint32_t round_count = 1 + (uint32_t)(job->calls.count / MAX_ROUND_CELLS);
    const mf_series **chosen = MF_NEW(self->ctx, const mf_series *, job->captures.count);
    for (const mf_series *at = job->series.items; at < job->series.items + job->series.count;
         at++) {
        if (at->worker != MF_NO_GROUP && at->team != MF_NO_GROUP &&
            makes_better_rounds(at, chosen[at->capture]))
            chosen[at->capture] = at;
    }
    for (size_t i = 0; i < job->captures.count; i++) {
        if (chosen[i])
            add_rounds(self, chosen[i], round_count, &slices, &made);
    }
    mf_free(self->ctx, chosen);
    return finish(self, made, &slices);
}

float *factors_of_cell(const graph *self, const comparison *by, change *made, size_t index)
{
    cell_factors *own = &made->cells[by->kind];
    if (!own->factors) {
        *own = (cell_factors){by->cell_of_row,
                              mf_alloc(self->ctx, by->cells.count, sizeof *own->factors),
                              MF_NEW(self->ctx, bool, self->job.captures.count)};
        for (size_t i = 0; i < by->cells.count * WORK_CLASS_COUNT; i++)
            own->factors[i / WORK_CLASS_COUNT][i % WORK_CLASS_COUNT] = 1;
    }
    own->is_changed[by->cells.items[index].capture] = true;
    return own->factors[index];
}

void make_like_peers(const graph *self, const comparison *by, change *made, size_t index)
{
    const cell *own = &by->cells.items[index];
    float *factors = factors_of_cell(self, by, made, index);
    for (size_t work = 0; work < WORK_HOST; work++)
        factors[work] =
            own->own_ns[work] > 0 ? (float)mf_ratio(own->peers_ns[work], own->own_ns[work]) : 1;
    factors[WORK_HOST] =
        (float)MF_MIN(mf_ratio(own->peers_ns[WORK_HOST], own->own_ns[WORK_HOST]), 1);
}

void spread_experts(const graph *self, const comparison *by, change *made, size_t slice,
                    double kept)
{
    const uint32_t *members = mf_bucket(&by->slices, slice);
    const size_t count = mf_bucket_size(&by->slices, slice);
    int64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        sum_ns = mf_add_ns(sum_ns, by->cells.items[members[i]].own_ns[WORK_EXPERTS]);
    for (size_t i = 0; i < count; i++) {
        const cell *own = &by->cells.items[members[i]];
        if (own->own_ns[WORK_EXPERTS] > 0)
            factors_of_cell(self, by, made, members[i])[WORK_EXPERTS] =
                (float)(kept +
                        (1 - kept) * mf_ratio(sum_ns / (int64_t)count, own->own_ns[WORK_EXPERTS]));
    }
}
