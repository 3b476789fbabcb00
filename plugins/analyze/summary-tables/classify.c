/* From stated totals to the tables of kernels, operators and stages. Nothing says what overlaps, so
 * own times equal totals. */
#include "parts.h"

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/timeline/profile.h>

typedef struct total {
    int64_t rank, count, total_ns, min_ns, max_ns;
    int64_t comm_ns, only_waiting_ns;
    int64_t above_least_ns; /* of kernels that meet their peers; else 0 */
    mf_str name, op, core_type, kind, stage;
} total;

typedef struct totals {
    mf_groups keys;
    MF_VECTOR(total) items;
} totals;

typedef struct classifier {
    mf_context *ctx;
    const mf_table *stated;
    totals kernels, operators, stages, ranks;
} classifier;

static void add_total(totals *self, const int64_t *key, const total *more)
{
    const uint32_t known = mf_groups_add(&self->keys, key);
    if (known == self->items.count) {
        *MF_PUSH(self->keys.ctx, &self->items) = *more;
        return;
    }
    total *sum = &self->items.items[known];
    sum->count = mf_add_ns(sum->count, more->count);
    sum->total_ns = mf_add_ns(sum->total_ns, more->total_ns);
    sum->comm_ns = mf_add_ns(sum->comm_ns, more->comm_ns);
    sum->only_waiting_ns = mf_add_ns(sum->only_waiting_ns, more->only_waiting_ns);
    sum->above_least_ns = mf_add_ns(sum->above_least_ns, more->above_least_ns);
    sum->min_ns = MF_MIN(sum->min_ns, more->min_ns);
    sum->max_ns = MF_MAX(sum->max_ns, more->max_ns);
}

static total total_at(const classifier *self, size_t row, bool has_many_devices)
{
    mf_context *ctx = self->ctx;
    const mf_table *stated = self->stated;
    const int64_t rank = mf_ints(ctx, mf_table_get(ctx, "sources"), "rank")[0];
    return (total){.rank = has_many_devices      ? mf_ints(ctx, stated, "device")[row]
                           : rank != MF_NULL_INT ? rank
                                                 : (int64_t)ctx->source->index,
                   .count = mf_ints(ctx, stated, "count")[row],
                   .total_ns = mf_ints(ctx, stated, "total_ns")[row],
                   .min_ns = mf_ints(ctx, stated, "min_ns")[row],
                   .max_ns = mf_ints(ctx, stated, "max_ns")[row],
                   .name = mf_strs(ctx, stated, "name")[row],
                   .core_type = mf_strs(ctx, stated, "core_type")[row]};
}

static mf_status add_kernel(classifier *self, const mf_catalogue *catalogue, const char *level,
                            total *row)
{
    mf_context *ctx = self->ctx;
    const char *name = mf_text(ctx, row->name);
    mf_kernel_class found;
    MF_TRY(mf_catalogue_classify(
        catalogue, &(mf_kernel_names){.name = name, .op = mf_equal(level, "kernel") ? NULL : name},
        mf_equal(level, "copy") ? MF_TASK_COPY : MF_TASK_COMPUTE, &found));
    row->op = mf_intern(ctx, found.op);
    row->kind = mf_intern(ctx, mf_task_kind_name(found.kind));
    row->stage = mf_intern(ctx, mf_stage_without_neighbours(found.stage));
    row->comm_ns = mf_is_communication(found.kind) ? row->total_ns : 0;
    row->only_waiting_ns = found.traits & MF_KERNEL_ONLY_WAITS ? row->total_ns : 0;
    if (found.traits & MF_KERNEL_MEETS_PEERS && row->min_ns >= 0 &&
        row->min_ns <= row->total_ns / row->count)
        row->above_least_ns = row->total_ns - row->count * row->min_ns;
    add_total(&self->kernels, MF_KEY(row->rank, row->name, row->stage, 0), row);
    add_total(&self->operators, MF_KEY(row->rank, row->op, row->stage, row->core_type), row);
    add_total(&self->stages, MF_KEY(row->rank, row->stage), row);
    add_total(&self->ranks, &row->rank, row);
    return MF_OK;
}

static mf_cell share_of(const classifier *self, const total *row)
{
    const total *rank = &self->ranks.items.items[mf_groups_find(&self->ranks.keys, &row->rank)];
    return mf_cell_real(mf_ratio(row->total_ns, rank->total_ns));
}

static void write_statistics(const classifier *self, const totals *rows, const mf_table_decl *decl)
{
    mf_context *ctx = self->ctx;
    const bool is_by_name = decl == &mf_kernel_stats_table;
    mf_table *table = mf_table_create(ctx, decl);
    for (size_t i = 0; i < rows->items.count; i++) {
        const total *row = &rows->items.items[i];
        MF_APPEND(ctx, table, mf_cell_int(row->rank), mf_cell_str(is_by_name ? row->name : row->op),
                  mf_cell_str(is_by_name ? row->op : row->core_type), mf_cell_str(row->kind),
                  mf_cell_str(row->stage), mf_cell_int(row->count), mf_cell_int(row->total_ns),
                  mf_cell_int(row->total_ns), mf_cell_int(row->total_ns / row->count),
                  mf_cell_int(row->min_ns), mf_cell_int(row->max_ns), share_of(self, row));
    }
    mf_table_sort(ctx, table, "rank,-total_us");
}

static void write_tables(const classifier *self)
{
    mf_context *ctx = self->ctx;
    write_statistics(self, &self->kernels, &mf_kernel_stats_table);
    write_statistics(self, &self->operators, &mf_operator_stats_table);
    mf_table *stages = mf_table_create(ctx, &mf_stage_summary_table);
    for (size_t i = 0; i < self->stages.items.count; i++) {
        const total *row = &self->stages.items.items[i];
        MF_APPEND(ctx, stages, mf_cell_int(row->rank), mf_cell_str(row->stage),
                  mf_cell_int(row->count), mf_cell_int(row->total_ns), mf_cell_int(row->total_ns),
                  share_of(self, row), mf_cell_int(MF_NULL_INT), mf_cell_int(row->comm_ns),
                  mf_cell_int(MF_NULL_INT), mf_cell_int(row->only_waiting_ns));
    }
    mf_table_sort(ctx, stages, "rank,-own_us,stage");
    mf_table *operators = mf_table_create(ctx, &summary_operators_table);
    for (size_t i = 0; i < self->operators.items.count; i++) {
        const total *row = &self->operators.items.items[i];
        MF_APPEND(ctx, operators, mf_cell_int(row->rank), mf_cell_str(row->op),
                  mf_cell_str(row->core_type), mf_cell_str(row->kind), mf_cell_str(row->stage),
                  mf_cell_int(row->count), mf_cell_int(row->total_ns), mf_cell_int(row->max_ns),
                  mf_cell_int(row->above_least_ns));
    }
}

mf_status classify_totals(mf_context *ctx)
{
    classifier self = {ctx,
                       mf_table_get(ctx, "stated_totals"),
                       {mf_groups_create(ctx, 4), {0}},
                       {mf_groups_create(ctx, 4), {0}},
                       {mf_groups_create(ctx, 2), {0}},
                       {mf_groups_create(ctx, 1), {0}}};
    if (self.stated->row_count == 0)
        return mf_skip(ctx, "the summary has no rows");
    const mf_str *levels = mf_strs(ctx, self.stated, "level");
    const bool is_ascend = mf_equal(mf_text(ctx, levels[0]), "operator");
    const bool has_many_devices = mf_group_by(ctx, self.stated, "device").count > 1;
    const mf_profiles named = mf_profile_candidates(ctx);
    mf_catalogue *catalogue = NULL;
    MF_TRY(mf_catalogue_load(ctx, is_ascend ? MF_NAMING_ASCEND : MF_NAMING_GPU,
                             named.count == 1 ? named.items[0] : NULL, &catalogue));
    for (size_t i = 0; i < self.stated->row_count; i++) {
        total row = total_at(&self, i, has_many_devices);
        const char *level = mf_text(ctx, levels[i]);
        if (!mf_equal(level, "call"))
            MF_TRY(add_kernel(&self, catalogue, level, &row));
        else
            MF_APPEND(ctx, mf_table_create(ctx, &mf_host_calls_table), mf_cell_int(row.rank),
                      mf_cell_str(row.name), mf_cell_text("runtime"), mf_cell_int(row.count),
                      mf_cell_int(row.total_ns), mf_cell_int(row.total_ns));
    }
    write_tables(&self);
    return MF_OK;
}
