/* The tables of workers, steps and clocks, and those from which `mf_job_read` makes the model. */
#include "job.h"

const mf_table_decl steps_table = {
    .name = "job_steps",
    .help = "Each step across the ranks that recorded it.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("step", "", "The step; empty when there are none."),
                          MF_STR_COLUMN("ranks", "The ranks that have it."),
                          MF_US_COLUMN("median_us", "Its length, until the next step starts."),
                          MF_US_COLUMN("shortest_us", "The least on any rank."),
                          MF_US_COLUMN("longest_us", "The most.")),
};

const mf_table_decl captures_table = {
    .name = "captures",
    .help = "What each source recorded of each rank, and whether that counts.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_INT_COLUMN("source", "", "The source, as numbered in sources."),
                          MF_INT_COLUMN("rank", "", "The rank."),
                          MF_STR_COLUMN("rank_origin", "profile, path or numbered."),
                          MF_STR_COLUMN("host", "The machine."),
                          MF_INT_COLUMN("device", "", "The device's id on that machine."),
                          MF_INT_COLUMN("cycle", "", "The profiling cycle, from 0."),
                          MF_STR_COLUMN("use", "used, duplicate, or summary for a cluster's row.")),
};

void label_row(const job *self, mf_table *table)
{
    static const mf_column_decl LABEL = MF_STR_COLUMN("label", "The label of the row's input.");
    if (self->model.label == MF_NULL_STR)
        return;
    if (!mf_column_find(table, LABEL.name))
        mf_table_add_column(self->ctx, table, &LABEL);
    table->columns[table->column_count - 1].strs[table->row_count - 1] = self->model.label;
}

typedef struct worker_counts {
    size_t call_count, matched_count;
    uint32_t cycle_count;
} worker_counts;

static int compare_cycles(const void *user, uint32_t a, uint32_t b)
{
    const mf_job_capture *x = &((const mf_job_capture *)user)[a],
                         *y = &((const mf_job_capture *)user)[b];
    if (x->worker != y->worker)
        return MF_COMPARE(x->worker, y->worker);
    return x->cycle != y->cycle
               ? MF_COMPARE(x->cycle, y->cycle)
               : MF_COMPARE(y->flags & MF_CAPTURE_GIVES_CALLS, x->flags & MF_CAPTURE_GIVES_CALLS);
}

/* One capture for each worker and cycle, in that order. */
static indexes leading_captures(const job *self)
{
    const mf_job_capture *all = self->model.captures.items;
    indexes leading = {mf_row_numbers(self->ctx, self->model.captures.count)};
    mf_sort_rows(self->ctx, leading.items, self->model.captures.count, compare_cycles, all);
    const mf_job_capture *last = NULL;
    for (size_t i = 0; i < self->model.captures.count; i++) {
        const mf_job_capture *at = &all[leading.items[i]];
        if (at->worker != MF_NO_GROUP &&
            (!last || last->worker != at->worker || last->cycle != at->cycle))
            leading.items[leading.count++] = leading.items[i];
        last = at;
    }
    return leading;
}

static mf_cell origin_cell(const mf_capture_record *record)
{
    return record->flags & MF_CAPTURE_NAMES_RANK ? mf_cell_str(record->rank_origin)
                                                 : mf_cell_text("numbered");
}

static void publish_workers(const job *self, const indexes *leading, const mf_job_steps *steps)
{
    mf_context *ctx = self->ctx;
    const mf_job *model = &self->model;
    worker_counts *counts = MF_NEW(ctx, worker_counts, model->workers.count);
    for (size_t i = 0; i < leading->count; i++)
        counts[model->captures.items[leading->items[i]].worker].cycle_count++;
    for (const series *at = self->series.items; at < self->series.items + self->series.count;
         at++) {
        if (at->flags & MF_EXCHANGE_INFERRED && at->cohort == MF_NO_GROUP)
            continue;
        counts[at->worker].call_count += at->count;
        for (size_t i = 0; i < at->count; i++)
            counts[at->worker].matched_count +=
                model->exchange_of_call[at->first_call + i] != MF_NO_GROUP;
    }
    mf_table *table = mf_table_create(ctx, &mf_workers_table);
    for (size_t i = 0; i < model->workers.count; i++) {
        const mf_worker *at = &model->workers.items[i];
        const mf_capture_record *record = &self->records[at->capture];
        const bool has_steps = steps[i].count > 0 && steps[i].items[steps[i].count - 1].step >= 0;
        MF_APPEND(
            ctx, table, mf_cell_int(at->rank), origin_cell(record), mf_cell_str(at->host),
            mf_cell_int(at->device), mf_cell_int(model->knows_stages ? at->stage : MF_NULL_INT),
            mf_cell_int(at->dp_index), mf_cell_int(at->tp_index), mf_cell_int(model->world_size),
            mf_cell_count(counts[i].cycle_count), mf_cell_count(has_steps ? steps[i].count : 0),
            mf_cell_count(counts[i].call_count), mf_cell_count(counts[i].matched_count),
            mf_cell_text(ctx->sources[model->captures.items[at->capture].source]->path),
            mf_cell_str(record->hardware), mf_cell_str(record->device_name),
            mf_cell_int(record->stated_world_size), mf_cell_count(at->peer_set),
            mf_cell_count(at->capture));
        label_row(self, table);
    }
}

typedef struct step_sums {
    mf_ranks ranks;
    MF_VECTOR(int64_t) lengths_ns;
} step_sums;

static void publish_steps(const job *self, const mf_job_steps *steps)
{
    mf_context *ctx = self->ctx;
    mf_groups numbers = mf_groups_create(ctx, 1);
    MF_VECTOR(step_sums) all = {0};
    for (uint32_t worker = 0; worker < self->model.workers.count; worker++) {
        for (size_t i = 0; i < steps[worker].count; i++) {
            const mf_job_step *step = &steps[worker].items[i];
            const uint32_t place = mf_groups_add(&numbers, &step->step);
            step_sums *sums = place < all.count ? &all.items[place] : MF_PUSH(ctx, &all);
            *MF_PUSH(ctx, &sums->ranks) = rank_of(self, worker);
            *MF_PUSH(ctx, &sums->lengths_ns) = step->parts_ns[MF_PART_LENGTH];
        }
    }
    uint32_t *order = mf_row_numbers(ctx, all.count);
    mf_sort_rows_by_key(ctx, order, all.count, numbers.keys);
    mf_table *table = mf_table_create(ctx, &steps_table);
    for (size_t i = 0; i < all.count; i++) {
        step_sums *sums = &all.items[order[i]];
        int64_t *lengths_ns = sums->lengths_ns.items;
        const size_t count = sums->lengths_ns.count;
        mf_sort_ints(ctx, lengths_ns, count);
        MF_APPEND(ctx, table, mf_cell_int(numbers.keys[order[i]]),
                  mf_cell_text(mf_ranks_text(ctx, &sums->ranks)),
                  mf_cell_int(mf_quantile_sorted(lengths_ns, count, 0.5)),
                  mf_cell_int(lengths_ns[0]), mf_cell_int(lengths_ns[count - 1]));
        label_row(self, table);
    }
}

static void publish_clocks(const job *self, const indexes *leading)
{
    const mf_job_capture *all = self->model.captures.items;
    for (const uint32_t *index = leading->items; index < leading->items + leading->count; index++) {
        const mf_job_capture *at = &all[*index];
        if (at->start_ns == MF_NULL_INT)
            continue;
        mf_table *table = mf_table_create(self->ctx, &mf_clock_offsets_table);
        MF_APPEND(self->ctx, table, mf_cell_int(rank_of(self, at->worker)),
                  mf_cell_count(at->cycle), mf_cell_int(rank_of(self, all[at->clock].worker)),
                  mf_cell_int(at->clock_offset_ns), mf_cell_int(at->clock_error_ns),
                  mf_cell_text(at->clock == *index ? "reference"
                               : at->is_same_clock ? "same_clock"
                                                   : "exchanges"),
                  mf_cell_count(self->clock_evidence[*index]),
                  mf_cell_text(self->ctx->sources[at->source]->path));
        label_row(self, table);
    }
}

static void publish_capture(const job *self, size_t index)
{
    mf_context *ctx = self->ctx;
    const mf_job_capture *at = &self->model.captures.items[index];
    const mf_capture_record *record = &self->records[index];
    const bool is_duplicate = at->flags & MF_CAPTURE_IS_DUPLICATE;
    if (at->worker == MF_NO_GROUP && !is_duplicate)
        return;
    MF_APPEND(ctx, mf_table_create(ctx, &mf_job_places_table), mf_cell_count(index),
              mf_cell_count(at->flags), mf_cell_int(is_duplicate ? MF_NULL_INT : at->worker),
              mf_cell_count(at->cycle), mf_cell_int(at->step_offset), mf_cell_count(at->clock),
              mf_cell_int(at->clock_offset_ns), mf_cell_int(at->clock_error_ns),
              mf_cell_int(at->is_same_clock));
    mf_table *table = mf_table_create(ctx, &captures_table);
    MF_APPEND(ctx, table, mf_cell_count(at->source), mf_cell_int(record->rank), origin_cell(record),
              mf_cell_str(record->host), mf_cell_int(record->device),
              mf_cell_int(is_duplicate ? MF_NULL_INT : at->cycle),
              mf_cell_text(is_duplicate                        ? "duplicate"
                           : at->flags & MF_CAPTURE_IS_SUMMARY ? "summary"
                                                               : "used"));
    label_row(self, table);
}

static void publish_matches(const job *self, const series *of)
{
    mf_context *ctx = self->ctx;
    const mf_job *model = &self->model;
    const mf_series *public = &model->series.items[of->index];
    if (public->team != MF_NO_GROUP) {
        const mf_team *team = &model->teams.items[public->team];
        MF_APPEND(ctx, mf_table_create(ctx, &mf_job_teams_table), mf_cell_count(of->index),
                  mf_cell_count(public->team), mf_cell_count(team->reference),
                  mf_cell_int(public->shift), mf_cell_int(public->shares_steps),
                  mf_cell_count(team->first_exchange), mf_cell_count(team->exchange_count));
    }
    const uint32_t *exchanges = model->exchange_of_call + of->first_call;
    for (size_t first = 0, end = 1; first < of->count; first = end++) {
        if (exchanges[first] == MF_NO_GROUP)
            continue;
        const uint16_t flags = model->exchange_flags[exchanges[first]];
        while (end < of->count && exchanges[end] == exchanges[end - 1] + 1 &&
               model->exchange_flags[exchanges[end]] == flags)
            end++;
        MF_APPEND(ctx, mf_table_create(ctx, &mf_job_matches_table),
                  mf_cell_count(of->first_call + first), mf_cell_count(end - first),
                  mf_cell_count(exchanges[first]), mf_cell_count(flags));
    }
}

static void describe_tables(mf_context *ctx)
{
    const mf_section sections[] = {
        {.order = MF_ORDER_APPENDIX + 17, .title = "Workers", .table = mf_workers_table.name},
        {.order = MF_ORDER_APPENDIX + 18,
         .title = "Clock Offsets",
         .table = mf_clock_offsets_table.name,
         .columns = "rank,cycle,reference_rank,offset_us,error_us,method,exchanges"}};
    for (size_t i = 0; i < MF_COUNT_OF(sections); i++)
        mf_report_section(ctx, &sections[i]);
}

void publish_job(const job *self)
{
    const indexes leading = leading_captures(self);
    mf_job_steps *steps = mf_job_read_steps(&self->model);
    publish_workers(self, &leading, steps);
    if (self->model.workers.count > 1) {
        publish_steps(self, steps);
        publish_clocks(self, &leading);
    }
    if (self->model.workers.count > 1 && self->reports)
        describe_tables(self->ctx);
    for (size_t i = 0; i < self->model.workers.count; i++)
        mf_free(self->ctx, steps[i].items);
    for (size_t i = 0; i < self->model.captures.count; i++)
        publish_capture(self, i);
    for (size_t i = 0; i < self->series.count; i++)
        publish_matches(self, &self->series.items[i]);
}
