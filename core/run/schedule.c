#include "run/schedule.h"

#include "host/declarations.h"
#include "host/panic.h"
#include "pipeline/needs.h"
#include "run/crossing.h"
#include "run/flow.h"
#include <moeflow/sdk.h>

call *schedule_create_call(run *self, size_t step_index, const source *of_source)
{
    const step *called = &self->pipeline->steps.items[step_index];
    call *created = call_create(self->ctx);
    created->component = called->component;
    created->step_index = step_index;
    created->options = &called->options;
    created->ctx.source = of_source ? &of_source->info : NULL;
    if (called->component->kind == MF_EMITTER && !of_source && self->shown_sources)
        created->ctx.sources = self->shown_sources;
    created->ctx.state = self->prepared[step_index] ? self->prepared[step_index]->ctx.state : NULL;
    return created;
}

static mf_status invoke(call *self, mf_status (*callback)(mf_context *))
{
    last_words_mark_step(self->step_index, true);
    const mf_status status = call_close_files(self, callback(&self->ctx));
    last_words_mark_step(self->step_index, false);
    return status;
}

static mf_status fail_call(run *self, const call *failed, mf_status status, const char *what)
{
    call_pass_failure(failed, self->ctx);
    return step_fail(self->ctx, &self->pipeline->steps.items[failed->step_index],
                     status == MF_BAD_CONFIG ? MF_BAD_CONFIG : MF_FAILED, what);
}

mf_status schedule_prepare(run *self)
{
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        if (!self->pipeline->steps.items[i].component->prepare)
            continue;
        call *prepared = self->prepared[i] = schedule_create_call(self, i, NULL);
        prepared->staging = NULL;
        const mf_status status = invoke(prepared, prepared->component->prepare);
        journal_add_all(self->journal, prepared->journal);
        if (status == MF_NOT_APPLICABLE && prepared->component->kind != MF_INPUT)
            prepared->lasting_skip = call_causes(&prepared->ctx, ": ");
        else if (status != MF_OK)
            return fail_call(self, prepared, status, "cannot start");
        MF_TRY(store_publish_all(self->ctx, &self->setup, &prepared->drafts));
    }
    return MF_OK;
}

void schedule_release(run *self)
{
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        call *prepared = self->prepared[i];
        if (prepared && prepared->component->destroy && prepared->ctx.state)
            prepared->component->destroy(prepared->ctx.state);
        call_destroy(prepared);
    }
}

mf_status schedule_check_needs(mf_context *ctx)
{
    const call *self = call_of(ctx);
    for (const mf_need *need = self->component->needs; need && need->table; need++) {
        if (need->flags & MF_NEED_OPTIONAL || mf_equal(need->table, EVERY_TABLE))
            continue;
        const mf_table *table = call_see_table(self, need->table);
        if (!table)
            return mf_skip(ctx, "the input gives no table \"%s\"", need->table);
        const mf_texts columns = mf_split(ctx, need->columns, ',');
        for (size_t i = 0; i < columns.count; i++) {
            if (!mf_column_find(table, columns.items[i]))
                return mf_skip(ctx, "table \"%s\" has no column \"%s\" for this input", need->table,
                               columns.items[i]);
        }
    }
    return MF_OK;
}

static mf_status run_step(void *user, call *step_call)
{
    const run *self = user;
    const mf_component *component = step_call->component;
    mf_context *ctx = &step_call->ctx;
    if (component->stage != MF_STAGE_SOURCE && component->kind == MF_ANALYZER &&
        self->withheld_analyzers && mf_list_contains(self->withheld_analyzers, component->name))
        return mf_skip(ctx, "the partials are of an earlier version; run the shards again");
    MF_TRY(schedule_check_needs(ctx));
    MF_TRY(invoke(step_call, component->run));
    call_release_memory(step_call);
    return MF_OK;
}

static bool keeps_every_table(void *user, const mf_table *table)
{
    (void)user;
    (void)table;
    return true;
}

static bool outlasts_source_stage(void *user, const mf_table *table)
{
    return table->flags & MF_TABLE_CROSSES ||
           needs_in_revisit(((const run *)user)->pipeline, table->name);
}

static mf_status record_task(run *self, const flow_task *done, const stage_work *work)
{
    call *ended = done->call;
    const bool is_skipped = flow_is_skipped(done);
    const bool has_run = flow_has_run(done);
    const char *reason = call_causes(&ended->ctx, ": ");
    if (done->status == MF_GATE_FAILED)
        call_record(ended, (journal_entry){.kind = ENTRY_GATE_FAILED, .text = reason});
    if (is_skipped || has_run)
        call_record(ended, (journal_entry){.kind = is_skipped ? ENTRY_SKIPPED : ENTRY_RAN,
                                           .text = is_skipped ? reason : NULL});
    journal_add_all(work->journal, ended->journal);
    if (is_skipped || (has_run && !done->has_clashed))
        return MF_OK;
    if (ended->component->kind != MF_INPUT || ended->causes.count == 0)
        return fail_call(self, ended, done->status, "failed");
    /* An input's own message names the file, which says more than the input's name. */
    call_pass_failure(ended, self->ctx);
    return done->status == MF_BAD_CONFIG ? MF_BAD_CONFIG : MF_FAILED;
}

static bool takes_part(const step *candidate, size_t step_index, const stage_work *work)
{
    if (candidate->component->kind == MF_INPUT)
        return work->source && work->source->input_step == step_index;
    return candidate->component->kind != MF_EMITTER || !work->skips_emitters;
}

static mf_status run_levels(run *self, run_phase phase, size_t first_level, size_t last_level,
                            const stage_work *work)
{
    MF_VECTOR(flow_task) tasks = {0};
    for (size_t level = first_level; level <= last_level; level++) {
        for (size_t i = 0; i < self->pipeline->steps.count; i++) {
            const step *candidate = &self->pipeline->steps.items[i];
            if (candidate->phase != phase || candidate->level != level ||
                !takes_part(candidate, i, work))
                continue;
            call *created = schedule_create_call(self, i, work->source);
            created->view = (table_view){&self->setup, NULL, {work->earlier[0], work->earlier[1]}};
            created->may_create_any_table = false;
            const char *skip = self->prepared[i] ? self->prepared[i]->lasting_skip : NULL;
            *MF_PUSH(self->ctx, &tasks) =
                (flow_task){created, level, skip ? mf_skip(&created->ctx, "%s", skip) : MF_OK};
        }
    }
    flow_run(self->ctx,
             &(flow){tasks.items, tasks.count, work->tables, run_step,
                     phase == PHASE_SOURCE ? outlasts_source_stage : keeps_every_table, self});
    mf_status status = MF_OK;
    for (size_t i = 0; i < tasks.count; i++) {
        if (status == MF_OK)
            status = record_task(self, &tasks.items[i], work);
        call_destroy(tasks.items[i].call);
    }
    mf_free(self->ctx, tasks.items);
    return status;
}

mf_status schedule_phase(run *self, run_phase phase, const stage_work *work)
{
    size_t last_level = 0;
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        if (self->pipeline->steps.items[i].phase == phase)
            last_level = MF_MAX(last_level, self->pipeline->steps.items[i].level);
    }
    if (work->source)
        return run_levels(self, phase, 0, last_level, work);
    for (size_t level = 0; level <= last_level; level++) {
        crossing_sort_findings(self);
        MF_TRY(run_levels(self, phase, level, level, work));
    }
    crossing_sort_findings(self);
    return MF_OK;
}

mf_status schedule_committed(run *self)
{
    const size_t entry_count = self->journal->row_count;
    for (size_t row = 0; row < entry_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind != ENTRY_RAN ||
            !self->pipeline->steps.items[entry.step].component->committed)
            continue;
        const source *of_source =
            entry.source == NO_SOURCE ? NULL : &self->sources.items[entry.source];
        if (of_source && of_source->is_elsewhere)
            continue;
        call *created = schedule_create_call(self, (size_t)entry.step, of_source);
        created->staging = NULL;
        mf_status status = invoke(created, created->component->committed);
        journal_add_all(self->journal, created->journal);
        if (status != MF_OK)
            status = fail_call(self, created, status, "failed after the output was written");
        call_destroy(created);
        MF_TRY(status);
    }
    return MF_OK;
}
