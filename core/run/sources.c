#include "run/sources.h"

#include "run/attribution.h"
#include "run/crossing.h"
#include "run/discover.h"
#include "run/formats.h"
#include "run/schedule.h"
#include "run/workers.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <unistd.h>

void source_failure_to_partial(mf_context *ctx, const source *from, run_phase phase,
                               mf_status status, store *partial)
{
    const char *causes = call_causes(ctx, ": ");
    journal_entry failure = call_take_failure(ctx, ENTRY_SOURCE_FAILED, status);
    failure.source = (int64_t)from->info.index;
    /* The results of the first visit stand. */
    if (phase == PHASE_REVISIT) {
        failure.kind = ENTRY_WARNING;
        failure.text = mf_format(ctx, "a second look at %s failed: %s", from->info.path, causes);
    }
    store_release(partial);
    store_add(partial, journal_create());
    journal_add(partial->tables[0], &failure);
}

static mf_status check_readable(mf_context *ctx, const source *from)
{
    const char *path = from->info.path;
    if (from->failure.kind)
        return call_fail_as(ctx, &from->failure);
    if (access(path, mf_is_folder(path) ? R_OK | X_OK : F_OK) == 0)
        return MF_OK;
    const char *reason = mf_errno_text(ctx, errno);
    mf_hint(ctx, "check that it is there, and that you may read it");
    return mf_fail(ctx, "cannot read %s: %s", path, reason);
}

/* Runs one phase on a source, adding to `tables`, and makes the partial of that. */
static void run_to_partial(run *self, run_phase phase, stage_work work, store *partial)
{
    work.journal = journal_create();
    store_add(partial, work.journal);
    mf_status status = check_readable(self->ctx, work.source);
    if (status == MF_OK)
        status = schedule_phase(self, phase, &work);
    if (status == MF_FAILED && phase == PHASE_SOURCE && work.tables->count == 0)
        formats_explain_failure(self, work.source);
    if (status == MF_OK)
        status = crossing_collect(self, work.tables, partial);
    if (status == MF_OK && phase == PHASE_SOURCE)
        attribution_mark(self, work.source, partial);
    if (status == MF_OK)
        return;
    /* Warnings often explain the failure that follows them. */
    store failed = {0};
    source_failure_to_partial(self->ctx, work.source, phase, status, &failed);
    journal_add_kind(failed.tables[0], work.journal, ENTRY_WARNING);
    journal_add_kind(failed.tables[0], work.journal, ENTRY_OUTPUT_FAILED);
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

mf_status sources_supply_by_workers(run *self, run_phase phase, const source_numbers *wanted)
{
    /* Absorbing afterwards keeps this process small for as long as it forks. */
    MF_TRY(workers_run(self, phase, wanted, NULL));
    for (size_t i = 0; i < wanted->count; i++)
        MF_TRY(workers_absorb_partial(self, &self->sources.items[wanted->items[i]]));
    return MF_OK;
}

static mf_status find_sources(run *self, void *state)
{
    (void)state;
    return discover_sources(self, ABSENCE_FAILS);
}

static mf_status supply(run *self, void *state, run_phase phase, const source_numbers *wanted)
{
    (void)state;
    if (self->sources.count != 1)
        return sources_supply_by_workers(self, phase, wanted);
    source *lone = self->sources.items;
    store partial = {0};
    if (phase == PHASE_SOURCE)
        run_to_partial(self, phase, (stage_work){.source = lone, .tables = &self->lone_source},
                       &partial);
    else
        revisit_to_partial(self, lone, &self->lone_source, &partial);
    return crossing_absorb(self, lone, &partial);
}

const supplier local_supplier = {.find_sources = find_sources, .supply = supply};
