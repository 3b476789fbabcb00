#include "run/run.h"

#include "host/catalog.h"
#include "run/commit.h"
#include "run/console.h"
#include "run/crossing.h"
#include "run/discover.h"
#include "run/outcome.h"
#include "run/record.h"
#include "run/schedule.h"
#include "run/sources.h"
#include <moeflow/sdk.h>
#include <sched.h>
#include <unistd.h>

#define MAX_JOBS 1024

exit_code exit_code_of(mf_status status)
{
    return status == MF_BAD_CONFIG ? EXIT_USAGE : EXIT_FAILED;
}

static size_t job_count_of(mf_context *ctx, const pipeline *resolved)
{
    int64_t asked = 0;
    if (mf_node_int(ctx, params_value(&resolved->params, "jobs"), &asked) == MF_OK && asked > 0)
        return (size_t)MF_MIN(asked, MAX_JOBS);
    mf_recover(ctx);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
    return (size_t)MF_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static mf_status run_begin(mf_context *ctx, const pipeline *resolved, run *self)
{
    *self = (run){.ctx = ctx,
                  .journal = call_of(ctx)->journal,
                  .pipeline = resolved,
                  .job_count = job_count_of(ctx, resolved),
                  .prepared = MF_NEW(ctx, call *, resolved->steps.count)};
    const mf_node *language = params_value(&resolved->params, "lang");
    ctx->language = language && language->text ? language->text : "en";
    ctx->output_dir = resolved->output_dir;
    ctx->thread_count = self->job_count;
    call_of(ctx)->view.setup = &self->setup;
    MF_TRY(catalog_load(ctx, mf_format(ctx, "%s/lang/%s", ctx->data_dir, ctx->language)));
    return schedule_prepare(self);
}

static exit_code run_end(run *self, mf_status status, exit_code success)
{
    console_print_warnings(self);
    if (status != MF_OK)
        console_print_error(self->ctx);
    schedule_release(self);
    store_release(&self->cross);
    store_release(&self->setup);
    call_of(self->ctx)->view.setup = NULL;
    return status == MF_OK ? success : exit_code_of(status);
}

exit_code check_pipeline(mf_context *ctx, const pipeline *resolved)
{
    run self;
    return run_end(&self, run_begin(ctx, resolved, &self), EXIT_DONE);
}

static mf_status analyze(run *self, store *kept_source)
{
    stage_work cross = {.tables = &self->cross, .journal = self->journal};
    MF_TRY(discover_sources(self));
    console_show_progress(self->pipeline, "reading", 0, self->sources.count);
    MF_TRY(sources_read(self, kept_source));
    MF_TRY(crossing_report_failed_sources(self));
    console_show_progress(self->pipeline, "analyzing", 0, 0);
    MF_TRY(schedule_phase(self, PHASE_CROSS, &cross));
    MF_TRY(sources_revisit(self, kept_source));
    store_release(kept_source);
    console_show_progress(self->pipeline, "writing", 0, 0);
    MF_TRY(schedule_phase(self, PHASE_FINAL, &cross));
    return outcome_check_analyzed(self);
}

static mf_status finish(run *self)
{
    MF_TRY(commit_join_parts(self));
    MF_TRY(record_stage(self));
    MF_TRY(commit_files(self));
    MF_TRY(schedule_committed(self));
    console_print_warnings(self);
    return console_print_result(self);
}

exit_code run_pipeline(mf_context *ctx, const pipeline *resolved, const mf_texts *arguments)
{
    run self;
    store kept_source = {0};
    mf_status status = run_begin(ctx, resolved, &self);
    self.arguments = arguments;
    if (status == MF_OK)
        status = analyze(&self, &kept_source);
    store_release(&kept_source);
    if (status == MF_OK)
        status = finish(&self);
    return run_end(&self, status, outcome_exit_code(&self));
}
