/* A pipeline runs at the pace of its longest stage. */
#include "judge.h"

enum { MAX_NAMED_OPERATORS = 3 };

/* The passes fill the pipeline, and the optimizer runs once it has drained. A stage may be long in
 * the one and not in the other. */
enum { PART_PASSES, PART_OPTIMIZER, PART_COUNT };

typedef struct stage {
    int64_t number;
    index_list workers;
    /* In a step; the lower median, which a slow rank does not move. */
    int64_t compute_ns, parts_ns[PART_COUNT];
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

static size_t part_of(const judge *self, const entry *of)
{
    return mf_equal(mf_text(self->ctx, of->stage), "optimizer") ? PART_OPTIMIZER : PART_PASSES;
}

static stage_list list_stages(const judge *self)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const size_t count = job->job.workers.count;
    int64_t(*totals_ns)[PART_COUNT] = mf_alloc(ctx, count, sizeof *totals_ns);
    int64_t *step_counts = MF_NEW(ctx, int64_t, count);
    for (const entry *at = job->entries.items; at < job->entries.items + job->entries.count; at++) {
        if (is_stage_work(self, (size_t)(at - job->entries.items)))
            totals_ns[at->worker][part_of(self, at)] =
                mf_add_ns(totals_ns[at->worker][part_of(self, at)], at->total_ns);
    }
    for (const step *at = job->steps.items; at < job->steps.items + job->steps.count; at++) {
        const mf_job_capture *capture = &job->job.captures.items[at->capture];
        step_counts[capture->worker] += !(capture->flags & MF_CAPTURE_INFERRED_STEPS);
    }
    mf_groups numbers = mf_groups_create(ctx, 1);
    stage_list stages = {0};
    for (uint32_t worker = 0; worker < count; worker++) {
        const uint32_t place = totals_ns[worker][PART_PASSES] > 0
                                   ? mf_groups_add(&numbers, &job->job.workers.items[worker].stage)
                                   : NONE;
        if (place == stages.count)
            MF_PUSH(ctx, &stages)->number = job->job.workers.items[worker].stage;
        if (place < stages.count)
            *MF_PUSH(ctx, &stages.items[place].workers) = worker;
    }
    for (stage *at = stages.items; at < stages.items + stages.count; at++) {
        int64_t *times_ns = MF_NEW(ctx, int64_t, at->workers.count);
        for (size_t part = 0; part < PART_COUNT; part++) {
            for (size_t i = 0; i < at->workers.count; i++) {
                const uint32_t worker = at->workers.items[i];
                times_ns[i] =
                    totals_ns[worker][part] /
                    (step_counts[worker] ? step_counts[worker] : MF_MAX(job->step_count, 1));
            }
            mf_sort_ints(ctx, times_ns, at->workers.count);
            at->parts_ns[part] = times_ns[(at->workers.count - 1) / 2];
            at->compute_ns = mf_add_ns(at->compute_ns, at->parts_ns[part]);
        }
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
    int64_t means_ns[PART_COUNT] = {0};
    for (const stage *at = stages.items; at < stages.items + stages.count; at++) {
        longest = at->compute_ns > longest->compute_ns ? at : longest;
        for (size_t part = 0; part < PART_COUNT; part++)
            means_ns[part] += at->parts_ns[part] / (int64_t)stages.count;
    }
    const stage **stage_of = MF_NEW(self->ctx, const stage *, job->job.workers.count);
    for (const stage *at = stages.items; at < stages.items + stages.count; at++) {
        for (size_t i = 0; i < at->workers.count; i++)
            stage_of[at->workers.items[i]] = at;
    }
    change made = change_create(job);
    for (size_t label = 0; label < job->entries.count; label++) {
        const entry *of = &job->entries.items[label];
        const size_t part = part_of(self, of);
        const stage *own = is_stage_work(self, label) ? stage_of[of->worker] : NULL;
        if (own && own->parts_ns[part] > 0)
            made.factors[label] = mf_ratio(means_ns[part], own->parts_ns[part]);
    }
    const int64_t gain_ns = gain_of(self, &made);
    if (is_worth_telling(self, gain_ns, job->wall_ns))
        report(self, longest, mf_add_ns(means_ns[PART_PASSES], means_ns[PART_OPTIMIZER]), &made,
               gain_ns);
    change_release(job, &made);
}
