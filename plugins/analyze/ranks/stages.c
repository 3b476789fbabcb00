/* Pipeline stages do different work by design, so only the ranks of one stage are peers. */
#include "meetings.h"

#include <inttypes.h>
#include <string.h>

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

typedef struct rank_set {
    indexes ranks;
    bool is_p2p, is_all_to_all;
} rank_set;

typedef MF_VECTOR(rank_set) rank_sets;

static uint32_t root_of(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

static void unite(uint32_t *parents, const indexes *items)
{
    for (size_t i = 1; i < items->count; i++)
        parents[root_of(parents, items->items[i])] = root_of(parents, items->items[0]);
}

/* The groups whose members are certain: those named by operators, found by timing, or declared. */
static rank_sets known_groups(const job *self)
{
    mf_context *ctx = self->ctx;
    mf_groups keys = mf_groups_create(ctx, 2);
    rank_sets sets = {0};
    for (size_t i = 0; i < self->series.count; i++) {
        const series *next = &self->series.items[i];
        const bool is_grouped = next->flags & SERIES_GROUPED;
        if (!is_grouped && (next->cohort == NO_INDEX || next->flags & SERIES_P2P))
            continue;
        const uint32_t set =
            mf_groups_add(&keys, MF_KEY(next->channel_number, is_grouped ? 0 : next->cohort));
        if (set >= sets.count)
            *MF_PUSH(ctx, &sets) = (rank_set){.is_p2p = next->flags & SERIES_P2P,
                                              .is_all_to_all = next->flags & SERIES_ALL_TO_ALL};
        *MF_PUSH(ctx, &sets.items[set].ranks) = next->rank;
    }
    const mf_table *groups = mf_table_find(ctx, groups_table.name);
    for (size_t row = 0; groups && row < groups->row_count; row++) {
        const char *role = mf_text(ctx, mf_strs(ctx, groups, "role")[row]);
        const numbers members = numbers_in(ctx, mf_text(ctx, mf_strs(ctx, groups, "ranks")[row]));
        rank_set *set = MF_PUSH(ctx, &sets);
        set->is_p2p = mf_list_contains("pp,p2p", role);
        for (size_t i = 0; i < members.count; i++) {
            if (job_find_rank(self, members.items[i]) != NO_INDEX)
                *MF_PUSH(ctx, &set->ranks) = job_find_rank(self, members.items[i]);
        }
        mf_free(ctx, members.items);
    }
    return sets;
}

/* Point-to-point groups make pipelines. The groups that hold no two ranks of one pipeline make the
 * stages. Ranks that exchange tokens do the same work, whatever else they send to each other. */
static bool infer_stages(const job *self, int64_t *stage_of)
{
    mf_context *ctx = self->ctx;
    const rank_sets sets = known_groups(self);
    uint32_t *pipelines = mf_row_numbers(ctx, self->ranks.count);
    bool has_pipeline = false;
    for (size_t i = 0; i < sets.count; i++) {
        if (sets.items[i].is_p2p && !sets.items[i].is_all_to_all) {
            unite(pipelines, &sets.items[i].ranks);
            has_pipeline |= sets.items[i].ranks.count > 1;
        }
    }
    if (!has_pipeline)
        return false;
    uint32_t *stages = mf_row_numbers(ctx, self->ranks.count);
    size_t *seen_in = MF_NEW(ctx, size_t, self->ranks.count);
    for (size_t i = 0; i < sets.count; i++) {
        const rank_set *set = &sets.items[i];
        bool crosses_stages = false;
        for (size_t j = 0; j < set->ranks.count; j++) {
            size_t *seen = &seen_in[root_of(pipelines, set->ranks.items[j])];
            crosses_stages |= *seen == i + 1;
            *seen = i + 1;
        }
        if (!crosses_stages || set->is_all_to_all)
            unite(stages, &set->ranks);
    }
    mf_groups roots = mf_groups_create(ctx, 1);
    for (uint32_t i = 0; i < self->ranks.count; i++)
        stage_of[i] = mf_groups_add(&roots, MF_KEY(root_of(stages, i)));
    return true;
}

/* Where no group shows a pipeline, ranks that run different numbers of MoE layers do. */
static bool infer_stages_from_layers(const job *self, int64_t *stage_of)
{
    mf_context *ctx = self->ctx;
    int64_t *counts = MF_NEW(ctx, int64_t, self->cohorts.count);
    for (size_t i = 0; i < self->cohorts.count; i++) {
        const series *base = &self->series.items[self->cohorts.items[i].reference];
        if (base->flags & SERIES_ALL_TO_ALL && self->cohorts.items[i].members.count > 1)
            counts[i] = series_exchanges_per_step(self, base);
    }
    mf_groups kinds = mf_groups_create(ctx, 1);
    int64_t *kind_of = MF_NEW(ctx, int64_t, self->ranks.count);
    for (size_t i = 0; i < self->ranks.count; i++) {
        const uint32_t main = self->ranks.items[i].main_series;
        const uint32_t number = main == NO_INDEX ? NO_INDEX : self->series.items[main].cohort;
        if (number == NO_INDEX || counts[number] == 0)
            return false;
        kind_of[i] = mf_groups_add(&kinds, &counts[number]);
    }
    if (kinds.count > 1)
        memcpy(stage_of, kind_of, self->ranks.count * sizeof *stage_of);
    return kinds.count > 1;
}

void learn_listed_stages(job *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *groups = mf_table_find(ctx, groups_table.name);
    numbers firsts = {0};
    uint32_t *list_of = MF_NEW(ctx, uint32_t, self->ranks.count); /* from 1 */
    for (size_t row = 0; groups && row < groups->row_count; row++) {
        if (!mf_equal(mf_text(ctx, mf_strs(ctx, groups, "role")[row]), ROLE_STAGE))
            continue;
        const numbers members = numbers_in(ctx, mf_text(ctx, mf_strs(ctx, groups, "ranks")[row]));
        for (size_t i = 0; i < members.count; i++) {
            if (i == 0)
                *MF_PUSH(ctx, &firsts) = members.items[0];
            if (job_find_rank(self, members.items[i]) != NO_INDEX)
                list_of[job_find_rank(self, members.items[i])] = (uint32_t)firsts.count;
        }
    }
    uint32_t *order = mf_row_numbers(ctx, firsts.count);
    mf_sort_rows_by_key(ctx, order, firsts.count, firsts.items);
    int64_t *number_of = MF_NEW(ctx, int64_t, firsts.count);
    for (size_t i = 0; i < firsts.count; i++)
        number_of[order[i]] = (int64_t)i;
    for (size_t i = 0; i < self->ranks.count; i++) {
        if (list_of[i] > 0 && self->ranks.items[i].unit.stage == MF_NULL_INT)
            self->ranks.items[i].unit.stage = number_of[list_of[i] - 1];
    }
}

void find_stages(job *self)
{
    mf_context *ctx = self->ctx;
    int64_t *stage_of = MF_NEW(ctx, int64_t, self->ranks.count);
    bool are_declared = true;
    for (size_t i = 0; i < self->ranks.count; i++)
        are_declared &= self->ranks.items[i].unit.stage != MF_NULL_INT;
    for (size_t i = 0; are_declared && i < self->ranks.count; i++)
        stage_of[i] = self->ranks.items[i].unit.stage;
    self->knows_stages =
        are_declared || infer_stages(self, stage_of) || infer_stages_from_layers(self, stage_of);
    uint32_t *order = mf_row_numbers(ctx, self->ranks.count);
    mf_sort_rows_by_key(ctx, order, self->ranks.count, stage_of);
    for (size_t i = 0; i < self->ranks.count; i++) {
        if (i == 0 || stage_of[order[i]] != stage_of[order[i - 1]])
            MF_PUSH(ctx, &self->stages)->number = stage_of[order[i]];
        self->ranks.items[order[i]].stage = (uint32_t)self->stages.count - 1;
        *MF_PUSH(ctx, &self->stages.items[self->stages.count - 1].ranks) = order[i];
    }
}

static void append_cluster_row(mf_context *ctx, mf_table *table, const step_record *record,
                               const char *type, mf_str index, const mf_str *places)
{
    const size_t row =
        MF_APPEND(ctx, table, mf_cell_int(record->step), mf_cell_text(type), mf_cell_str(index));
    mf_column *column = table->columns + 3;
    for (size_t time = 0; time < FILE_TIME_COUNT; time++)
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
    step_records largest = {0};
    for (size_t i = 0; i < of->ranks.count; i++) {
        const unit *member = &self->ranks.items[of->ranks.items[i]].unit;
        mf_putf(&index, "%s%" PRId64, i == 0 ? "(" : ", ", member->rank);
        for (size_t j = 0; j < member->steps.count; j++) {
            const step_record *record = &member->steps.items[j];
            const uint32_t step = mf_groups_add(&steps, MF_KEY(record->step));
            if (step >= largest.count)
                *MF_PUSH(ctx, &largest) = *record;
            for (size_t time = 0; time < FILE_TIME_COUNT; time++)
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
    for (size_t time = 0; time < FILE_TIME_COUNT; time++)
        mf_table_add_column(ctx, table, &TIME_COLUMNS[time]);
    bool has_places = false;
    for (size_t i = 0; i < self->ranks.count; i++)
        has_places |= self->ranks.items[i].unit.dp_index != MF_NULL_INT;
    for (size_t i = 0; has_places && i < MF_COUNT_OF(PLACES); i++)
        mf_table_add_column(ctx, table, &PLACES[i]);
    for (size_t i = 0; i < self->ranks.count; i++) {
        const unit *next = &self->ranks.items[i].unit;
        const mf_str places[] = {number_text(ctx, next->dp_index), number_text(ctx, next->stage),
                                 number_text(ctx, next->tp_index)};
        for (size_t j = 0; j < next->steps.count; j++)
            append_cluster_row(ctx, table, &next->steps.items[j], "rank",
                               number_text(ctx, next->rank), places);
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

void judge_stages(job *self)
{
    mf_context *ctx = self->ctx;
    mf_table *table = mf_table_create(ctx, &stages_table);
    stage_load *loads = MF_NEW(ctx, stage_load, self->stages.count);
    size_t count = 0;
    bool knows_compute = true;
    for (size_t i = 0; i < self->stages.count; i++) {
        const stage_load load = load_of(self, &self->stages.items[i]);
        MF_APPEND(ctx, table, mf_cell_int(load.stage->number),
                  mf_cell_text(rank_list_text(self, &load.stage->ranks)),
                  mf_cell_int(load.compute_ns), mf_cell_int(load.own_ns),
                  mf_cell_int(load.length_ns), mf_cell_int(load.p2p_waited_ns));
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
