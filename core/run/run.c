#include "run/run.h"

#include "host/catalog.h"
#include "host/copies.h"
#include "host/progress.h"
#include "run/attribution.h"
#include "run/commit.h"
#include "run/console.h"
#include "run/crossing.h"
#include "run/outcome.h"
#include "run/parts.h"
#include "run/record.h"
#include "run/schedule.h"
#include <moeflow/sdk.h>

exit_code exit_code_of(mf_status status)
{
    return status == MF_BAD_CONFIG ? EXIT_USAGE : EXIT_FAILED;
}

mf_status run_begin(mf_context *ctx, const pipeline *resolved, run *self)
{
    *self = (run){.ctx = ctx,
                  .journal = call_of(ctx)->journal,
                  .pipeline = resolved,
                  .prepared = MF_NEW(ctx, call *, resolved->steps.count)};
    const mf_node *language = params_value(&resolved->params, "lang");
    ctx->language = language && language->text ? language->text : "en";
    ctx->output_dir = resolved->output_dir;
    ctx->thread_count = resolved->resources.job_count;
    call_of(ctx)->view.setup = &self->setup;
    MF_TRY(catalog_load(ctx, mf_format(ctx, "%s/lang/%s", ctx->data_dir, ctx->language)));
    return schedule_prepare(self);
}

void run_end(run *self)
{
    schedule_release(self);
    store_release(&self->lone_source);
    store_release(&self->cross);
    store_release(&self->setup);
    call_of(self->ctx)->view.setup = NULL;
    catalog_forget();
}

exit_code run_prepared(mf_context *ctx, const pipeline *resolved, run_body *body, void *user)
{
    run self;
    mf_status status = run_begin(ctx, resolved, &self);
    if (status == MF_OK && body)
        status = body(&self, user);
    console_print_warnings(&self);
    if (status != MF_OK)
        console_print_error(ctx);
    const exit_code code = status == MF_OK ? outcome_exit_code(&self) : exit_code_of(status);
    run_end(&self);
    return code;
}

void run_announce_sources(run *self)
{
    const mf_source **infos = MF_NEW(self->ctx, const mf_source *, self->sources.count);
    const mf_source **shown = MF_NEW(self->ctx, const mf_source *, self->sources.count);
    mf_source *renamed = MF_NEW(self->ctx, mf_source, self->sources.count);
    for (size_t i = 0; i < self->sources.count; i++) {
        infos[i] = &self->sources.items[i].info;
        renamed[i] = *infos[i];
        renamed[i].path = copy_origin(infos[i]->path);
        shown[i] = &renamed[i];
    }
    self->shown_sources = shown;
    self->ctx->sources = infos;
    self->ctx->source_count = self->sources.count;
}

static source_numbers sources_to_revisit(const run *self)
{
    bool *is_wanted = MF_NEW(self->ctx, bool, self->sources.count);
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind == ENTRY_REVISIT)
            is_wanted[entry.value] = !self->sources.items[entry.value].has_failed;
    }
    source_numbers wanted = {0};
    for (uint32_t i = 0; i < self->sources.count; i++) {
        if (is_wanted[i])
            *MF_PUSH(self->ctx, &wanted) = i;
    }
    return wanted;
}

static mf_status name_sources_in_findings(run *self)
{
    call_of(self->ctx)->writes_results = true;
    attribution_fold(self);
    const mf_status status = crossing_report_failed_sources(self);
    call_of(self->ctx)->writes_results = false;
    return status;
}

mf_status run_stages(run *self, const supplier *from)
{
    const stage_work cross = {.tables = &self->cross, .journal = self->journal};
    MF_TRY(from->find_sources(self, from->state));
    run_announce_sources(self);
    if (self->pipeline->names_output_dir)
        MF_TRY(commit_check_folder(self));
    const size_t source_count = self->sources.count;
    progress_show("reading", 0, source_count);
    MF_TRY(from->supply(self, from->state, PHASE_SOURCE,
                        &(source_numbers){mf_row_numbers(self->ctx, source_count), source_count}));
    MF_TRY(name_sources_in_findings(self));
    progress_show("analyzing", 0, 0);
    MF_TRY(schedule_phase(self, PHASE_CROSS, &cross));
    const source_numbers revisited = sources_to_revisit(self);
    if (revisited.count > 0)
        MF_TRY(from->supply(self, from->state, PHASE_REVISIT, &revisited));
    store_release(&self->lone_source);
    progress_show("writing", 0, 0);
    MF_TRY(schedule_phase(self, PHASE_FINAL, &cross));
    return parts_join(self);
}

mf_status run_whole(run *self, void *user)
{
    const supplier *from = user;
    if (self->pipeline->names_output_dir)
        MF_TRY(staging_check_folder(self->ctx, self->pipeline->output_dir));
    MF_TRY(run_stages(self, from));
    MF_TRY(outcome_check_analyzed(self));
    const bool has_record = record_is_due(self);
    if (has_record)
        MF_TRY(record_stage_tables(self));
    MF_TRY(commit_files(self, has_record));
    MF_TRY(schedule_committed(self));
    if (from->committed)
        MF_TRY(from->committed(self, from->state));
    console_print_warnings(self);
    return console_print_result(self);
}
