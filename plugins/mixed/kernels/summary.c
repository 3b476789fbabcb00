#include "summary.h"

#include "rating.h"

#include <math.h>

/* Ranks run different work, so only sources without ranks of their own are repeats. */
static bool are_repeated_runs(mf_context *ctx)
{
    const mf_table *sources = mf_table_find(ctx, "sources");
    const int64_t *ranks = mf_find_ints(sources, "rank");
    mf_groups seen = mf_groups_create(ctx, 1);
    for (size_t row = 0; ranks && row < sources->row_count; row++) {
        if (ranks[row] != MF_NULL_INT)
            mf_groups_add(&seen, &ranks[row]);
    }
    return seen.count < 2 && !ctx->sources[0]->label;
}

static bool is_any_kernel_in_most_sources(const summary *of)
{
    for (size_t i = 0; i < of->parts_of.count; i++) {
        if (2 * mf_bucket_size(&of->parts_of, i) > of->run_count)
            return true;
    }
    return false;
}

static uint32_t sample_of(const summary *of, const kernel *part)
{
    return mf_groups_find(&of->sample_keys, MF_KEY(part->source, part->typical_row));
}

/* The first source that has a sample stands for all in what is not a sum or a mean. */
static kernel pool_parts(const summary *of, const uint32_t *rows, size_t count)
{
    size_t lead = 0;
    while (lead < count && sample_of(of, &of->parts[rows[lead]]) == MF_NO_GROUP)
        lead++;
    kernel pooled = of->parts[rows[lead < count ? lead : 0]];
    usage_sum usages = {0};
    pooled.count = pooled.timed_count = pooled.total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const kernel *part = &of->parts[rows[i]];
        pooled.count += part->count;
        pooled.timed_count += part->timed_count;
        pooled.total_ns = mf_add_ns(pooled.total_ns, MF_MAX(part->total_ns, 0));
        usage_add(&usages, &part->used, part->total_ns);
    }
    if (pooled.timed_count == 0)
        pooled.total_ns = MF_NULL_INT;
    usage_take_mean(&usages, &pooled.used);
    return pooled;
}

static void index_samples(summary *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *samples = mf_table_get(ctx, samples_table.name);
    const int64_t *sources = mf_ints(ctx, samples, "source");
    self->samples = mf_launches_view(ctx, samples, NULL);
    self->sample_keys = mf_groups_create(ctx, 2);
    for (size_t row = 0; row < samples->row_count; row++)
        mf_groups_add(
            &self->sample_keys,
            MF_KEY(sources[row], scaled_int(mf_metric_at(&self->samples, MF_METRIC_ROW, row), 1)));
}

summary summary_create(mf_context *ctx, const settings *asked)
{
    const mf_table *groups = mf_table_get(ctx, groups_table.name);
    summary self = {.ctx = ctx,
                    .asked = asked,
                    .captures = mf_table_get(ctx, captures_table.name),
                    .are_repeats = are_repeated_runs(ctx),
                    .parts = kernels_read(ctx, groups),
                    .parts_of = mf_group_by(ctx, groups, "key"),
                    .partitions = mf_groups_create(ctx, 1)};
    self.run_count = self.captures->row_count;
    self.are_pieces = self.are_repeats && !is_any_kernel_in_most_sources(&self);
    self.are_repeats &= !self.are_pieces;
    index_samples(&self);
    self.kernels = MF_NEW(ctx, kernel, self.parts_of.count);
    self.partition_ns = MF_NEW(ctx, int64_t, self.parts_of.count);
    for (size_t i = 0; i < self.parts_of.count; i++) {
        self.kernels[i] =
            pool_parts(&self, mf_bucket(&self.parts_of, i), mf_bucket_size(&self.parts_of, i));
        int64_t *total_ns =
            &self.partition_ns[mf_groups_add(&self.partitions, MF_KEY(self.kernels[i].partition))];
        *total_ns = mf_add_ns(*total_ns, MF_MAX(self.kernels[i].total_ns, 0));
    }
    self.order = kernels_by_saving(ctx, self.kernels, self.parts_of.count);
    return self;
}

int64_t per_run_ns(const summary *of, int64_t total_ns)
{
    return total_ns == MF_NULL_INT || of->are_pieces ? total_ns : total_ns / (int64_t)of->run_count;
}

double share_of_time(const summary *of, mf_str partition, int64_t time_ns)
{
    const uint32_t index = mf_groups_find(&of->partitions, MF_KEY(partition));
    const bool is_known =
        time_ns != MF_NULL_INT && index != MF_NO_GROUP && of->partition_ns[index] > 0;
    return is_known ? mf_ratio(time_ns, of->partition_ns[index]) : NAN;
}

explained explain(const summary *of, size_t place)
{
    mf_context *ctx = of->ctx;
    const kernel *top = &of->kernels[of->order[place]];
    const uint32_t sample = sample_of(of, top);
    explained result = {top, kernel_verdict(top, &of->asked->limits),
                        .has_sample = sample != MF_NO_GROUP};
    result.sample = result.has_sample ? mf_launch_at(&of->samples, sample) : mf_launch_create();
    const int64_t *sources = mf_ints(ctx, of->captures, "source");
    for (size_t row = 0; row < of->run_count; row++) {
        if (sources[row] == top->source)
            result.tool = (mf_tool)mf_ints(ctx, of->captures, "tool")[row];
    }
    double *metrics = result.sample.metrics;
    if (isnan(metrics[MF_METRIC_BLOCKS]))
        metrics[MF_METRIC_BLOCKS] = mf_size_of_axes(ctx, result.sample.texts[MF_LAUNCH_GRID]);
    if (isnan(metrics[MF_METRIC_BLOCK_THREADS]))
        metrics[MF_METRIC_BLOCK_THREADS] =
            mf_size_of_axes(ctx, result.sample.texts[MF_LAUNCH_BLOCK]);
    return result;
}

void report_filled_section(mf_context *ctx, const mf_table *table, mf_section section)
{
    const mf_texts names = mf_split(ctx, section.columns, ',');
    mf_buffer filled = mf_buffer_create(ctx);
    for (size_t i = 0; table && i < names.count; i++) {
        const mf_column *column = mf_column_find(table, names.items[i]);
        size_t row = 0;
        while (row < table->row_count && mf_cell_is_null(column, row))
            row++;
        if (row < table->row_count)
            mf_put_list_item(&filled, names.items[i]);
    }
    section.table = table ? table->name : NULL;
    section.columns = table ? mf_buffer_text(&filled) : NULL;
    mf_report_section(ctx, &section);
}
