/* The words of each cause. */
#include "verdict.h"

typedef struct writer {
    mf_context *ctx;
    const cause *cause;
    const compared *figures;
    long long rank;
    mf_finding *finding;
} writer;

static const char *time_text(const writer *self, int64_t time_ns)
{
    return mf_duration_text(self->ctx, time_ns);
}

static void add(const writer *self, const char *table, const char *text)
{
    mf_finding_evidence(self->finding, table, text);
}

static bool is_known(const compared *value)
{
    return value->own != MF_NULL_INT && value->median != MF_NULL_INT;
}

static void add_load(const writer *self)
{
    const compared *tokens = &self->figures[TOKENS];
    const compared *tiles = &self->figures[TILES];
    if (is_known(tokens))
        add(self, "expert_load",
            mf_tr(self->ctx, "Its experts received %lld tokens; those of a typical rank, %lld.",
                  (long long)tokens->own, (long long)tokens->median));
    else if (is_known(tiles))
        add(self, "expert_load",
            mf_tr(self->ctx, "Its experts have %lld tiles; those of a typical rank have %lld.",
                  (long long)tiles->own, (long long)tiles->median));
}

static void add_lag(const writer *self)
{
    const compared *wait = &self->figures[EXIT_WAIT];
    if (is_known(wait) && wait->own < wait->median)
        add(self, "rank_clocks",
            mf_tr(self->ctx, "The other ranks spend %s in %s waiting for it; it spends %s there.",
                  time_text(self, wait->median), mf_text(self->ctx, self->cause->exit_phase),
                  time_text(self, wait->own)));
    else if (self->cause->lag_ns > 0)
        add(self, "rank_clocks",
            mf_tr(self->ctx, "It finishes its experts %s after a typical rank.",
                  time_text(self, self->cause->lag_ns)));
}

static void describe_late_rank(const writer *self)
{
    const compared *wait = &self->figures[ENTRY_WAIT];
    mf_context *ctx = self->ctx;
    self->finding->title = mf_tr(ctx, "Rank %lld launches %s late, and the others wait for it",
                                 self->rank, time_text(self, self->cause->excess_ns));
    const compared *until = &self->figures[UNTIL_RELEASE];
    const char *phase = mf_text(ctx, self->cause->entry_phase);
    add(self, "rank_clocks",
        surplus(wait->upper, wait->own) >= surplus(until->upper, until->own) / 2
            ? mf_tr(ctx, "The other ranks spend %s in %s waiting for it; it spends %s there.",
                    time_text(self, wait->upper), phase, time_text(self, wait->own))
            : mf_tr(ctx, "The other ranks need %s to get past %s; it needs %s.",
                    time_text(self, until->upper), phase, time_text(self, until->own)));
    add(self, "rank_clocks",
        mf_tr(ctx, "Its own timeline looks short, as every rank's time starts at its own launch."));
    self->finding->advice =
        mf_tr(ctx, "The cause lies before this kernel: a late launch by the host, or more earlier "
                   "work on this rank, such as attention. Profile the whole step, then run "
                   "`moeflow ranks` on it and `moeflow host` for this rank.");
}

static void describe_slow_sender(const writer *self)
{
    mf_context *ctx = self->ctx;
    const compared *sends = &self->figures[self->cause->is_unsure ? ENTRY_END : SEND_WORK];
    self->finding->title =
        mf_tr(ctx, "Rank %lld sends its tokens %.1f times slower than the others", self->rank,
              self->cause->factor);
    add(self, self->cause->is_unsure ? "rank_clocks" : "rank_work",
        mf_tr(ctx, "Its dispatch sends take %s per core; those of a typical rank take %s.",
              time_text(self, sends->own), time_text(self, sends->usual)));
    add(self, "wait_causes",
        mf_tr(ctx, "Every rank needs its tokens, so all are delayed alike and the final wait need "
                   "not show it."));
    self->finding->advice =
        mf_tr(ctx, "Check whether this rank has a larger batch to send. If not, check its links: "
                   "their state, other traffic on them, and its place in the topology.");
}

static void describe_slow_core(const writer *self)
{
    mf_context *ctx = self->ctx;
    const slow_core *core = &self->cause->core;
    mf_finding_subject_text(self->finding, "core_group", mf_text(ctx, core->group));
    mf_finding_subject_int(self->finding, "core_id", core->id);
    self->finding->title =
        mf_tr(ctx, "Core %s %lld of rank %lld is %.1f times slower than its peers",
              mf_text(ctx, core->group), (long long)core->id, self->rank, self->cause->factor);
    add(self, "slow_cores",
        mf_tr(ctx,
              "It works for %s where its peers need %s for as many tiles; most of the excess "
              "is in %s.",
              time_text(self, core->work_ns), time_text(self, core->expected_ns),
              mf_text(ctx, core->phase)));
    add_lag(self);
    self->finding->advice =
        mf_tr(ctx, "Repeat the run and analyze the traces together. If the same core is slow "
                   "again, move the rank to another device and have this one checked.");
}

static void describe_slow_device(const writer *self)
{
    mf_context *ctx = self->ctx;
    const standing *place = &self->cause->standing;
    const compared *cubes = &self->figures[CUBE_WORK];
    self->finding->title =
        mf_tr(ctx, "The device of rank %lld is %.1f times slower than the others", self->rank,
              self->cause->factor);
    if (is_known(cubes))
        add(self, "rank_work",
            mf_tr(ctx, "Its typical cube core works for %s; that of a typical rank for %s.",
                  time_text(self, cubes->own), time_text(self, cubes->median)));
    if (place->steady_cube_factor > 0 && place->steady_vector_factor > 0)
        add(self, "rank_work",
            mf_tr(ctx,
                  "Work that routing does not change takes %.2f times the usual on its cube "
                  "cores and %.2f times on its vector cores.",
                  place->steady_cube_factor, place->steady_vector_factor));
    add_load(self);
    add_lag(self);
    self->finding->advice =
        mf_tr(ctx, "Check this device's clock, temperature and power limit (`npu-smi info`), and "
                   "whether another process shares it or its memory bandwidth.");
}

static void add_expert(const writer *self)
{
    mf_context *ctx = self->ctx;
    const expert *own = &self->cause->expert;
    const expert *typical = &self->cause->typical;
    if (own->tokens != MF_NULL_INT)
        add(self, "expert_load",
            mf_tr(ctx, "It received %lld tokens; a typical active expert, %lld.",
                  (long long)own->tokens, (long long)MF_MAX(typical->tokens, 0)));
    else if (own->tiles > typical->tiles)
        add(self, "expert_load",
            mf_tr(ctx, "It has %lld tiles; a typical active expert has %lld.",
                  (long long)own->tiles, (long long)MF_MAX(typical->tiles, 0)));
    add(self, "expert_load",
        mf_tr(ctx,
              "It takes %s per cube core and %s per vector core; a typical active expert "
              "takes %s and %s.",
              time_text(self, own->cube_ns), time_text(self, own->vector_ns),
              time_text(self, typical->cube_ns), time_text(self, typical->vector_ns)));
    if (typical->send_ns > 0 && own->send_ns / 2 > typical->send_ns)
        add(self, "expert_load",
            mf_tr(ctx, "Sending to its index takes %s in place of %s, which delays every rank.",
                  time_text(self, own->send_ns), time_text(self, typical->send_ns)));
}

static void describe_hot_expert(const writer *self)
{
    mf_context *ctx = self->ctx;
    const expert *own = &self->cause->expert;
    mf_finding_subject_int(self->finding, "expert", own->index);
    self->finding->title =
        mf_tr(ctx, "Expert %lld of rank %lld (global expert %lld) is hot", (long long)own->index,
              self->rank, (long long)MF_MAX(own->global_index, own->index));
    add_expert(self);
    if (self->cause->rank_count == 1)
        add(self, "launches",
            mf_tr(ctx, "Only this rank was traced, so whether others wait for it is unknown."));
    add_lag(self);
    self->finding->advice = mf_tr(
        ctx, "Give this expert a replica (EPLB), place it with cold experts, or rebalance the "
             "routing.");
}

static void describe_busy_rank(const writer *self)
{
    mf_context *ctx = self->ctx;
    const compared *cubes = &self->figures[EXPERT_CUBE_WORK];
    self->finding->title = mf_tr(
        ctx, "Rank %lld has more expert work than the others, though no expert is hot", self->rank);
    add(self, "expert_load",
        mf_tr(ctx, "Its experts take %s per cube core; those of a typical rank take %s.",
              time_text(self, cubes->own), time_text(self, cubes->median)));
    add_load(self);
    add_lag(self);
    self->finding->advice =
        mf_tr(ctx, "If the same rank is busiest in most launches, spread its experts over other "
                   "ranks. If it changes, this is the normal scatter of routing.");
}

static void describe_straggler(const writer *self)
{
    mf_context *ctx = self->ctx;
    self->finding->title =
        mf_tr(ctx, "Rank %lld finishes %s after the others; the cause is unknown", self->rank,
              time_text(self, self->cause->lag_ns));
    add_lag(self);
    add(self, "outliers",
        mf_tr(ctx, "The labels in this trace show no late launch, hot expert, slow core, slow "
                   "device or slow sending that explains it."));
    self->finding->advice =
        mf_tr(ctx, "Look for this rank's longest phase in critical_path_phases.csv and "
                   "outliers.csv, and add trace points inside it.");
}

static void describe_untraced_rank(const writer *self)
{
    mf_context *ctx = self->ctx;
    const char *phase = mf_text(ctx, self->cause->phase);
    mf_finding_subject_text(self->finding, "phase", phase);
    self->finding->title = mf_tr(ctx,
                                 "Every traced rank waits in %s, probably for a rank that "
                                 "is not in the trace",
                                 phase);
    add(self, "rank_clocks",
        mf_tr(ctx,
              "The shortest such wait of the %zu traced rank(s) is %s; the rank that the "
              "others wait for has almost none.",
              self->cause->rank_count, time_text(self, self->cause->impact_ns)));
    self->finding->advice = mf_tr(ctx, "Trace all ranks of the launch and analyze them together.");
}

void describe_cause(const verdict *self, const cause *shown, mf_finding *finding)
{
    static void (*const describers[CAUSE_KIND_COUNT])(const writer *) = {
        [LATE_RANK] = describe_late_rank,   [SLOW_SENDER] = describe_slow_sender,
        [SLOW_CORE] = describe_slow_core,   [SLOW_DEVICE] = describe_slow_device,
        [HOT_EXPERT] = describe_hot_expert, [BUSY_RANK] = describe_busy_rank,
        [STRAGGLER] = describe_straggler,   [UNTRACED_RANK] = describe_untraced_rank};
    mf_context *ctx = self->ctx;
    if (shown->rank != MF_NULL_INT)
        mf_finding_subject_int(finding, "rank", shown->rank);
    describers[shown->kind](&(writer){ctx, shown, shown->standing.figures, shown->rank, finding});
    const char *more = mf_node_text(self->rules.advice, CAUSE_NAMES[shown->kind], NULL);
    if (more)
        finding->advice = mf_tr(ctx, "%s %s", finding->advice, translated(ctx, more));
}
