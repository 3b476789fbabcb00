#include "scale/reduce.h"

#include "host/progress.h"
#include "run/crossing.h"
#include "run/sources.h"
#include "scale/salvage.h"
#include "scale/shard_folder.h"
#include <moeflow/sdk.h>

#define SHOWN_PROBLEMS 20

typedef struct reduction {
    const shard_plan *plan;
    uint64_t run_digest;
    bool salvages;
    size_t step_count; /* of the pipeline that made the partials */
} reduction;

static mf_status fail_as_stale(const run *self, const shard_plan *plan)
{
    mf_context *ctx = self->ctx;
    if (mf_equal(plan->version, MOEFLOW_VERSION)) {
        mf_hint(ctx, "restore them, or run the shards again");
        mf_fail(ctx, "a plugin, a profile or a pipeline differs from what the shards used");
    } else {
        mf_hint(ctx, "reduce them with that version, or run the shards again");
        mf_fail(ctx, "moeflow %s made them, and this is %s", plan->version, MOEFLOW_VERSION);
    }
    return mf_fail(ctx, "the partials in %s are stale", self->pipeline->output_dir);
}

static mf_status find_sources(run *self, void *user)
{
    reduction *state = user;
    state->salvages = roster_pipeline_digest(self) != state->plan->pipeline_digest;
    if (state->salvages && !state->plan->is_of_earlier_version)
        return fail_as_stale(self, state->plan);
    if (state->salvages)
        salvage_adopt_sources(self, state->plan);
    else
        MF_TRY(roster_adopt(self, &state->plan->sources));
    state->step_count = state->salvages ? SIZE_MAX : self->pipeline->steps.count;
    state->run_digest = roster_sources_digest(&state->plan->sources, state->plan->pipeline_digest);
    for (size_t i = 0; i < state->plan->warnings.count; i++)
        mf_warn(self->ctx, "%s", state->plan->warnings.items[i]);
    return MF_OK;
}

static mf_status fail_on_problems(const run *self, const reduction *state, const mf_texts *problems,
                                  const mf_groups *shards)
{
    mf_context *ctx = self->ctx;
    if (problems->count > SHOWN_PROBLEMS)
        mf_fail(ctx, "and %zu more", problems->count - SHOWN_PROBLEMS);
    for (size_t i = MF_MIN(problems->count, SHOWN_PROBLEMS); i-- > 0;)
        mf_fail(ctx, "%s", problems->items[i]);
    mf_buffer flags = mf_buffer_create(ctx);
    for (size_t i = 0; i < shards->count; i++)
        mf_put_list_item(&flags, mf_format(ctx, "%lld/%zu", (long long)*mf_groups_key(shards, i),
                                           state->plan->shard_count));
    mf_hint(ctx, "run the command again with --shard %s; finished sources are skipped",
            mf_buffer_text(&flags));
    return mf_fail(ctx, "%zu of the %zu sources have no usable partial", problems->count,
                   self->sources.count);
}

/* A result without some sources would pass for the whole, so every partial has to be good. */
static mf_status verify_partials(run *self, const reduction *state)
{
    mf_context *ctx = self->ctx;
    mf_texts problems = {0};
    mf_groups shards = mf_groups_create(ctx, 1);
    for (size_t i = 0; i < self->sources.count; i++) {
        source *listed = &self->sources.items[i];
        source_stamp stamp;
        store partial = {0};
        progress_show("checking", i, self->sources.count);
        listed->is_elsewhere = !stamp_take(ctx, listed->info.path, &stamp);
        if (shard_partial_load(self, listed, state->run_digest, state->step_count,
                               listed->is_elsewhere ? NULL : &stamp, PARCEL_VERIFY,
                               &partial) != MF_OK) {
            *MF_PUSH(ctx, &problems) =
                mf_format(ctx, "%s, for %s: %s", shard_partial_path(self, listed),
                          listed->info.path, call_causes(ctx, ": "));
            mf_groups_add(&shards, MF_KEY((int64_t)(i % state->plan->shard_count)));
            mf_recover(ctx);
        }
        store_release(&partial);
    }
    return problems.count == 0 ? MF_OK : fail_on_problems(self, state, &problems, &shards);
}

static mf_status absorb_partials(run *self, const reduction *state)
{
    mf_status status = verify_partials(self, state);
    for (size_t i = 0; i < self->sources.count && status == MF_OK; i++) {
        source *listed = &self->sources.items[i];
        store partial = {0};
        progress_show("reading", i, self->sources.count);
        status = shard_partial_load(self, listed, state->run_digest, state->step_count, NULL,
                                    PARCEL_UNPACK, &partial);
        if (status == MF_OK && state->salvages)
            salvage_renumber(self, listed, &partial, state->plan->version);
        status = status == MF_OK
                     ? crossing_absorb(self, listed, &partial)
                     : mf_fail(self->ctx, "cannot use %s", shard_partial_path(self, listed));
        store_release(&partial);
    }
    return status == MF_OK && state->salvages ? salvage_withhold(self, state->plan) : status;
}

static mf_status supply(run *self, void *user, run_phase phase, const source_numbers *wanted)
{
    if (phase == PHASE_SOURCE)
        return absorb_partials(self, user);
    source_numbers reachable = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        const source *asked = &self->sources.items[wanted->items[i]];
        if (asked->is_elsewhere)
            mf_warn(self->ctx,
                    "cannot reach %s for a second look, so the results lack that detail; run "
                    "`moeflow reduce` where it is",
                    asked->info.path);
        else
            *MF_PUSH(self->ctx, &reachable) = wanted->items[i];
    }
    return sources_supply_by_workers(self, phase, &reachable);
}

mf_status reduce_run(run *self, void *plan)
{
    reduction state = {.plan = plan};
    return run_whole(self,
                     &(supplier){.find_sources = find_sources, .supply = supply, .state = &state});
}
