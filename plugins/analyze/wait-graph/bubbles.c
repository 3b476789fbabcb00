/* In a trace without the host, a pipeline stage also idles for what no exchange shows. Where all
 * members of a collective rest while another stage computes, they are taken to wait for the last of
 * that work. */
#include "graph.h"

#include <moeflow/sdk/draft/search.h>

#define MIN_BUBBLE_NS 1000000
enum { MAX_STRETCHES_SEARCHED = 1024 };

typedef struct finishes {
    uint32_t *rows;   /* the stretches that compute, by their ends on a common clock */
    int64_t *ends_ns; /* by row */
    size_t count;
} finishes;

static void note_compute(void *user, uint32_t label, int64_t time_ns)
{
    struct {
        const graph *graph;
        bool computes;
    } *found = user;
    found->computes |= time_ns > 0 && found->graph->entries.items[label].work < WORK_HOST;
}

static finishes list_finishes(const graph *self)
{
    finishes all = {MF_NEW(self->ctx, uint32_t, self->row_count),
                    MF_NEW(self->ctx, int64_t, self->row_count)};
    for (const lane *own = self->lanes.items; own < self->lanes.items + self->lanes.count; own++) {
        const int64_t offset_ns = self->job.captures.items[own->capture].clock_offset_ns;
        for (size_t row = (size_t)own->first_row;
             row < (size_t)own->end_row && offset_ns != MF_NULL_INT; row++) {
            struct {
                const graph *graph;
                bool computes;
            } found = {self, false};
            const stretch at = stretch_at(self, own, row);
            visit_stretch(self, &at, note_compute, &found);
            all.ends_ns[row] = mf_length_ns(offset_ns, at.end_ns);
            if (found.computes && at.call == NONE)
                all.rows[all.count++] = (uint32_t)row;
        }
    }
    mf_sort_rows_by_key(self->ctx, all.rows, all.count, all.ends_ns);
    return all;
}

/* `rest` is on the common clock. */
static uint32_t last_of_another_stage(const graph *self, const finishes *all, const lane *own,
                                      mf_interval rest)
{
    const mf_job *job = &self->job;
    size_t place = mf_count_rows_below(all->ends_ns, all->rows, all->count, rest.end_ns);
    for (size_t searched = 0; place-- > 0 && searched < MAX_STRETCHES_SEARCHED &&
                              all->ends_ns[all->rows[place]] > rest.start_ns;
         searched++) {
        const lane *other = lane_of_row(self, all->rows[place]);
        if (job->workers.items[other->worker].stage != job->workers.items[own->worker].stage &&
            job->captures.items[other->capture].clock == job->captures.items[own->capture].clock)
            return all->rows[place];
    }
    return NONE;
}

void find_bubbles(graph *self, int64_t *releases_ns)
{
    finishes all = {0};
    self->bubble_calls = mf_groups_create(self->ctx, 1);
    for (uint32_t call = 0; self->job.knows_stages && call < self->job.calls.count; call++) {
        const uint32_t row = self->row_of_call[call];
        if (row == NONE || (self->call_flags[call] & CALL_IS_MATCHED &&
                            !(self->call_flags[call] & CALL_RESTS_BEFORE)))
            continue;
        if (mf_job_series_of(&self->job, call)->flags & MF_EXCHANGE_P2P)
            continue;
        const lane *own = lane_of_row(self, row);
        const mf_interval time = call_time(self, call);
        const int64_t offset_ns = self->job.captures.items[own->capture].clock_offset_ns;
        const int64_t from_ns = self->call_flags[call] & CALL_IS_MATCHED
                                    ? mf_length_ns(releases_ns[call], time.end_ns)
                                    : stretch_at(self, own, row).end_ns;
        if (offset_ns == MF_NULL_INT || mf_length_ns(from_ns, time.start_ns) < MIN_BUBBLE_NS)
            continue;
        all = all.rows ? all : list_finishes(self);
        const mf_interval rest = {mf_length_ns(offset_ns, from_ns),
                                  mf_length_ns(offset_ns, time.start_ns)};
        const uint32_t awaited = last_of_another_stage(self, &all, own, rest);
        if (awaited == NONE)
            continue;
        mf_groups_add(&self->bubble_calls, MF_KEY(call));
        *MF_PUSH(self->ctx, &self->bubbles) =
            (bubble){awaited, mf_length_ns(rest.start_ns, all.ends_ns[awaited])};
        self->call_flags[call] |= CALL_RESTS_BEFORE;
        releases_ns[call] = mf_length_ns(mf_add_ns(all.ends_ns[awaited], offset_ns), time.end_ns);
    }
    mf_free(self->ctx, all.rows);
    mf_free(self->ctx, all.ends_ns);
}
