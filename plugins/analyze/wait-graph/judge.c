/* What all findings of the graph have in common. */
#include "judge.h"

#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/general/next_command.h>
#include <moeflow/sdk/timeline/device.h>

int64_t gain_of(const judge *self, const change *made)
{
    return mf_length_ns(replay_ns(self->graph, made, 1), self->graph->wall_ns);
}

static mf_level severity_of(const judge *self, int64_t gain_ns, int64_t whole_ns)
{
    const double share = mf_ratio(gain_ns, MF_MIN(whole_ns, self->graph->wall_ns));
    return share >= 2 * self->min_share ? MF_HIGH : share >= self->min_share ? MF_MEDIUM : MF_LOW;
}

bool is_worth_telling(const judge *self, int64_t gain_ns, int64_t whole_ns)
{
    return gain_ns > 0 && mf_ratio(gain_ns, whole_ns) >= self->min_share / 2;
}

static const char *what_if_command(mf_context *ctx, const char *flags)
{
    const mf_node *given = mf_option_node(ctx, "run_flags");
    for (size_t i = 0; given && i < given->count; i++) {
        const mf_node *flag = &given->items[i];
        /* A default keeps the place of its declaration. That of an extending file is repeated. */
        const bool is_default = flag->line > 0 && mf_equal(flag->file, given->file);
        if (flag->text && flag->text[0] && !is_default)
            flags = mf_format(ctx, "%s --%s %s", flags, flag->key, mf_shell_word(ctx, flag->text));
    }
    return mf_command_on_sources(ctx, "what-if", flags);
}

const char *list_remedy(const judge *self, const remedy *made, int64_t gain_ns)
{
    graph *job = self->graph;
    const char *command = made->flags ? what_if_command(self->ctx, made->flags) : NULL;
    MF_APPEND(self->ctx, mf_table_create(self->ctx, &mf_cause_gains_table),
              mf_cell_text(made->cause), mf_cell_str(made->detail),
              mf_cell_int(made->worker == NONE ? MF_NULL_INT : rank_of(job, made->worker)),
              mf_cell_text(made->meaning),
              mf_cell_int(job->step_count ? job->step_count : MF_NULL_INT),
              mf_cell_int(job->wall_ns), mf_cell_int(replay_ns(job, made->change, 0.5)),
              mf_cell_int(mf_length_ns(gain_ns, job->wall_ns)), mf_cell_text(command));
    return command;
}

mf_finding start_finding(const judge *self, const char *rule, const remedy *made, int64_t gain_ns,
                         int64_t whole_ns)
{
    mf_context *ctx = self->ctx;
    const int64_t wall_ns = self->graph->wall_ns;

    mf_finding finding = mf_finding_create(ctx, rule, severity_of(self, gain_ns, whole_ns));
    finding.impact_ns = gain_ns;
    finding.next_command = list_remedy(self, made, gain_ns);
    mf_finding_evidence(
        &finding, mf_cause_gains_table.name,
        mf_tr(ctx, "Replayed without %s, the capture takes %s in place of %s, or %.0f %% less.",
              made->meaning, mf_duration_text(ctx, mf_length_ns(gain_ns, wall_ns)),
              mf_duration_text(ctx, wall_ns), 100 * mf_ratio(gain_ns, wall_ns)));
    return finding;
}

void weigh_hidden_part(const judge *self, mf_finding *finding, int64_t alone_ns, int64_t whole_ns)
{
    finding->severity = MF_MAX(finding->severity, severity_of(self, alone_ns, whole_ns));
    if (alone_ns > mf_scaled_ns(finding->impact_ns, 1.25))
        mf_finding_evidence(finding, NULL,
                            mf_tr(self->ctx,
                                  "Another cause hides part of it. Once that is gone, it costs %s.",
                                  mf_duration_text(self->ctx, alone_ns)));
}

int64_t unexplained_ns(const graph *job)
{
    const mf_str unknown = mf_intern(job->ctx, CAUSE_UNKNOWN),
                 unrecorded = mf_intern(job->ctx, CAUSE_UNRECORDED);
    int64_t sum_ns = 0;
    for (const entry *at = job->entries.items; at < job->entries.items + job->entries.count; at++)
        sum_ns =
            mf_add_ns(sum_ns, at->cause == unknown || at->cause == unrecorded ? at->path_ns : 0);
    return sum_ns;
}

void add_finding(judge *self, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const int64_t unknown_ns = unexplained_ns(job);
    const double share = mf_ratio(unknown_ns, job->wall_ns);
    if (share >= self->min_share / 2)
        mf_finding_evidence(finding, mf_time_ledger_table.name,
                            mf_tr(ctx, "No record explains %s of the critical path (%.0f %%).",
                                  mf_duration_text(ctx, unknown_ns), 100 * share));
    if (job->waits.cut_count > 0)
        mf_finding_evidence(
            finding, mf_time_ledger_table.name,
            mf_tr(ctx, "%zu wait(s) contradict the order of the records, and are left out.",
                  job->waits.cut_count));
    const int doubt_count = (share > MAX_UNKNOWN_SHARE) + (job->waits.cut_count > 0) +
                            (job->job.has_missing_ranks && job->job.workers.count > 1);
    finding->confidence = (mf_level)MF_MAX((int)finding->confidence - doubt_count, MF_LOW);
    mf_finding_add(ctx, finding);
}

bool is_on_host(const judge *self, uint32_t worker)
{
    const mf_job *job = &self->graph->job;
    return mf_equal(
        mf_text(self->ctx, job->captures.items[job->workers.items[worker].capture].source_device),
        MF_HOST_DEVICE);
}

void subject_worker(const judge *self, mf_finding *finding, uint32_t worker)
{
    const mf_worker *of = &self->graph->job.workers.items[worker];
    mf_finding_subject_int(finding, "rank", of->rank);
    if (of->host != MF_NULL_STR)
        mf_finding_subject_text(finding, "host", mf_text(self->ctx, of->host));
    if (of->device != MF_NULL_INT)
        mf_finding_subject_int(finding, "device", of->device);
}

static mf_ranks sorted_ranks(const judge *self, const index_list *workers)
{
    mf_ranks ranks = {0};
    for (size_t i = 0; i < workers->count; i++)
        *MF_PUSH(self->ctx, &ranks) = rank_of(self->graph, workers->items[i]);
    mf_sort_ints(self->ctx, ranks.items, ranks.count);
    return ranks;
}

void subject_workers(const judge *self, mf_finding *finding, const index_list *workers)
{
    const mf_ranks ranks = sorted_ranks(self, workers);
    mf_finding_subject_ints(finding, "ranks", ranks.items, ranks.count);
}

const char *ranks_text(const judge *self, const index_list *workers)
{
    enum { MAX_LISTED = 12 };
    mf_ranks ranks = sorted_ranks(self, workers);
    const char *text = mf_ranks_text(self->ctx, &ranks);
    return ranks.count <= MAX_LISTED ? text
                                     : mf_tr(self->ctx, "%s (%zu of %zu)", text, ranks.count,
                                             self->graph->job.workers.count);
}

/* A capture on the same clock, of the same work or of other work as asked if there is one. */
static uint32_t find_peer(const graph *job, uint32_t capture, bool is_alike)
{
    const mf_job_capture *all = job->job.captures.items;
    const size_t count = job->job.captures.count;
    uint32_t other_work = NONE;
    for (size_t i = 1; i < count && job->is_joined[capture]; i++) {
        const uint32_t next = (uint32_t)((capture + count / 2 + i - 1) % count);
        if (next == capture || !job->is_joined[next] || all[next].cycle != all[capture].cycle ||
            all[next].clock != all[capture].clock)
            continue;
        if ((job->job.workers.items[all[next].worker].peer_set ==
             job->job.workers.items[all[capture].worker].peer_set) == is_alike)
            return next;
        other_work = next;
    }
    return other_work;
}

static void add_place(const judge *self, const char *id, const char *part,
                      const mf_job_capture *capture, mf_interval time)
{
    MF_APPEND(self->ctx, mf_table_create(self->ctx, &mf_finding_places_table), mf_cell_text(id),
              mf_cell_text(part), mf_cell_count(capture->source), mf_cell_int(capture->source_rank),
              mf_cell_int(time.start_ns), mf_cell_int(time.end_ns));
}

void show_place(judge *self, mf_finding *finding, uint32_t capture, mf_interval time,
                const char *text)
{
    if (finding->severity < MF_MEDIUM)
        return;
    const mf_job_capture *own = &self->graph->job.captures.items[capture];
    const char *id = mf_format(self->ctx, "place_%zu", ++self->place_count);
    const uint32_t peer =
        find_peer(self->graph, capture, !mf_equal(finding->rule, RULE_LONG_STAGE));
    add_place(self, id, "culprit", own, time);
    if (peer != NONE) {
        const mf_job_capture *other = &self->graph->job.captures.items[peer];
        const int64_t shift_ns = mf_length_ns(own->clock_offset_ns, other->clock_offset_ns);
        add_place(
            self, id, "peer", other,
            (mf_interval){mf_add_ns(time.start_ns, shift_ns), mf_add_ns(time.end_ns, shift_ns)});
    }
    mf_finding_evidence(finding, id, text);
}
