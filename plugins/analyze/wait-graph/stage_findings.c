/* A pipeline runs at the pace of its longest stage. */
#include "judge.h"

enum { MAX_NAMED_OPERATORS = 3 };

typedef struct stage {
    int64_t number;
    index_list workers;
    int64_t compute_ns; /* in a step; the lower median, which a slow rank does not move */
} stage;

typedef MF_VECTOR(stage) stage_list;

/* Without an accelerator, the code between a layer's operators moves with the layer. */
static bool is_stage_work(const judge *self, size_t label)
{
    const entry *of = &self->graph->entries.items[label];
    return of->worker != NONE &&
           (of->work < WORK_HOST || (of->work == WORK_HOST && is_on_host(self, of->worker) &&
                                     self->reported.factors[label] == 1));
}

static stage_list list_stages(const judge *self)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const size_t count = job->job.workers.count;
    int64_t *totals_ns = MF_NEW(ctx, int64_t, count), *step_counts = MF_NEW(ctx, int64_t, count);
    for (const entry *at = job->entries.items; at < job->entries.items + job->entries.count; at++) {
        if (is_stage_work(self, (size_t)(at - job->entries.items)))
            totals_ns[at->worker] = mf_add_ns(totals_ns[at->worker], at->total_ns);
    }
    for (const step *at = job->steps.items; at < job->steps.items + job->steps.count; at++) {
        const mf_job_capture *capture = &job->job.captures.items[at->capture];
        step_counts[capture->worker] += !(capture->flags & MF_CAPTURE_INFERRED_STEPS);
    }
    mf_groups numbers = mf_groups_create(ctx, 1);
    stage_list stages = {0};
    for (uint32_t worker = 0; worker < count; worker++) {
        const uint32_t place = totals_ns[worker] > 0
                                   ? mf_groups_add(&numbers, &job->job.workers.items[worker].stage)
                                   : NONE;
        if (place == stages.count)
            MF_PUSH(ctx, &stages)->number = job->job.workers.items[worker].stage;
        if (place < stages.count)
            *MF_PUSH(ctx, &stages.items[place].workers) = worker;
    }
    for (stage *at = stages.items; at < stages.items + stages.count; at++) {
        int64_t *times_ns = MF_NEW(ctx, int64_t, at->workers.count);
        for (size_t i = 0; i < at->workers.count; i++) {
            const uint32_t worker = at->workers.items[i];
            times_ns[i] = totals_ns[worker] /
                          (step_counts[worker] ? step_counts[worker] : MF_MAX(job->step_count, 1));
        }
        mf_sort_ints(ctx, times_ns, at->workers.count);
        at->compute_ns = times_ns[(at->workers.count - 1) / 2];
    }
    return stages;
}

/* The longest operators of the stage that no other stage runs, or NULL. */
static const char *own_operators(const judge *self, const stage *longest)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const mf_table *table = mf_table_find(ctx, work_table.name);
    if (!table)
        return NULL;
    const mf_str *ops = mf_strs(ctx, table, "op");
    bool *is_elsewhere = MF_NEW(ctx, bool, mf_string_count(ctx));
    index_list rows = {0};
    for (uint32_t row = 0; row < table->row_count; row++) {
        const uint32_t capture = capture_of_row(job, table, row);
        const uint32_t worker = capture == NONE ? NONE : job->job.captures.items[capture].worker;
        is_elsewhere[ops[row]] |=
            worker != NONE && job->job.workers.items[worker].stage != longest->number;
        if (worker == longest->workers.items[0])
            *MF_PUSH(ctx, &rows) = row;
    }
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0, count = 0; i < rows.count && count < MAX_NAMED_OPERATORS; i++) {
        const mf_str op = ops[rows.items[i]];
        if (is_elsewhere[op] ||
            !is_worth_telling(self, mf_ints(ctx, table, "time_ns")[rows.items[i]], job->wall_ns))
            continue;
        mf_put_list_item(&list, mf_text(ctx, op));
        is_elsewhere[op] = true;
        count++;
    }
    return list.size_bytes ? mf_buffer_text(&list) : NULL;
}

static void report(judge *self, const stage *longest, int64_t mean_ns, const change *made,
                   int64_t gain_ns)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    mf_finding finding = start_finding(
        self, RULE_LONG_STAGE,
        &(remedy){made, "long_stage", mf_tr(ctx, "the imbalance of the pipeline's stages"),
                  .worker = NONE},
        gain_ns, job->wall_ns);
    const char *operators = own_operators(self, longest);
    mf_finding_subject_int(&finding, "stage", longest->number);
    subject_workers(self, &finding, &longest->workers);
    mf_finding_subject_text(&finding, "reason", "long_stage");
    finding.title = mf_tr(ctx,
                          "Pipeline stage %lld (ranks %s) computes %.2f times as long as the mean "
                          "stage, and the others wait %s",
                          (long long)longest->number, ranks_text(self, &longest->workers),
                          mf_ratio(longest->compute_ns, mean_ns), mf_duration_text(ctx, gain_ns));
    if (operators)
        finding.title = mf_tr(ctx, "%s; only it runs %s", finding.title, operators);
    mf_finding_evidence(&finding, "pipeline_stages",
                        mf_tr(ctx, "It computes %s in a step, and the mean stage %s.",
                              mf_duration_text(ctx, longest->compute_ns),
                              mf_duration_text(ctx, mean_ns)));
    finding.advice = mf_tr(ctx, "Move layers from this stage to the lighter ones. The first and "
                                "the last stage also carry the embedding and the loss.");
    finding.explains = EXPLAINS_RANK;
    const uint32_t capture = job->job.workers.items[longest->workers.items[0]].capture;
    for (const step *at = job->steps.items; at < job->steps.items + job->steps.count; at++) {
        if (at->capture == capture) {
            show_place(self, &finding, capture, (mf_interval){at->start_ns, at->end_ns},
                       mf_tr(ctx, "One step of that stage, above another stage."));
            break;
        }
    }
    add_finding(self, &finding);
}

void judge_stages(judge *self)
{
    graph *job = self->graph;
    const stage_list stages = job->job.knows_stages ? list_stages(self) : (stage_list){0};
    if (stages.count < 2)
        return;
    const stage *longest = stages.items;
    int64_t mean_ns = 0;
    for (const stage *at = stages.items; at < stages.items + stages.count; at++) {
        longest = at->compute_ns > longest->compute_ns ? at : longest;
        mean_ns += at->compute_ns / (int64_t)stages.count;
    }
    double *factors = MF_NEW(self->ctx, double, job->job.workers.count);
    for (const stage *at = stages.items; at < stages.items + stages.count; at++) {
        for (size_t i = 0; i < at->workers.count; i++)
            factors[at->workers.items[i]] = mf_ratio(mean_ns, at->compute_ns);
    }
    change made = change_create(job);
    for (size_t label = 0; label < job->entries.count; label++) {
        const entry *of = &job->entries.items[label];
        made.factors[label] = is_stage_work(self, label) ? factors[of->worker] : 1;
    }
    const int64_t gain_ns = gain_of(self, &made);
    if (is_worth_telling(self, gain_ns, job->wall_ns))
        report(self, longest, mean_ns, &made, gain_ns);
    change_release(job, &made);
}
