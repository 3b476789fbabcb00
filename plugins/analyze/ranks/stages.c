/* The step times of the cluster, and the load of each pipeline stage. */
#include "job.h"

#include <inttypes.h>

const mf_table_decl cluster_steps_table = {
    .name = "cluster_step_trace_time",
    .help = "The step times of every rank, and their maximum over each pipeline stage.",
    .flags = MF_TABLE_RESULT,
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("Step", "", "The step."), MF_STR_COLUMN("Type", "rank or stage."),
                   MF_STR_COLUMN("Index", "The rank, or the ranks of the stage.")),
};

const mf_table_decl stages_table = {
    .name = "pipeline_stages",
    .help = "The ranks of each pipeline stage, and the median of their times in one step.",
    .flags = MF_TABLE_RESULT,
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("stage", "", "The stage; 0 when stages are unknown."),
                   MF_STR_COLUMN("ranks", "Its ranks."),
                   MF_US_COLUMN("computing_us", "Time in compute kernels."),
                   MF_US_COLUMN("own_us", "Time neither waiting nor transferring."),
                   MF_US_COLUMN("step_us", "The length of a step."),
                   MF_US_COLUMN("p2p_waited_us", "Waits in sends and receives, in all steps.")),
};

static void append_cluster_row(mf_context *ctx, mf_table *table, const mf_job_step *record,
                               const char *type, mf_str index, const mf_str *places)
{
    const size_t row =
        MF_APPEND(ctx, table, mf_cell_int(record->step), mf_cell_text(type), mf_cell_str(index));
    mf_column *column = table->columns + 3;
    for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
        column++->ints[row] = record->times_ns[time];
    while (column < table->columns + table->column_count)
        column++->strs[row] = *places++;
}

static mf_str number_text(mf_context *ctx, int64_t number)
{
    char text[MF_NUMBER_BYTES];
    if (number == MF_NULL_INT)
        return mf_intern(ctx, "NA");
    return mf_intern_bytes(ctx, text, (size_t)(mf_write_int(text, number) - text));
}

static void append_stage_rows(const job *self, mf_table *table, const stage *of)
{
    mf_context *ctx = self->ctx;
    mf_buffer index = mf_buffer_create(ctx);
    mf_groups steps = mf_groups_create(ctx, 1);
    mf_job_steps largest = {0};
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &self->ranks.items[of->ranks.items[i]];
        mf_putf(&index, "%s%" PRId64, i == 0 ? "(" : ", ", member->worker.rank);
        for (size_t j = 0; j < member->steps.count; j++) {
            const mf_job_step *record = &member->steps.items[j];
            const uint32_t step = mf_groups_add(&steps, MF_KEY(record->step));
            if (step >= largest.count)
                *MF_PUSH(ctx, &largest) = *record;
            for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
                largest.items[step].times_ns[time] =
                    MF_MAX(largest.items[step].times_ns[time], record->times_ns[time]);
        }
    }
    mf_put(&index, of->ranks.count == 1 ? ",)" : ")");
    const mf_str none = number_text(ctx, MF_NULL_INT);
    for (size_t i = 0; i < largest.count; i++)
        append_cluster_row(ctx, table, &largest.items[i], "stage",
                           mf_intern(ctx, mf_buffer_text(&index)), (mf_str[]){none, none, none});
}

void write_cluster_steps(job *self)
{
    static const mf_column_decl PLACES[] = {
        MF_STR_COLUMN("DP Index", "The rank's place among the data-parallel ranks."),
        MF_STR_COLUMN("PP Index", "Its pipeline stage."),
        MF_STR_COLUMN("TP Index", "Its place among the tensor-parallel ranks.")};
    mf_context *ctx = self->ctx;
    mf_table *table = mf_table_create(ctx, &cluster_steps_table);
    for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
        mf_table_add_column(ctx, table, &mf_step_trace_table.columns[2 + time]);
    bool has_places = false;
    for (size_t i = 0; i < self->ranks.count; i++)
        has_places |= self->ranks.items[i].worker.dp_index != MF_NULL_INT;
    for (size_t i = 0; has_places && i < MF_COUNT_OF(PLACES); i++)
        mf_table_add_column(ctx, table, &PLACES[i]);
    for (size_t i = 0; i < self->ranks.count; i++) {
        const mf_worker *next = &self->ranks.items[i].worker;
        const mf_job_steps *steps = &self->ranks.items[i].steps;
        const mf_str places[] = {
            number_text(ctx, next->dp_index),
            number_text(ctx, self->model.knows_stages ? next->stage : MF_NULL_INT),
            number_text(ctx, next->tp_index)};
        for (size_t j = 0; j < steps->count; j++)
            append_cluster_row(ctx, table, &steps->items[j], "rank", number_text(ctx, next->rank),
                               places);
    }
    for (size_t i = 0; i < self->stages.count; i++)
        append_stage_rows(self, table, &self->stages.items[i]);
    mf_table_sort(ctx, table, "Step");
}

typedef struct stage_load {
    const stage *stage;
    int64_t compute_ns, own_ns, length_ns, p2p_waited_ns;
    const verdict *sample;
} stage_load;

/* Slow ranks are left out: they have their own findings. */
static stage_load load_of(const job *self, const stage *of)
{
    mf_context *ctx = self->ctx;
    numbers values[4] = {0};
    stage_load load = {.stage = of};
    for (size_t i = 0; i < of->ranks.count; i++) {
        const rank *member = &self->ranks.items[of->ranks.items[i]];
        if (member->verdict.step_count == 0 || member->verdict.is_slow)
            continue;
        load.sample = &member->verdict;
        if (member->verdict.cause != CAUSE_UNKNOWN)
            *MF_PUSH(ctx, &values[0]) = member->verdict.value_ns[MEASURE_COMPUTE];
        *MF_PUSH(ctx, &values[1]) = member->verdict.value_ns[MEASURE_OWN];
        *MF_PUSH(ctx, &values[2]) = member->verdict.value_ns[MEASURE_LENGTH];
        *MF_PUSH(ctx, &values[3]) = member->waits[1].waited_ns;
    }
    int64_t *medians[] = {&load.compute_ns, &load.own_ns, &load.length_ns, &load.p2p_waited_ns};
    for (size_t i = 0; i < MF_COUNT_OF(medians); i++)
        *medians[i] = mf_median(ctx, values[i].items, values[i].count);
    return load;
}

static void report_imbalance(job *self, const stage_load *heavy, const stage_load *light,
                             int64_t heavy_ns, int64_t light_ns)
{
    mf_context *ctx = self->ctx;
    const int64_t gap_ns = heavy_ns - light_ns;
    const double share = mf_ratio(gap_ns, heavy->length_ns);
    if (share <= self->min_difference)
        return;
    mf_finding finding = mf_finding_create(ctx, "ranks.stage_imbalance",
                                           share > 2 * self->min_difference ? MF_MEDIUM : MF_LOW);
    mf_finding_subject_int(&finding, "stage", heavy->stage->number);
    finding.explains = EXPLAINS;
    finding.impact_ns = verdict_total_ns(heavy->sample, gap_ns);
    finding.confidence = heavy->compute_ns == MF_NULL_INT ? MF_MEDIUM : MF_HIGH;
    finding.title =
        mf_tr(ctx, "Pipeline stage %lld (ranks %s) works %s longer per step than stage %lld",
              (long long)heavy->stage->number, rank_list_text(self, &heavy->stage->ranks),
              mf_duration_text(ctx, gap_ns), (long long)light->stage->number);
    mf_finding_evidence(&finding, stages_table.name,
                        mf_tr(ctx, "It works %s against %s; the difference is %.1f %% of a step.",
                              mf_duration_text(ctx, heavy_ns), mf_duration_text(ctx, light_ns),
                              100 * share));
    if (light->p2p_waited_ns > heavy->p2p_waited_ns)
        mf_finding_evidence(&finding, waits_table.name,
                            mf_tr(ctx, "A rank of stage %lld waited %s in sends and receives.",
                                  (long long)light->stage->number,
                                  mf_duration_text(ctx, light->p2p_waited_ns)));
    finding.advice =
        mf_tr(ctx, "Move layers from this stage to the lighter ones. The first and the "
                   "last stage also carry the embedding and the loss.");
    mf_finding_add(ctx, &finding);
}

void write_stages(const job *self)
{
    mf_table *table = mf_table_create(self->ctx, &stages_table);
    for (size_t i = 0; i < self->stages.count; i++) {
        const stage_load load = load_of(self, &self->stages.items[i]);
        MF_APPEND(self->ctx, table, mf_cell_int(load.stage->number),
                  mf_cell_text(rank_list_text(self, &load.stage->ranks)),
                  mf_cell_int(load.compute_ns), mf_cell_int(load.own_ns),
                  mf_cell_int(load.length_ns), mf_cell_int(load.p2p_waited_ns));
    }
}

void report_heavy_stage(job *self)
{
    mf_context *ctx = self->ctx;
    stage_load *loads = MF_NEW(ctx, stage_load, self->stages.count);
    size_t count = 0;
    bool knows_compute = true;
    for (size_t i = 0; i < self->stages.count; i++) {
        const stage_load load = load_of(self, &self->stages.items[i]);
        if (load.sample) {
            loads[count++] = load;
            knows_compute &= load.compute_ns != MF_NULL_INT;
        }
    }
    size_t heavy = 0;
    size_t light = 0;
    int64_t *work_ns = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        work_ns[i] = knows_compute ? loads[i].compute_ns : loads[i].own_ns;
        heavy = work_ns[i] > work_ns[heavy] ? i : heavy;
        light = work_ns[i] < work_ns[light] ? i : light;
    }
    if (heavy != light)
        report_imbalance(self, &loads[heavy], &loads[light], work_ns[heavy], work_ns[light]);
}
