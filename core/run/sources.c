#include "run/sources.h"

#include "run/crossing.h"
#include "run/schedule.h"
#include "run/workers.h"
#include <moeflow/sdk.h>

void source_failure_to_partial(mf_context *ctx, const source *from, run_phase phase,
                               mf_status status, store *partial)
{
    journal_entry failure = {.kind = ENTRY_SOURCE_FAILED,
                             .step = -1,
                             .source = (int64_t)from->info.index,
                             .value = status,
                             .text = call_causes(ctx, "\n"),
                             .detail = call_of(ctx)->hint};
    /* The results of the first visit stand. */
    if (phase == PHASE_REVISIT) {
        failure.kind = ENTRY_WARNING;
        failure.text = mf_format(ctx, "a second look at %s failed: %s", from->info.path,
                                 call_causes(ctx, ": "));
    }
    store_release(partial);
    store_add(partial, journal_create());
    journal_add(partial->tables[0], &failure);
    mf_recover(ctx);
}

/* Runs one phase on a source, adding to `tables`, and makes the partial of that. */
static void run_to_partial(run *self, run_phase phase, stage_work work, store *partial)
{
    work.journal = journal_create();
    store_add(partial, work.journal);
    mf_status status = schedule_phase(self, phase, &work);
    if (status == MF_OK)
        status = crossing_collect(self->ctx, work.tables, partial);
    if (status == MF_OK)
        return;
    /* Warnings often explain the failure that follows them. */
    store failed = {0};
    source_failure_to_partial(self->ctx, work.source, phase, status, &failed);
    for (size_t row = 0; row < work.journal->row_count; row++) {
        const journal_entry entry = journal_at(work.journal, row);
        if (entry.kind == ENTRY_WARNING)
            journal_add(failed.tables[0], &entry);
    }
    store_release(partial);
    *partial = failed;
}

static void revisit_to_partial(run *self, const source *from, const store *source_tables,
                               store *partial)
{
    store added = {0};
    const stage_work work = {
        .source = from, .tables = &added, .earlier = {source_tables, &self->cross}};
    run_to_partial(self, PHASE_REVISIT, work, partial);
    store_release(&added);
}

void source_to_partial(run *self, const source *from, run_phase phase, store *partial)
{
    store tables = {0};
    stage_work work = {.source = from, .tables = &tables};
    if (phase == PHASE_SOURCE) {
        run_to_partial(self, PHASE_SOURCE, work, partial);
    } else {
        /* What the source stage has to say was recorded the first time. */
        work.journal = journal_create();
        work.skips_emitters = true;
        const mf_status status = schedule_phase(self, PHASE_SOURCE, &work);
        table_destroy(work.journal);
        if (status == MF_OK)
            revisit_to_partial(self, from, &tables, partial);
        else
            source_failure_to_partial(self->ctx, from, phase, status, partial);
    }
    store_release(&tables);
}

mf_status sources_read(run *self, store *kept)
{
    if (self->sources.count != 1)
        return workers_run(self, PHASE_SOURCE, mf_row_numbers(self->ctx, self->sources.count),
                           self->sources.count);
    store partial = {0};
    run_to_partial(self, PHASE_SOURCE, (stage_work){.source = self->sources.items, .tables = kept},
                   &partial);
    return crossing_absorb(self, self->sources.items, &partial);
}

mf_status sources_revisit(run *self, const store *kept)
{
    bool *is_wanted = MF_NEW(self->ctx, bool, self->sources.count);
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind == ENTRY_REVISIT)
            is_wanted[entry.value] = !self->sources.items[entry.value].has_failed;
    }
    MF_VECTOR(uint32_t) wanted = {0};
    for (uint32_t i = 0; i < self->sources.count; i++) {
        if (is_wanted[i])
            *MF_PUSH(self->ctx, &wanted) = i;
    }
    if (self->sources.count != 1 || wanted.count == 0)
        return workers_run(self, PHASE_REVISIT, wanted.items, wanted.count);
    store partial = {0};
    revisit_to_partial(self, self->sources.items, kept, &partial);
    return crossing_absorb(self, self->sources.items, &partial);
}
