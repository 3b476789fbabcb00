#include "records.h"

#include <moeflow/sdk/timeline/kernel_names.h>
#include <string.h>

#define RUN MF_INT_COLUMN("run", "", "The run's number within its source.")
#define WORKLOAD MF_STR_COLUMN("workload", "What makes units comparable; null for all.")

const mf_table_decl runs_table = {
    RUNS_TABLE, "The runs of each source, a row for each view.", MF_TABLE_CROSSES,
    MF_COLUMNS(
        RUN, MF_STR_COLUMN("path", "Its file or folder."),
        MF_STR_COLUMN("kind", "The kind of input."),
        MF_STR_COLUMN("title", "That kind in messages."),
        MF_INT_COLUMN("first_view", "", "The number of the run's first view."),
        MF_STR_COLUMN("basis", "How its steps or launches were delimited."),
        MF_INT_COLUMN("unit", "", "What its times are the time of."),
        MF_STR_COLUMN("table", "The table that holds those times."),
        MF_INT_COLUMN("ranks", "", "Its ranks."),
        MF_INT_COLUMN("tasks", "", "Device tasks per unit."),
        MF_STR_COLUMN("device", "The model of its devices."),
        MF_INT_COLUMN("world_size", "", "The ranks of its job, where a profile states them."),
        MF_INT_COLUMN("has_ledger", "", "1 when the causes of its time are known."))};

const mf_table_decl units_table = {
    UNITS_TABLE, "The steps or launches of each run.", MF_TABLE_CROSSES,
    MF_COLUMNS(RUN, WORKLOAD, MF_NS_COLUMN("time_ns", "The mean length."),
               MF_INT_COLUMN("weight", "", "The devices or launches in that mean."))};

const mf_table_decl parts_table = {
    PARTS_TABLE, "What a mean unit of each workload consists of.", MF_TABLE_CROSSES,
    MF_COLUMNS(
        RUN, WORKLOAD, MF_INT_COLUMN("part", "", "The kind of part."),
        MF_STR_COLUMN("table", "The table that it comes from."),
        MF_STR_COLUMN("metric", "What is measured."), MF_STR_COLUMN("key", "The part."),
        MF_STR_COLUMN("name", "Its short name."),
        MF_INT_COLUMN("value", "", "Nanoseconds, or thousandths of a count."),
        MF_NS_COLUMN("effect_ns", "What it adds to the unit's time."),
        MF_INT_COLUMN("may_wait", "", "1 when it grows with the lateness of another rank."))};

const mf_table_decl run_findings_table = {
    FINDINGS_TABLE, "The findings of each run that ask for attention.", MF_TABLE_CROSSES,
    MF_COLUMNS(RUN, MF_STR_COLUMN("rule", "The rule."),
               MF_STR_COLUMN("lasting_rule", "The same for rules that report one problem."),
               MF_STR_COLUMN("subject", "The subject, without what differs from run to run."),
               MF_STR_COLUMN("severity", "The severity."), MF_STR_COLUMN("title", "The title."),
               MF_US_COLUMN("impact_us", "The impact."), MF_STR_COLUMN("advice", "The advice."))};

void record_unit(const run_record *run, mf_str workload, int64_t time_ns, int64_t weight)
{
    mf_context *ctx = run->from->ctx;
    MF_APPEND(ctx, mf_table_create(ctx, &units_table), mf_cell_int(run->number),
              mf_cell_str(workload ? workload : mf_intern(ctx, "all")),
              mf_cell_int(MF_MAX(time_ns, 0)), mf_cell_int(MF_MAX(weight, 1)));
}

void record_part(const run_record *run, const part_record *record)
{
    mf_context *ctx = run->from->ctx;
    MF_APPEND(ctx, mf_table_create(ctx, &parts_table), mf_cell_int(run->number),
              mf_cell_str(record->workload), mf_cell_int(record->kind), mf_cell_text(record->table),
              mf_cell_text(record->metric), mf_cell_str(record->key),
              mf_cell_str(record->name ? record->name : record->key), mf_cell_int(record->value),
              mf_cell_int(record->effect_ns), mf_cell_int(record->may_wait));
}

int64_t group_sum(mf_context *ctx, const mf_table *table, const char *column,
                  const mf_buckets *groups, size_t group)
{
    const int64_t *cells = mf_ints(ctx, table, column);
    int64_t sum = 0;
    for (size_t i = 0; i < mf_bucket_size(groups, group); i++)
        sum = mf_add_ns(sum, MF_MAX(cells[mf_bucket(groups, group)[i]], 0));
    return sum;
}

int64_t rounded_mean(int64_t sum, int64_t count)
{
    return count > 0 ? mf_add_ns(sum, count / 2) / count : 0;
}

int64_t count_per_unit(int64_t count, int64_t unit_count)
{
    return rounded_mean(MF_MIN(count, INT64_MAX / 1000) * 1000, unit_count);
}

mf_str short_kernel_name(mf_context *ctx, mf_str key)
{
    const char *text = mf_text(ctx, key);
    const bool is_signature = strpbrk(text, "<(") || mf_starts_with(text, "_Z");
    return is_signature ? mf_intern(ctx, mf_gpu_function_name(ctx, text)) : key;
}

mf_str rank_key(mf_context *ctx, int64_t rank)
{
    return mf_intern(ctx, mf_format(ctx, "rank %lld", (long long)rank));
}
