#include "scale/shard.h"

#include "run/console.h"
#include "run/discover.h"
#include "run/workers.h"
#include "scale/shard_folder.h"
#include <limits.h>
#include <moeflow/sdk.h>
#include <unistd.h>

typedef struct shard {
    uint64_t run_digest;
    source_stamp *stamps; /* by source, taken before it is read */
    size_t read_count, skipped_count, failed_count;
} shard;

/* So that every shard writes the same plan. */
static mf_texts without_shard_flag(mf_context *ctx, const mf_texts *arguments)
{
    mf_texts kept = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        if (mf_equal(arguments->items[i], "--shard"))
            i++;
        else if (!mf_starts_with(arguments->items[i], "--shard="))
            *MF_PUSH(ctx, &kept) = arguments->items[i];
    }
    return kept;
}

static mf_status find_sources_and_plan(run *self, shard *state)
{
    mf_context *ctx = self->ctx;
    char working_dir[PATH_MAX];
    shard_plan plan = {.version = MOEFLOW_VERSION,
                       .working_dir = getcwd(working_dir, sizeof working_dir) ? working_dir : "",
                       .command = *self->pipeline,
                       .pipeline_digest = roster_pipeline_digest(self),
                       .shard_count = self->pipeline->resources.shard_count};
    plan.command.arguments = without_shard_flag(ctx, &self->pipeline->arguments);
    const size_t first_row = self->journal->row_count;
    MF_TRY(discover_sources(self, ABSENCE_FAILS));
    run_announce_sources(self);
    for (size_t row = first_row; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind == ENTRY_WARNING)
            *MF_PUSH(ctx, &plan.warnings) = entry.text;
    }
    plan.sources = roster_of_run(self);
    state->run_digest = roster_sources_digest(&plan.sources, plan.pipeline_digest);
    staging_sweep(ctx, shard_folder_path(ctx, self->pipeline->output_dir));
    return shard_plan_save(self, &plan);
}

/* A source that failed is tried again: the cause may have been the machine. */
static bool is_finished(run *self, const shard *state, const source *own)
{
    store partial = {0};
    const bool is_good =
        shard_partial_load(self, own, state->run_digest, self->pipeline->steps.count,
                           &state->stamps[own->info.index], PARCEL_VERIFY, &partial) == MF_OK &&
        journal_count(store_find(&partial, JOURNAL_TABLE), ENTRY_SOURCE_FAILED) == 0;
    mf_recover(self->ctx);
    store_release(&partial);
    return is_good;
}

static void report_source(run *self, shard *state, const source *done, const mf_table *journal)
{
    state->read_count++;
    journal_add_kind(self->journal, journal, ENTRY_WARNING);
    for (size_t row = 0; row < journal->row_count; row++) {
        const journal_entry entry = journal_at(journal, row);
        if (entry.kind != ENTRY_SOURCE_FAILED)
            continue;
        state->failed_count++;
        journal_add(self->journal, &entry);
        call_fail_as(self->ctx, &entry);
        mf_warn(self->ctx, "%s is left out: %s%s%s", done->info.path, call_causes(self->ctx, ": "),
                entry.detail ? "; " : "", entry.detail ? entry.detail : "");
        mf_recover(self->ctx);
    }
}

static mf_status keep_partial(run *self, source *done, void *user)
{
    shard *state = user;
    store partial = {0};
    mf_status status = workers_take_partial(self, done, &partial);
    if (status == MF_OK) {
        report_source(self, state, done, store_find(&partial, JOURNAL_TABLE));
        status = shard_partial_save(self, done, state->run_digest, &state->stamps[done->info.index],
                                    &partial);
    }
    store_release(&partial);
    return status;
}

static mf_status print_result(run *self, const shard *state)
{
    mf_context *ctx = self->ctx;
    const resources *part = &self->pipeline->resources;
    mf_buffer next = mf_buffer_create(ctx);
    mf_put(&next, "moeflow reduce ");
    mf_put_shell_word(&next, self->pipeline->output_dir);
    mf_buffer out = mf_buffer_create(ctx);
    if (params_is_set(&self->pipeline->params, "json")) {
        mf_putf(&out,
                "{\"shard\": %zu, \"shard_count\": %zu, \"source_count\": %zu, \"read\": %zu, "
                "\"failed\": %zu, \"skipped\": %zu, \"next_command\": ",
                part->shard_index, part->shard_count, self->sources.count, state->read_count,
                state->failed_count, state->skipped_count);
        mf_put_json_string(&out, mf_buffer_text(&next));
        mf_put(&out, "}\n");
    } else if (!params_is_set(&self->pipeline->params, "quiet")) {
        mf_put(&out,
               mf_tr(ctx, "Shard %zu/%zu read %zu of %zu sources and skipped %zu finished ones.",
                     part->shard_index, part->shard_count, state->read_count, self->sources.count,
                     state->skipped_count));
        mf_putf(&out, "\n%s\n", mf_tr(ctx, "When every shard is done: %s", mf_buffer_text(&next)));
    }
    console_print_warnings(self);
    return console_print(ctx, mf_buffer_text(&out));
}

mf_status shard_run(run *self, void *unused)
{
    (void)unused;
    mf_context *ctx = self->ctx;
    const resources *part = &self->pipeline->resources;
    shard state = {0};
    call_of(ctx)->staging->travel = TRAVEL_ALL;
    MF_TRY(shard_folder_check(ctx, self->pipeline->output_dir));
    MF_TRY(find_sources_and_plan(self, &state));
    state.stamps = MF_NEW(ctx, source_stamp, self->sources.count);
    source_numbers unfinished = {0};
    for (size_t i = part->shard_index; i < self->sources.count; i += part->shard_count) {
        stamp_take(ctx, self->sources.items[i].info.path, &state.stamps[i]);
        if (is_finished(self, &state, &self->sources.items[i]))
            state.skipped_count++;
        else
            *MF_PUSH(ctx, &unfinished) = (uint32_t)i;
    }
    MF_TRY(workers_run(self, PHASE_SOURCE, &unfinished, &(worker_listener){keep_partial, &state}));
    return print_result(self, &state);
}
