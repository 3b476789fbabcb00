#include "run/schedule.h"

#include "host/declarations.h"
#include "host/panic.h"
#include "run/crossing.h"
#include <moeflow/sdk.h>

typedef struct task {
    call *call;
    mf_status status;
    bool is_withheld;
} task;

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
        if (status != MF_OK)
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

static void run_task(void *user, size_t index)
{
    task *self = (task *)user + index;
    mf_context *ctx = &self->call->ctx;
    self->status =
        self->is_withheld
            ? mf_skip(ctx, "the partials are of an earlier version; run the shards again")
            : schedule_check_needs(ctx);
    if (self->status == MF_OK)
        self->status = invoke(self->call, self->call->component->run);
    if (self->status == MF_OK)
        call_release_memory(self->call);
}

static mf_status publish_task(run *self, const task *done, const stage_work *work)
{
    call *ended = done->call;
    const bool is_skipped = done->status == MF_NOT_APPLICABLE && ended->component->kind != MF_INPUT;
    const bool has_run = done->status == MF_OK || done->status == MF_GATE_FAILED;
    const char *reason = call_causes(&ended->ctx, ": ");
    if (done->status == MF_GATE_FAILED)
        call_record(ended, (journal_entry){.kind = ENTRY_GATE_FAILED, .text = reason});
    if (is_skipped || has_run)
        call_record(ended, (journal_entry){.kind = is_skipped ? ENTRY_SKIPPED : ENTRY_RAN,
                                           .text = is_skipped ? reason : NULL});
    journal_add_all(work->journal, ended->journal);
    if (is_skipped)
        return MF_OK;
    if (has_run && store_publish_all(&ended->ctx, work->tables, &ended->drafts) == MF_OK)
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

static mf_status run_level(run *self, run_phase phase, size_t level, const stage_work *work)
{
    MF_VECTOR(task) tasks = {0};
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const step *candidate = &self->pipeline->steps.items[i];
        if (candidate->phase != phase || candidate->level != level ||
            !takes_part(candidate, i, work))
            continue;
        call *created = schedule_create_call(self, i, work->source);
        created->view =
            (table_view){&self->setup, work->tables, {work->earlier[0], work->earlier[1]}};
        created->may_create_any_table = false;
        *MF_PUSH(self->ctx, &tasks) = (task){
            .call = created,
            .is_withheld = phase != PHASE_SOURCE && self->withheld_analyzers &&
                           candidate->component->kind == MF_ANALYZER &&
                           mf_list_contains(self->withheld_analyzers, candidate->component->name)};
    }
    mf_parallel_for(self->ctx, tasks.count, run_task, tasks.items);
    mf_status status = MF_OK;
    for (size_t i = 0; i < tasks.count; i++) {
        if (status == MF_OK)
            status = publish_task(self, &tasks.items[i], work);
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
    for (size_t level = 0; level <= last_level; level++) {
        if (!work->source)
            crossing_sort_findings(self);
        MF_TRY(run_level(self, phase, level, work));
    }
    if (!work->source)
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
