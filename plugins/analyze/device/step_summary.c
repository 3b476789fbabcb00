/* Steps over all ranks: their spread, prefill against decode, and where a mean step goes. */
#include "sums.h"

#include <math.h>

typedef struct step_set {
    mf_context *ctx;
    const mf_table *steps;
    const uint32_t *rows;
    size_t count;
    mf_str mode;
    const char *title;
} step_set;

static int64_t sum_of(const step_set *self, const char *column)
{
    return sum_rows(mf_ints(self->ctx, self->steps, column), self->rows, self->count);
}

static mf_cell mean_cell(const step_set *self, const char *column)
{
    return mf_cell_int(mean_ns(sum_of(self, column), self->count));
}

/* A decode step makes a token for each request, unless it says otherwise. */
static double tokens_per_second(const step_set *self)
{
    mf_context *ctx = self->ctx;
    const bool is_decode = mf_equal(mf_text(ctx, self->mode), "decode");
    const int64_t *tokens = mf_ints(ctx, self->steps, "tokens");
    const int64_t *batches = mf_ints(ctx, self->steps, "batch");
    int64_t sum = 0;
    for (size_t i = 0; i < self->count; i++) {
        const uint32_t row = self->rows[i];
        const int64_t count = tokens[row] == MF_NULL_INT && is_decode ? batches[row] : tokens[row];
        if (count == MF_NULL_INT)
            return NAN;
        add_ns(&sum, count);
    }
    return round(1e10 * mf_ratio(sum, sum_of(self, "step_us"))) / 10;
}

static int64_t median_period_ns(const step_set *self)
{
    const int64_t *all_ns = mf_ints(self->ctx, self->steps, "period_us");
    int64_t *periods_ns = MF_NEW(self->ctx, int64_t, self->count);
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (all_ns[self->rows[i]] != MF_NULL_INT)
            periods_ns[count++] = all_ns[self->rows[i]];
    }
    return count > 0 ? mf_median(self->ctx, periods_ns, count) : MF_NULL_INT;
}

static void add_summary(const step_set *self)
{
    mf_context *ctx = self->ctx;
    const int64_t *all_ns = mf_ints(ctx, self->steps, "step_us");
    int64_t *lengths_ns = MF_NEW(ctx, int64_t, self->count);
    for (size_t i = 0; i < self->count; i++)
        lengths_ns[i] = all_ns[self->rows[i]];
    mf_sort_ints(ctx, lengths_ns, self->count);
    const int64_t requests = sum_of(self, "batch");
    MF_APPEND(
        ctx, mf_table_create(ctx, &step_summary_table), mf_cell_text(self->title),
        mf_cell_count(self->count), mf_cell_int(mf_quantile_sorted(lengths_ns, self->count, 0.5)),
        mf_cell_int(mf_quantile_sorted(lengths_ns, self->count, 0.99)),
        mf_cell_int(lengths_ns[self->count - 1]), mean_cell(self, "step_us"),
        mean_cell(self, "compute_us"), mean_cell(self, "exposed_comm_us"),
        mean_cell(self, "idle_us"),
        mf_cell_real(mf_ratio(sum_of(self, "step_us"), sum_column(ctx, self->steps, "step_us"))),
        mf_cell_real(requests ? mf_ratio(requests, (int64_t)self->count) : NAN),
        mf_cell_real(tokens_per_second(self)), mf_cell_int(median_period_ns(self)));
}

typedef struct stage_sum {
    int64_t own_ns, exposed_ns, total_ns;
} stage_sum;

static void add_stage(const step_set *self, mf_str stage, stage_sum sum)
{
    MF_APPEND(self->ctx, mf_table_create(self->ctx, &step_stages_table), mf_cell_text(self->title),
              mf_cell_str(stage), mf_cell_int(mean_ns(sum.own_ns, self->count)),
              mf_cell_real(mf_ratio(sum.own_ns, sum_of(self, "step_us"))),
              mf_cell_int(mean_ns(sum.exposed_ns, self->count)),
              mf_cell_int(mean_ns(sum.total_ns, self->count)));
}

static void add_stages(const step_set *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *work = mf_table_get(ctx, step_work_table.name);
    const uint8_t *kinds = mf_task_kinds(ctx, work);
    const mf_str *modes = mf_strs(ctx, work, "mode");
    const int64_t *own_ns = mf_ints(ctx, work, "own_us");
    const int64_t *totals_ns = mf_ints(ctx, work, "total_us");
    mf_buckets stages = mf_group_by(ctx, work, "stage");
    for (size_t stage = 0; stage < stages.count; stage++) {
        const uint32_t *rows = mf_bucket(&stages, stage);
        stage_sum sum = {0};
        for (size_t i = 0; i < mf_bucket_size(&stages, stage); i++) {
            if (modes[rows[i]] != self->mode)
                continue;
            add_ns(&sum.own_ns, own_ns[rows[i]]);
            add_ns(&sum.total_ns, totals_ns[rows[i]]);
            if (mf_is_communication((mf_task_kind)kinds[rows[i]]))
                add_ns(&sum.exposed_ns, own_ns[rows[i]]);
        }
        if (sum.total_ns > 0)
            add_stage(self, mf_strs(ctx, work, "stage")[rows[0]], sum);
    }
    const int64_t idle_ns = sum_of(self, "idle_us");
    add_stage(self, mf_intern(ctx, "idle"), (stage_sum){idle_ns, 0, idle_ns});
    mf_buckets_release(ctx, &stages);
}

void summarize_steps(mf_context *ctx)
{
    const mf_table *steps = mf_table_get(ctx, steps_table.name);
    const mf_buckets modes = mf_group_by(ctx, steps, "mode");
    for (size_t i = 0; i < modes.count; i++) {
        step_set set = {ctx, steps, mf_bucket(&modes, i), mf_bucket_size(&modes, i)};
        set.mode = mf_strs(ctx, steps, "mode")[set.rows[0]];
        set.title = modes.count == 1 ? "all" : "other";
        if (set.mode != MF_NULL_STR)
            set.title = mf_text(ctx, set.mode);
        add_summary(&set);
        add_stages(&set);
    }
    mf_table_sort(ctx, mf_table_create(ctx, &step_summary_table), "-share");
    mf_table_sort(ctx, mf_table_create(ctx, &step_stages_table), "mode,-own_us,stage");
}
